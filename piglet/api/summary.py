"""What a play came to."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from piglet.milestones import Milestone


@dataclass(frozen=True)
class Summary:
    title: str
    agent: str
    seed: int
    frames: int  # Played by this call, undone ones included.
    total_frames: int  # Played in the whole session.
    seconds: float  # Of play, without start-up.
    backtracks: int
    crashes: int
    best_run_frames: int
    rebuilt_frames: int  # Replayed to rebuild snapshots that were not at hand.
    fast_path: bool
    findings: list[str]
    session: Path
    contact_sheet: Path | None  # None if it could not be written, as a notice then says.
    verdict: str = "going"  # Or "finished", or "stuck".
    verdict_picture: Path | None = None  # The ending, or the place beyond which she has not got.
    scenes_reached: int = 0
    scene_count: int | None = None  # That the game has, if its engine tells.
    reached: str = ""  # The best run's records, in a line.
    milestones: tuple[Milestone, ...] = ()
    milestone_frames: int = 0  # Of the best run, that were read for them.
    score_goal: str | None = None  # The `goal` that would chase the score, if one was found.
    dropped_frames: int = 0  # Of the whole session's, that went as dead ends.
    earlier_best_runs: int = 0  # Those of earlier plays that are kept beside this one.
    deaths: int = 0  # On the best run, as far as she could tell.
    game_overs: int = 0
    facts: dict[str, Any] = field(default_factory=dict)  # As `piglet inspect --json` gives them.
    experiment_frames: int = 0  # Played aside by this call, for the model of the game.
    shortening_frames: int = 0  # Likewise, to shorten a run that finishes the game.
