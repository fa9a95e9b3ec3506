"""Brains that play a policy."""

import logging
from random import Random

from piglet.brains.brain import Brain, Press
from piglet.brains.mashing import random_buttons
from piglet.brains.network import MOVES, Chooser, Network, WiredNetwork, Wiring
from piglet.brains.policy import Genome, Policy
from piglet.brains.program import Program
from piglet.errors import printable
from piglet.game import Facts, Senses, is_in_control
from piglet.game.rewards import NewGround
from piglet.game.surroundings import Eyes
from piglet.gameboy import Machine, addresses, bundled
from piglet.gameboy.buttons import NONE, START
from piglet.learner import stored
from piglet.settings import Settings

_STILL_FRAMES = 120  # With no sign of play for this long, the game is taken to be in a menu.
_TEST_FRAMES, _MENU_DOUBTS = 40, 3  # One failed test of control may be a jump or a blow.
_STALL_FRAMES = 600
_MASH_FRAMES = 8
_TAP_STEPS = 3  # Of `_MASH_FRAMES`: one down, and the rest up.
_TURN_STEPS = 96  # Taps and random presses take turns, in case the taps lead nowhere.
_LATEST_DETOUR, _LONGEST_DETOUR = 16, 6  # Decisions.


def decider(genome: Genome) -> Program | Chooser:
    return Chooser(genome) if isinstance(genome, WiredNetwork) else Program(genome)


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

    def __init__(self, settings: Settings, rng: Random, policy: Policy) -> None:
        super().__init__(settings, rng)
        self.policy = policy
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
        if self._is_in_menu(machine):
            return self._menu_press()
        buttons = self._decide(machine)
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

    def _is_in_menu(self, machine: Machine) -> bool:
        """A sign of play is a move of a quarter of the pulse while every invariant holds."""
        view, policy = machine.view(), self.policy
        pulse = [view[address] for address in policy.pulse]
        has_moved = 4 * sum(map(int.__eq__, pulse, self._pulse)) <= 3 * len(pulse)
        if has_moved and all(view[address] == value for address, value in policy.invariants):
            self._pulse, self._still = pulse, 0
        if self._still >= _STILL_FRAMES:
            return True
        self._still += policy.hold
        return False

    def _decide(self, machine: Machine) -> int:
        return self._decider.decide(machine.memory)

    def _menu_press(self) -> Press:
        taps, step = self.policy.menu, (self._still - _STILL_FRAMES) // _MASH_FRAMES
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


class SensingBrain(PolicyBrain):
    """A policy with facts. It senses the player, and the model of the game tells it of menus.

    The model's test of control costs frames, so it is made only while nothing is gained.
    """

    learned = PolicyBrain.learned + stored(
        eyes="_eyes", ground="_ground", score="_score", idle="_idle", doubts="_doubts"
    )

    def __init__(self, settings: Settings, rng: Random, policy: Policy) -> None:
        super().__init__(settings, rng, policy)
        facts = policy.facts or Facts()
        self._senses, self._eyes = Senses(facts), Eyes(facts, policy.body)
        self._ground, self._score = NewGround(facts), 0
        self._idle = 0  # Frames since the score rose or new ground was gained.
        self._doubts = 0  # Tests in a row that found no control.

    def begin_try(self, paid: float) -> None:
        super().begin_try(paid)
        self._eyes.forget()

    def _is_in_menu(self, machine: Machine) -> bool:
        before, self._score = self._score, self._senses.score(machine) or 0
        if self._score > before:
            self._idle = self._doubts = 0
        if self._doubts < _MENU_DOUBTS:
            if self._ground.score(machine):
                self._idle = self._doubts = 0
            self._idle += self.policy.hold
            if self._idle >= _STILL_FRAMES and self._is_due(_TEST_FRAMES):
                self._doubts = 0 if is_in_control(machine, self._senses) else self._doubts + 1
                self._still = _STILL_FRAMES  # The menu's taps begin from the first.
        elif is_in_control(machine, self._senses):
            self._idle = self._doubts = 0
            self._ground.begin(machine)
            self._eyes.forget()
        return self._doubts >= _MENU_DOUBTS

    def _decide(self, machine: Machine) -> int:
        buttons = self._decider.decide(machine.memory, self._eyes.look(machine))
        # A title on which the player can walk passes for play. In real play Start only pauses.
        return buttons | START if self._is_due(_STALL_FRAMES) else buttons

    def _is_due(self, period: int) -> bool:
        return self._idle >= period and self._idle % period < self.policy.hold


def brain_for(policy: Policy) -> type[PolicyBrain]:
    return SensingBrain if policy.facts else PolicyBrain


class UntrainedNetworkBrain(PolicyBrain):
    """A random neural network over the sprites. Breed one with `piglet evolve --kind network`."""

    def __init__(self, settings: Settings, rng: Random) -> None:
        first = addresses.SPRITES.start
        places = tuple(first + 4 * slot + axis for slot in range(8) for axis in (0, 1))
        wiring = Wiring(tuple((address, 80.0, 40.0) for address in places))
        network = Network.random((len(places), 8, len(MOVES)), rng)
        super().__init__(settings, rng, Policy(WiredNetwork(wiring, network), pulse=places[:4]))
