/* A tiny engine with the records, the threads and a few of the instructions of GB Studio 3.
 *
 * The pad walks, and each edge of the screen may have a script. `playhouse.py` adds the scenes.
 * Where GB Studio's record of a scene points to sprites and actors, ours points to those scripts.
 */
#include <stdint.h>

#define BYTE(address) (*(volatile uint8_t *)(address))
#define JOYP BYTE(0xFF00)
#define OAM ((uint8_t *)0xFE00)
#define MAP ((uint8_t *)0x9800)
#define LOADING_FRAMES BYTE(0x3000)
#define FIRST_SCENE (*(const uint8_t **)0x3001)
#define POINTER(record, field) (*(const uint8_t **)((record) + (field) + 1))

enum { RIGHT = 1, LEFT = 2, UP = 4, DOWN = 8 };
enum { PIXEL = 16, NEAR = 8 * PIXEL, FAR = 56 * PIXEL };
enum { BACKGROUND = 11, TILES = 2, TILE_MAP = 8, OPENING = 23, EAST = 29, SOUTH = 32 };
enum { JUMP = 9, SET = 0x14, IDLE = 0x18, RAISE = 0x27, NATIVE = 0x2D, PLACE = 0x35, TEXT = 0x40 };

__at(0xC040) uint8_t wHeld;
__at(0xC041) uint8_t wLetter;
__at(0xC0A0) uint8_t wLock;
__at(0xC0B0) uint8_t wSceneBank;
__at(0xC0B1) const uint8_t *wScene;
__at(0xC101) uint16_t wX;
__at(0xC103) uint16_t wY;
__at(0xCE00) struct { const uint8_t *counter; uint8_t bank, unused[5]; int16_t *top, *base; } wThread;
__at(0xCF40) void *wFirstThread;
__at(0xD000) int16_t wMemory[1024];

void game(void);

/* It must come first, since the cartridge's header jumps to the start of the code. */
void start(void) __naked {
    __asm__("di\n ld sp, #0xDFFE\n jp _game");
}

static void next_frame(void) {
    BYTE(0xFF0F) = 0;
    __asm__("halt\n nop");
    OAM[0] = wLock ? 0 : wY / PIXEL + 16, OAM[1] = wX / PIXEL + 8, OAM[2] = 1;
    JOYP = 0x20;
    wHeld = ~JOYP & 15;
}

static void run(const uint8_t *script) {
    wThread.counter = script, wThread.bank = 1, wThread.base = wMemory + 768;
    wThread.top = wThread.base + 4;
    wFirstThread = script ? &wThread : 0;
}

static void load(const uint8_t *scene) {
    const uint8_t *background = POINTER(scene, BACKGROUND), *from;
    uint8_t at, row;
    wLock = 1, wSceneBank = 1, wScene = scene;
    /* GB Studio reads past the end of some data too, and so into other scenes' records. */
    for (from = scene; from < scene + 600; from += 8) wLetter += *from;
    next_frame();
    BYTE(0xFF40) = 0;
    for (from = POINTER(background, TILES) + 2, at = 0; at < 240; at++) BYTE(0x8000 + at) = *from++;
    for (from = POINTER(background, TILE_MAP), row = 0; row < 18; row++)
        for (at = 0; at < 20; at++) MAP[32 * row + at] = *from++;
    BYTE(0xFF40) = 0x93;
    for (at = LOADING_FRAMES; at; at--) next_frame();
    run(POINTER(scene, OPENING));
}

static int16_t word(void) {
    wThread.counter += 2;
    return wThread.counter[-2] << 8 | wThread.counter[-1];
}

static int16_t *variable(void) {
    int16_t index = word();
    return (index < 0 ? wThread.top : wMemory) + index;
}

static void step(void) {
    int16_t value, *actor;
    switch (*wThread.counter++) {
    case JUMP: value = word(), wThread.counter = (const uint8_t *)value; break;
    case SET: value = word(), *variable() = value; break;
    case IDLE: wLock = 1, next_frame(); break;
    case RAISE: load(POINTER(wThread.counter, 2)); break;
    case NATIVE: ((void (*)(void))word())(); break;
    case PLACE: actor = variable(), wX = actor[1], wY = actor[2]; break;
    case TEXT: for (wThread.counter++; (wLetter = *wThread.counter++);) {} break;
    default: wFirstThread = 0;
    }
}

static void walk(void) {
    wLock = 0;
    if (wHeld & LEFT && wX > NEAR) wX -= PIXEL;
    if (wHeld & UP && wY > NEAR) wY -= PIXEL;
    if (wHeld & RIGHT && wX < FAR && (wX += PIXEL) == FAR) run(POINTER(wScene, EAST));
    else if (wHeld & DOWN && wY < FAR && (wY += PIXEL) == FAR) run(POINTER(wScene, SOUTH));
}

void game(void) {
    uint16_t at;
    BYTE(0xFF40) = 0;
    for (at = 0; at < 160; at++) OAM[at] = 0;
    for (at = 0; at < 8; at++) wMemory[at] = 0;
    BYTE(0xFF47) = BYTE(0xFF48) = 0xE4;
    BYTE(0xFFFF) = 1;
    BYTE(0xFF40) = 0x93;
    wX = wY = NEAR, wLetter = 0;
    for (load(FIRST_SCENE);; next_frame()) {
        while (wFirstThread) step();
        walk();
    }
}
