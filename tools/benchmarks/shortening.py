"""Shortens the best runs of a set of games, and compares them with an earlier release's runs.

python tools/benchmarks/shortening.py DATABASE SET SESSIONS BASELINE ROWS [--seconds N]

SESSIONS holds SLUG.piglet, as verdicts.py writes it. BASELINE holds SLUG.bin, the earlier release's
best run as a byte of buttons a frame. A game that lacks either is left out. ROWS gets a line of
JSON for each game, and games that have one already are not shortened again.
"""

import argparse
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import msgspec

import piglet
from piglet.bench.games import Game, find_games
from piglet.bench.measure import Scorer
from piglet.gameboy import FRAME_RATE, Crash, Rom, power_on
from piglet.shortening import shorten_run
from piglet.shortening.cost import changes
from piglet.shortening.sessions import from_session


class Row(msgspec.Struct):
    game: str
    verdict: str | None
    given_frames: int
    frames: int
    changes_a_second: float
    baseline_changes_a_second: float
    gets_as_far: bool  # As the given run, by the measure.
    frames_to_shared_place: tuple[int, int] | None  # The short run's, and the baseline's.


class Arrivals(NamedTuple):
    """The frames on which a run first had each value of the measure, and first was at the end."""

    values: dict[int, int]
    ending: int | None

    @classmethod
    def of(cls, game: Game, rom: Rom, inputs: bytes) -> "Arrivals":
        scorer, values, ending = Scorer(game), {}, None
        with power_on(rom) as machine, suppress(Crash):
            # A value counts once it has held for two frames, and a run may stop on the first.
            for frame, buttons in enumerate(inputs + bytes(2), 1):
                machine.tick(buttons)
                if scorer.frame(scorer.read(machine)):
                    values[game.value(machine.view()) or 0] = frame
                ending = ending or (frame if scorer.ended else None)
        return cls(values, ending)

    def reaching(self, least: int) -> int:
        return min(frame for value, frame in self.values.items() if value >= least)


def shared_place(game: Game, ours: Arrivals, theirs: Arrivals) -> tuple[int, int] | None:
    """The frames that each run took to the furthest place that both reached."""
    if ours.ending and theirs.ending:
        return ours.ending, theirs.ending
    if game.distinct:
        # To take the room that the baseline came to last would flatter us, so ours is taken.
        shared = ours.values.keys() & theirs.values.keys()
        return max(((ours.values[room], theirs.values[room]) for room in shared), default=None)
    if not (ours.values and theirs.values):
        return None
    least = min(max(ours.values), max(theirs.values))
    return ours.reaching(least), theirs.reaching(least)


def gets_as_far(game: Game, short: Arrivals, given: Arrivals) -> bool:
    if given.ending or not given.values:
        return bool(short.ending) >= bool(given.ending)
    last = list(given.values)[-1]
    return last in short.values if game.distinct else max(short.values, default=0) >= last


def measure(game: Game, session: Path, baseline: bytes, rom: Rom, seconds: float) -> Row:
    given = from_session(piglet.open_session(session), rom.path)
    short = shorten_run(
        rom,
        given.start,
        given.find_facts(),
        given.inputs,
        seconds=seconds,
        clock=time.process_time,
        is_finished=given.is_finished,
    ).inputs
    ours, before, theirs = (Arrivals.of(game, rom, run) for run in (short, given.inputs, baseline))
    return Row(
        game.slug,
        given.judgement.verdict if given.judgement else None,
        len(given.inputs),
        len(short),
        round(changes(short) * FRAME_RATE / len(short), 2),
        round(changes(baseline) * FRAME_RATE / len(baseline), 2),
        gets_as_far(game, ours, before),
        shared_place(game, ours, theirs),
    )


def report(rows: list[Row]) -> None:
    pairs = [row.frames_to_shared_place for row in rows if row.frames_to_shared_place]
    ratios = [ours / theirs for ours, theirs in pairs]
    calm = [row.changes_a_second for row in rows]
    print(f"Games: {len(rows)}, of which {sum(row.gets_as_far for row in rows)} get as far")
    print(
        f"Length, of the given run's: median {median(r.frames / r.given_frames for r in rows):.2f}"
    )
    print(f"Length, of the baseline's to the same place: median {median(ratios):.2f}", end="")
    print(f"; half or less in {sum(ratio <= 0.5 for ratio in ratios)} of {len(ratios)}")
    print(f"Changes a second: median {median(calm):.1f}", end="")
    print(f"; under 2 in {sum(each < 2 for each in calm)}", end="")
    print(f"; the baseline's median is {median(r.baseline_changes_a_second for r in rows):.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("set")
    for name in "sessions", "baseline", "rows":
        parser.add_argument(name, type=Path)
    parser.add_argument("--seconds", type=float, default=300, help="Of processor time, a game.")
    given = parser.parse_args()
    given.rows.touch()
    rows = msgspec.json.Decoder(Row).decode_lines(given.rows.read_bytes())
    for game in find_games(given.set):
        session = given.sessions / f"{game.slug}.piglet"
        baseline = given.baseline / f"{game.slug}.bin"
        if session.exists() and baseline.exists() and all(row.game != game.slug for row in rows):
            rom = game.load_rom(given.database)
            rows.append(measure(game, session, baseline.read_bytes(), rom, given.seconds))
            given.rows.write_bytes(msgspec.json.Encoder().encode_lines(rows))
            print(rows[-1], flush=True)
    if not rows:
        parser.error("no game has both a session and a baseline")
    report(rows)


if __name__ == "__main__":
    main()
