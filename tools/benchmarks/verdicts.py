"""Plays a set of games as `piglet play` does, and marks each verdict by the game's measure.

python tools/benchmarks/verdicts.py DATABASE SET SESSIONS [--frames N] [--seed N]

SESSIONS gets each session, its verdict's picture and a row of results. Games that have a row
already are not played again.
"""

import argparse
import time
from pathlib import Path

import msgspec

import piglet
from piglet.agent import Play
from piglet.api.finishing import DEFAULT_FRAMES, ShorteningListener
from piglet.bench.games import Game, find_games
from piglet.bench.measure import Measure
from piglet.bench.replay import judge_run


class Row(msgspec.Struct):
    game: str
    verdict: str
    ended: bool  # Whether the best run shows the ending, by the measure.
    ended_after: int | None  # The frames played when any run first did.
    score: int
    anywhere: int
    frames: int
    best_run_frames: int
    processor_seconds: float


class NoShortening(ShorteningListener):
    """The rest of the budget would go to shortening, which has a benchmark of its own."""

    def on_shortening(self, play: Play, frames: int, done: float) -> None:
        play.stop()


def mark(game: Game, database: Path, session: Path, frames: int, seed: int) -> Row:
    rom, measure, began = game.load_rom(database), Measure(game), time.process_time()
    summary = piglet.play(
        rom,
        piglet.Settings(seed=seed),
        frames=frames,
        out=session,
        overwrite=True,
        listeners=[measure, NoShortening()],
    )
    seconds, stored = time.process_time() - began, piglet.open_session(session)
    score, _, ended = judge_run(game, rom, stored.timeline.inputs(stored.best))
    return Row(
        game.slug,
        summary.verdict,
        ended,
        measure.ended_after,
        score,
        max(score, measure.anywhere),
        summary.frames,
        summary.best_run_frames,
        round(seconds, 1),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("games")
    parser.add_argument("sessions", type=Path)
    parser.add_argument("--frames", type=int, default=DEFAULT_FRAMES)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    options.sessions.mkdir(exist_ok=True)
    rows = []
    for game in find_games(options.games):
        session = options.sessions / f"{game.slug}.piglet"
        if not (kept := session.with_suffix(".json")).exists():
            row = mark(game, options.database, session, options.frames, options.seed)
            kept.write_bytes(msgspec.json.encode(row))
        rows.append(msgspec.json.decode(kept.read_bytes(), type=Row))
        print(rows[-1], flush=True)
    said = [row for row in rows if row.verdict == "finished"]
    reached = [row for row in rows if row.ended or row.ended_after]
    right = sum(row.ended for row in said)
    print(f"{len(reached)} of {len(rows)} games reached their ending on some run")
    print(f"{sum(row.ended for row in rows)} have it on the best run")
    print(f"`finished` was said of {len(said)}, and of {right} rightly")


if __name__ == "__main__":
    main()
