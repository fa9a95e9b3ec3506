/* Fills the sprite table's shadow. Sprites are 8 by 16 pixels, and a wide one is a pair. */
#include "video.h"

uint8_t sprite_x, sprite_y;
static uint8_t used, used_before;

void sprites_begin(void) {
    used_before = used;
    used = 0;
}

static void append(uint8_t tile, uint8_t attributes) {
    uint8_t *entry;
    if (used == OAM_BYTES) return;
    entry = shadow_oam + used;
    *entry++ = sprite_y;
    *entry++ = sprite_x;
    *entry++ = tile;
    *entry = attributes;
    used += 4;
}

void draw_narrow(uint8_t tile, uint8_t attributes) {
    sprite_x += 4;
    append(tile, attributes);
}

void draw_wide(uint8_t tile, uint8_t attributes) {
    if (attributes & SPRITE_FLIP_X) tile += 2;
    append(tile, attributes);
    sprite_x += 8;
    append(tile ^ 2, attributes);
}

void sprites_end(void) {
    for (uint8_t entry = used; entry < used_before; entry += 4) shadow_oam[entry] = 0;
}
