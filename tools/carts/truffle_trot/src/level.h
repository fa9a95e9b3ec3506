/* The shapes of the levels that assets.py generates. */
#pragma once
#include "types.h"

enum { MAX_THINGS = 128 };
enum { BLOCK_EMPTY, BLOCK_PLANK, BLOCK_SOLID };
enum { TRUFFLE, APPLE, SPRING, FLAG, GOAL, BRAMBLE, HEDGEHOG, SNAIL, FROG, BEE, BAT };

typedef struct {
    uint8_t kind, column, y;
    uint8_t patrol; /* How far it may walk to the left of its column, in pixels. */
} Thing;

typedef struct {
    const Scene *scene;
    const char *name;
    const uint8_t *song;
    uint8_t columns;
    const uint8_t *blocks;      /* Column by column. */
    const uint8_t *block_tiles; /* Four a block: the left half, then the right. */
    const uint8_t *block_kinds;
    const Thing *things; /* From left to right, up to one in column 255. */
} Level;
