/* A small game for testing the model: three rooms, a coin, a wasp and a pond.
 *
 * The pad walks. Select opens a bag, which is a menu. The pond lies along the bottom of each room
 * and costs a life. The rules are read from the ROM, so that one build serves every variety.
 */
#include <stdint.h>

#define BYTE(address) (*(volatile uint8_t *)(address))
#define JOYP BYTE(0xFF00)
#define LCDC BYTE(0xFF40)
#define MAP ((uint8_t *)0x9800)
#define OAM ((uint8_t *)0xFE00)

#define SCORE_FORM BYTE(0x3000)
#define DRAWN_ZEROS BYTE(0x3001)
#define HAS_HEALTH BYTE(0x3002)
#define HAS_BOAT BYTE(0x3003) /* In the last room, the player is a figure kept somewhere else. */
#define POINTS_A_COIN BYTE(0x3004)
#define ROOM_RECORDS 0x3010

enum { NO_SCORE, BCD, DIGITS, TILES };
enum { RIGHT = 1, LEFT = 2, UP = 4, DOWN = 8, A = 16, SELECT = 64, START = 128 };
enum { BOOTING, TITLE, PLAYING, BAG, DYING, GAME_OVER, LOADING };
enum { ZERO_TILE = 48, LAST_ROOM = 2, POND = 120, FULL_HEALTH = 6, UNITS = 16 };

__at(0xC000) uint8_t wState;
__at(0xC001) uint8_t wRoom;
__at(0xC010) uint8_t wLives;
__at(0xC018) uint8_t wHealth;
__at(0xC020) uint8_t wScore[4];
__at(0xC030) uint8_t wBoatX;
__at(0xC031) uint8_t wBoatY;
__at(0xC040) uint8_t wHeld;
__at(0xC041) uint8_t wPressed;
__at(0xC042) uint8_t wTicks;
__at(0xC050) uint8_t wCoin;
__at(0xC058) uint8_t wWasp;
__at(0xC060) uint8_t wSafeFrames;
__at(0xC068) uint8_t wCursor;
__at(0xC080) uint8_t wSprites[12];
/* These are laid out as in GB Studio 3, where a position is in sixteenths of a pixel. */
__at(0xC0A0) uint8_t wLock;
__at(0xC0B0) uint8_t wSceneBank;
__at(0xC0B1) uint16_t wSceneRecord;
__at(0xC101) uint16_t wX;
__at(0xC103) uint16_t wY;

void game(void);

/* It must come first, since the cartridge's header jumps to the start of the code. */
void start(void) __naked {
    __asm__("di\n ld sp, #0xDFFE\n jp _game");
}

static uint8_t is_afloat(void) { return HAS_BOAT && wRoom == LAST_ROOM; }
static uint8_t player_x(void) { return is_afloat() ? wBoatX : wX / UNITS; }
static uint8_t player_y(void) { return is_afloat() ? wBoatY : wY / UNITS; }

static void put_player(uint8_t x, uint8_t y) {
    if (is_afloat()) wBoatX = x, wBoatY = y;
    else wX = x * UNITS, wY = y * UNITS;
}

static void put_sprite(uint8_t number, uint8_t x, uint8_t y, uint8_t tile) {
    uint8_t *sprite = wSprites + 4 * number;
    sprite[0] = y + 16, sprite[1] = x + 8, sprite[2] = tile;
}

static void draw_status(void) {
    uint8_t at;
    MAP[12] = ZERO_TILE + wLives;
    if (HAS_HEALTH) MAP[16] = ZERO_TILE + wHealth;
    if (SCORE_FORM == NO_SCORE) return;
    for (at = 0; at < 4; at++) {
        if (SCORE_FORM == TILES) MAP[at] = wScore[at];
        else if (SCORE_FORM == DIGITS) MAP[at] = ZERO_TILE + wScore[at];
        else if (at & 1) MAP[at] = ZERO_TILE + (wScore[at < 2] & 15);
        else MAP[at] = ZERO_TILE + (wScore[at < 2] >> 4);
    }
}

static void next_frame(void) {
    uint8_t keys, at;
    BYTE(0xFF0F) = 0;
    __asm__("halt\n nop");
    for (at = 0; at < sizeof wSprites; at++) OAM[at] = wSprites[at];
    if (wState == PLAYING) draw_status();
    JOYP = 0x10;
    keys = JOYP << 4;
    JOYP = 0x20;
    keys = ~(keys | (JOYP & 15));
    wPressed = keys & ~wHeld, wHeld = keys;
    wTicks++;
}

static void set_state(uint8_t state) { wState = state, wLock = state != PLAYING; }

static void wait(uint8_t frames) {
    while (frames--) next_frame();
}

/* Each screen is a scatter of sixteen tiles of its own, below a blank status line. */
static void show(uint8_t screen) {
    uint16_t noise = 0xACE1 + screen, cell;
    set_state(LOADING);
    for (cell = 0; cell < sizeof wSprites; cell++) wSprites[cell] = 0;
    next_frame();
    LCDC = 0;
    for (cell = 0; cell < 18 * 32; cell++) {
        noise = noise & 1 ? noise >> 1 ^ 0xB400 : noise >> 1;
        MAP[cell] = cell < 32 ? 0 : 64 + 16 * screen + (noise & 15);
    }
    LCDC = 0x93;
}

static void show_room(void) {
    uint8_t at;
    show(wRoom);
    wSceneBank = 1, wSceneRecord = ROOM_RECORDS + 2 * wRoom;
    next_frame();
    for (at = 0; SCORE_FORM != NO_SCORE && at < DRAWN_ZEROS; at++) MAP[4 + at] = ZERO_TILE;
    set_state(PLAYING);
}

static void enter(uint8_t room, uint8_t x, uint8_t y) {
    wRoom = room;
    put_player(x, y);
    show_room();
}

static void add_point(void) {
    uint8_t at, zero = SCORE_FORM == TILES ? ZERO_TILE : 0;
    if (SCORE_FORM == BCD) {
        for (at = 0; at < 2; at++) {
            if ((++wScore[at] & 15) == 10) wScore[at] += 6;
            if (wScore[at] < 0xA0) return;
            wScore[at] = 0;
        }
    } else if (SCORE_FORM != NO_SCORE) {
        for (at = 4; at-- && ++wScore[at] == zero + 10;) wScore[at] = zero;
    }
}

static void add_points(uint8_t points) {
    while (points--) add_point();
}

static void bag(void) {
    show(4);
    set_state(BAG);
    do {
        put_sprite(0, 40, 40 + 16 * wCursor, 5);
        next_frame();
        if (wPressed & DOWN) wCursor = (wCursor + 1) & 3;
        if (wPressed & UP) wCursor = (wCursor - 1) & 3;
    } while (!(wPressed & (A | SELECT | START)));
    show_room();
}

static uint8_t is_near(uint8_t one, uint8_t other, uint8_t reach) {
    return (uint8_t)(one - other + reach) < 2 * reach;
}

/* Plays until the player falls into the pond or has no health left. */
static void one_life(void) {
    uint8_t x, y, coin_x;
    wHealth = FULL_HEALTH;
    enter(wRoom, 24, 64);
    while (wHealth && player_y() < POND) {
        next_frame();
        if (wPressed & SELECT) bag();
        x = player_x(), y = player_y();
        if (wHeld & RIGHT && x < 152) x++;
        if (wHeld & LEFT && x > 0) x--;
        if (wHeld & DOWN) y++;
        if (wHeld & UP && y > 48) y--;
        put_player(x, y);
        coin_x = 24 + (wCoin & 3) * 32;
        if (is_near(x, coin_x, 20)) {
            wCoin += 1 + (wTicks & 1);
            add_points(POINTS_A_COIN);
        }
        wWasp = wWasp < 159 ? wWasp + 1 : 0;
        if (wSafeFrames) wSafeFrames--;
        else if (HAS_HEALTH && is_near(x, wWasp, 6) && is_near(y, 60, 24))
            wHealth--, wSafeFrames = 60;
        put_sprite(0, x, y, is_afloat() ? 2 : 1);
        put_sprite(1, coin_x, 24, 3);
        if (HAS_HEALTH) put_sprite(2, wWasp, 60, 4);
        if (x == 152 && wRoom < LAST_ROOM) enter(wRoom + 1, 8, y);
        if (x == 0 && wRoom > 0) enter(wRoom - 1, 144, y);
    }
}

void game(void) {
    uint16_t at, noise = 1;
    LCDC = 0;
    for (at = 0; at < 0x200; at++) BYTE(0xC000 + at) = 0;
    for (at = 0; at < 160; at++) OAM[at] = 0;
    for (at = 0; at < 160 * 16; at++) {
        noise = noise & 1 ? noise >> 1 ^ 0xB400 : noise >> 1;
        BYTE(0x8000 + at) = at < 16 ? 0 : noise;
    }
    BYTE(0xFF47) = BYTE(0xFF48) = 0xE4;
    BYTE(0xFFFF) = 1;
    LCDC = 0x93;
    for (;;) {
        show(3);
        set_state(TITLE);
        do next_frame();
        while (!(wPressed & (A | START)));
        for (at = 0; at < 4; at++) wScore[at] = SCORE_FORM == TILES ? ZERO_TILE : 0;
        wRoom = 0;
        for (wLives = 3; wLives;) {
            one_life();
            set_state(DYING);
            wLives--;
            wait(60);
        }
        show(5);
        set_state(GAME_OVER);
        wait(100);
    }
}
