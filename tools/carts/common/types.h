/* The shape of the scenes that scene.py generates. */
#pragma once
#include "hardware.h"

enum { BLOCK_ROWS = 6, TERRAIN_TOP = 48 };

typedef struct {
    uint8_t tile_count;
    const uint8_t *tiles;    /* Each is its palette's number, then its packed pixels. */
    const uint16_t *colours; /* Palettes 1 to 7. Palette 0 is for text. */
    const uint8_t *shades;   /* The same palettes in grey, laid out like BGP. */
    const uint8_t *map;      /* A whole screen, or the sky of a level. */
} Scene;
