"""Checks an engine's variables against the running game, since an author may have changed it."""

from collections.abc import Sequence

from piglet.game.facts import Fact, Facts
from piglet.game.figures import Evidence
from piglet.game.lab import Lab
from piglet.game.numbers import Binary
from piglet.game.trials import Trial, X, Y

MOSTLY = 0.9  # The share of the trials in which a fact must hold.


def exact(expression: str) -> Fact:
    return Fact(expression, 1.0, "engine")


def checked_player(
    lab: Lab, trials: Sequence[Trial], x: Binary, y: Binary, locks: Sequence[int]
) -> Facts | None:
    """The position if a figure on the screen follows it, and the lock if that holds as well.

    `locks` has the addresses of bytes, of which one is not 0 while a script has the controls.
    """
    columns = [*x.columns, *y.columns]
    walks = [each for each in trials if any(each.pull(axis)[columns].any() for axis in (X, Y))]
    if not walks or not (Evidence(walks).fit(x, X) or Evidence(walks).fit(y, Y)):
        return None
    # Some games run all of their play in a script that keeps the lock.
    bolts = [lab.column(address) for address in locks]
    unlocked = sum(any(not end.ram[bolts].any() for end in walk.ends.values()) for walk in walks)
    condition = " or ".join(f"[${address:04X}] != 0" for address in locks)
    return Facts(
        player_x=exact(x.expression(lab.addresses)),
        player_y=exact(y.expression(lab.addresses)),
        locked=exact(condition) if locks and unlocked >= MOSTLY * len(walks) else None,
    )
