/* Included by a game's main.c, after it declares keys_held and keys_pressed. */
static void read_keys(void) {
    uint8_t keys;
    /* The lines need a few reads to settle. */
    JOYP = 0x10;
    JOYP, JOYP, JOYP, JOYP;
    keys = JOYP << 4;
    JOYP = 0x20;
    JOYP, JOYP;
    keys = ~(keys | (JOYP & 0x0f));
    JOYP = 0x30;
    keys_pressed = keys & ~keys_held;
    keys_held = keys;
}
