"""Brains that play a policy."""

import logging
from collections.abc import Callable, Sequence
from random import Random

from piglet.brains.brain import Brain, Press
from piglet.brains.mashing import random_buttons
from piglet.brains.network import MOVES, Chooser, Network, WiredNetwork, Wiring
from piglet.brains.policy import Genome, Policy
from piglet.brains.program import Program
from piglet.errors import printable
from piglet.gameboy import Machine, addresses, bundled
from piglet.gameboy.buttons import NONE
from piglet.gameboy.machine import Bytes
from piglet.learner import stored
from piglet.settings import Settings

STILL_FRAMES = 120  # With no sign of play for this long, the game is taken to be in a menu.
_MASH_FRAMES = 8
_TAP_STEPS = 3  # Of `_MASH_FRAMES`: one down, and the rest up.
_TURN_STEPS = 96  # Taps and random presses take turns, in case the taps lead nowhere.
_LATEST_DETOUR, _LONGEST_DETOUR = 16, 6  # Decisions.


def decider(genome: Genome) -> Program | Chooser:
    return Chooser(genome) if isinstance(genome, WiredNetwork) else Program(genome)


def has_moved(before: Sequence[int], now: Sequence[int]) -> bool:
    """Whether a quarter of a pulse has changed."""
    return 4 * sum(map(int.__eq__, now, before)) <= 3 * len(now)


class PolicyBrain(Brain):
    """A policy from `piglet evolve`.

    From power-on it plays its opening, and in later menus its taps or random presses. It would
    repeat a failed try exactly, so each try after a failure has a few random presses somewhere.
    """

    learned = stored(
        decider="_decider",
        pulse="_pulse",
        still="_still",
        detour_in="_detour_in",
        detour="_detour",
        opening_left="_opening_left",
    )
    learned_version = 2

    def __init__(
        self,
        settings: Settings,
        rng: Random,
        policy: Policy,
        witness: Callable[[Bytes], None] | None = None,
    ) -> None:
        """The witness is shown memory whenever the policy is."""
        super().__init__(settings, rng)
        self.policy = policy
        self._witness = witness
        self._decider = decider(policy.genome)
        self._pulse: list[int] = []
        self._still = self._detour_in = self._detour = self._opening_left = 0
        self._greeted = False
        self._opening = policy.opening

    def choose(self, machine: Machine) -> Press:
        if not self._greeted:
            self._greet(machine)
        if self._opening and machine.pointers()[0] == 0:  # The boot ROM has yet to begin.
            self._opening_left = len(self._opening)
        if 0 < self._opening_left <= len(self._opening):
            self._opening_left -= 1
            return Press(self._opening[-1 - self._opening_left])
        memory = machine.memory
        if self.sees_play(memory):
            self._pulse, self._still = self._pulse_in(memory.data), 0
        if self._still >= STILL_FRAMES:
            return self._menu_press()
        self._still += self.policy.hold
        if self._witness:
            self._witness(memory)
        buttons = self._decider.decide(memory)
        if self._detour_in > 0:
            self._detour_in -= 1
        elif self._detour > 0:
            self._detour -= 1
            return Press(random_buttons(self.rng), _MASH_FRAMES)
        return Press(buttons, self.policy.hold)

    def begin_try(self, paid: float) -> None:
        self._decider.forget()
        self._opening_left = 0
        if not paid:
            self._detour_in = self.rng.randrange(_LATEST_DETOUR)
            self._detour = self.rng.randint(1, _LONGEST_DETOUR)

    def sees_play(self, memory: Bytes) -> bool:
        """Whether the pulse has moved since play was last seen, and the invariants hold."""
        view = memory.data
        return has_moved(self._pulse, self._pulse_in(view)) and all(
            view[address] == value for address, value in self.policy.invariants
        )

    def _pulse_in(self, view: memoryview) -> list[int]:
        return [view[address] for address in self.policy.pulse]

    def _menu_press(self) -> Press:
        taps, step = self.policy.menu, (self._still - STILL_FRAMES) // _MASH_FRAMES
        self._still += _MASH_FRAMES
        if not taps or step // _TURN_STEPS % 2:
            return Press(random_buttons(self.rng), _MASH_FRAMES)
        tap, phase = divmod(step, _TAP_STEPS)
        # Up comes first, since the policy may have been holding that button.
        return Press(taps[tap % len(taps)] if phase == 1 else NONE, _MASH_FRAMES)

    def _greet(self, machine: Machine) -> None:
        self._greeted = True
        if self.policy.sha256 not in ("", machine.rom.sha256):
            self._opening = b""
            ours = bundled.name_of(self.policy.sha256)
            logging.getLogger("piglet").warning(
                "piglet: the policy was made for another ROM (%s), so it may play this one badly; "
                "piglet evolve --from can adapt it",
                printable(self.policy.title) + (f", bundled as {ours}" if ours else ""),
            )


class UntrainedNetworkBrain(PolicyBrain):
    """A random neural network over the sprites. Breed one with `piglet evolve --kind network`."""

    def __init__(self, settings: Settings, rng: Random) -> None:
        first = addresses.SPRITES.start
        places = tuple(first + 4 * slot + axis for slot in range(8) for axis in (0, 1))
        wiring = Wiring(tuple((address, 80.0, 40.0) for address in places))
        network = Network.random((len(places), 8, len(MOVES)), rng)
        super().__init__(settings, rng, Policy(WiredNetwork(wiring, network), pulse=places[:4]))
