/* Rows of text. A glyph's tile number is its ASCII code. */
#include "video.h"
#include <string.h>

uint8_t text[SCREEN_COLUMNS];
uint8_t *text_target;

void text_centre(const char *words) {
    uint8_t length = strlen(words);
    memset(text, ' ', SCREEN_COLUMNS);
    memcpy(text + (uint8_t)(SCREEN_COLUMNS - length) / 2, words, length);
}

void text_number(uint8_t *to, uint16_t number, uint8_t digits) {
    static const uint16_t powers[] = {1, 10, 100, 1000, 10000};
    while (digits--) {
        uint16_t power = powers[digits];
        uint8_t digit = '0';
        for (; number >= power; number -= power) digit++;
        *to++ = digit;
    }
}

void text_show(uint8_t row) {
    uint8_t *cells = BACKGROUND_MAP + row * MAP_COLUMNS;
    if (LCDC & LCDC_ON) {
        text_target = cells;
        return;
    }
    for (uint8_t column = 0; column < SCREEN_COLUMNS; column++) put_tile(cells++, text[column]);
}
