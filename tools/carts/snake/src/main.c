/* The title, steering, and the course of a game. */
#include "board.h"
#include "game.h"
#include "sound.h"
#include "video.h"
#include "view.h"
#include <string.h>

#define LY REGISTER(0x44)
enum { KEY_UP = 0x04, KEY_DOWN = 0x08, KEY_SELECT = 0x40, TURN_KEYS = KEY_A | KEY_B };
enum { PICTURE_ROWS = 15, SPEEDS = 3, BUMPED_FRAMES = 120, FULL_FRAMES = 240 };

static const uint8_t speed_shifts[SPEEDS] = {3, 2, 0}; /* A move takes 8, 4 or 1 frames. */
static const char *const speed_names[SPEEDS] = {
    "SELECT SPEED  EASY", "SELECT SPEED BRISK", "SELECT SPEED TURBO",
};

uint8_t wState, wSpeed, wBest, wLagFrames;
uint8_t ticks;

static uint8_t keys_held, keys_pressed;
static uint8_t course;      /* The heading of the next move. */
static uint8_t steady_keys; /* Held on every frame since the last move. */

#include "keys.h"

void next_frame(void) {
    bool late = ticks != vblank_count;
    video_present();
    view_flush();
    if (wState == STATE_PLAYING && (late || LY < SCREEN_HEIGHT)) wLagFrames++;
    ticks = vblank_count;
    sound_update();
    /* PyBoy's frames begin on line 0. Reading after it lets one hold a press and its whole move. */
    while (!LY || LY >= SCREEN_HEIGHT) continue;
    read_keys();
}

static void write(uint8_t row, const char *words) {
    text_centre(words);
    text_show(row);
}

static void show_title(void) {
    const uint8_t *tile = scene_title.map;
    load_scene(&scene_title);
    for (uint8_t row = 0; row < PICTURE_ROWS; row++)
        for (uint8_t column = 0; column < SCREEN_COLUMNS; column++)
            put_tile(BACKGROUND_MAP + row * MAP_COLUMNS + column, *tile++);
    for (uint8_t row = PICTURE_ROWS; row < SCREEN_ROWS; row++) write(row, "");
    view_scroll = 0;
    video_on(false);
    fade_in();
    music_play(song_title);
    wState = STATE_TITLE;
    do {
        if (keys_pressed & KEY_SELECT) {
            if (++wSpeed == SPEEDS) wSpeed = 0;
            effect_play(effect_flag);
        }
        if (ticks & 1) /* One row of text can change in a frame. */
            write(15, (ticks & 63) < 44 ? "PRESS START" : "");
        else
            write(17, speed_names[wSpeed]);
        next_frame();
        wSeed++;
    } while (!(keys_pressed & (KEY_START | KEY_A)));
    music_hold(true);
    effect_play(effect_apple);
}

static void show_record(void) {
    static char words[sizeof "BEST 000"];
    if (wApples > wBest) wBest = wApples;
    strcpy(words, "BEST 000");
    text_number((uint8_t *)words + 5, wBest, 3);
    view_message(words);
}

static void wait_for_a_key(void) {
    board_reset();
    view_load();
    view_message("PRESS A KEY");
    view_sprites(0);
    video_on(false);
    fade_in();
    wState = STATE_READY;
    do {
        view_sprites(0);
        next_frame();
        wSeed++;
    } while (!keys_pressed);
}

static void pause(void) {
    wState = STATE_PAUSED;
    music_hold(true);
    effect_play(effect_flag);
    view_message("PAUSED");
    do next_frame();
    while (!(keys_pressed & KEY_START));
    show_record();
    music_hold(false);
    wState = STATE_PLAYING;
}

static void steer(bool last_chance) {
    uint8_t turn = keys_held & TURN_KEYS;
    steady_keys &= keys_held;
    /* A tap turns once, even if a move falls within it. Holding on turns at every move. */
    if (turn & keys_pressed || (last_chance && turn & steady_keys))
        course = TURNED(wHeading, turn == KEY_A ? 1 : turn == KEY_B ? 3 : 0);
    if (wHeading == LEFT || wHeading == RIGHT) {
        if (keys_held & KEY_UP) course = UP;
        if (keys_held & KEY_DOWN) course = DOWN;
    } else {
        if (keys_held & KEY_LEFT) course = LEFT;
        if (keys_held & KEY_RIGHT) course = RIGHT;
    }
}

static void move(void) {
    uint8_t head = wHead, tail = wTail, heading = wHeading;
    uint8_t outcome = board_move(course);
    steady_keys = 0xff;
    if (outcome == BUMPED) {
        wState = STATE_BUMPED;
        return;
    }
    view_move(head, tail, heading);
    if (outcome == ATE) {
        effect_play(effect_truffle);
        view_sparkle();
        show_record();
        if (wApples == MOST_APPLES) wState = STATE_FULL;
    }
}

static void play(void) {
    uint8_t frames = 1 << speed_shifts[wSpeed], frames_left = frames, behind = 0;
    board_deal();
    course = wHeading;
    steady_keys = 0xff;
    show_record();
    music_play(song_orchard);
    wState = STATE_PLAYING;
    while (wState == STATE_PLAYING) {
        view_sprites(behind);
        next_frame();
        if (keys_pressed & KEY_START) pause();
        steer(!--frames_left);
        if (!frames_left) {
            move();
            frames_left = frames;
            behind = CELL_PIXELS;
        }
        if (behind) behind = (uint8_t)(CELL_PIXELS * (frames_left - 1)) >> speed_shifts[wSpeed];
    }
}

static void show_result(void) {
    bool full = wState == STATE_FULL;
    music_play(full ? song_full : song_bump);
    view_message(full ? "ALL FULL!" : "GAME OVER");
    for (uint8_t frames = full ? FULL_FRAMES : BUMPED_FRAMES; frames; frames--) {
        if (full && !(frames & 15)) view_sparkle();
        view_sprites(0);
        next_frame();
    }
}

static void leave_screen(void) {
    wState = STATE_LOADING;
    fade_out();
}

void main(void) {
    video_init();
    sound_init();
    for (;;) {
        show_title();
        leave_screen();
        wait_for_a_key();
        play();
        show_result();
        leave_screen();
    }
}
