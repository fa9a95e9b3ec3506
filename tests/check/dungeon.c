/* Five small games, each with one kind of dead end, and each with a sound twin.
 *
 * The way leads right through four rooms. The second room has the flaw, and the third a locked door
 * if the flaw needs one. Each room loads data of its own, as those of a real game do.
 */
#include <stdint.h>

#define BYTE(address) (*(volatile uint8_t *)(address))
#define JOYP BYTE(0xFF00)
#define OAM ((uint8_t *)0xFE00)
#define MAP ((uint8_t *)0x9800)
#define FLAW BYTE(0x3000)
#define IS_SOUND BYTE(0x3001)
#define IS_ROTTEN BYTE(0x3002)
#define ROOM_RECORDS 0x3010
#define PICTURES 0x4000

enum { RIGHT = 1, LEFT = 2, UP = 4, DOWN = 8, A = 16 };
enum { PIT, MISSING_EXIT, WASTED_KEY, SHUT_DOOR, BLOCKED_WAY };
enum { FIRST, FLAWED, LOCKED, FOURTH, LAST, CELLAR };
enum { PIXEL = 16, NEAR = 8, RIM = 48, FLOOR = 88, FAR = 72 };

__at(0xC001) uint8_t wRoom;
__at(0xC002) uint8_t wColumn; /* With the row, the player's place in pixels. */
__at(0xC003) uint8_t wRow;
__at(0xC040) uint8_t wHeld;
__at(0xC041) uint8_t wIdleFrames;
__at(0xC0A0) uint8_t wLock;
__at(0xC0B0) uint8_t wSceneBank;
__at(0xC0B1) uint16_t wSceneRecord;
__at(0xC101) uint16_t wX;
__at(0xC103) uint16_t wY;
__at(0xD000) uint8_t wHasKey;
__at(0xD002) uint8_t wIsBlocked;

void game(void);

/* It must come first, since the cartridge's header jumps to the start of the code. */
void start(void) __naked {
    __asm__("di\n ld sp, #0xDFFE\n jp _game");
}

static void next_frame(void) {
    BYTE(0xFF0F) = 0;
    __asm__("halt\n nop");
    OAM[0] = wY / PIXEL + 16, OAM[1] = wX / PIXEL + 8, OAM[2] = 1;
    JOYP = 0x10;
    wHeld = JOYP << 4;
    JOYP = 0x20;
    wHeld = ~(wHeld | (JOYP & 15));
}

static void enter(uint8_t room, uint8_t column) {
    uint16_t cell, data = PICTURES + 1024 * room + 512 * room;
    wLock = 1, wRoom = room, wSceneBank = 1, wSceneRecord = ROOM_RECORDS + 2 * room;
    wX = column * PIXEL, wY = NEAR * PIXEL;
    next_frame();
    BYTE(0xFF40) = 0;
    for (cell = 0; cell < 16 * 32; cell++, data += 3)
        MAP[cell] = 2 + 4 * room + (cell + BYTE(data) & 3);
    BYTE(0xFF40) = 0x93;
    wLock = 0;
}

/* What happens at the foot of the second room. */
static void at_the_foot(void) {
    if (FLAW == MISSING_EXIT) enter(CELLAR, NEAR + 8);
    if (FLAW == SHUT_DOOR) wHasKey = 1;
    if (!(wHeld & A)) return;
    if (FLAW == WASTED_KEY && wHasKey) wHasKey = IS_SOUND, BYTE(0xFF47) = 0xE1; /* A chest. */
    if (FLAW == BLOCKED_WAY && !wIsBlocked) wIsBlocked = 1, BYTE(0xFF47) = 0xD8; /* A lever. */
}

static void walk(void) {
    uint8_t has_pit = FLAW == PIT && wRoom == FLAWED;
    wColumn = wX / PIXEL, wRow = wY / PIXEL;
    if (has_pit && wRow > RIM && wRow < FLOOR - 8 && !(IS_SOUND && wHeld & UP)) {
        wY += 2 * PIXEL;
        return;
    }
    if (wHeld & UP && wRow > NEAR) wY -= PIXEL;
    if (wHeld & DOWN && wRow < (has_pit ? FLOOR : RIM)) wY += PIXEL;
    if (wHeld & LEFT && wColumn > NEAR) wX -= PIXEL;
    if (wHeld & RIGHT && wColumn < FAR) wX += PIXEL;
    if (wRow > RIM) return;
    if (wRoom == FLAWED && wRow == RIM) at_the_foot();
    else if (wRoom == CELLAR) {
        wIdleFrames = wHeld ? 0 : wIdleFrames + 1;
        if (IS_ROTTEN && wIdleFrames == 44) __asm__(".db 0xFC"); /* An illegal opcode. */
        if (IS_SOUND && wColumn == NEAR) enter(FLAWED, NEAR + 8);
    } else if (wColumn == NEAR && wRoom && (IS_SOUND || FLAW != SHUT_DOOR || wRoom != LOCKED))
        enter(wRoom - 1, FAR - 8);
    else if (wColumn == FAR && wRoom < LAST) {
        if (wRoom == FLAWED && wIsBlocked) wIsBlocked = !(IS_SOUND && wHeld & A);
        else if (wRoom != LOCKED || wHasKey) enter(wRoom + 1, NEAR + 8);
    }
}

void game(void) {
    uint16_t at;
    BYTE(0xFF40) = 0;
    for (at = 0; at < 160; at++) OAM[at] = 0;
    for (at = 16; at < 40 * 16; at++) BYTE(0x8000 + at) = at < 32 ? 0xFF : at ^ at >> 4;
    BYTE(0xFF47) = BYTE(0xFF48) = 0xE4;
    BYTE(0xFFFF) = 1;
    BYTE(0xFF40) = 0x93;
    wHasKey = FLAW != SHUT_DOOR, wIsBlocked = wIdleFrames = 0;
    for (enter(FIRST, NEAR + 8);; next_frame()) walk();
}
