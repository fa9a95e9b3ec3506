"""Seeded programs that try every opcode and device, and fold all that they see into RAM.

Each uses a random few of the kinds of fragment. With all of them at once, the engine would seldom
meet the quiet stretches that it skips.
"""

from random import Random

from piglet.gameboy.watchdog import ILLEGAL_OPCODES

FOLD, HANDLERS, MAIN, WAIT_IN_HIGH_RAM = 0x200, 0x400, 0x1000, 0xFF80
SUM, FLAG, STACK = 0xC000, 0xC002, 0xCFF0
# Mapper, RAM size and ROM banks.
BOARDS = [(0x00, 0, 2), (0x03, 3, 8), (0x03, 2, 64), (0x06, 0, 4), (0x13, 3, 8), (0x1B, 3, 8)]

_TWO_BYTES = {*range(0x06, 0x40, 8), *range(0xC6, 0x100, 8), 0xE8, 0xF8, 0xCB}
_BRANCHES = {
    *range(0x18, 0x40, 8),
    *(base + y * 8 for base in (0xC0, 0xC2, 0xC4) for y in range(4)),
    *range(0xC7, 0x100, 8),
    *(0xC3, 0xC9, 0xCD, 0xD9, 0xE9),
}
_OF_THEIR_OWN = {0x10, 0x76, 0xF3, 0xFB, 0xE0, 0xF0, 0xE2, 0xF2, *ILLEGAL_OPCODES, *_BRANCHES}
STRAIGHT = [opcode for opcode in range(256) if opcode not in _OF_THEIR_OWN]


def word(value):
    return (value & 0xFFFF).to_bytes(2, "little")


def code(text):
    return bytes.fromhex(text)


def write(address, value):
    return bytes([0x3E, value, 0xEA]) + word(address)


class Generator:
    def __init__(self, seed):
        self.rng = rng = Random(seed)
        self.colour = rng.random() < 0.5
        devices = [
            *(self.screen, self.screen_interrupts, self.screen_switch, self.timer, self.serial),
            *(self.sound, self.sound, self.sound_switch, self.wave_ram, self.sprites, self.dma),
            *(self.banks, self.colour_registers, self.hdma, self.speed_switch, self.joypad),
            *(self.odd_stack, self.odd_code, self.odd_pointer, self.enable, self.requests),
        ]
        self.devices = rng.sample(devices, rng.randint(1, 7))
        waits = [self.sleep, self.poll, self.spin, self.delay]
        self.waits = rng.sample(waits, rng.randint(1, 3))
        self.wild = rng.random() < 0.05

    def byte(self):
        return self.rng.choice([0, 1, 0x0F, 0x10, 0x80, 0x99, 0xFF, *self.rng.randbytes(9)])

    def put(self, address, value=None):
        """A write, by one of the instructions whose timing differs."""
        load = bytes([0x3E, self.byte() if value is None else value])
        ways = [b"\xea" + word(address), b"\x11" + word(address) + b"\x12"]
        ways += [b"\x21" + word(address) + way for way in (b"\x77", b"\x22", b"\x36" + load[1:])]
        if address >= 0xFF00:
            ways += [bytes([0xE0, address & 0xFF]), bytes([0x0E, address & 0xFF, 0xE2])]
        way = self.rng.choice(ways)
        if self.enable in self.devices and self.rng.random() < 0.2 and way[0] not in (0xEA, 0xE0):
            return load + way[:-1] + b"\xfb" + way[-1:] if way[-2] != 0x36 else load + way
        return load + way

    def see(self, address):
        ways = [b"\xfa" + word(address), b"\x11" + word(address) + b"\x1a"]
        ways += [b"\x21" + word(address) + code(way) for way in ("7E", "2A", "46", "CB 46", "BE")]
        if address >= 0xFF00:
            ways += [bytes([0xF0, address & 0xFF]), bytes([0x0E, address & 0xFF, 0xF2])]
        return self.rng.choice(ways) + b"\xcd" + word(FOLD)

    def touch(self, *addresses):
        return self.rng.choice([self.put, self.see])(self.rng.choice(addresses))

    def plain_address(self):
        first, last = self.rng.choice([(0xC100, 0xC1FF), (0xD000, 0xDFFE), (0xFFA0, 0xFFF0)])
        return self.rng.randint(first, last)

    def any_address(self):
        regions = [(0, 0x7FFF), (0x8000, 0x9FFF), (0xA000, 0xBFFF), (0xE100, 0xE1FF)]
        regions += [(0xF000, 0xFDFF), (0xFE00, 0xFEFF), (0xFF00, 0xFF7F)]
        return self.rng.randint(*self.rng.choice(regions))

    def instruction(self, pointer=None, opcode=None):
        """Any that does not branch, on random values. Those after the prefix count from 256."""
        rng, pointer = self.rng, pointer or self.plain_address
        if opcode is None:
            opcode = 0xCB if rng.random() < 0.3 else rng.choice(STRAIGHT)
        values = code("01") + bytes([self.byte(), self.byte()]) + code("C5 F1")
        for load in (0x01, 0x11, 0x21):
            points = load == 0x21 or opcode in (load + 1, load + 9)
            values += bytes([load]) + (word(pointer()) if points else rng.randbytes(2))
        operand = rng.randbytes(1) if opcode in _TWO_BYTES else b""
        if opcode in (0x01, 0x11, 0x21, 0x31, 0x08, 0xEA, 0xFA):
            operand = word(pointer())
        if opcode > 0xFF:
            opcode, operand = 0xCB, bytes([opcode & 0xFF])
        kept = code("08 10 C0 31") + word(STACK)
        return b"\xf3" + values + bytes([opcode]) + operand + kept + b"\xcd" + word(FOLD) + b"\xfb"

    def branch(self):
        rng = self.rng
        condition = rng.randrange(4) * 8
        flags = bytes([0x0E, self.byte(), 0xC5, 0xF1])
        return flags + rng.choice(
            [
                bytes([0x20 + condition, 1, 0x04]),
                bytes([0x18, 1, 0x04]),
                bytes([0xC4 + condition]) + word(FOLD),
                bytes([0xC7 + rng.randrange(8) * 8]),
                b"\xcd" + word(0x300 + condition),
                b"\xcd" + word(0x320 + condition),
                b"\xcd" + word(0x340),
            ]
        )

    def screen(self):
        if self.rng.random() < 0.2:
            return self.put(0xFF40, self.byte() | 0x80)
        return self.touch(0xFF42, 0xFF43, 0xFF44, 0xFF45, 0xFF47, 0xFF4A, 0xFF4B, 0x8000, 0x9800)

    def screen_interrupts(self):
        if self.rng.random() < 0.5:
            return self.put(0xFF45, self.rng.choice([0, 1, 143, 144, 153, self.rng.randrange(160)]))
        return self.put(0xFF41, self.rng.choice([0x40, 0x40, 0x50, 0x10, 0, self.byte()]))

    def screen_switch(self):
        if self.rng.random() < 0.8:
            return self.see(0xFF41)
        return self.put(0xFF40, 0x13) + self.screen() + self.delay() + self.put(0xFF40, 0x93)

    def timer(self):
        return self.touch(0xFF04, 0xFF05, 0xFF06, 0xFF07)

    def serial(self):
        return self.touch(0xFF01, 0xFF02)

    def sound(self):
        if self.rng.random() < 0.3:
            return self.see(self.rng.choice([0xFF26, 0xFF76, 0xFF77]))
        first = 0xFF10 + 5 * self.rng.randrange(4)
        return b"".join(self.put(first + n) for n in range(5) if self.rng.random() < 0.7)

    def sound_switch(self):
        off = self.put(0xFF26, 0) + self.delay() if self.rng.random() < 0.5 else b""
        return off + self.put(0xFF26, 0x80) + self.sound()

    def wave_ram(self):
        play = self.put(0xFF1A, 0x80) + self.put(0xFF1D, self.rng.randrange(0xF8, 0x100))
        play += self.put(0xFF1E, 0x87)
        return play if self.rng.random() < 0.2 else self.touch(*range(0xFF30, 0xFF40))

    def sprites(self):
        return self.touch(*range(0xFE00, 0xFE28)) + self.see(0xFF41)

    def dma(self):
        source = self.rng.choice([0xC1, 0xC1, 0x10, 0x50, self.byte()])
        if self.rng.random() < 0.3:
            return self.put(0xFF46, source) + self.put(0xC100 + self.rng.randrange(0xA0))
        return bytes([0x3E, source, 0xCD]) + word(WAIT_IN_HIGH_RAM)

    def banks(self):
        switch = self.put(self.rng.choice([0x2000, 0x2100, 0x4000]), self.rng.randint(1, 7))
        switch += self.put(0x0000, self.rng.choice([0x0A, 0x0A, 0]))
        return switch + code("CD 00 40") + self.touch(0xA000, 0xA001)

    def colour_registers(self):
        return self.touch(0xFF4F, 0xFF68, 0xFF69, 0xFF6A, 0xFF6B, 0xFF70, 0xFF70, 0xFF72)

    def hdma(self):
        source = self.put(0xFF51, self.rng.choice([0x10, 0xC1, 0xD0])) + self.put(0xFF52)
        return source + self.put(0xFF53, 0) + self.put(0xFF55, self.byte() & 0x87)

    def speed_switch(self):
        return self.put(0xFF4D, 1) + code("10 00")

    def joypad(self):
        return self.put(0xFF00) + self.see(0xFF00)

    def odd_stack(self):
        pointer = self.rng.choice([self.any_address(), 0xFF81, 0xFFFE, 0xFFFF, 0x0001, 0xD001])
        if pointer == 0xFF81:
            return code("F3 31 7F FF C1 31") + word(STACK) + b"\xfb"
        moves = code(self.rng.choice(["C5", "C1", "F5 D1"]))
        return b"\xf3\x31" + word(pointer) + moves + b"\x31" + word(STACK) + b"\xfb"

    def odd_code(self):
        """`inc b; ret`, somewhere else than in the ROM."""
        at = self.rng.choice([0xC1F0, 0xCFFE, 0xDFFE, 0xE1F0, 0xF100, 0xFFFD, 0xFEA0, 0x3FFD])
        return (write(at, 0x04) + write(at + 1, 0xC9) if at > 0x8000 else b"") + b"\xcd" + word(at)

    def odd_pointer(self):
        return self.instruction(self.any_address)

    def enable(self):
        return code(self.rng.choice(["FB", "F3", "FB F3", "FB FB", "F3 FB 00"]))

    def requests(self):
        if self.rng.random() < 0.5:
            return self.touch(0xFF0F)
        return self.put(0xFFFF, self.byte() | 1)

    def sleep(self):
        sleep = code(self.rng.choice(["76", "FB 76", "F3 76 00 FB", "AF E0 0F FB 76"]))
        return sleep + self.see(self.rng.choice([0xFF04, 0xFF41, 0xFF44]))

    def poll(self):
        line = self.rng.randrange(154)
        return self.rng.choice(
            [
                bytes([0xF0, 0x44, 0xFE, line, 0x38, 0xFA]),
                bytes([0x21, 0x44, 0xFF, 0x7E, 0xFE, line, 0x38, 0xFB]),
                code("F0 41 E6 02 20 FA"),
                code("21 41 FF CB 4E 28 FC"),
            ]
        ) + self.see(self.rng.choice([0xFF04, 0xFF41, 0xFE00]))

    def spin(self):
        """Until a handler has set the flag."""
        wait = self.rng.choice(["7E A7 28 FC", "3E 20 E0 00 F0 00 3E 10 E0 00 7E A7 28 F2"])
        return b"\x21" + word(FLAG) + code("36 00 FB") + code(wait) + self.see(0xFF04)

    def delay(self):
        return bytes([0x06, self.rng.randint(1, 255), 0x05, 0x20, 0xFD]) + bytes(self.byte() & 3)

    def main(self):
        if self.wild:
            return bytes(b for b in self.rng.randbytes(0x2000) if b not in ILLEGAL_OPCODES)
        kinds = [self.instruction, self.branch, *self.devices, *self.waits]
        weights = [4, 1, *[2] * len(self.devices), *[self.rng.choice([0.1, 1])] * len(self.waits)]
        return b"".join(kind() for kind in self.rng.choices(kinds, weights, k=250))[:0x2E00]

    def handler(self):
        seen = self.see(self.rng.choice([0xFF04, 0xFF05, 0xFF0F, 0xFF41, 0xFF44]))
        body = code("F8 08 7E CD") + word(FOLD) + seen + write(FLAG, 1)  # Where it struck, too.
        return (
            code("F5 C5 D5 E5")
            + body
            + code("E1 D1 C1 F1")
            + code(self.rng.choice(["D9", "FB C9"]))
        )

    def set_up(self):
        rng = self.rng
        routine = code("E0 46 3E 28 3D 20 FD C9")
        copy = b"".join(write(WAIT_IN_HIGH_RAM + n, byte) for n, byte in enumerate(routine))
        sprites = b"".join(write(0xFE00 + n, rng.randrange(170)) for n in range(40))
        registers = write(0xFF26, 0x80) + write(0xFF25, 0xFF) + write(0xFF40, 0x93)
        registers += write(0xFFFF, rng.randrange(32) | 1)
        return b"\xf3\x31" + word(STACK) + copy + sprites + registers + b"\xfb\xc3" + word(MAIN)

    def cartridge(self, main=None):
        mapper, ram, banks = self.rng.choice(BOARDS)
        data = bytearray(
            b"".join(bytes([0x06, n, 0xC9]).ljust(0x4000, b"\xc9") for n in range(banks))
        )
        pieces = {0x100: b"\xc3" + word(0x800), 0x800: self.set_up(), 0x3FFD: code("04 0C C9")}
        # Adds every register to a rotating sum.
        pieces[FOLD] = code("F5 E5 F5 80 07 A9 82 07 AB 84 07 AD E1 85 21") + word(SUM)
        pieces[FOLD] += code("CB 06 86 77 23 AE 07 77 E1 F1 C9")
        for condition in range(0, 32, 8):
            pieces[0x300 + condition] = bytes([0xC0 + condition, 0x04, 0xC9])
            pieces[0x320 + condition] = bytes([0xC2 + condition]) + word(FOLD) + code("0C C9")
        pieces[0x340] = code("21 44 03 E9 C3") + word(FOLD)
        for number in range(5):
            pieces[0x40 + 8 * number] = b"\xc3" + word(HANDLERS + 0x80 * number)
            pieces[HANDLERS + 0x80 * number] = self.handler()
        pieces[MAIN] = (main or self.main()) + code("00 00 C3") + word(MAIN)
        for address, piece in pieces.items():
            data[address : address + len(piece)] = piece
        data[0x104:0x150] = bytes(0x4C)
        data[0x143], data[0x147:0x14A] = 0x80 * self.colour, (mapper, banks.bit_length() - 2, ram)
        return bytes(data)


def program(seed):
    return Generator(seed).cartridge()
