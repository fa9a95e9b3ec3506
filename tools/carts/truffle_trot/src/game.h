/* The state of a run. tools/carts/README.md describes the variables named like wScore. */
#pragma once
#include "assets.h"

enum {
    STATE_BOOT,
    STATE_TITLE,
    STATE_LOADING,
    STATE_PLAYING,
    STATE_PAUSED,
    STATE_DYING,
    STATE_LEVEL_CLEAR,
    STATE_GAME_OVER,
    STATE_ENDING
};

extern uint8_t wState, wLevel, wLives, wTruffles;
extern uint16_t wScore;
extern uint16_t wPlayerX; /* The piglet's middle, in pixels from the level's left edge. */
extern uint8_t wPlayerY;  /* The screen line under its feet. */
extern uint16_t wCameraX;
extern uint16_t wCheckpointX;
extern uint8_t wCheckpointY;
extern uint8_t wLagFrames;

extern uint8_t ticks, keys_held, keys_pressed;

/* Shows what has been drawn, plays sound and reads the keys. */
void next_frame(void);
