/* The rules. Two players share the buttons, and take turns to open. */
#include "game.h"
#include "sound.h"
#include "video.h"
#include "view.h"

enum { KEY_UP = 0x04, KEY_DOWN = 0x08, KEY_SELECT = 0x40 };
enum { HIGHEST_SCORE = 99, CHEERING_FRAMES = 60 };

uint8_t wState, wTurn, wCursor, wWinner;
uint8_t wBoard[SQUARES];
uint8_t wScores[3];

uint8_t ticks;
static uint8_t keys_held, keys_pressed;

static const uint8_t lines[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 0, 3, 6,
                                1, 4, 7, 2, 5, 8, 0, 4, 8, 2, 4, 6};
static const uint8_t effect_step[] = {0x00, 0x61, NOTE_C5 + 7, 2, 0};
static const uint8_t effect_refusal[] = {0x00, 0x91, NOTE_C5 - 20, 4, NOTE_C5 - 25, 6, 0};

#include "keys.h"

void next_frame(void) {
    video_present();
    flush_square();
    ticks = vblank_count;
    read_keys();
    sound_update();
}

static void move_cursor(void) {
    uint8_t before = wCursor, column = wCursor % 3;
    if (keys_pressed & KEY_LEFT && column > 0) wCursor--;
    if (keys_pressed & KEY_RIGHT && column < 2) wCursor++;
    if (keys_pressed & KEY_UP && wCursor >= 3) wCursor -= 3;
    if (keys_pressed & KEY_DOWN && wCursor < 6) wCursor += 3;
    if (wCursor != before) effect_play(effect_step);
}

/* False if the player passes. */
static bool choose_square(void) {
    for (;;) {
        show_players();
        move_cursor();
        if (keys_pressed & KEY_SELECT) return false;
        if (!(keys_pressed & KEY_A)) continue;
        if (!wBoard[wCursor]) return true;
        effect_play(effect_refusal);
    }
}

static void take_turn(void) {
    bool marks;
    announce(wTurn == CROSSES ? "SNAIL TO MOVE" : "PIGLET TO MOVE");
    wState = STATE_CHOOSING;
    marks = choose_square();
    wState = STATE_BUSY;
    if (marks) {
        wBoard[wCursor] = wTurn;
        effect_play(wTurn == CROSSES ? effect_stomp : effect_truffle);
        paint_square(wCursor, wTurn);
    }
    wTurn ^= CROSSES | NOUGHTS;
}

static const uint8_t *winning_line(void) {
    for (const uint8_t *line = lines; line != lines + sizeof lines; line += 3)
        if (wBoard[line[0]] & wBoard[line[1]] & wBoard[line[2]]) return line;
    return 0;
}

static bool is_full(void) {
    for (uint8_t square = 0; square < SQUARES; square++)
        if (!wBoard[square]) return false;
    return true;
}

static void finish(const uint8_t *line) {
    static const char *const verdicts[] = {"A DRAW", "SNAIL WINS!", "PIGLET WINS!"};
    wWinner = line ? wBoard[*line] : NOBODY;
    if (wScores[wWinner] < HIGHEST_SCORE) wScores[wWinner]++;
    music_play(line ? song_clear : song_ouch);
    announce(verdicts[wWinner]);
    show_scores();
    for (uint8_t step = 0; line && step < 3; step++) paint_square(line[step], wWinner + GILDED);
    for (uint8_t frame = 0; frame < CHEERING_FRAMES; frame++) show_players();
    wState = STATE_OVER;
    do announce(ticks & 64 ? "PRESS START" : verdicts[wWinner]);
    while (!(keys_pressed & (KEY_START | KEY_A)));
    wState = STATE_BUSY;
}

static void play_game(uint8_t opener) {
    const uint8_t *line;
    wTurn = opener;
    wCursor = CENTRE;
    music_play(song_wood);
    do take_turn();
    while (!(line = winning_line()) && !is_full());
    finish(line);
    wWinner = NOBODY;
    for (uint8_t square = 0; square < SQUARES; square++) {
        if (wBoard[square]) paint_square(square, NOBODY);
        wBoard[square] = NOBODY;
    }
}

void main(void) {
    video_init();
    sound_init();
    load_title();
    music_play(song_title);
    wState = STATE_TITLE;
    do {
        draw_title();
        next_frame();
    } while (!(keys_pressed & (KEY_START | KEY_A)));
    wState = STATE_BUSY;
    music_hold(true);
    effect_play(effect_apple);
    load_board();
    show_scores();
    for (uint8_t opener = CROSSES;; opener ^= CROSSES | NOUGHTS) play_game(opener);
}
