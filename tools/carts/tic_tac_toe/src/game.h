/* The state of the cartridge. tools/carts/README.md describes the variables named like wState. */
#pragma once
#include "assets.h"

enum { STATE_BOOT, STATE_TITLE, STATE_BUSY, STATE_CHOOSING, STATE_OVER };
enum { NOBODY, CROSSES, NOUGHTS };
enum { SQUARES = 9, CENTRE = 4 };

#define wCameraX 0 /* For video.c: nothing scrolls here. */

extern uint8_t wState, wTurn, wCursor, wWinner;
extern uint8_t wBoard[SQUARES];
extern uint8_t wScores[3]; /* By winner. */
extern uint8_t ticks;

/* Shows what has been drawn, plays sound and reads the keys. */
void next_frame(void);
