"""Where things lie in the 64 KB view that both machines give."""

SIZE = 0x10000
FIXED_ROM = slice(0x0000, 0x4000)  # Always bank 0: PyBoy reads past its boot ROM's end there.
BANKED_ROM = slice(0x4000, 0x8000)
VIDEO_RAM = slice(0x8000, 0xA000)  # Always bank 0.
CARTRIDGE_RAM = slice(0xA000, 0xC000)  # Always bank 0: reading the mapped one can move the clock.
WORK_RAM = slice(0xC000, 0xE000)
ECHO_RAM = slice(0xE000, 0xFE00)
SPRITES = slice(0xFE00, 0xFEA0)
HIGH_RAM = slice(0xFF80, 0xFFFF)

# Reading these changes nothing. The other registers (serial, sound, STAT, palettes) show as zero.
SAFE_REGISTERS = (
    0xFF00,
    *range(0xFF04, 0xFF08),
    0xFF0F,
    0xFF40,
    *range(0xFF42, 0xFF4C),
    0xFF4D,
    0xFF4F,
    0xFF70,
    0xFFFF,
)
BACKGROUND_PALETTE = 0xFF47
