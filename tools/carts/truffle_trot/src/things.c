#include "things.h"
#include "game.h"
#include "player.h"
#include "sound.h"
#include "video.h"
#include "world.h"
#include <string.h>

enum { SPARKLE = BAT + 1, DEFEATED, GONE };
enum { TRUFFLE_POINTS = 50, STOMP_POINTS = 100, APPLE_POINTS = 200, MAX_LIVES = 9 };
enum { MAX_AWAKE = 32, MARGIN = 8, SPARKLE_FRAMES = 12, SQUASH_FRAMES = 10 };

/* A thing near the screen. */
typedef struct {
    uint8_t kind;
    uint16_t x;
    uint8_t y, home_y;
    uint8_t clock;
    uint8_t patrol, walked;
    uint8_t facing;
    uint8_t tile;
    uint8_t palette;
    uint8_t number;
} Actor;

static const uint8_t looks[][2] = {
    {TILE_TRUFFLE, PALETTE_GOLD},   {TILE_APPLE, PALETTE_RED},   {TILE_SPRING, PALETTE_RED},
    {TILE_FLAG, PALETTE_RED},       {TILE_GOAL, PALETTE_YELLOW}, {TILE_BRAMBLE, PALETTE_PURPLE},
    {TILE_HEDGEHOG, PALETTE_BROWN}, {TILE_SNAIL, PALETTE_BLUE},  {TILE_FROG, PALETTE_GREEN},
    {TILE_BEE, PALETTE_YELLOW},     {TILE_BAT, PALETTE_PURPLE},
};
static const uint8_t wave[32] = {0,  0,  1,  3,  5,  7,  10, 13, 16, 19, 22, 25, 27, 29, 31, 32,
                                 32, 32, 31, 29, 27, 25, 22, 19, 16, 13, 10, 7,  5,  3,  1,  0};
static const uint8_t hop[24] = {0,  5,  10, 14, 18, 21, 24, 26, 28, 29, 30, 30,
                                30, 30, 29, 28, 26, 24, 21, 18, 14, 10, 5,  1};

static bool collected[MAX_THINGS];
static Actor actors[MAX_AWAKE]; /* A ring, from the oldest to the newest. */
static uint8_t oldest, newest;
static const Thing *sleeper;
static uint8_t sleeper_number;
static Actor *actor;
static bool in_play;

void things_forget(void) { memset(collected, 0, sizeof collected); }

static void wake(void) {
    uint8_t kind = sleeper->kind;
    actor = actors + newest;
    newest = (newest + 1) & (MAX_AWAKE - 1);
    actor->kind = kind;
    actor->x = sleeper->column * 16 + 8;
    actor->y = actor->home_y = sleeper->y;
    actor->patrol = sleeper->patrol;
    actor->clock = actor->walked = actor->facing = 0;
    actor->tile = looks[kind][0];
    actor->palette = looks[kind][1];
    actor->number = sleeper_number;
}

static void wake_those_near(void) {
    uint8_t edge = (wCameraX + SCREEN_WIDTH) >> 4;
    for (; sleeper->column <= edge; sleeper++, sleeper_number++)
        if (!collected[sleeper_number]) wake();
}

void things_load(void) {
    uint8_t edge = wCameraX >> 4;
    oldest = newest = sleeper_number = 0;
    for (sleeper = level.things; sleeper->column < edge; sleeper++) sleeper_number++;
}

static void patrol(void) {
    if (actor->facing) {
        actor->x++;
        if (!--actor->walked) actor->facing = 0;
    } else {
        actor->x--;
        if (++actor->walked == actor->patrol) actor->facing = SPRITE_FLIP_X;
    }
}

static void move_creature(void) {
    uint8_t clock = ++actor->clock;
    switch (actor->kind) {
    case SNAIL:
        if (!(clock & 3)) patrol();
        break;
    case HEDGEHOG:
        if (clock & 1) patrol();
        break;
    case FROG:
        clock = (clock & 127) >> 1;
        actor->y = actor->home_y - (clock < 40 ? 0 : hop[(uint8_t)(clock - 40)]);
        break;
    case BEE:
        actor->y = actor->home_y + wave[clock >> 2 & 31];
        break;
    case BAT:
        if (clock & 3) patrol();
        actor->y = actor->home_y + (wave[clock >> 1 & 31] >> 1);
        break;
    case DEFEATED:
        actor->y += clock >> 2;
        if (actor->y > SCREEN_HEIGHT + 16) actor->kind = GONE;
    }
}

static void collect(uint8_t points, const uint8_t *effect) {
    collected[actor->number] = true;
    wScore += points;
    effect_play(effect);
    actor->kind = SPARKLE;
    actor->clock = SPARKLE_FRAMES;
}

static void stomp(void) {
    wScore += STOMP_POINTS;
    player_launch(BOUNCE_SPEED);
    effect_play(effect_stomp);
    actor->kind = DEFEATED;
    actor->clock = 0;
    actor->facing |= SPRITE_FLIP_Y;
}

static void meet_creature(void) {
    int8_t above = actor->y - wPlayerY;
    if (actor->kind >= SNAIL && above > (fall_speed > 0 ? 2 : 7))
        stomp();
    else if (above > -10 && above < 10) /* Grazes are forgiven. */
        wState = STATE_DYING;
}

static void meet_player(void) {
    uint8_t kind = actor->kind;
    if (kind == GOAL) {
        wState = STATE_LEVEL_CLEAR;
    } else if (kind == FLAG) {
        if (wCheckpointX >= actor->x) return;
        wCheckpointX = actor->x;
        wCheckpointY = actor->y;
        effect_play(effect_flag);
    } else if ((uint8_t)(actor->y - wPlayerY + 13) > 26) {
        return;
    } else if (kind == TRUFFLE) {
        wTruffles++;
        collect(TRUFFLE_POINTS, effect_truffle);
    } else if (kind == APPLE) {
        if (wLives < MAX_LIVES) wLives++;
        collect(APPLE_POINTS, effect_apple);
    } else if (kind == SPRING) {
        if (fall_speed <= 0) return;
        player_spring();
        effect_play(effect_spring);
        actor->clock = SQUASH_FRAMES;
    } else if (kind < SPARKLE) {
        meet_creature();
    }
}

static void draw(void) {
    uint8_t kind = actor->kind;
    bool second_pose = false;
    sprite_y = actor->y;
    if (kind == TRUFFLE) {
        if ((uint8_t)(ticks + (actor->number << 3)) & 32) sprite_y--;
        draw_narrow(TILE_TRUFFLE, PALETTE_GOLD);
        return;
    }
    if (kind == SPARKLE) {
        sprite_y += actor->clock - SPARKLE_FRAMES;
        draw_narrow(TILE_SPARKLE, PALETTE_YELLOW);
        if (!--actor->clock) actor->kind = GONE;
        return;
    }
    if (kind == SPRING) {
        second_pose = actor->clock;
        if (second_pose) actor->clock--;
    } else if (kind == FLAG) {
        second_pose = wCheckpointX >= actor->x;
    } else if (kind == FROG) {
        second_pose = actor->y != actor->home_y;
    } else if (kind == GOAL) {
        sprite_y -= 2 + (wave[ticks >> 1 & 31] >> 3);
    } else if (kind >= HEDGEHOG) {
        second_pose = actor->clock & 8;
    }
    draw_wide(actor->tile + (second_pose ? 4 : 0), actor->palette | actor->facing);
}

static void update(void) {
    int16_t screen_x;
    if (in_play && actor->kind >= HEDGEHOG && actor->kind != SPARKLE) move_creature();
    screen_x = actor->x - wCameraX;
    if ((uint16_t)(screen_x + MARGIN) >= SCREEN_WIDTH + 2 * MARGIN) {
        if (screen_x + actor->walked < -MARGIN) actor->kind = GONE;
        return;
    }
    sprite_x = screen_x;
    if (in_play && (uint8_t)((uint8_t)actor->x - (uint8_t)wPlayerX + 10) <= 20) meet_player();
    draw();
}

void things_update(void) {
    static uint8_t index;
    wake_those_near();
    while (oldest != newest && actors[oldest].kind == GONE) oldest = (oldest + 1) & (MAX_AWAKE - 1);
    for (index = oldest; index != newest; index = (index + 1) & (MAX_AWAKE - 1)) {
        actor = actors + index;
        in_play = wState == STATE_PLAYING;
        if (actor->kind != GONE) update();
    }
}
