#include "screens.h"
#include "game.h"
#include "sound.h"
#include "video.h"

enum { PICTURE_ROWS = 15, GRASS_LINE = 112, GAME_OVER_FRAMES = 200 };

static void write(uint8_t row, const char *words) {
    text_centre(words);
    text_show(row);
}

static void write_score(uint8_t row) {
    text_centre("%*000  SCORE 00000");
    text_number(text + 3, wTruffles, 3);
    text_number(text + 14, wScore, 5);
    text_show(row);
}

static void clear_screen(const Scene *scene) {
    fade_out();
    load_scene(scene);
    for (uint8_t row = 0; row < SCREEN_ROWS; row++) write(row, "");
}

static void draw_picture(const Scene *scene) {
    const uint8_t *tile = scene->map;
    clear_screen(scene);
    for (uint8_t row = 0; row < PICTURE_ROWS; row++)
        for (uint8_t column = 0; column < SCREEN_COLUMNS; column++)
            put_tile(BACKGROUND_MAP + row * MAP_COLUMNS + column, *tile++);
}

static void reveal(const uint8_t *song) {
    video_on(false);
    fade_in();
    music_play(song);
}

static void place(uint8_t x, uint8_t y) {
    sprite_x = x;
    sprite_y = y;
}

static uint8_t bounce(uint8_t phase) {
    static const uint8_t heights[] = {0, 3, 5, 6, 6, 5, 3, 0};
    return heights[(uint8_t)(ticks + phase) >> 2 & 7];
}

void show_title(void) {
    draw_picture(&scene_title);
    reveal(song_title);
    wState = STATE_TITLE;
    do {
        write(16, (ticks & 63) < 44 ? "PRESS START" : "");
        sprites_begin();
        place(22, GRASS_LINE);
        draw_wide(ticks & 16 ? TILE_SNAIL : TILE_SNAIL + 4, PALETTE_BLUE | SPRITE_FLIP_X);
        place(140, 72 + bounce(0) / 2);
        draw_wide(ticks & 4 ? TILE_BEE : TILE_BEE + 4, PALETTE_YELLOW);
        for (uint8_t truffle = 0; truffle < 3; truffle++) {
            place(122 + truffle * 12, GRASS_LINE + 2 - bounce(truffle * 8));
            draw_narrow(TILE_TRUFFLE, PALETTE_GOLD);
        }
        sprites_end();
        next_frame();
    } while (!(keys_pressed & (KEY_START | KEY_A)));
    wState = STATE_LOADING;
    music_hold(true);
    effect_play(effect_apple);
}

void show_game_over(void) {
    wState = STATE_GAME_OVER;
    clear_screen(&scene_ending);
    write(5, "GAME OVER");
    write_score(12);
    place(80, 78);
    draw_wide(TILE_PIG_OUCH, PALETTE_PIG);
    reveal(song_game_over);
    for (uint8_t frame = 0; frame < GAME_OVER_FRAMES; frame++) next_frame();
    wState = STATE_LOADING;
}

static void draw_feast(void) {
    sprites_begin();
    for (uint8_t pig = 0; pig < 4; pig++) {
        static const uint8_t places[] = {22, 44, 116, 138};
        uint8_t height = bounce(pig * 8);
        place(places[pig], GRASS_LINE - height);
        draw_wide(height ? TILE_PIG_JUMP : TILE_PIG, PALETTE_PIG | (pig < 2 ? 0 : SPRITE_FLIP_X));
        place(places[pig], GRASS_LINE - 20 - ((uint8_t)(ticks + pig * 40) >> 2 & 31));
        draw_narrow(TILE_HEART, PALETTE_RED);
    }
    sprites_end();
}

void show_ending(void) {
    wState = STATE_ENDING;
    draw_picture(&scene_ending);
    write(15, "TRUFFLES FOR ALL!");
    write_score(17);
    reveal(song_ending);
    for (;;) {
        draw_feast();
        next_frame();
    }
}
