/* Effects play on channel 1. Music has the melody on 2, the bass on 3 and a brush on 4. */
#pragma once
#include "types.h"

extern const uint8_t effect_jump[], effect_truffle[], effect_stomp[], effect_spring[];
extern const uint8_t effect_apple[], effect_flag[];

void sound_init(void);
void sound_update(void);
void music_play(const uint8_t *song);
void music_hold(bool held);
void effect_play(const uint8_t *effect);
