#include "sound.h"
#include "assets.h"
#include <string.h>

enum { TRIGGER = 0x80, TIMED = 0x40 };

/* The sweep and the envelope, then pairs of a note and its frames, then a zero. */
const uint8_t effect_jump[] = {0x16, 0x91, NOTE_C5 - 5, 8, 0};
const uint8_t effect_truffle[] = {0x00, 0xa1, NOTE_C5 + 16, 3, NOTE_C5 + 19, 3, NOTE_C5 + 24, 6, 0};
const uint8_t effect_stomp[] = {0x1b, 0xd1, NOTE_C5 + 4, 4, NOTE_C5 + 9, 6, 0};
const uint8_t effect_spring[] = {0x25, 0xc2, NOTE_C5 - 20, 6, NOTE_C5 - 15, 14, 0};
const uint8_t effect_flag[] = {0x00, 0xa2, NOTE_C5 + 7, 6, NOTE_C5 + 14, 10, 0};
const uint8_t effect_apple[] = {
    0x00, 0xb2, NOTE_C5 + 5, 5, NOTE_C5 + 9, 5, NOTE_C5 + 12, 5, NOTE_C5 + 17, 9, 0,
};

static const uint8_t triangle[16] = {0x01, 0x23, 0x45, 0x67, 0x89, 0xab, 0xcd, 0xef,
                                     0xfe, 0xdc, 0xba, 0x98, 0x76, 0x54, 0x32, 0x10};

/* A song is its frames a step, then each beat as a bass note and two steps of melody. */
static const uint8_t *song_start, *music;
static uint8_t music_wait;
static bool off_beat, music_held;
static const uint8_t *effect_note;
static uint8_t effect_wait;

void sound_init(void) {
    NR52 = 0x80;
    NR50 = 0x77;
    NR51 = 0xff;
    NR30 = 0;
    memcpy(WAVE_RAM, triangle, sizeof triangle);
    music_held = true;
}

void music_play(const uint8_t *song) {
    song_start = song;
    music = song + 1;
    music_wait = 1;
    off_beat = music_held = false;
}

void music_hold(bool held) { music_held = held; }

void effect_play(const uint8_t *effect) {
    NR10 = effect[0];
    NR11 = 0x80;
    NR12 = effect[1];
    effect_note = effect + 2;
    effect_wait = 1;
}

static void play_melody(uint8_t note) {
    if (!note) return;
    NR21 = 0x40;
    NR22 = 0x83;
    NR23 = pitches[note];
    NR24 = pitches[note] >> 8 | TRIGGER;
}

static void play_bass(uint8_t note) {
    if (!note) return;
    NR30 = 0; /* Restarting it while it plays corrupts the wave on the original Game Boy. */
    NR30 = 0x80;
    NR31 = 200;
    NR32 = 0x40;
    NR33 = pitches[note];
    NR34 = pitches[note] >> 8 | TRIGGER | TIMED;
}

static void play_brush(void) {
    NR42 = 0x21;
    NR43 = 0x10;
    NR44 = TRIGGER;
}

static void step_music(void) {
    music_wait = *song_start;
    if (*music == SONG_REPEAT) music = song_start + 1;
    if (*music == SONG_STOP) return;
    if (off_beat)
        play_brush();
    else
        play_bass(*music++);
    play_melody(*music++);
    off_beat = !off_beat;
}

static void step_effect(void) {
    uint8_t note = *effect_note++;
    if (!note) return;
    NR13 = pitches[note];
    NR14 = pitches[note] >> 8 | TRIGGER;
    effect_wait = *effect_note++;
}

void sound_update(void) {
    if (!music_held && !--music_wait) step_music();
    if (effect_wait && !--effect_wait) step_effect();
}
