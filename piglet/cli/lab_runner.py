"""What the experiments of `piglet lab` share: options, progress, and showing a report."""

import itertools
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated

from typer import Option

from piglet.cli import options
from piglet.cli.terminal import progress_bar, show_json
from piglet.errors import printable
from piglet.files import kinds
from piglet.files.output import Output
from piglet.lab.report import Progress, Report, Table
from piglet.pictures.style import encode_png
from piglet.settings import Settings

Out = Annotated[
    Path | None,
    Option(metavar="FILE", help="The picture, a PNG. Default: a new file in this folder."),
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the file at --out.")]


def run_experiment(
    name: str,
    experiment: Callable[[int, Progress], Report],
    *,
    seed: int | None,
    out: Path | None,
    overwrite: bool,
    as_json: bool,
) -> None:
    """The experiment is given the seed, and where to tell of its progress."""
    seed = choose_seed(seed)
    with _claim(name, out, overwrite) as picture:
        with staged_progress() as progress:
            report = experiment(seed, progress)
        try:
            picture.write(encode_png(report.picture))
        finally:  # A full disk must not cost the figures.
            if as_json:
                figures = {"experiment": name, "seed": seed, **report.figures}
                show_json(figures | {"picture": picture.path})
            else:
                print(f"{report.title}, seed {seed}")
                for part in report.parts:
                    print(f"\n{_table(part) if isinstance(part, Table) else part}")
    if not as_json:
        print(f"\nWrote {printable(picture.path)}")


def choose_seed(seed: int | None) -> int:
    return Settings().updated({"seed": options.new_seed() if seed is None else seed}).seed


@contextmanager
def staged_progress() -> Iterator[Progress]:
    """A new bar for each stage."""
    with ExitStack() as stack:
        bars: dict[str, Callable[[int, int], None]] = {}

        def progress(stage: str, done: int, total: int) -> None:
            if stage not in bars:
                stack.close()
                bars.clear()
                bars[stage] = stack.enter_context(progress_bar(stage))
            bars[stage](done, total)

        yield progress


def _claim(name: str, out: Path | None, overwrite: bool) -> Output:
    if out or overwrite:
        return Output(out or Path(f"{name}.png"), kinds.LAB_PICTURE, overwrite=overwrite)
    paths = (Path(f"{name}-{n}.png" if n > 1 else f"{name}.png") for n in itertools.count(1))
    return Output.first_free(paths, kinds.LAB_PICTURE)


def _table(table: Table) -> str:
    """Columns of numbers are aligned to the right."""
    columns = []
    for heading, *cells in zip(table.columns, *table.rows, strict=True):
        numeric = all(re.match(r"[-+]?\d|-?$", cell) for cell in cells)
        width = max(map(len, (heading, *cells)))
        columns.append([f"{cell:{'>' if numeric else '<'}{width}}" for cell in (heading, *cells)])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))
