"""Plays games of Snake on the cartridge, in the one loop, and keeps the score."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from piglet.agent import Agent, Listener, Play
from piglet.brains import Brain
from piglet.brains.bred import PolicyBrain
from piglet.brains.policy import Policy
from piglet.gameboy import Machine, power_on
from piglet.gameboy.buttons import NONE
from piglet.gameboy.machine import Bytes
from piglet.lab.snake.cartridge import ADDRESSES, ROM, Speed, State, deal, read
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


def examine(player: type[Brain] | Policy, seeds: Sequence[int]) -> Iterator[Result]:
    """One life in each game, with no going back."""

    def play_one(machine: Machine, seed: int) -> Result:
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
        return scorer.result(machine, "bumped" if bumped else "starved")

    return _each_game(Speed.TURBO, seeds, play_one)


def examine_explorer(frames: int, seeds: Sequence[int]) -> Iterator[Result]:
    """The default agent, as `piglet play` runs her: told nothing, and free to go back.

    Her result is the most apples that any of her tries reached.
    """

    def play_one(machine: Machine, seed: int) -> Result:
        scorer = _Scorer(machine)
        Play(machine, Agent(Settings(seed=seed)), [scorer]).run(frames)
        machine.restore(scorer.at_record)
        return scorer.result(machine, "stopped")

    return _each_game(Speed.EASY, seeds, play_one)


def _each_game(
    speed: Speed, seeds: Sequence[int], play_one: Callable[[Machine, int], Result]
) -> Iterator[Result]:
    with power_on(ROM) as machine:
        for seed, start in zip(seeds, deal(machine, speed, seeds), strict=True):
            machine.restore(start)
            yield play_one(machine, seed)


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
