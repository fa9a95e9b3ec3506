/* What the screen shows. Those that take several frames keep the players moving meanwhile. */
#pragma once
#include "game.h"

enum { GILDED = 2 }; /* Added to a mark, for the look of a winning one. */

void load_title(void);
void draw_title(void);
void load_board(void);
void announce(const char *words);
void show_scores(void);
void paint_square(uint8_t square, uint8_t look);
void flush_square(void); /* In the vertical blank. */
void show_players(void);
