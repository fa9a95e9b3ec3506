/* The Game Boy's registers, and what crt0.s and copy.s provide. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#define REGISTER(offset) (*(volatile uint8_t *)(0xff00 + (offset)))
#define JOYP REGISTER(0x00)
#define IF REGISTER(0x0f)
#define NR10 REGISTER(0x10)
#define NR11 REGISTER(0x11)
#define NR12 REGISTER(0x12)
#define NR13 REGISTER(0x13)
#define NR14 REGISTER(0x14)
#define NR21 REGISTER(0x16)
#define NR22 REGISTER(0x17)
#define NR23 REGISTER(0x18)
#define NR24 REGISTER(0x19)
#define NR30 REGISTER(0x1a)
#define NR31 REGISTER(0x1b)
#define NR32 REGISTER(0x1c)
#define NR33 REGISTER(0x1d)
#define NR34 REGISTER(0x1e)
#define NR42 REGISTER(0x21)
#define NR43 REGISTER(0x22)
#define NR44 REGISTER(0x23)
#define NR50 REGISTER(0x24)
#define NR51 REGISTER(0x25)
#define NR52 REGISTER(0x26)
#define LCDC REGISTER(0x40)
#define STAT REGISTER(0x41)
#define SCY REGISTER(0x42)
#define SCX REGISTER(0x43)
#define LYC REGISTER(0x45)
#define BGP REGISTER(0x47)
#define OBP0 REGISTER(0x48)
#define OBP1 REGISTER(0x49)
#define VBK REGISTER(0x4f)
#define IE REGISTER(0xff)

#define WAVE_RAM ((uint8_t *)0xff30)
#define SPRITE_TILES ((uint8_t *)0x8000)
#define BACKGROUND_TILES ((uint8_t *)0x8800) /* Starts with tile 128. */
#define BACKGROUND_MAP ((uint8_t *)0x9800)

#define SCREEN_WIDTH 160
#define SCREEN_HEIGHT 144
enum { SCREEN_COLUMNS = 20, SCREEN_ROWS = 18 };
enum { MAP_COLUMNS = 32, TILE_BYTES = 16, OAM_BYTES = 160 };
enum { LCDC_BACKGROUND = 0x01, LCDC_SPRITES = 0x02, LCDC_TALL_SPRITES = 0x04, LCDC_ON = 0x80 };
enum { INTERRUPT_VBLANK = 0x01, INTERRUPT_STAT = 0x02, STAT_ON_LYC = 0x40 };
enum { SPRITE_FLIP_X = 0x20, SPRITE_FLIP_Y = 0x40 };
enum { KEY_RIGHT = 0x01, KEY_LEFT = 0x02, KEY_A = 0x10, KEY_B = 0x20, KEY_START = 0x80 };

extern uint8_t boot_register;
#define HAS_COLOUR (boot_register == 0x11)

extern volatile uint8_t vblank_count;
extern const uint8_t *volatile next_split;
extern uint8_t shadow_oam[OAM_BYTES];

void wait_vblank(void);
void copy_sprites(void);
void copy_map_row(uint8_t *to, const uint8_t *twenty_tiles);
void copy_map_column(uint8_t *to, const uint8_t *twelve_tiles);
void copy_palettes(const uint16_t *background_then_sprites);
