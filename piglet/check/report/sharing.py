"""Takes the user's folders out of results, since reports are uploaded and passed around."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from piglet.check.report.results import Result


def for_sharing(results: Sequence[Result], given: Iterable[Path]) -> list[Result]:
    """`given` holds the paths that the user typed. The paths of evidence stay, so that it opens.

    A path inside the working folder stays as it was typed. Any other loses the folders above the
    file or folder that was named, and ROMs that then have the same name are numbered.
    """
    home = os.path.expanduser("~")  # noqa: PTH111 - `Path.home` raises for a user with no home.
    folders = [Path.cwd(), Path(home)]
    folders += [path.parent for path in given if path.anchor or ".." in path.parts]
    spellings = {
        f"{spelling}{os.sep}"
        for folder in folders
        for spelling in (folder, folder.absolute(), Path(os.path.realpath(folder)))
        if spelling.name
    }
    longest_first = sorted(spellings, key=len, reverse=True)
    prefix = re.compile(rf"(?<![\w./\\-])(?:{'|'.join(map(re.escape, longest_first))})")
    shared, copies = [], Counter[str]()
    for result in results:
        name = prefix.sub("", str(Path(result.path)))
        copies[name] += 1
        shared.append(
            replace(
                result,
                path=name if copies[name] == 1 else f"{name} ({copies[name]})",
                text=prefix.sub("", result.text),
                notices=[prefix.sub("", notice) for notice in result.notices],
            )
        )
    return shared


def from_report(evidence: Path) -> str:
    """The path of a file of evidence from the folder that holds the report."""
    return f"{evidence.parent.name}/{evidence.name}"
