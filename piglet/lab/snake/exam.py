"""Plays games of Snake on the cartridge, in the one loop, and keeps the score."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from piglet.agent import Agent, Listener, Play
from piglet.brains import Brain
from piglet.brains.bred import PolicyBrain
from piglet.brains.policy import Policy
from piglet.gameboy import Machine
from piglet.gameboy.buttons import NONE
from piglet.gameboy.machine import Bytes
from piglet.lab.snake.cartridge import ADDRESSES, Speed, State, deal, read
from piglet.lab.snake.rules import MOST_APPLES, PATIENCE
from piglet.settings import Settings

_STATE, _APPLES, _HUNGER = (ADDRESSES[name] for name in ("wState", "wApples", "wHunger"))


@dataclass(frozen=True)
class Result:
    apples: int
    moves: int
    ending: str  # filled, bumped or starved; or for the explorer, stopped.
    meals: tuple[int, ...]  # The move on which each apple was reached.
    screen: Bytes


class Exam:
    """The same games for every player. The machine must stand at power-on."""

    def __init__(self, machine: Machine, seeds: Sequence[int]) -> None:
        self._machine, self._seeds = machine, seeds
        self._power_on = machine.snapshot()
        self._starts: dict[Speed, list[bytes]] = {}

    def play(self, player: type[Brain] | Policy) -> Iterator[Result]:
        """One life in each game, with no going back."""
        machine = self._machine
        for seed in self._each_game(Speed.TURBO):
            # The goal only spares the loop a costlier interest. None of these brains heeds it.
            settings = Settings(agent="random", goal=f"[{_APPLES}]", seed=seed)
            if isinstance(player, Policy):
                agent = Agent(settings)
                agent.brain = PolicyBrain(settings, agent.rng, player)
            else:
                agent = Agent(settings, player)
            scorer = _Scorer(machine)
            Play(machine, agent, [scorer, _Referee()]).run()
            bumped = read(machine, "wState") == State.BUMPED
            yield scorer.result(machine, "bumped" if bumped else "starved")

    def explore(self, frames: int) -> Iterator[Result]:
        """The default agent, as `piglet play` runs her: told nothing, and free to go back.

        Her result is the most apples that any of her tries reached.
        """
        machine = self._machine
        for seed in self._each_game(Speed.EASY):
            scorer = _Scorer(machine)
            Play(machine, Agent(Settings(seed=seed)), [scorer]).run(frames)
            machine.restore(scorer.at_record)
            yield scorer.result(machine, "stopped")

    def _each_game(self, speed: Speed) -> Iterator[int]:
        """Puts the machine at the start of each game in turn, and gives its seed."""
        if speed not in self._starts:
            self._machine.restore(self._power_on)
            self._starts[speed] = deal(self._machine, speed, self._seeds)
        for seed, start in zip(self._seeds, self._starts[speed], strict=True):
            self._machine.restore(start)
            yield seed


class _Scorer(Listener):
    def __init__(self, machine: Machine) -> None:
        self.at_record = machine.snapshot()
        self._meals: list[int] = []

    def on_frame(self, play: Play, buttons: int, interest: float) -> None:
        if play.machine.memory.data[_APPLES] > len(self._meals):
            self._meals.append(read(play.machine, "wMoves", 2))
            self.at_record = play.machine.snapshot()

    def result(self, machine: Machine, unless_filled: str) -> Result:
        apples, moves = read(machine, "wApples"), read(machine, "wMoves", 2)
        machine.tick(NONE, render=True)
        ending = "filled" if apples == MOST_APPLES else unless_filled
        return Result(apples, moves, ending, tuple(self._meals), machine.picture())


class _Referee(Listener):
    def on_frame(self, play: Play, buttons: int, interest: float) -> None:
        memory = play.machine.memory.data
        if memory[_STATE] != State.PLAYING or memory[_HUNGER] >= PATIENCE:
            play.stop()
