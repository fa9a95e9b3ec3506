"""Brains that play a policy."""

import logging
from collections.abc import Callable
from random import Random

from piglet.brains.brain import Brain, Press
from piglet.brains.mashing import random_buttons
from piglet.brains.network import MOVES, Chooser, Network, WiredNetwork, Wiring
from piglet.brains.policy import Genome, Policy
from piglet.brains.program import Program
from piglet.errors import printable
from piglet.gameboy import Machine, addresses, bundled
from piglet.gameboy.machine import Bytes
from piglet.learner import stored
from piglet.settings import Settings

_STILL_FRAMES = 120  # Without a pulse for this long, the game is taken to be in a menu.
_MASH_FRAMES = 8
_LATEST_DETOUR, _LONGEST_DETOUR = 16, 6  # Decisions.


def decider(genome: Genome) -> Program | Chooser:
    return Chooser(genome) if isinstance(genome, WiredNetwork) else Program(genome)


class PolicyBrain(Brain):
    """A policy from `piglet evolve`.

    A policy is bred for play, so menus get random presses. It would also repeat a failed try
    exactly, so each try after a failure has a few random presses somewhere.
    """

    learned = stored(
        decider="_decider", pulse="_pulse", still="_still", detour_in="_detour_in", detour="_detour"
    )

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
        self._still = self._detour_in = self._detour = 0
        self._greeted = False

    def choose(self, machine: Machine) -> Press:
        if not self._greeted:
            self._greet(machine)
        memory = machine.memory
        if self._in_menu(memory):
            self._still += _MASH_FRAMES
            return Press(random_buttons(self.rng), _MASH_FRAMES)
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
        if not paid:
            self._detour_in = self.rng.randrange(_LATEST_DETOUR)
            self._detour = self.rng.randint(1, _LONGEST_DETOUR)

    def _in_menu(self, memory: Bytes) -> bool:
        view = memory.data
        now = [view[address] for address in self.policy.pulse]
        unchanged = sum(map(int.__eq__, now, self._pulse))
        if 4 * unchanged <= 3 * len(now):
            self._pulse, self._still = now, 0
        return self._still >= _STILL_FRAMES

    def _greet(self, machine: Machine) -> None:
        self._greeted = True
        if self.policy.sha256 not in ("", machine.rom.sha256):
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
