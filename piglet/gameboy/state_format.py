"""The fields of a PyBoy 2.8 state, in order, and the values that each may safely have.

PyBoy checks none of them, and is compiled with no bounds checks. A field has a bound here if PyBoy
indexes, shifts or loops by it. Each bound is wide enough for all that a game can bring about.
"""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from piglet.gameboy.rom import Rom

VERSION = 29

_FRAME = 70_224  # Cycles.
_SLACK = 4 * _FRAME  # How far a device's clock may be from the processor's: far more than in play.
_MOST_CYCLES = 2**50  # Eight years. Beyond it, a sound clock's float can stop advancing.
_SAMPLES = 804  # A frame's, at 48 kHz.
MAPPER = 0x147
_MBC3, MBC5, _RUMBLE = range(0x0F, 0x14), range(0x19, 0x1F), range(0x1C, 0x1F)

Values = Mapping[str, float]  # Of the fields so far, on which a later size or bound may depend.


@dataclass(frozen=True)
class Between:
    """From `low` to `high`, both included. Unlike a range, it can be asked about a float."""

    low: float
    high: float

    def __contains__(self, value: object) -> bool:
        return isinstance(value, int | float) and self.low <= value <= self.high


class Field(NamedTuple):
    name: str
    code: str = (
        "B"  # As for `struct`, little-endian. `Nx` passes over N bytes that can be anything.
    )
    allowed: Container[float] | None = None


Fields = Iterator[Field]

_FLAG = Between(0, 1)
# A channel adds its period until this is positive, so far below 0 it loops for ages.
_COUNTDOWN = Between(0, _MOST_CYCLES)


def console(seen: Values) -> Fields:
    """A state's first part, whose layout does not depend on the cartridge."""
    yield Field("version", "B", {VERSION})
    yield Field("boot ROM", "B", _FLAG)
    yield Field("speed registers", "3x")
    yield Field("colour", "B", _FLAG)
    if seen["colour"]:
        yield Field("HDMA registers", "8x")
        # Off a 16-byte boundary, a transfer can start itself again and overflow the C stack.
        yield Field("HDMA destination", "H", range(0, 0x10000, 16))
    yield Field("processor registers", "8x")
    yield Field("stack pointer", "H")
    # The colour boot ROM is mapped as 2 KB, of which only the first 256 bytes exist.
    yield Field("program counter", "H", Between(0, 0xFF if seen["boot ROM"] else 0xFFFF))
    yield Field("interrupt switches", "2x")
    yield Field("halted")
    yield Field("interrupt registers", "4x")
    yield Field("cycles", "q", Between(0, _MOST_CYCLES))
    yield Field("sprite transfer", "3x")
    yield Field("sprite transfer index", "B", Between(0, 160))  # Indexes the sprite table.
    yield Field("sprite transfer start", "8x")
    yield from _screen(seen)
    yield from _sound(seen)
    yield Field("picture", f"{144 * 160 * 5 + 1}x")
    yield Field("work RAM", f"{0x8000 if seen['colour'] else 0x2000}x")
    yield Field("ports", f"{0x60 + 0x4C}x")
    yield Field("high RAM", "127x")
    yield Field("work RAM bank", "B", Between(0, 7))  # Indexes work RAM.
    yield from _timer(seen)
    yield Field("ROM bank")  # Its low 8 bits, all that PyBoy stores.


def whole(seen: Values, rom: Rom) -> Fields:
    for field in console(seen):
        if field.name == "ROM bank":  # Indexes the ROM.
            field = field._replace(allowed=range(len(rom.data) // 0x4000))
        yield field
    yield from _cartridge(seen, rom)
    yield Field("joypad", "2x")
    yield Field("serial port", "36x")  # Its clocks are only compared.
    yield Field("Super Game Boy", f"{11 + 0x2000 + 0x800 + 0x80}x")  # Never switched on.


def _last_run(device: str, seen: Values) -> Field:
    """A device steps through the cycles since then, as an unsigned number."""
    return Field(f"{device}'s last cycle", "Q", Between(seen["cycles"] - _SLACK, seen["cycles"]))


def _screen(seen: Values) -> Fields:
    yield Field("video RAM and sprites", f"{0x2000 + 160}x")
    yield Field("screen control, palettes and status", "5x")
    yield Field("line", "B", Between(0, 153))  # The frame ends after 153.
    yield Field("scrolling and window", "6x")
    yield Field("scrolling of each line", f"{144 * 5}x")
    # A colour console drops to the plain screen for a plain game, and a plain one has no other.
    yield Field("colour screen", "B", Between(0, seen["colour"]))
    yield Field("plain screen on a colour console", "B", {seen["colour"] - seen["colour screen"]})
    yield Field("screen speed", "B", _FLAG)  # A shift of its clock, which would stand still.
    yield Field("frame flags", "3x")
    yield _last_run("screen", seen)
    yield Field("screen clock", "Q", Between(0, _SLACK))
    yield Field("screen's next event", "Q", Between(0, _SLACK))  # No frame ends before it.
    # The line that is drawn next indexes the picture, so these must not lead below its last, 143.
    # Modes 0 and 3 and step 2 draw this line; mode 2 and step 1 go on to draw the next.
    line = seen["line"]
    modes, steps = ({0, 1, 2, 3},) * 2
    if line >= 143:
        modes, steps = ({0, 1, 3}, {0, 2, 3}) if line == 143 else ({1}, {0, 3})
    yield Field("screen's next mode", "B", modes)
    yield Field("screen's next step", "B", steps)
    if seen["colour screen"]:
        yield Field("second video RAM", "8192x")
        yield Field("video RAM bank", "B", _FLAG)
        for layer in ("background", "sprite"):
            yield Field(f"{layer} palette register", "2x")
            yield Field(f"{layer} palette index", "B", Between(0, 31))  # Indexes 32 colours.
            yield Field(f"{layer} palettes", "65x")


def _sound(seen: Values) -> Fields:
    buffer = 2 * (_SAMPLES + 1)
    yield Field("sound buffer position", "Q", range(0, buffer + 1, 2))  # Indexes it, in pairs.
    yield Field("samples a frame", "Q", {_SAMPLES})  # Sizes the buffer.
    yield Field("sound buffer", f"{8 + buffer}x")
    yield Field("sound speed", "B", _FLAG)  # A shift of its clock.
    due = Between(0, 2 * _MOST_CYCLES)
    yield Field("next sample", "d", due)
    yield Field("next sound step", "d", due)
    yield Field("time to the next sound event", "8x")
    # Samples and steps that the clock has passed are caught up with one by one.
    first_due = min(seen["next sample"], seen["next sound step"])
    yield Field("sound clock", "Q", Between(0, first_due + _SLACK))
    yield _last_run("sound", seen)
    yield Field("sound sequencer and mixer", "28x")
    yield from _square("channel 1")
    yield Field("sweep pace and direction", "2x")
    yield Field("sweep shift", "B", Between(0, 7))  # A shift.
    yield Field("sweep timers", "34x")
    yield Field("sweep frequency", "q", Between(0, 2047))  # Gives the period.
    yield from _square("channel 2")
    yield from _wave("channel 3")
    yield from _noise("channel 4")


def _period(channel: str, least: int, most: int) -> Field:
    """At 0 or below, the channel's countdown never ends."""
    return Field(f"{channel} period", "q", Between(least, most))


def _square(channel: str) -> Fields:
    yield Field(f"{channel} duty", "B", Between(0, 3))  # Indexes four waveforms.
    yield Field(f"{channel} length and envelope", "4x")
    yield Field(f"{channel} frequency", "H", Between(0, 2047))  # Gives the period.
    yield Field(f"{channel} switches and timers", "18x")
    yield Field(f"{channel} countdown", "q", _COUNTDOWN)
    yield _period(channel, 4, 4 * 2048)
    yield Field(f"{channel} phase", "q", Between(0, 7))  # Indexes the waveform.
    yield Field(f"{channel} volume", "9x")
    yield Field(f"{channel} next duty", "B", Between(0, 3))  # Becomes the duty.
    yield Field(f"{channel} duty is changing", "1x")


def _wave(channel: str) -> Fields:
    yield Field(f"{channel} wave and registers", "19x")
    yield Field(f"{channel} frequency", "H", Between(0, 2047))  # Gives the period.
    yield Field(f"{channel} switches and length", "10x")
    yield Field(f"{channel} countdown", "q", _COUNTDOWN)
    yield _period(channel, 2, 2 * 2048)
    yield Field(f"{channel} phase", "q", Between(0, 31))  # Indexes the wave, as the game sees it.
    yield Field(f"{channel} is muted", "1x")
    yield Field(f"{channel} volume shift", "q", Between(0, 4))  # A shift.
    yield Field(f"{channel} flags", "2x")
    yield Field(f"{channel} sample", "q", Between(0, 31))  # Indexes the wave, as it is heard.


def _noise(channel: str) -> Fields:
    yield Field(f"{channel} length and envelope", "4x")
    yield Field(f"{channel} clock shift", "B", Between(0, 15))  # A shift, which gives the period.
    yield Field(f"{channel} width", "1x")
    yield Field(f"{channel} divisor", "B", Between(0, 7))  # Indexes eight divisors.
    yield Field(f"{channel} switches and length", "10x")
    yield Field(f"{channel} countdown", "q", _COUNTDOWN)
    yield Field(f"{channel} envelope timer", "8x")
    yield _period(channel, 8, 112 << 15)
    yield Field(f"{channel} shift register, volume and counter", "32x")
    yield Field(f"{channel} counter's countdown", "q", Between(0, 8 * _MOST_CYCLES))  # Likewise.
    yield Field(f"{channel} alignment", "9x")


def _timer(seen: Values) -> Fields:
    yield Field("timer counters", "4x")
    # Until a reload is over, the timer is stepped one cycle at a time.
    yield Field("timer's reload delay", "H", Between(0, 4))
    yield Field("timer registers", "2x")
    yield Field("timer's reload step", "B", Between(0, 2 if seen["timer's reload delay"] else 0))
    yield _last_run("timer", seen)
    yield Field("time to the timer's interrupt", "8x")


def _cartridge(seen: Values, rom: Rom) -> Fields:
    mapper = rom.data[MAPPER]
    banks = set(range(rom.ram_size // 0x2000))
    if rom.is_mbc1:
        banks |= {0, 1, 2, 3}  # It wraps the number only as it uses it.
    elif mapper in _MBC3:
        banks |= {8, 9, 10, 11, 12}  # The clock's registers.
    yield Field("cartridge RAM bank", "B", banks)  # Indexes cartridge RAM.
    yield Field("mapper switches", "2x")
    yield Field("cartridge RAM", f"{rom.ram_size}x")
    if rom.has_clock:
        yield Field("cartridge clock", "33x")  # PyBoy masks it, and is kept from using its dates.
    if rom.is_mbc1:
        yield Field("MBC1 low bank bits", "B", Between(1, 31))  # These two give the banks.
        yield Field("MBC1 high bank bits", "B", Between(0, 3))
    elif mapper in MBC5:
        yield Field("has rumble", "B", {int(mapper in _RUMBLE)})  # Decides whether a byte follows.
        if seen["has rumble"]:
            yield Field("rumble", "1x")
