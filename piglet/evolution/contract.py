"""The contract that every part keeps, checked by playing. Its messages say how to mend one."""

from typing import Any

from piglet.agent import Agent, Backtracker, Interest, Listener, Play
from piglet.agent.roles import BACKTRACKER, INTEREST
from piglet.brains import Brain
from piglet.brains.role import BRAIN
from piglet.errors import PigletError
from piglet.gameboy import Rom, load_rom, power_on
from piglet.plugins import Role, name_of
from piglet.settings import Settings

_FRAMES = 1200
# The stack backs up early and often, so a brain meets `begin_try`, and an interest `rebase`.
_OTHERS = Settings(interest="changes", brain="random", backtrack="stack", memory=64)


def check_brain(brain: str | type[Brain], rom: Rom | None = None) -> list[str]:
    """Raises `PigletError` for a broken brain, and returns advice for one that works."""
    play, _, advice = _check(BRAIN, brain, rom)
    if not any(play.timeline.buttons):
        advice.append(f"it pressed nothing in {_FRAMES:,} frames")
    return advice


def check_interest(interest: str | type[Interest], rom: Rom | None = None) -> list[str]:
    """As `check_brain`, for an interest."""
    _, scores, advice = _check(INTEREST, interest, rom)
    if len(set(scores)) == 1:
        advice.append(f"it gave all of {_FRAMES:,} frames the same score")
    return advice


def check_backtracker(backtracker: str | type[Backtracker], rom: Rom | None = None) -> list[str]:
    """As `check_brain`, for a backtracker."""
    play, _, advice = _check(BACKTRACKER, backtracker, rom)
    if not play.best:
        advice.append("its best run is empty; define best, or call super().review in review")
    return advice


def _check(
    role: Role[Any], part: str | type, rom: Rom | None
) -> tuple[Play, list[float], list[str]]:
    """The first play, each frame's interest in it, and advice."""
    who = f"the {role.noun} {name_of(part)}"
    with power_on(rom or load_rom()) as machine:
        blank = machine.snapshot()

        def fresh() -> Agent:
            machine.restore(blank)
            if isinstance(part, str):
                return Agent(_OTHERS.updated({role.key: part}))
            guarded = role.guarded(role.find(part, {}), name_of(part))
            return Agent(_OTHERS, **{role.noun: guarded})

        first = Play(machine, fresh(), [whole := _Inspector(who)])
        first.run(_FRAMES // 2)
        learned = {key: array.copy() for key, array in first.knowledge().items()}
        halfway, scored = first.timeline.until(_FRAMES // 2), len(whole.scores)
        first.run(_FRAMES // 2)

        second = Play(machine, fresh(), [again := _Inspector(who)])
        second.run(_FRAMES)
        if (second.timeline, again.scores) != (first.timeline, whole.scores):
            chance = (
                "draw no random numbers"
                if role is INTEREST
                else "draw random numbers from self.rng"
            )
            raise PigletError(
                f"{who} played differently with the same seed; {chance}, "
                "read no clock, and keep state on self, not on the class"
            )

        resumed = Play(machine, fresh(), [rest := _Inspector(who)], halfway)
        try:
            resumed.recall(learned)
        except (KeyError, ValueError, TypeError) as error:
            raise PigletError(
                f"{who} cannot take back what it saved ({error}); in __init__, give "
                "each attribute in `learned` the type and shape that it keeps"
            ) from error
        resumed.history.visit(halfway.now)
        resumed.agent.interest.rebase(machine)
        resumed.run(_FRAMES // 2)

    advice = []
    if (resumed.timeline, rest.scores, resumed.best) != (
        first.timeline,
        whole.scores[scored:],
        first.best,
    ):
        advice.append("it forgets when a session is resumed; name what it keeps in `learned`")
    return first, whole.scores, advice


class _Inspector(Listener):
    """Asks what a viewer would, and notices a part that runs the machine itself."""

    def __init__(self, who: str) -> None:
        self.scores: list[float] = []
        self._who = who

    def on_frame(self, play: Play, buttons: int, interest: float) -> None:
        self.scores.append(interest)

    def on_rest(self, play: Play) -> None:
        play.agent.brain.button_values()
        play.agent.brain.move_values()
        play.agent.backtracker.status()
        play.agent.backtracker.findings()
        if play.best > len(play.timeline):
            raise PigletError(
                f"{self._who} named a best moment that was never played; use history.keep()"
            )

    def on_finish(self, play: Play) -> None:
        with power_on(play.machine.rom) as twin:
            twin.run(play.timeline.inputs(play.timeline.now))
            if twin.checksum() != play.machine.checksum():
                raise PigletError(
                    f"{self._who} changed the game, so its sessions would not replay; "
                    "never tick or restore the machine, but use a Verdict or Press(..., trial=N)"
                )
