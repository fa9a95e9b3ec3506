"""Shows a play as it goes, and what it came to."""

import sys

from piglet.api import Summary
from piglet.api.finishing import Budget
from piglet.cli.reporter import Reporter
from piglet.cli.terminal import (
    death_facts,
    dropped_facts,
    frames_and_time,
    milestone_facts,
    scene_facts,
    show_facts,
    verdict_line,
)
from piglet.gameboy import FRAME_RATE


def reporter_for(budget: Budget, as_json: bool = False) -> Reporter:
    stream = sys.stderr if as_json else sys.stdout
    if stream.isatty():
        from piglet.cli.dashboard import Dashboard

        return Dashboard(stream, budget)
    return Reporter(stream, budget)


def show_summary(summary: Summary) -> None:
    speed = summary.frames / max(summary.seconds, 1e-9)
    crashes = f", {summary.crashes:,} crashes" if summary.crashes else ""
    earlier = summary.earlier_best_runs
    show_facts(
        {
            "Verdict": verdict_line(summary.verdict, summary.session),
            "Game": summary.title,
            **scene_facts(summary.scenes_reached, summary.scene_count),
            **milestone_facts(
                summary.reached,
                summary.milestones,
                summary.score_goal,
                summary.milestone_frames,
                summary.best_run_frames,
            ),
            **death_facts(summary.deaths, summary.game_overs),
            "Agent": f"{summary.agent}, seed {summary.seed}",
            "Played": f"{summary.frames:,} frames, {summary.backtracks:,} backtracks{crashes}",
            "Speed": f"{speed:,.0f} frames a second, {speed / FRAME_RATE:,.0f} times real time",
            **dropped_facts(summary.dropped_frames),
            "Best run": frames_and_time(summary.best_run_frames),
            "Earlier": [f"best runs kept: {earlier:,}; piglet info lists them"] if earlier else [],
            "Learned": summary.findings,
            "Session": summary.session,
            "Picture": summary.verdict_picture or "not written",
            "Screens": summary.contact_sheet or "not written",
        }
    )
