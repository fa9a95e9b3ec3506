"""Collects generated data as one C file and its header."""

from collections.abc import Iterable


class CSource:
    def __init__(self, types_header: str) -> None:
        self._header = ["#pragma once", f'#include "{types_header}"']
        self._body = ['#include "assets.h"']

    def define(self, name: str, value: int) -> None:
        self._header.append(f"#define {name} {value}")

    def array(self, name: str, values: Iterable[object], element: str = "uint8_t") -> str:
        self._declare(f"const {element} {name}[]", values)
        return name

    def struct(self, name: str, values: Iterable[object], kind: str) -> str:
        self._declare(f"const {kind} {name}", values)
        return name

    def files(self) -> dict[str, str]:
        return {
            "assets.h": "\n".join(self._header) + "\n",
            "assets.c": "\n".join(self._body) + "\n",
        }

    def _declare(self, declaration: str, values: Iterable[object]) -> None:
        self._header.append(f"extern {declaration};")
        self._body.append(f"{declaration} = {braces(values)};")


def braces(values: Iterable[object]) -> str:
    return "{" + ", ".join(map(str, values)) + "}"
