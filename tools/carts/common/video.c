#include "video.h"
#include "game.h"
#include <string.h>

enum { WHITE_OUT = 4, FRAMES_A_FADE_STEP = 3, PALETTE_COLOURS = 32 };
enum { TEXT_SHADES = 0x03, NO_LINE = 0xff };
/* The line above each band is of one colour, which hides the moment at which it scrolls. */
enum { SKY_SPLIT = 15, TERRAIN_SPLIT = TERRAIN_TOP - 1 };

static const uint8_t background_fade[] = {0xe4, 0x90, 0x40, 0x00, 0x00};
static const uint8_t light_sprite_fade[] = {0xd0, 0x80, 0x40, 0x00, 0x00};
static const uint8_t dark_sprite_fade[] = {0xe0, 0x90, 0x40, 0x00, 0x00};

uint8_t tile_palettes[256];
uint8_t column_tiles[COLUMN_TILES], column_palettes[COLUMN_TILES];
uint8_t *column_target;

static uint16_t colours[2 * PALETTE_COLOURS], faded[2 * PALETTE_COLOURS];
static uint8_t fade;
static bool fade_changed, is_scrolling;
static uint8_t splits[4];
static uint8_t pixels[TILE_BYTES];

static const uint8_t *unpack(const uint8_t *packed) {
    static uint8_t changed, index;
    pixels[14] = pixels[15] = 0;
    for (index = 0; index < TILE_BYTES; index++) {
        if (!(index & 7)) changed = *packed++;
        pixels[index] = changed & 1 ? *packed++ : pixels[(uint8_t)(index - 2) & 15];
        changed >>= 1;
    }
    return packed;
}

/* Without colour there is one palette, so each tile's own shades go into its pixels. */
static void apply_shades(uint8_t shades) {
    static uint8_t low, high, none, first, second, both;
    for (uint8_t plane = 0; plane < 2; plane++, shades >>= 1) {
        static uint8_t shaded[TILE_BYTES];
        none = shades & 0x01 ? 0xff : 0;
        first = shades & 0x04 ? 0xff : 0;
        second = shades & 0x10 ? 0xff : 0;
        both = shades & 0x40 ? 0xff : 0;
        for (uint8_t row = 0; row < TILE_BYTES; row += 2) {
            low = pixels[row];
            high = pixels[(uint8_t)(row + 1)];
            shaded[(uint8_t)(row + plane)] = (high & ((low & both) | (~low & second))) |
                                             (~high & ((low & first) | (~low & none)));
        }
        if (plane) memcpy(pixels, shaded, TILE_BYTES);
    }
}

static void store_tile(uint8_t tile, uint8_t palette, uint8_t shades) {
    if (!HAS_COLOUR) apply_shades(shades);
    tile_palettes[tile] = palette;
    memcpy(BACKGROUND_TILES + (uint8_t)(tile ^ 0x80) * TILE_BYTES, pixels, TILE_BYTES);
}

void video_init(void) {
    const uint8_t *packed = sprite_tiles;
    IF = 0;
    IE = INTERRUPT_VBLANK;
    if (LCDC & LCDC_ON) wait_vblank();
    LCDC = 0;
    SCY = 0;
    for (uint8_t tile = 0; tile < SPRITE_TILE_COUNT; tile++) {
        packed = unpack(packed);
        memcpy(SPRITE_TILES + tile * TILE_BYTES, pixels, TILE_BYTES);
    }
    packed = font_tiles;
    for (uint8_t glyph = 0; glyph < GLYPH_COUNT; glyph++) {
        packed = unpack(packed);
        store_tile(font_characters[glyph], 0, TEXT_SHADES);
    }
    memcpy(colours, text_colours, 4 * sizeof *colours);
    memcpy(colours + PALETTE_COLOURS, sprite_colours, PALETTE_COLOURS * sizeof *colours);
}

void load_scene(const Scene *scene) {
    const uint8_t *packed = scene->tiles;
    for (uint8_t tile = 0; tile < scene->tile_count; tile++) {
        uint8_t palette = *packed;
        packed = unpack(packed + 1);
        store_tile(FIRST_SCENE_TILE + tile, palette, scene->shades[palette - 1]);
    }
    memcpy(colours + 4, scene->colours, (PALETTE_COLOURS - 4) * sizeof *colours);
    sprites_begin();
    sprites_end();
}

void put_tile(uint8_t *cell, uint8_t tile) {
    *cell = tile;
    if (!HAS_COLOUR) return;
    VBK = 1;
    *cell = tile_palettes[tile];
    VBK = 0;
}

void flush_column(void) {
    copy_map_column(column_target, column_tiles);
    if (HAS_COLOUR) {
        VBK = 1;
        copy_map_column(column_target, column_palettes);
        VBK = 0;
    }
    column_target = 0;
}

static void flush_fade(void) {
    if (HAS_COLOUR) copy_palettes(faded);
    BGP = background_fade[fade];
    OBP0 = light_sprite_fade[fade];
    OBP1 = dark_sprite_fade[fade];
    fade_changed = false;
}

void video_present(void) {
    wait_vblank();
    copy_sprites();
    if (fade_changed) flush_fade();
    if (column_target) flush_column();
    if (text_target) copy_map_row(text_target, text);
    text_target = 0;
    SCX = 0;
    splits[0] = wCameraX >> 2;
    splits[2] = wCameraX;
    next_split = splits;
    LYC = is_scrolling ? SKY_SPLIT : NO_LINE;
}

static void set_fade(uint8_t step) {
    fade = step;
    if (step == WHITE_OUT) {
        memset(faded, 0xff, sizeof faded);
    } else if (HAS_COLOUR) {
        memcpy(faded, colours, sizeof faded);
        while (step--) /* Each pass goes half the way to white. */
            for (uint16_t *colour = faded; colour != faded + 2 * PALETTE_COLOURS; colour++)
                *colour = *colour >> 1 | 0x4210;
    }
    fade_changed = true;
}

static void fade_through(uint8_t step) {
    set_fade(step);
    for (uint8_t frame = 0; frame < FRAMES_A_FADE_STEP; frame++) next_frame();
}

void fade_in(void) {
    fade_through(2);
    fade_through(1);
    fade_through(0);
}

void fade_out(void) {
    if (!(LCDC & LCDC_ON)) return;
    fade_through(1);
    fade_through(2);
    fade_through(WHITE_OUT);
    wait_vblank(); /* Switching off at any other time can harm a real screen. */
    LCDC = 0;
}

void video_on(bool scrolling) {
    is_scrolling = scrolling;
    splits[1] = TERRAIN_SPLIT;
    splits[3] = NO_LINE;
    next_split = splits;
    set_fade(WHITE_OUT);
    flush_fade();
    LYC = NO_LINE;
    STAT = STAT_ON_LYC;
    IF = 0;
    IE = INTERRUPT_VBLANK | INTERRUPT_STAT;
    LCDC = LCDC_ON | LCDC_TALL_SPRITES | LCDC_SPRITES | LCDC_BACKGROUND;
}
