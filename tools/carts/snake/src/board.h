/* The rules. piglet/lab/snake/rules.py is a model of them. */
#pragma once
#include "hardware.h"

enum { COLUMNS = 12, ROWS = 10, CELLS = COLUMNS * ROWS, WALL = CELLS };
enum { UP, RIGHT, DOWN, LEFT };
enum { FIRST_LENGTH = 3, MOST_APPLES = CELLS - FIRST_LENGTH };
enum { MOVED, ATE, BUMPED };

#define TURNED(heading, quarters) ((uint8_t)((heading) + (quarters)) & 3)
#define NEIGHBOUR(cell, heading) neighbours[heading][cell]

extern uint16_t wSeed;
extern uint8_t wApples, wHead, wTail, wHeading, wApple;
extern uint8_t wBoard[CELLS]; /* 0 if empty, or else 1 + the heading by which the snake left it. */

void board_reset(void);
void board_deal(void); /* Puts down the first apple. */
uint8_t board_move(uint8_t heading);
