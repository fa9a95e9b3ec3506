/* Draws the board: the body with tiles, and the head and the apple with sprites. */
#pragma once
#include "hardware.h"

enum { CELL_PIXELS = 12 };

void view_load(void); /* With the screen off. */
void view_move(uint8_t old_head, uint8_t old_tail, uint8_t old_heading);
void view_sparkle(void);
void view_message(const char *message); /* Beside the count of apples. */
/* The head is drawn `behind` pixels short of its cell. */
void view_sprites(uint8_t behind);
void view_flush(void); /* In the vertical blank. */

extern uint8_t view_scroll;
