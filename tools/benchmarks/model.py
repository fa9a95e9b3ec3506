"""Marks the model of the game against truths that it cannot see.

    python tools/benchmarks/model.py DATABASE --games tuning [--studio 30] [--runs FOLDER]

The model studies the explorer's best run as `piglet inspect` does, with its engine readers off.
It is marked on another seed's best run, followed by two minutes of random buttons, which die.
DATABASE must have a work tree. Of validation games only the totals are shown.
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

import numpy as np
from corpus import random_buttons
from model_truths import NUMBERS, Labelled, Truth, labelled_games, studio_games, truth_of

from piglet import goals
from piglet.agent import Agent, Play
from piglet.game.facts import Facts
from piglet.game.model import GameModel
from piglet.game.reading import Reader, Reading
from piglet.game.tracker import SAMPLE_FRAMES
from piglet.gameboy import Crash, Rom, power_on
from piglet.inspection.study import EXPERIMENT_FRAMES, SEARCH_FRAMES
from piglet.settings import Settings

_LONGEST_RUN, _RANDOM_FRAMES = 14_400, 7200
_PIXELS = 8  # A coordinate may be off by one tile, once the origin of each scene is allowed for.
_MOSTLY = 0.9  # The share of the moments of play at which a right fact agrees with the truth.
_FEWEST_MOMENTS = 10
_LATE = 240  # Frames between a true event and the model's, since a death takes a while.


@dataclass
class Marks:
    slug: str
    is_studio: bool
    facts: dict[str, str] = field(default_factory=dict)  # right, wrong or unknown.
    position: bool | None = None  # None where the player did not move.
    control: float = 0.0
    scene: tuple[float, float] | None = None  # Precision and recall.
    events: dict[str, tuple[int, int, int]] = field(default_factory=dict)  # Right, said, true.
    seconds: float = 0.0
    said: Facts = Facts()  # noqa: RUF009

    def __str__(self) -> str:
        facts = [f"{name} {mark}" for name, mark in self.facts.items() if mark != "right"]
        events = [f"{kind} {a}/{b}/{c}" for kind, (a, b, c) in self.events.items() if b or c]
        scene = "scene {:.2f} {:.2f}".format(*self.scene) if self.scene else ""
        figures = f"{self.seconds:4.1f} s  control {self.control:.2f}  {scene:15}"
        return f"{self.slug[:24]:24} {figures}  {', '.join(events + facts)}"


def best_run(game: Labelled, seed: int, folder: Path | None) -> bytes:
    path = folder and folder / f"{game.slug}-{seed}.inputs"
    if path and path.exists():
        return path.read_bytes()
    with power_on(game.rom) as machine:
        play = Play(machine, Agent(Settings(seed=seed)))
        play.run(SEARCH_FRAMES)
    inputs = play.timeline.inputs(play.best)
    if path:
        path.write_bytes(inputs)
    return inputs


def mark(game: Labelled, folder: Path | None, engine_readers: bool = False) -> Marks:
    studied = best_run(game, 0, folder)
    inputs = best_run(game, 1, folder)[:_LONGEST_RUN] + random_buttons(_RANDOM_FRAMES)
    began = time.process_time()
    with power_on(game.rom) as machine:
        model = GameModel(machine, engine_readers=engine_readers)
        model.study(studied, EXPERIMENT_FRAMES)
    marks = Marks(game.slug, game.is_studio, seconds=time.process_time() - began, said=model.facts)
    with power_on(game.rom) as machine:
        reader = Reader(machine, model.facts)
        reading, inputs = reader.read(inputs), reader.tracker.inputs
    judge(marks, game, truth_of(game, inputs), reading, _values(game.rom, model.facts, inputs))
    return marks


def _values(rom: Rom, facts: Facts, inputs: bytes) -> dict[str, list[int]]:
    """What the stated expressions give, with none of the model's code."""
    stated = {name: goals.parse(fact.expression) for name, fact in facts.named().items() if fact}
    values: dict[str, list[int]] = {name: [] for name in stated}
    with power_on(rom) as machine, suppress(Crash):
        for frame in range(SAMPLE_FRAMES, len(inputs) + 1, SAMPLE_FRAMES):
            machine.run(inputs[frame - SAMPLE_FRAMES : frame])
            for name, expression in stated.items():
                values[name].append(expression(machine))
    return values


def judge(
    marks: Marks, game: Labelled, truth: Truth, reading: Reading, values: dict[str, list[int]]
) -> None:
    in_control = np.array(truth.in_control)
    says_play = np.array([mode == "play" for mode in reading.modes])[: len(in_control)]
    marks.control = float(np.mean(in_control == says_play))
    for kind, frames in truth.events.items():
        said = [event.frame for event in reading.events if event.kind == kind]
        marks.events[kind] = _matches(said, frames), len(said), len(frames)
    if in_control.sum() < _FEWEST_MOMENTS:
        return
    true = {name: np.array(each)[in_control] for name, each in truth.numbers.items()}
    scenes = true.get("scene", np.zeros(in_control.sum()))
    if "scene" in true and len(both := np.flatnonzero(says_play[in_control])) >= _FEWEST_MOMENTS:
        said_scenes = np.array(reading.scenes[: len(in_control)])[in_control]
        marks.scene = _pairwise(said_scenes[both].tolist(), scenes[both].tolist())
    for name in NUMBERS:
        if name in values and name in true:
            said_values = np.array(values[name][: len(in_control)])[in_control]
            marks.facts[name] = (
                "right" if _agree(name, said_values, true[name], scenes) else "wrong"
            )
        elif name in values and name in game.labels:
            marks.facts[name] = "wrong"  # The game has no such thing.
        elif name in true and np.ptp(true[name]) >= (_PIXELS if "player" in name else 1):
            marks.facts[name] = "unknown"
    axes = [name for name in ("player_x", "player_y") if name in marks.facts]
    if any(name in true and np.ptp(true[name]) >= _PIXELS for name in axes):
        marks.position = all(marks.facts[name] == "right" for name in axes)


def _agree(name: str, said: np.ndarray, true: np.ndarray, scenes: np.ndarray) -> bool:
    if name == "scene":
        return min(_pairwise(said.tolist(), true.tolist())) >= _MOSTLY
    errors = said - true
    if name == "score":  # A game may count up to its score, so one side can be a sample behind.
        agrees = (errors == 0) | (said == np.roll(true, 1)) | (said == np.roll(true, -1))
    elif name in ("lives", "health"):  # The last life may be number 0 or number 1.
        agrees = errors == np.median(errors)
    else:
        origins = {scene: np.median(errors[scenes == scene]) for scene in set(scenes.tolist())}
        agrees = abs(errors - [origins[scene] for scene in scenes.tolist()]) <= _PIXELS
    return bool(agrees.mean() >= _MOSTLY)


def _pairwise(said: Sequence[int], true: Sequence[int]) -> tuple[float, float]:
    """The precision and recall of "the same scene", over all pairs of moments."""

    def pairs(labels: Sequence[object]) -> int:
        return sum(count * (count - 1) // 2 for count in Counter(labels).values())

    both = pairs(list(zip(said, true, strict=True)))
    return both / (pairs(said) or 1), both / (pairs(true) or 1)


def _matches(said: list[int], true: list[int]) -> int:
    left = list(true)
    for frame in said:
        if near := [each for each in left if abs(each - frame) <= _LATE]:
            left.remove(near[0])
    return len(true) - len(left)


def totals(marks: Sequence[Marks]) -> Iterator[str]:
    def share(right: int, count: int) -> str:
        return f"{right} of {count}" + (f" ({right / count:.2f})" if count else "")

    def spread(figures: list[float]) -> str:
        return f"median {median(figures):.2f}, worst {min(figures):.2f}" if figures else "none"

    positions = [each.position for each in marks if each.position is not None]
    yield f"both coordinates right  {share(sum(positions), len(positions))}"
    for name in ("score", "lives", "health"):
        if verdicts := [each.facts[name] for each in marks if name in each.facts]:
            yield f"{name + ' right':23} {share(verdicts.count('right'), len(verdicts))}"
    yield f"in control              {spread([each.control for each in marks])}"
    for at, name in enumerate(("precision", "recall")):
        yield f"same scene, {name:11} {spread([each.scene[at] for each in marks if each.scene])}"
    for kind in ("death", "game_over", "ending"):
        if counts := [each.events[kind] for each in marks if kind in each.events]:
            right, said, true = map(sum, zip(*counts, strict=True))
            yield f"{kind:23} precision {share(right, said)}, recall {share(right, true)}"
    stated = [mark for each in marks for mark in each.facts.values() if mark != "unknown"]
    yield f"stated facts wrong      {share(stated.count('wrong'), len(stated))}"
    seconds = [each.seconds for each in marks]
    yield f"seconds of study        median {median(seconds):.1f}, most {max(seconds):.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("--games", choices=("tuning", "validation"), default="tuning")
    parser.add_argument("--studio", type=int, help="at most so many GB Studio games")
    parser.add_argument("--only", default="", help="slugs, with commas")
    parser.add_argument("--runs", type=Path, help="a folder that keeps the explorer's runs")
    parser.add_argument("--engine-readers", action="store_true")
    parser.add_argument("--workers", type=int, default=1)
    options = parser.parse_args()
    games = list(labelled_games(options.database, options.games))
    games += islice(studio_games(options.database, options.games), options.studio)
    games = [game for game in games if not options.only or game.slug in options.only.split(",")]
    marker = partial(mark, folder=options.runs, engine_readers=options.engine_readers)
    marks = []
    with ProcessPoolExecutor(options.workers) as pool:
        for each in pool.map(marker, games):
            marks.append(each)
            if options.games == "tuning":
                print(each, flush=True)
    groups = {
        "GB Studio": [m for m in marks if m.is_studio],
        "other": [m for m in marks if not m.is_studio],
        "all": marks,
    }
    for name, group in groups.items():
        if group:
            print(f"{name} games: {len(group)}", *totals(group), sep="\n  ")


if __name__ == "__main__":
    main()
