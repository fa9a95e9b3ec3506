/* The course of a run: title, levels, and the ending or game over. */
#include "game.h"
#include "hud.h"
#include "player.h"
#include "screens.h"
#include "sound.h"
#include "things.h"
#include "video.h"
#include "world.h"

enum { STARTING_LIVES = 3, START_X = 40, START_Y = 128 };
enum { DYING_FRAMES = 90, CLEAR_FRAMES = 128, CLEAR_POINTS_A_STEP = 50 };

uint8_t wState, wLevel, wLives, wTruffles;
uint16_t wScore;
uint16_t wPlayerX;
uint8_t wPlayerY;
uint16_t wCameraX;
uint16_t wCheckpointX;
uint8_t wCheckpointY;
uint8_t wLagFrames;

uint8_t ticks, keys_held, keys_pressed;

#include "keys.h"

void next_frame(void) {
    if (wState == STATE_PLAYING && ticks != vblank_count) wLagFrames++;
    video_present();
    ticks = vblank_count;
    read_keys();
    sound_update();
}

static void show_level(void) {
    sprites_begin();
    player_draw();
    things_update();
    sprites_end();
    hud_update();
    next_frame();
}

static void enter_level(void) {
    wState = STATE_LOADING;
    fade_out();
    player_place();
    world_load();
    things_load();
    hud_load();
    video_on(true);
    show_level();
    fade_in();
    music_play(level.song);
    wState = STATE_PLAYING;
}

static void pause(void) {
    wState = STATE_PAUSED;
    music_hold(true);
    effect_play(effect_flag);
    hud_announce("PAUSED");
    do next_frame();
    while (!(keys_pressed & KEY_START));
    hud_announce(level.name);
    music_hold(false);
    wState = STATE_PLAYING;
}

static void play_until_fate(void) {
    while (wState == STATE_PLAYING) {
        if (keys_pressed & KEY_START) pause();
        player_update();
        world_follow_player();
        show_level();
    }
}

static void lose_life(void) {
    wLives--;
    music_play(song_ouch);
    player_launch(TUMBLE_SPEED);
    for (uint8_t frame = 0; frame < DYING_FRAMES; frame++) {
        if (frame > 16) player_tumble();
        show_level();
    }
}

static void celebrate(void) {
    music_play(song_clear);
    hud_announce("WELL SNIFFED!");
    for (uint8_t frame = 0; frame < CLEAR_FRAMES; frame++) {
        if (frame < 80 && !(frame & 3)) wScore += CLEAR_POINTS_A_STEP;
        player_dance();
        show_level();
    }
    wState = STATE_LOADING;
}

/* False when the lives run out. */
static bool play_level(void) {
    wCheckpointX = START_X;
    wCheckpointY = START_Y;
    things_forget();
    while (wLives) {
        enter_level();
        play_until_fate();
        if (wState == STATE_LEVEL_CLEAR) {
            celebrate();
            return true;
        }
        lose_life();
    }
    return false;
}

void main(void) {
    video_init();
    sound_init();
    for (;;) {
        wLevel = 0;
        show_title();
        wLives = STARTING_LIVES;
        wScore = wTruffles = 0;
        for (wLevel = 1; play_level(); wLevel++)
            if (wLevel == LEVEL_COUNT) show_ending();
        show_game_over();
    }
}
