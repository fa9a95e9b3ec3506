#include "world.h"
#include "game.h"
#include "video.h"
#include <string.h>

enum { CAMERA_LEAD = 64, SKY_TOP_ROW = 2, SKY_ROWS = 4, SKY_COLUMNS = 16 };

Level level;
static uint16_t camera_limit;
static uint16_t undrawn_x;

uint8_t block_at(uint16_t x, uint8_t y) {
    uint16_t column = x >> 4;
    if (y < TERRAIN_TOP) return BLOCK_EMPTY;
    y = (uint8_t)(y - TERRAIN_TOP) >> 4;
    if (y >= BLOCK_ROWS) y = BLOCK_ROWS - 1; /* A pit's walls go on below the screen. */
    return level.block_kinds[level.blocks[column * BLOCK_ROWS + y]];
}

static void prepare_column(void) {
    static const uint8_t *block, *halves;
    static uint8_t row;
    block = level.blocks + (undrawn_x >> 4) * BLOCK_ROWS;
    halves = level.block_tiles + (undrawn_x & 8 ? 2 : 0);
    for (row = 0; row < COLUMN_TILES; row += 2) {
        const uint8_t *tiles = halves + *block++ * 4;
        uint8_t *to = column_tiles + row;
        *to++ = *tiles++;
        *to = *tiles;
    }
    for (uint8_t tile = 0; tile < COLUMN_TILES; tile++)
        column_palettes[tile] = tile_palettes[column_tiles[tile]];
    column_target = BACKGROUND_MAP + TERRAIN_TOP / 8 * MAP_COLUMNS + ((uint8_t)undrawn_x >> 3);
    undrawn_x += 8;
}

static void move_camera(void) {
    if (wPlayerX > wCameraX + CAMERA_LEAD) wCameraX = wPlayerX - CAMERA_LEAD;
    if (wCameraX > camera_limit) wCameraX = camera_limit;
}

static void draw_sky(void) {
    uint8_t *cell = BACKGROUND_MAP + SKY_TOP_ROW * MAP_COLUMNS;
    const uint8_t *tiles = level.scene->map;
    for (uint8_t row = 0; row < SKY_ROWS; row++, tiles += SKY_COLUMNS)
        for (uint8_t column = 0; column < MAP_COLUMNS; column++)
            put_tile(cell++, tiles[column & (SKY_COLUMNS - 1)]);
}

void world_load(void) {
    memcpy(&level, levels + (uint8_t)(wLevel - 1), sizeof level);
    load_scene(level.scene);
    draw_sky();
    camera_limit = level.columns * 16 - SCREEN_WIDTH;
    wCameraX = 0;
    move_camera();
    undrawn_x = wCameraX & ~7;
    while (undrawn_x < wCameraX + SCREEN_WIDTH) {
        prepare_column();
        flush_column();
    }
}

void world_follow_player(void) {
    move_camera();
    if (undrawn_x < wCameraX + SCREEN_WIDTH) prepare_column();
}
