"""Times each command and the public function behind it, on a small input and on a large one.

    python tools/benchmarks/timings.py CLONE [--game black-castle] [--frames 21600 2160000]

The figures are seconds of processor time, with one worker. A command's include Python's start-up
and its other processes. The sizes are the frames of the play that the other jobs are given.
"""

import argparse
import os
import resource
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path

import piglet
from piglet.bench.games import find_games

LAB = "regression", "tictactoe", "playouts", "elements"
EXPORTS = "html", "mp4", "gif", "png", "state", "bess", "txt", "bk2"
FRAMES_A_GENERATION = 100_000

Job = tuple[str, str, Callable[[], object] | None]  # A name, the command and the function.


def jobs(frames: int) -> list[Job]:
    """The first few make the session that the rest read."""
    generations = max(frames // FRAMES_A_GENERATION, 1)

    def opened() -> piglet.Session:
        return piglet.open_session("run.piglet")

    def export(name: str, **options: bool) -> None:
        piglet.export(opened(), f"function-{name}", **options)  # type: ignore[arg-type]

    play = partial(piglet.play, "game.gb", frames=frames, out="function.piglet")
    return [
        ("start-up", "--version", None),
        ("play", f"play game.gb --seed 0 --frames {frames} --out run.piglet", play),
        (
            "resume",
            "play --resume run.piglet --frames 1000",
            partial(piglet.resume, "function.piglet", frames=1000),
        ),
        ("info", "info run.piglet", opened),
        ("verify", "replay run.piglet --verify", lambda: piglet.verify(opened())),
        *(
            (f"export .{kind}", f"export run.piglet a.{kind}", partial(export, f"a.{kind}"))
            for kind in EXPORTS
        ),
        ("export --map", "export run.piglet map.png --map", partial(export, "map.png", map=True)),
        (
            "export --highlights",
            "export run.piglet b.mp4 --highlights",
            partial(export, "b.mp4", highlights=True),
        ),
        ("inspect", "inspect game.gb", partial(piglet.inspect, "game.gb")),
        (
            "shorten",
            f"shorten run.piglet --out short.piglet --frames {frames} --workers 1",
            lambda: piglet.shorten(opened(), "function-short.piglet", frames=frames),
        ),
        (
            "check",
            f"check game.gb --frames {frames} --workers 1",
            partial(piglet.check_rom, "game.gb", frames=frames),
        ),
        (
            "bench",
            f"bench --seeds 0 --frames {frames} --workers 1",
            partial(piglet.benchmark, piglet.Settings(), seeds=[0], frames=frames),
        ),
        (
            "evolve",
            f"evolve game.gb --seed 0 --generations {generations} --workers 1",
            partial(piglet.evolve, "game.gb", "function.json", generations=generations),
        ),
        *((f"lab {name}", f"lab {name} --seed 0", None) for name in LAB),
    ]


def seconds(work: Callable[[], object]) -> float:
    def spent() -> float:
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return sum(usage.ru_utime + usage.ru_stime for usage in usages)

    before = spent()
    work()
    return spent() - before


def command(words: str) -> None:
    program = [sys.executable, "-m", "piglet", *shlex.split(words)]
    subprocess.run(program, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path, help="of gbdev/database")
    parser.add_argument("--game", default="black-castle", help="one of the validation games")
    parser.add_argument("--frames", type=int, nargs=2, default=[21_600, 2_160_000])
    options = parser.parse_args()
    game = next(game for game in find_games("validation") if game.slug == options.game)
    rom, rows, lengths = game.load_rom(options.clone), dict[str, list[str]](), []
    for is_large, frames in enumerate(options.frames):
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            os.environ["PIGLET_DATA"] = folder
            Path("game.gb").write_bytes(rom.data)
            for name, words, function in jobs(frames):
                if is_large and name.startswith(("start-up", "inspect", "lab")):
                    continue  # These have one size.
                row = rows.setdefault(name, [])
                row.append(f"{seconds(partial(command, words)):.1f}")
                if not is_large:
                    row.insert(0, f"{seconds(function):.1f}" if function else "")
            session = piglet.open_session("run.piglet")
            lengths.append(len(session.timeline.inputs(session.best)))
    headings = "function", *(f"{frames:,}" for frames in options.frames)
    for name, row in {"": list(headings), **rows}.items():
        print(f"{name:20}", *(f"{cell:>10}" for cell in row))
    print(f"The best runs have {lengths[0]:,} and {lengths[1]:,} frames.")


if __name__ == "__main__":
    main()
