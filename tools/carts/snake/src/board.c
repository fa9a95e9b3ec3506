#include "board.h"
#include "assets.h"
#include <string.h>

enum { FIRST_TAIL = 4 * COLUMNS + 1 };

uint16_t wSeed;
uint8_t wApples;
uint16_t wMoves;
uint8_t wHunger, wHead, wTail, wHeading, wApple;
/* The game never reads these. They are what the lab's learners are shown. */
uint8_t wBlockedLeft, wBlockedAhead, wBlockedRight, wRoomLeft, wRoomAhead, wRoomRight;
uint8_t wAppleAhead, wAppleRight, wAppleBehind, wAppleLeft;
uint8_t wBoard[CELLS];

static uint16_t random;

static void place_apple(void) {
    uint8_t skipped;
    const uint8_t *cell = wBoard;
    random += wSeed + 1;
    random ^= random << 7;
    random ^= random >> 9;
    random ^= random << 8;
    skipped = random % (uint8_t)(MOST_APPLES - wApples);
    while (*cell || skipped--) cell++;
    wApple = cell - wBoard;
}

/* The tail moves out of the way. */
#define IS_OPEN(cell) ((cell) != WALL && (!wBoard[cell] || (cell) == wTail))

static uint8_t room(uint8_t heading) {
    const uint8_t *next = neighbours[heading];
    uint8_t cells = 0;
    for (uint8_t cell = next[wHead]; IS_OPEN(cell); cell = next[cell]) cells++;
    return cells;
}

static void sense(void) {
    static bool apple[4];
    wRoomLeft = room(TURNED(wHeading, 3));
    wRoomAhead = room(wHeading);
    wRoomRight = room(TURNED(wHeading, 1));
    wBlockedLeft = !wRoomLeft;
    wBlockedAhead = !wRoomAhead;
    wBlockedRight = !wRoomRight;
    apple[UP] = cell_y[wApple] < cell_y[wHead];
    apple[RIGHT] = cell_x[wApple] > cell_x[wHead];
    apple[DOWN] = cell_y[wApple] > cell_y[wHead];
    apple[LEFT] = cell_x[wApple] < cell_x[wHead];
    wAppleAhead = apple[wHeading];
    wAppleRight = apple[TURNED(wHeading, 1)];
    wAppleBehind = apple[TURNED(wHeading, 2)];
    wAppleLeft = apple[TURNED(wHeading, 3)];
}

void board_reset(void) {
    memset(wBoard, 0, CELLS);
    memset(wBoard + FIRST_TAIL, 1 + RIGHT, FIRST_LENGTH);
    wTail = FIRST_TAIL;
    wHead = FIRST_TAIL + FIRST_LENGTH - 1;
    wHeading = RIGHT;
    wApple = WALL;
    wMoves = wApples = wHunger = 0;
}

void board_deal(void) {
    random = wSeed;
    place_apple();
    sense();
}

uint8_t board_move(uint8_t heading) {
    uint8_t cell = NEIGHBOUR(wHead, heading);
    bool eats = cell == wApple;
    wHeading = heading;
    if (!IS_OPEN(cell)) return BUMPED;
    wBoard[wHead] = 1 + heading;
    if (!eats) {
        uint8_t tail = wTail;
        wTail = NEIGHBOUR(tail, (uint8_t)(wBoard[tail] - 1));
        wBoard[tail] = 0;
    }
    wHead = cell;
    wBoard[cell] = 1 + heading;
    wMoves++;
    if (wHunger != UINT8_MAX) wHunger++;
    if (eats) {
        wHunger = 0;
        if (++wApples != MOST_APPLES) place_apple();
    }
    sense();
    return eats ? ATE : MOVED;
}
