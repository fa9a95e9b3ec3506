#include "hud.h"
#include "game.h"
#include "video.h"
#include "world.h"
#include <string.h>

enum { COUNTER_ROW, MESSAGE_ROW };

static uint16_t shown_score;
static uint8_t shown_lives;

static void show_counters(void) {
    memcpy(text, " @*0   %*000  00000 ", SCREEN_COLUMNS);
    text[3] += wLives;
    text_number(text + 9, wTruffles, 3);
    text_number(text + 14, wScore, 5);
    text_show(COUNTER_ROW);
    shown_score = wScore;
    shown_lives = wLives;
}

void hud_announce(const char *message) {
    text_centre(message);
    text_show(MESSAGE_ROW);
}

void hud_load(void) {
    /* The last line scrolls with the sky, so the row has to be blank all the way round. */
    for (uint8_t column = 0; column < MAP_COLUMNS; column++)
        put_tile(BACKGROUND_MAP + MESSAGE_ROW * MAP_COLUMNS + column, ' ');
    show_counters();
    hud_announce(level.name);
}

void hud_update(void) {
    if (!text_target && (shown_score != wScore || shown_lives != wLives)) show_counters();
}
