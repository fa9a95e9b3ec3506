/* Scenes, fades, text and sprites. Video RAM changes only while nothing is being drawn. */
#pragma once
#include "types.h"

enum { FIRST_SCENE_TILE = 128, COLUMN_TILES = 2 * BLOCK_ROWS };

extern uint8_t tile_palettes[256];

void video_init(void);
void video_on(bool scrolling);
void video_present(void);
void fade_in(void);
void fade_out(void); /* Leaves the screen off. */

void load_scene(const Scene *scene);
void put_tile(uint8_t *cell, uint8_t tile);

/* A column of terrain, copied in the next vertical blank if column_target is set. */
extern uint8_t column_tiles[COLUMN_TILES], column_palettes[COLUMN_TILES];
extern uint8_t *column_target;
void flush_column(void);

/* One row of text can change in each frame. */
extern uint8_t text[SCREEN_COLUMNS];
extern uint8_t *text_target;
void text_centre(const char *words);
void text_number(uint8_t *to, uint16_t number, uint8_t digits);
void text_show(uint8_t row);

/* x is a sprite's middle on the screen, and y the line under it. */
extern uint8_t sprite_x, sprite_y;
void sprites_begin(void);
void draw_narrow(uint8_t tile, uint8_t attributes);
void draw_wide(uint8_t tile, uint8_t attributes);
void sprites_end(void);
