/* The piglet. Speeds are in sixteenths of a pixel a frame. */
#pragma once
#include "level.h"

enum { JUMP_SPEED = 64, BOUNCE_SPEED = 56, SPRING_SPEED = 88, TUMBLE_SPEED = 56 };

extern int8_t fall_speed;

void player_place(void);
void player_update(void);
void player_launch(int8_t speed);
void player_spring(void);
void player_tumble(void);
void player_dance(void);
void player_draw(void);
