"""A champion's file: versioned JSON that holds its program as text."""

import json
from collections.abc import Mapping
from pathlib import Path

from piglet.brains.policy import entry, reading
from piglet.files import MIB, replacing
from piglet.lab.tictactoe.programs import LANGUAGE
from piglet.trees import Tree, read_tree, write_tree

FORMAT, VERSION = "piglet-tictactoe", 1
SHIPPED = Path(__file__).with_name("champion.json")


def text_of(program: Tree) -> str:
    return write_tree(LANGUAGE, program, 96)


def write_champion(program: Tree, about: Mapping[str, object], path: Path) -> None:
    lines = text_of(program).split("\n")
    values = {"format": FORMAT, "version": VERSION, "about": about, "program": lines}
    with replacing(path) as scratch:
        scratch.write_bytes(f"{json.dumps(values, indent=2)}\n".encode())


def read_champion(path: Path = SHIPPED) -> Tree:
    with reading(path, FORMAT, VERSION, MIB, "a tic-tac-toe champion") as values:
        lines = entry(values, "program", list)
        if not all(isinstance(line, str) for line in lines):
            raise ValueError("program must be a list of lines of text")
        return read_tree(LANGUAGE, "\n".join(lines))
