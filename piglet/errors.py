"""The one error that Piglet raises for bad input, and text that is safe to show."""

import unicodedata


class PigletError(Exception):
    """Something that the user can mend. The message is one line and names the cause."""


def printable(text: object) -> str:
    """The text with control characters replaced, so that it cannot steer a terminal."""
    return "".join("?" if unicodedata.category(c) in _UNSAFE else c for c in str(text))


_UNSAFE = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
