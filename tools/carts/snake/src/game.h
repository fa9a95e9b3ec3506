/* The state of the cartridge. tools/carts/README.md describes the variables named like wState. */
#pragma once
#include "assets.h"

enum {
    STATE_BOOT,
    STATE_TITLE,
    STATE_LOADING,
    STATE_READY,
    STATE_PLAYING,
    STATE_PAUSED,
    STATE_BUMPED,
    STATE_FULL
};

#define wCameraX 0 /* For video.c: nothing scrolls here. */

extern uint8_t wState;
extern uint8_t ticks;

/* Shows what has been drawn, plays sound and reads the keys. */
void next_frame(void);
