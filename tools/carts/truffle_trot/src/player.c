#include "player.h"
#include "game.h"
#include "sound.h"
#include "video.h"
#include "world.h"

enum { WALK_SPEED = 20, RUN_SPEED = 26, ACCELERATION = 2, TOP_FALL_SPEED = 64 };
enum { HELD_GRAVITY = 3, GRAVITY = 4, RELEASED_GRAVITY = 8 };
enum { HALF_WIDTH = 5, HEIGHT = 13, CEILING = 16, PIT_DEPTH = SCREEN_HEIGHT + 20 };
/* A jump still counts this many frames after a ledge, or before a landing. */
enum { GRACE_FRAMES = 5 };

int8_t fall_speed;
static int8_t speed;
static uint8_t x_fraction, y_fraction;
static uint8_t footing, jump_wish, facing, stride;
static bool sprung;

void player_place(void) {
    wPlayerX = wCheckpointX;
    wPlayerY = wCheckpointY;
    fall_speed = speed = 0;
    x_fraction = y_fraction = jump_wish = facing = 0;
    footing = GRACE_FRAMES;
}

void player_launch(int8_t upward_speed) {
    fall_speed = -upward_speed;
    footing = jump_wish = 0;
    sprung = false;
}

void player_spring(void) {
    player_launch(SPRING_SPEED);
    sprung = true;
}

static void steer(void) {
    int8_t top = keys_held & KEY_B ? RUN_SPEED : WALK_SPEED;
    int8_t wanted = 0;
    if (keys_held & KEY_RIGHT) {
        wanted = top;
        facing = 0;
    } else if (keys_held & KEY_LEFT) {
        wanted = -top;
        facing = SPRITE_FLIP_X;
    }
    if (speed < wanted)
        speed += ACCELERATION;
    else if (speed > wanted)
        speed -= ACCELERATION;
}

static void move_across(void) {
    int8_t travel = x_fraction + speed;
    uint16_t x = wPlayerX + (travel >> 4);
    uint16_t front = speed > 0 ? x + HALF_WIDTH : x - HALF_WIDTH;
    if (!speed) return;
    x_fraction = travel & 15;
    if ((uint16_t)(x - wCameraX - 8) > SCREEN_WIDTH - 16 ||
        block_at(front, wPlayerY - 1) == BLOCK_SOLID ||
        block_at(front, wPlayerY - HEIGHT) == BLOCK_SOLID) {
        speed = 0;
        return;
    }
    stride += (uint8_t)x - (uint8_t)wPlayerX;
    wPlayerX = x;
}

/* The kinds of both blocks that the piglet's width covers on this line, as bits. */
static uint8_t blocks_across(uint8_t y) {
    return block_at(wPlayerX - HALF_WIDTH, y) | block_at(wPlayerX + HALF_WIDTH, y);
}

static uint8_t next_y(void) {
    int8_t travel = y_fraction + fall_speed;
    y_fraction = travel & 15;
    return wPlayerY + (travel >> 4);
}

static void move_down(void) {
    uint8_t y = next_y();
    uint8_t surface = y & 0xf0;
    if (footing) footing--;
    if (fall_speed < 0) {
        if (y < CEILING || blocks_across(y - HEIGHT) & BLOCK_SOLID) {
            fall_speed = 0;
            return;
        }
    } else if (wPlayerY <= surface && surface < SCREEN_HEIGHT && blocks_across(surface)) {
        y = surface;
        fall_speed = y_fraction = 0;
        footing = GRACE_FRAMES;
    }
    wPlayerY = y;
}

static void pull_down(bool floating) {
    if (fall_speed < 0)
        fall_speed += floating ? HELD_GRAVITY : RELEASED_GRAVITY;
    else if (fall_speed < TOP_FALL_SPEED)
        fall_speed += GRAVITY;
}

void player_update(void) {
    steer();
    move_across();
    if (jump_wish) jump_wish--;
    if (keys_pressed & KEY_A) jump_wish = GRACE_FRAMES;
    if (jump_wish && footing) {
        player_launch(JUMP_SPEED);
        effect_play(effect_jump);
    } else {
        pull_down(sprung || keys_held & KEY_A);
    }
    move_down();
    if (wPlayerY >= PIT_DEPTH) wState = STATE_DYING;
}

void player_tumble(void) {
    pull_down(true);
    if (wPlayerY < PIT_DEPTH || fall_speed < 0) wPlayerY = next_y();
}

void player_dance(void) {
    speed = 0;
    if (footing == GRACE_FRAMES) player_launch(JUMP_SPEED * 2 / 3);
    pull_down(true);
    move_down();
}

static uint8_t pose(void) {
    if (wState == STATE_DYING) return TILE_PIG_OUCH;
    if (footing != GRACE_FRAMES) return TILE_PIG_JUMP;
    if (speed) return stride & 8 ? TILE_PIG_TROT : TILE_PIG;
    return ticks < 8 ? TILE_PIG_BLINK : TILE_PIG;
}

void player_draw(void) {
    sprite_x = wPlayerX - wCameraX;
    sprite_y = wPlayerY;
    draw_wide(pose(), PALETTE_PIG | facing);
}
