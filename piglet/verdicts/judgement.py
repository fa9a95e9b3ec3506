"""The verdict on a play, and what goes with it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

MOST_STALLS = 6

_Count = Annotated[int, Meta(ge=0, lt=1 << 60)]


class Judgement(Struct, frozen=True, kw_only=True):
    """Whether she finished the game, is still finding things, or is stuck, and where."""

    verdict: Literal["finished", "going", "stuck"]
    best: _Count  # The last moment of the run that was judged.
    played: _Count  # The length of the timeline by then.
    moment: _Count  # On that run: the ending, or the place beyond which she has not got.
    # Moments at the places that she has tried hardest to get past, with the foremost first.
    stalls: Annotated[tuple[_Count, ...], Meta(max_length=MOST_STALLS)] = ()
    scenes: _Count = 0  # That she reached.
    scene_count: _Count | None = None  # That the game has, if its engine tells.
    deaths: _Count = 0  # On that run.

    @property
    def headline(self) -> str:
        return {
            "finished": "She finished the game",
            "going": "She is still finding new things",
            "stuck": "She is stuck",
        }[self.verdict]

    @property
    def details(self) -> str:
        count = self.scene_count or self.scenes
        out_of = f" of {self.scene_count:,}" if self.scene_count else ""
        scenes = f"{self.scenes:,}{out_of} scene{'s' * (count != 1)} reached"
        deaths = f"{self.deaths:,} death{'s' * (self.deaths > 1)}" if self.deaths else "no death"
        return f"{scenes}, and {deaths} seen on the run"
