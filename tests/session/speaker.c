/* Types out lines of text, a letter a frame. A wipes each line and brings the next. */
#include <stdint.h>

#define BYTE(address) (*(volatile uint8_t *)(address))
#define JOYP BYTE(0xFF00)
#define IN_WINDOW BYTE(0x3000) /* If not, the text is in the background. */
#define KEY BYTE(0x3001) /* It is XORed into each letter, as in a game with a code of its own. */
#define LINES ((const uint8_t *)0x3100)

enum { A = 1, LINE_BYTES = 64 };

void game(void);

/* It must come first, since the cartridge's header jumps to the start of the code. */
void start(void) __naked {
    __asm__("di\n ld sp, #0xDFFE\n jp _game");
}

static uint8_t next_frame(void) {
    BYTE(0xFF0F) = 0;
    __asm__("halt\n nop");
    JOYP = 0x10;
    return ~JOYP & A;
}

/* Rows are 16 letters wide. */
static void print(uint8_t place, uint8_t letter) {
    BYTE((IN_WINDOW ? 0x9C00 : 0x9800) + (place & 0xF0) + place) = letter;
}

void game(void) {
    uint16_t at;
    uint8_t place;
    const uint8_t *line;
    BYTE(0xFF40) = 0;
    for (at = 0x8000; at < 0xA000; at++) BYTE(at) = at < 0x8800 ? at >> 4 : 0;
    BYTE(0xFF47) = 0xE4, BYTE(0xFF4A) = 104, BYTE(0xFF4B) = 7, BYTE(0xFFFF) = 1;
    BYTE(0xFF40) = IN_WINDOW ? 0xF1 : 0x91;
    for (line = LINES;; line += LINE_BYTES) {
        for (place = 0; line[place]; place++) next_frame(), print(place, line[place] ^ KEY);
        while (!next_frame());
        while (place--) {
            if (place % 2 == 0) next_frame(); /* Video RAM is free for only so long. */
            print(place, 0);
        }
    }
}
