/* The screens outside the levels. */
#pragma once

void show_title(void);
void show_game_over(void);
void show_ending(void); /* Never returns. */
