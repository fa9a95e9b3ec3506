/* A short story for testing verdicts and help, with its variables laid out as in GB Studio 3.
 *
 * A title leads to six rooms in a row, and then to the ending. The floor of the second room has a
 * pit, which leads to a game over. The third room may have a gate, which opens to a password of
 * eight presses. Nothing that she can see shows whether the password was given.
 */
#include <stdint.h>

#define BYTE(address) (*(volatile uint8_t *)(address))
#define JOYP BYTE(0xFF00)
#define OAM ((uint8_t *)0xFE00)
#define MAP ((uint8_t *)0x9800)
#define HAS_GATE BYTE(0x3000)
#define STARTS_AGAIN BYTE(0x3001) /* After the ending. If not, its screen stays for ever. */
#define PICTURES 0x4000 /* Each scene reads data of its own, as those of a real game do. */
#define ROOM_RECORDS 0x3010
#define PASSWORD 0x44881212 /* Up, up, down, down, right, left, right, left. */

enum { RIGHT = 1, LEFT = 2, UP = 4, DOWN = 8, A = 16, START = 128 };
enum { TITLE, FIRST_ROOM, PIT_ROOM, GATE_ROOM, ENDING = 7, GAME_OVER };
enum { PIXEL = 16, NEAR = 8 * PIXEL, PIT = 48 * PIXEL, FAR = 120 * PIXEL };

__at(0xC001) uint8_t wRoom;
__at(0xC040) uint8_t wHeld;
__at(0xC041) uint8_t wPressed;
__at(0xC042) uint8_t wIsOpen;
__at(0xC044) uint32_t wPresses;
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

static void next_frame(void) {
    uint8_t before = wHeld;
    BYTE(0xFF0F) = 0;
    __asm__("halt\n nop");
    OAM[0] = wLock ? 0 : wY / PIXEL + 16, OAM[1] = wX / PIXEL + 8, OAM[2] = 1;
    JOYP = 0x10;
    wHeld = JOYP << 4;
    JOYP = 0x20;
    wHeld = ~(wHeld | (JOYP & 15));
    wPressed = wHeld & ~before;
}

static void enter(uint8_t room) {
    uint16_t cell, data = PICTURES + 1024 * room + 512 * room;
    wLock = 1, wRoom = room, wSceneBank = 1, wSceneRecord = ROOM_RECORDS + 2 * room;
    wX = wY = NEAR;
    next_frame();
    BYTE(0xFF40) = 0;
    for (cell = 0; cell < 16 * 32; cell++, data += 3)
        MAP[cell] = 2 + 4 * room + (cell + BYTE(data) & 3);
    BYTE(0xFF40) = 0x93;
    for (cell = 0; cell < 60; cell++) next_frame();
}

static void wait_for(uint8_t buttons) {
    do next_frame();
    while (!(wPressed & buttons));
}

/* Gives the scene that she leaves for. */
static uint8_t walk(void) {
    for (wLock = 0;; next_frame()) {
        if (wPressed & 15) wPresses = wPresses << 4 | (wPressed & 15);
        wIsOpen |= wPresses == PASSWORD;
        if (wHeld & LEFT && wX > NEAR) wX -= PIXEL;
        if (wHeld & UP && wY > NEAR) wY -= PIXEL;
        if (wHeld & RIGHT && wX < FAR) wX += PIXEL;
        if (wHeld & DOWN && wY < FAR) wY += PIXEL;
        if (wRoom == PIT_ROOM && wY == PIT) return GAME_OVER;
        if (wX == FAR && (wRoom != GATE_ROOM || wIsOpen)) return wRoom + 1;
    }
}

void game(void) {
    uint16_t at;
    uint8_t room;
    BYTE(0xFF40) = 0;
    for (at = 0; at < 160; at++) OAM[at] = 0;
    for (at = 16; at < 40 * 16; at++) BYTE(0x8000 + at) = at < 32 ? 0xFF : at ^ at >> 4;
    BYTE(0xFF47) = BYTE(0xFF48) = 0xE4;
    BYTE(0xFFFF) = 1;
    BYTE(0xFF40) = 0x93;
    for (;;) {
        wIsOpen = !HAS_GATE, wPresses = 0;
        enter(TITLE);
        wait_for(START);
        for (room = FIRST_ROOM; enter(room), room < ENDING;) room = walk();
        wait_for(room == GAME_OVER || STARTS_AGAIN ? A : 0);
    }
}
