"""Runs the lab's experiments at their defaults, and compares their medians with the targets.

python tools/benchmarks/lab.py [EXPERIMENT ...] [--seeds 0 1 2 3 4] [--pictures FOLDER]
"""

import argparse
import io
import json
import operator
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path
from statistics import median
from typing import Any

from piglet.cli import app

_COMPARISONS = {"<": operator.lt, ">": operator.gt, "=": operator.eq}
_METHODS = ("random rival", "taking turns", "rules, no hall", "hall of fame")
_STRENGTHS = ("won_against_random", "lost_to_random", "lost_to_perfect")
_COURSES = ("relapses", "circles", "games")
_SKILLS = ("wins_at_once", "keeps_the_win", "blocks")
_FORMULAS = ("x^2 + x + 1", "4x^3 + 2x - 27", "sqrt(x)")
_CROWDS = ("fixed", "switching", "cycling", "each other")

# Each figure's path in the JSON, and its target if it has one.
FIGURES: dict[str, dict[str, str]] = {
    "regression": {
        **{f"formulas/{name}/exact": "= 1" for name in _FORMULAS[:2]},
        "formulas/sqrt(x)/error": "< 0.01",
        **{f"formulas/{name}/programs": "" for name in _FORMULAS},
    },
    "tictactoe": {
        "champion/legal": "> 0.95",
        "champion/won": "> 0.75",
        **{f"history/{n}/{key}": "" for n in (0, -1) for key in ("legal", "won")},
    },
    "coevolution": {
        **{f"methods/{name}/{key}": "" for name in _METHODS for key in (*_STRENGTHS, *_COURSES)},
        "methods/hall of fame/lost_to_random": "< 0.02",
        "methods/hall of fame/lost_to_perfect": "= 0",
    },
    "playouts": {
        **{f"opening/{square}": "" for square in ("centre", "corner", "edge")},
        **{f"skills/{name}/{key}": "" for name in ("playouts", "tree search") for key in _SKILLS},
        "skills/playouts/lost_to_perfect": "",
        "skills/tree search/lost_to_perfect": "= 0",
        "playouts_a_second": "> 100000",
    },
    "elements": {
        **{
            f"against/{crowd}/{key}": ""
            for crowd in _CROWDS
            for key in ("score", "positive_sets", "restless_score")
        },
        **{f"against/{crowd}/score": "> 0" for crowd in _CROWDS[:3]},
    },
    "snake": {
        **{f"brains/{name}/filled": "= 20" for name in ("cycle", "shortcuts")},
        "shortcut_share": "< 0.6",
        **{f"brains/{name}/mean_apples": "> 15" for name in ("network", "dqn", "tree")},
        **{f"brains/{name}/mean_apples": "" for name in ("a_star", "explorer")},
    },
}


def run_once(name: str, seed: int, folder: Path) -> dict[str, Any]:
    picture, began = folder / f"{name}-{seed}.png", time.process_time()
    with redirect_stdout(io.StringIO()) as output:
        status = app.run(
            ["lab", name, f"--seed={seed}", f"--out={picture}", "--overwrite", "--json"]
        )
    if status:
        sys.exit(status)
    return {**json.loads(output.getvalue()), "processor_seconds": time.process_time() - began}


def look_up(value: Any, path: str) -> float:
    for key in path.split("/"):
        value = value[int(key) if isinstance(value, list) else key]
    return float(value)


def is_met(value: float, target: str) -> bool:
    sign, bound = target.split()
    return bool(_COMPARISONS[sign](value, float(bound)))


def _written(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.4g}"


def main() -> int:
    parser = argparse.ArgumentParser(description="Measure the experiments of piglet lab.")
    parser.add_argument("experiments", nargs="*", help=f"of: {', '.join(FIGURES)}")
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5))
    parser.add_argument("--pictures", type=Path, help="keep the pictures in this folder")
    options, missed = parser.parse_args(), 0
    for name in set(options.experiments) - set(FIGURES):
        parser.error(f"there is no experiment {name!r}")
    for name in options.experiments or FIGURES:
        with tempfile.TemporaryDirectory() as scratch:
            runs = [run_once(name, s, options.pictures or Path(scratch)) for s in options.seeds]
        print(f"\n{name}: the median, its target, and each seed")
        for path, target in (FIGURES[name] | {"processor_seconds": "< 300"}).items():
            values = [look_up(figures, path) for figures in runs]
            met = not target or is_met(median(values), target)
            missed += not met
            verdict = target and f"{target} {'met' if met else 'MISSED'}"
            each = " ".join(map(_written, values))
            print(f"  {path:42} {_written(median(values)):>10}  {verdict:15} {each}", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
