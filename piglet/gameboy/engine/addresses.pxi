# The memory map, and the registers that the engine must know.

cdef enum:
    ROM_BANK = 0x4000
    VIDEO_RAM = 0x8000
    CARTRIDGE_RAM = 0xA000
    WORK_RAM = 0xC000
    ECHO_RAM = 0xE000
    OAM = 0xFE00
    UNUSABLE = 0xFEA0
    JOYPAD = 0xFF00
    DIV = 0xFF04
    TAC = 0xFF07
    REQUESTED = 0xFF0F
    NR10 = 0xFF10
    NR52 = 0xFF26
    LCDC = 0xFF40
    STAT = 0xFF41
    LY = 0xFF44
    WX = 0xFF4B
    HDMA_START = 0xFF55
    PCM12 = 0xFF76
    PCM34 = 0xFF77
    ENABLED = 0xFFFF
