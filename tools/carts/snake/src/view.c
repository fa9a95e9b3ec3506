#include "view.h"
#include "board.h"
#include "game.h"
#include "video.h"
#include <string.h>

enum { SCENE_COLUMNS = SCREEN_COLUMNS + 1, SPARKLE_FRAMES = 12 };
enum { CENTRING = 6, COUNTER_APPLE_X = 11, COUNTER_APPLE_Y = 16 };

typedef struct {
    uint8_t *place;
    uint8_t tile;
} Change;

uint8_t view_scroll;
/* A move changes four cells, of four tiles at most. A null place ends the list. */
static Change changes[4 * 4 + 1], *next_change;
static uint8_t sparkle_frames, sparkle_cell;

static void draw_cell(uint8_t cell, uint8_t piece) {
    static const uint8_t offsets[] = {0, 1, MAP_COLUMNS, MAP_COLUMNS + 1};
    const uint8_t *tiles = piece_tiles + (uint16_t)(uint8_t)(piece * 4 + cell_shapes[cell]) * 4;
    uint8_t *corner = BACKGROUND_MAP + cell_places[cell];
    for (uint8_t part = 0; part < 4; part++) {
        if (tiles[part] == NO_TILE) continue;
        next_change->place = corner + offsets[part];
        next_change->tile = tiles[part];
        next_change++;
    }
    next_change->place = 0;
}

void view_flush(void) {
    const Change *change = changes;
    for (uint8_t *place; (place = change->place); change++) *place = change->tile;
    next_change = changes;
    changes[0].place = 0;
    SCX = view_scroll;
}

void view_move(uint8_t old_head, uint8_t old_tail, uint8_t old_heading) {
    if (old_tail != wTail) {
        if (old_tail != wHead) draw_cell(old_tail, PIECE_LAWN);
        draw_cell(wTail, PIECE_TAIL + wBoard[wTail] - 1);
    }
    draw_cell(old_head, PIECE_BODY + TURNED(old_heading, 2) * 4 + wHeading);
    draw_cell(wHead, PIECE_NECK + TURNED(wHeading, 2));
}

void view_message(const char *message) {
    uint8_t length = strlen(message);
    memset(text, ' ', SCREEN_COLUMNS);
    text_number(text + 3, wApples, 3);
    memcpy(text + SCREEN_COLUMNS - length, message, length);
    text_show(0);
}

void view_load(void) {
    const uint8_t *tile = scene_board.map;
    load_scene(&scene_board);
    for (uint8_t column = 0; column < SCENE_COLUMNS; column++)
        put_tile(BACKGROUND_MAP + column, ' ');
    for (uint8_t row = 1; row < SCREEN_ROWS; row++)
        for (uint8_t column = 0; column < SCENE_COLUMNS; column++)
            put_tile(BACKGROUND_MAP + row * MAP_COLUMNS + column, *tile++);
    view_scroll = CENTRING;
    sparkle_frames = 0;
    view_flush();
    draw_cell(wTail + 1, PIECE_BODY + LEFT * 4 + RIGHT);
    draw_cell(wTail, PIECE_TAIL + RIGHT);
    draw_cell(wHead, PIECE_NECK + LEFT);
    view_flush();
}

void view_sparkle(void) {
    sparkle_frames = SPARKLE_FRAMES;
    sparkle_cell = wHead;
}

static void place(uint8_t cell) {
    sprite_x = cell_x[cell];
    sprite_y = cell_y[cell];
}

static void draw_head(uint8_t behind) {
    static const uint8_t flips[] = {SPRITE_FLIP_Y, 0, 0, SPRITE_FLIP_X};
    uint8_t pose = wState == STATE_BUMPED ? TILE_OUCH : (ticks & 0x38) ? TILE_HEAD : TILE_LICK;
    place(wHead);
    if (wHeading == UP) sprite_y += behind;
    if (wHeading == RIGHT) sprite_x -= behind;
    if (wHeading == DOWN) sprite_y -= behind;
    if (wHeading == LEFT) sprite_x += behind;
    if (!(wHeading & 1)) pose += TILE_HEAD_DOWN - TILE_HEAD;
    draw_wide(pose, PALETTE_SNAKE | flips[wHeading]);
}

static void draw_apple(void) {
    draw_wide(TILE_LEAF, PALETTE_SNAKE);
    sprite_x -= 8;
    draw_wide(TILE_APPLE, PALETTE_APPLE);
}

void view_sprites(uint8_t behind) {
    sprites_begin();
    draw_head(behind);
    if (sparkle_frames) {
        place(sparkle_cell);
        sprite_y -= SPARKLE_FRAMES - sparkle_frames--;
        draw_wide(TILE_SPARKLE, PALETTE_GOLD);
    }
    if (wApple != WALL && wApple != wHead) {
        place(wApple);
        if (ticks & 16) sprite_y--;
        draw_apple();
    }
    sprite_x = COUNTER_APPLE_X;
    sprite_y = COUNTER_APPLE_Y;
    draw_wide(TILE_SMALL_APPLE, PALETTE_APPLE);
    sprites_end();
}
