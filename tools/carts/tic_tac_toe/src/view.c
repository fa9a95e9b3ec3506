#include "view.h"
#include "video.h"

enum { TITLE_ROWS = 15, BOARD_ROWS = 16, MARK_TILES = 4, MESSAGE_ROW = 17 };
enum { TITLE_GROUND = 112, BOARD_GROUND = 130, SNAIL_HOME = 8, PIGLET_HOME = 152 };

static uint8_t player_x[3], player_y[3];

static void load_picture(const Scene *scene, uint8_t first_row, uint8_t rows) {
    const uint8_t *tile = scene->map;
    fade_out();
    load_scene(scene);
    text_centre("");
    for (uint8_t row = 0; row < SCREEN_ROWS; row++) text_show(row);
    for (uint8_t row = first_row; rows--; row++)
        for (uint8_t column = 0; column < SCREEN_COLUMNS; column++)
            put_tile(BACKGROUND_MAP + row * MAP_COLUMNS + column, *tile++);
    video_on(false);
    fade_in();
}

static uint8_t bounce(void) {
    static const uint8_t heights[] = {0, 3, 5, 6, 6, 5, 3, 0};
    return heights[ticks >> 2 & 7];
}

static void draw_player(uint8_t player, uint8_t x, uint8_t y, bool lively) {
    uint8_t height = lively ? bounce() : 0;
    uint8_t pose = height ? TILE_PIG_JUMP : (ticks & 127) < 8 ? TILE_PIG_BLINK : TILE_PIG;
    sprite_x = x;
    sprite_y = y - height;
    if (player == CROSSES)
        draw_wide(ticks & 16 ? TILE_SNAIL : TILE_SNAIL_2, PALETTE_BLUE | SPRITE_FLIP_X);
    else
        draw_wide(wWinner == CROSSES ? TILE_PIG_OUCH : pose, PALETTE_PIG | SPRITE_FLIP_X);
}

void load_title(void) { load_picture(&scene_title, 0, TITLE_ROWS); }

void draw_title(void) {
    text_centre((ticks & 63) < 44 ? "PRESS START" : "");
    text_show(16);
    sprites_begin();
    draw_player(CROSSES, 64, TITLE_GROUND, !(ticks & 32));
    draw_player(NOUGHTS, 96, TITLE_GROUND, ticks & 32);
    sprites_end();
}

void load_board(void) {
    player_x[CROSSES] = SNAIL_HOME;
    player_x[NOUGHTS] = PIGLET_HOME;
    player_y[CROSSES] = player_y[NOUGHTS] = BOARD_GROUND;
    load_picture(&scene_board, 1, BOARD_ROWS);
}

static uint8_t towards(uint8_t from, uint8_t to) {
    if (from < to) return from + ((uint8_t)(to - from + 3) >> 2);
    return from - ((uint8_t)(from - to + 3) >> 2);
}

/* Whoever is choosing stands on the cursor's square, and the other goes home. */
void show_players(void) {
    sprites_begin();
    for (uint8_t player = CROSSES; player <= NOUGHTS; player++) {
        bool choosing = wState == STATE_CHOOSING && player == wTurn;
        uint8_t x = player == CROSSES ? SNAIL_HOME : PIGLET_HOME, y = BOARD_GROUND;
        if (choosing) {
            x = square_left[wCursor] + 16;
            y = square_top[wCursor] + 26;
        }
        x = player_x[player] = towards(player_x[player], x);
        y = player_y[player] = towards(player_y[player], y);
        draw_player(player, x, y, choosing || player == wWinner);
        if (player == wWinner) {
            sprite_x = x;
            sprite_y = y - 20 - (ticks >> 1 & 31);
            draw_narrow(TILE_HEART, PALETTE_RED);
        }
    }
    sprites_end();
    next_frame();
}

void announce(const char *words) {
    text_centre(words);
    text_show(MESSAGE_ROW);
    show_players();
}

void show_scores(void) {
    text_centre("* 00  DRAWN 00  @ 00");
    text_number(text + 2, wScores[CROSSES], 2);
    text_number(text + 12, wScores[NOBODY], 2);
    text_number(text + 18, wScores[NOUGHTS], 2);
    text_show(0);
    show_players();
}

static uint8_t *row_cells;
static const uint8_t *row_tiles;

void flush_square(void) {
    if (!row_cells) return;
    for (uint8_t column = 0; column < MARK_TILES; column++) put_tile(row_cells++, *row_tiles++);
    row_cells = 0;
}

/* A row of tiles a frame, which fits in the vertical blank. */
void paint_square(uint8_t square, uint8_t look) {
    uint8_t *cells = BACKGROUND_MAP + square_top[square] / 8 * MAP_COLUMNS;
    cells += square_left[square] / 8;
    row_tiles = mark_tiles + look * MARK_TILES * MARK_TILES;
    for (uint8_t row = 0; row < MARK_TILES; row++, cells += MAP_COLUMNS) {
        row_cells = cells;
        show_players();
    }
}
