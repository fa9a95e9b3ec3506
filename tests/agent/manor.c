/* A small adventure for testing the walker, with its variables laid out as in GB Studio 3.
 *
 * Each room is one winding corridor. The key lies in the chest at its far end, which opens to A,
 * and the door to the next room is back beside the entrance.
 */
#include <stdint.h>

#define BYTE(address) (*(volatile uint8_t *)(address))
#define JOYP BYTE(0xFF00)
#define OAM ((uint8_t *)0xFE00)
#define ROOM_RECORDS 0x3010

enum { RIGHT = 1, LEFT = 2, UP = 4, DOWN = 8, A = 16 };
enum { TILE = 8 * 16, LAST_COLUMN = 18, LAST_ROW = 9, LAST_ROOM = 2 };

__at(0xC001) uint8_t wRoom;
__at(0xC040) uint8_t wHeld;
__at(0xC0A0) uint8_t wLock;
__at(0xC0B0) uint8_t wSceneBank;
__at(0xC0B1) uint16_t wSceneRecord;
__at(0xC101) uint16_t wX;
__at(0xC103) uint16_t wY;
__at(0xD000) uint8_t wKeys;

void game(void);

/* It must come first, since the cartridge's header jumps to the start of the code. */
void start(void) __naked {
    __asm__("di\n ld sp, #0xDFFE\n jp _game");
}

static void next_frame(void) {
    BYTE(0xFF0F) = 0;
    __asm__("halt\n nop");
    OAM[0] = wY / 16 + 16, OAM[1] = wX / 16 + 8, OAM[2] = 1;
    JOYP = 0x10;
    wHeld = JOYP << 4;
    JOYP = 0x20;
    wHeld = ~(wHeld | (JOYP & 15));
}

static void speak(void) {
    uint8_t frames = 24;
    for (wLock = 1; frames--;) next_frame();
    wLock = 0;
}

static uint8_t is_floor(uint8_t column, uint8_t row) {
    if (column < 1 || column > LAST_COLUMN || row < 1 || row > LAST_ROW) return 0;
    return row & 1 || column == (row & 2 ? LAST_COLUMN : 1);
}

static void enter(uint8_t room) {
    wRoom = room, wSceneBank = 1, wSceneRecord = ROOM_RECORDS + 2 * room;
    wX = wY = TILE;
    speak();
}

void game(void) {
    uint8_t column, row, frames;
    int8_t across, down;
    BYTE(0xFF40) = 0;
    for (frames = 0; frames < 160; frames++) OAM[frames] = 0, BYTE(0x8010 + frames) = 0xFF;
    BYTE(0xFFFF) = 1;
    BYTE(0xFF40) = 0x93;
    wKeys = 0;
    for (enter(0);; next_frame()) {
        across = wHeld & RIGHT ? 1 : wHeld & LEFT ? -1 : 0;
        down = across ? 0 : wHeld & DOWN ? 1 : wHeld & UP ? -1 : 0;
        column = wX / TILE + across, row = wY / TILE + down;
        if ((across || down) && is_floor(column, row)) {
            for (frames = 8; --frames; next_frame()) wX += 16 * across, wY += 16 * down;
            wX += 16 * across, wY += 16 * down;
        } else if (wHeld & A && column > LAST_COLUMN && row == LAST_ROW) {
            wKeys = wRoom + 1;
            speak();
        } else if (column == 2 && row == 0) {
            if (wKeys > wRoom && wRoom < LAST_ROOM) enter(wRoom + 1);
            else speak();
        }
    }
}
