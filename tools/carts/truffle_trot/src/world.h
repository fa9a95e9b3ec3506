/* The current level's terrain, and the camera, which only moves to the right. */
#pragma once
#include "level.h"

extern Level level;

void world_load(void);
void world_follow_player(void);
uint8_t block_at(uint16_t x, uint8_t y);
