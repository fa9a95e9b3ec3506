/* A small game for testing maps. Its scenery follows from a formula, so every pixel is known.
 *
 * The field scrolls, and is twice as wide as the tile map. The house lies beyond its right edge.
 * A gap at its top leads to the cellar, whose only way out comes up at the far end of the field.
 * All that a map must leave out is here too: a status bar, a heart, a dialogue box, a wasp, fades.
 */
#include <stdint.h>

#define BYTE(address) (*(volatile uint8_t *)(address))
#define JOYP BYTE(0xFF00)
#define LCDC BYTE(0xFF40)
#define SCX BYTE(0xFF43)
#define BGP BYTE(0xFF47)
#define WY BYTE(0xFF4A)
#define MAP ((uint8_t *)0x9800)
#define WINDOW ((uint8_t *)0x9C00)
#define OAM ((uint8_t *)0xFE00)
#define WORDS ((const uint8_t *)0x3100)

enum { RIGHT = 1, LEFT = 2, UP = 4, DOWN = 8, A = 16 };
enum { FIELD, HOUSE, CELLAR };
enum { SCREEN_ON = 0xF3, PALETTE = 0xE4, STATUS_LINE = 128, FIGURE_TILE = 1, STATUS_TILE = 2 };

__at(0xC000) uint8_t wScene;
__at(0xC002) uint16_t wX;
__at(0xC004) uint8_t wY;
__at(0xC010) uint8_t wLives;
__at(0xC020) uint8_t wHeld;
__at(0xC022) uint16_t wCamera;
__at(0xC030) uint8_t wWasp;
__at(0xC080) uint8_t wSprites[16];

void game(void);

/* It must come first, since the cartridge's header jumps to the start of the code. */
void start(void) __naked {
    __asm__("di\n ld sp, #0xDFFE\n jp _game");
}

static void draw_column(uint8_t column) {
    uint8_t row, noise = column * 4 + wScene, *cell = MAP + (column & 31);
    for (row = 0; row < 16; row++, cell += 32) {
        noise = noise * 5 + column + 1;
        *cell = 64 + 32 * wScene + (noise >> 3);
    }
}

static void put_sprite(uint8_t *sprite, uint16_t x, uint8_t y) {
    x -= wCamera - 8;
    sprite[0] = x < 168 ? y + 16 : 0, sprite[1] = x, sprite[2] = FIGURE_TILE;
}

static void aim_camera(void) {
    wCamera = wScene != FIELD || wX < 80 ? 0 : wX > 432 ? 352 : wX - 80;
}

static void next_frame(void) {
    uint8_t at, keys, before = wCamera >> 3, now;
    aim_camera();
    now = wCamera >> 3;
    put_sprite(wSprites, wX, wY);
    put_sprite(wSprites + 4, wCamera + 4 + (wWasp++ & 127), 100);
    put_sprite(wSprites + 8, wCamera + 144, 4);
    put_sprite(wSprites + 12, wScene == FIELD ? 300 : 400, 32); /* A statue. */
    BYTE(0xFF0F) = 0;
    __asm__("halt\n nop");
    SCX = wCamera;
    for (at = 0; at < sizeof wSprites; at++) OAM[at] = wSprites[at];
    if (now != before) draw_column(now > before ? now + 21 : now - 1);
    JOYP = 0x10;
    keys = JOYP << 4;
    JOYP = 0x20;
    wHeld = ~(keys | (JOYP & 15));
}

static void wait(uint8_t frames) {
    while (frames--) next_frame();
}

/* The player can already walk while the scene fades in. */
static void enter(uint8_t scene, uint16_t x, uint8_t y) {
    uint8_t at;
    BGP = 0;
    wait(60);
    LCDC = 0;
    wScene = scene, wX = x, wY = y;
    aim_camera();
    for (at = 0; at < 23; at++) draw_column((wCamera >> 3) + at - 1);
    LCDC = SCREEN_ON;
    BGP = 0x40;
}

static void talk(void) {
    const uint8_t *letter;
    for (letter = WORDS; *letter; letter++) BYTE(0xC100) = *letter;
    WY = 88;
}

void game(void) {
    uint16_t at;
    uint8_t fade = 30;
    LCDC = 0;
    for (at = 0; at < 0x200; at++) BYTE(0xC000 + at) = 0;
    for (at = 0; at < 160; at++) OAM[at] = 0;
    /* Each tile is striped with its own number. The figure is solid, in a colour of its own. */
    for (at = 0; at < 160 * 16; at++) BYTE(0x8000 + at) = (at ^ at >> 1) & 1 ? 0 : at >> 4;
    for (at = 0; at < 16; at++) BYTE(0x8000 + 16 * FIGURE_TILE + at) = 0xFF;
    for (at = 0; at < 8 * 32; at++) WINDOW[at] = STATUS_TILE;
    BYTE(0xFF48) = PALETTE, BYTE(0xFF4B) = 7, BYTE(0xFFFF) = 1;
    WY = STATUS_LINE, LCDC = SCREEN_ON, wLives = 9;
    enter(FIELD, 24, 64);
    for (;;) {
        next_frame();
        if (fade && !--fade) BGP = PALETTE;
        if (wHeld & A) talk();
        else WY = STATUS_LINE;
        if (wHeld & RIGHT) wX++;
        if (wHeld & LEFT && wX) wX--;
        if (wHeld & DOWN && wY < 120) wY++;
        if (wHeld & UP && wY) wY--;
        if (wScene == FIELD && wY == 120) wait(40), wLives--, enter(FIELD, 24, 64);
        else if (wScene == FIELD && wX >= 504) enter(HOUSE, 4, wY);
        else if (wScene == FIELD && !wY) enter(CELLAR, 76, 64);
        else if (wScene == HOUSE && !wX) enter(FIELD, 500, wY);
        else if (wScene == CELLAR && wX >= 152) enter(FIELD, 440, 64);
        else continue;
        fade = 30;
    }
}
