"""The Apple Snake cartridge: where it keeps things, and how to reach the start of a game."""

from collections.abc import Sequence
from enum import IntEnum

from piglet.brains.policy import Genome, Policy
from piglet.gameboy import Machine, load_rom
from piglet.gameboy.bundled import FOLDER
from piglet.gameboy.buttons import NONE, SELECT, START, A
from piglet.goals import symbols_for

ROM = load_rom(FOLDER / "apple-snake.gb")
ADDRESSES = {name: symbol.address for name, symbol in symbols_for(ROM.path, None).items()}

# All that a learner sees. Each is from the snake's point of view.
SENSE_NAMES = (
    *("wBlockedLeft", "wBlockedAhead", "wBlockedRight", "wRoomLeft", "wRoomAhead", "wRoomRight"),
    *("wAppleAhead", "wAppleRight", "wAppleBehind", "wAppleLeft"),
)
SENSES = tuple(ADDRESSES[name] for name in SENSE_NAMES)

# Games are named by `wSeed`, which counts the frames spent waiting. These ranges are apart.
GYM_SEEDS = range(128)
EXAM_SEEDS = range(128, 4096)
BREEDING_SEEDS = range(4096, 65536)

_LONGEST_WAIT = 600  # Frames.


class State(IntEnum):
    BOOT, TITLE, LOADING, READY, PLAYING, PAUSED, BUMPED, FULL = range(8)


class Speed(IntEnum):
    EASY, BRISK, TURBO = range(3)  # 8, 4 and 1 frames a move.


def read(machine: Machine, name: str, size: int = 1) -> int:
    address = ADDRESSES[name]
    return int.from_bytes(machine.memory.data[address : address + size], "little")


def open_board(machine: Machine, speed: Speed) -> bytes:
    """Plays from power-on until the board waits for a key, and gives those inputs."""
    inputs = bytearray()

    def press(*frames: int) -> None:
        machine.run(bytes(frames))
        inputs.extend(frames)

    def wait_for(state: State) -> None:
        while read(machine, "wState") != state:
            if len(inputs) > _LONGEST_WAIT:
                raise RuntimeError(f"the cartridge never reached {state.name}")
            press(NONE)

    wait_for(State.TITLE)
    press(*(SELECT, NONE) * speed, START)
    wait_for(State.READY)
    return bytes(inputs)


def deal(machine: Machine, speed: Speed, seeds: Sequence[int]) -> list[bytes]:
    """From power-on, a snapshot of each game before its first move. The seeds must rise."""
    open_board(machine, speed)
    starts = []
    for seed in seeds:
        machine.run(bytes(max(seed - read(machine, "wSeed", 2) - 1, 0)))
        waiting = machine.snapshot()
        machine.tick(A)
        if read(machine, "wSeed", 2) != seed:
            raise ValueError(f"it is too late to deal game {seed}")
        starts.append(machine.snapshot())
        machine.restore(waiting)
    return starts


def as_policy(genome: Genome, **about: str | int | float) -> Policy:
    """It decides on every frame, so it keeps up at any speed."""
    return Policy(genome, ROM.title, ROM.sha256, 1, (ADDRESSES["wMoves"],), about)
