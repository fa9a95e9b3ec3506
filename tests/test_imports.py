"""Imports point one way, as the table in docs/internals/architecture.md says."""

import ast
from pathlib import Path

import pytest

import piglet

PACKAGE = Path(piglet.__file__).parent
# A part may import from itself and from earlier rows only.
LAYERS = (
    ("errors", "sdl"),
    ("workers",),
    ("files", "learner", "parameters"),
    ("settings", "gameboy", "trees"),
    ("goals", "hub", "pictures", "plugins", "replay"),
    ("game",),
    ("brains",),
    ("agent",),
    ("milestones",),
    ("verdicts",),
    ("maps",),
    ("session",),
    ("media",),
    ("inspection", "shortening"),
    ("api",),
    ("bench", "check", "evolution", "stream"),
    ("gym", "jobs"),
    ("lab",),
    ("cli",),
    ("__init__", "__main__"),
)
LAYER_OF = {part: number for number, parts in enumerate(LAYERS) for part in parts}


def imported(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{'.' * node.level}{node.module}.{alias.name}" for alias in node.names)


def wrong_imports(part, source):
    for name in imported(source):
        top, inner, *_ = [*name.split("."), ""]
        backwards = inner != part and LAYER_OF.get(inner, len(LAYERS)) >= LAYER_OF[part]
        if not top or (top == "piglet" and backwards) or (top == "pyboy" and part != "gameboy"):
            yield name


def test_imports_point_one_way():
    wrong = [
        f"{path.relative_to(PACKAGE)} imports {name}"
        for path in PACKAGE.rglob("*.py")
        for name in wrong_imports(
            path.relative_to(PACKAGE).parts[0].removesuffix(".py"), path.read_bytes()
        )
    ]
    assert wrong == []


@pytest.mark.parametrize(
    "line",
    ["from piglet.cli import run", "from piglet import play", "import pyboy", "from .. import api"],
)
def test_the_check_notices(line):
    assert len(list(wrong_imports("agent", f"def late():\n    {line}"))) == 1
