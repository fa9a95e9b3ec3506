"""A champion's file: versioned JSON that holds its program as text."""

import json
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from piglet.files import MIB
from piglet.files.schema import convert, reading
from piglet.lab.tictactoe.programs import LANGUAGE
from piglet.trees import Tree, read_tree, write_tree

FORMAT, VERSION = "piglet-tictactoe", 1
SHIPPED = Path(__file__).with_name("champion.json")


class _StoredChampion(Struct):
    program: list[str]


def text_of(program: Tree) -> str:
    return write_tree(LANGUAGE, program, 96)


def encode_champion(program: Tree, about: Mapping[str, object]) -> bytes:
    lines = text_of(program).split("\n")
    values = {"format": FORMAT, "version": VERSION, "about": about, "program": lines}
    return f"{json.dumps(values, indent=2)}\n".encode()


def read_champion(path: Path = SHIPPED) -> Tree:
    with reading(path, FORMAT, VERSION, MIB, "a tic-tac-toe champion") as values:
        return read_tree(LANGUAGE, "\n".join(convert(values, _StoredChampion).program))
