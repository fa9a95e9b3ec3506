"""`piglet info`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from msgspec import to_builtins
from typer import Argument

from piglet.brains.network import WiredNetwork
from piglet.brains.policy import Policy, encode_genome, is_policy, read_policy
from piglet.cli import options
from piglet.cli.terminal import (
    death_facts,
    dropped_facts,
    frames_and_time,
    milestone_facts,
    scene_facts,
    show_facts,
    show_json,
    tell,
    verdict_line,
)
from piglet.errors import PigletError
from piglet.gameboy.buttons import write_buttons
from piglet.media.achievements import chronicled, quick_frames
from piglet.media.judging import judgement_from
from piglet.milestones import Story
from piglet.session.reader import Session
from piglet.verdicts.judgement import Judgement


def command(
    path: Annotated[Path, Argument(metavar="FILE", help="A session or a policy.")],
    run: options.Run = None,
    rom: options.RomOption = None,
    facts_file: options.FactsFile = None,
    as_json: options.Json = False,
) -> None:
    """Describe a session, or print a policy's program.

    Example: piglet info run.piglet
    """
    if is_policy(path):
        if run is not None:
            raise PigletError("--run is for a session, and this is a policy")
        policy = read_policy(path)
        if as_json:
            show_json(policy.as_json())
        else:
            show_facts(policy_facts(policy))
        return
    whole = options.read_session(path)
    session = whole.with_run(run).with_facts(facts_file)
    facts = session.describe()
    facts["best_runs"] = [each | {"reached": None} for each in whole.describe()["best_runs"]]
    story, judged = _read(session, rom)
    if story:
        _add_headlines(facts["best_runs"], session, rom, story)
    if as_json:
        found = story or Story()
        show_json(
            facts
            | {
                "verdict": judged and judged.verdict,
                "scenes_reached": judged and judged.scenes,
                "scene_count": judged and judged.scene_count,
                "reached": story and story.headline,
                "milestones": story and [asdict(milestone) for milestone in story.milestones],
                "milestone_frames": found.frames,
                "score_goal": found.score_goal,
                "deaths": story and story.deaths,
                "game_overs": story and story.game_overs,
                "facts": session.facts and to_builtins(session.facts.named()),
            }
        )
        return
    beginnings = {
        "a state": facts["from_state"],
        "a battery save": facts["from_save"],
        f"{facts['lead_in_frames']:,} frames of inputs": facts["lead_in_frames"],
    }
    achieved = story and milestone_facts(
        story.headline, story.milestones, story.score_goal, story.frames, facts["best_run_frames"]
    )
    show_facts(
        {
            "Verdict": [verdict_line(judged.verdict, path)] if judged else [],
            "Game": f"{facts['title']} ({facts['model']})",
            **(scene_facts(judged.scenes, judged.scene_count) if judged else {}),
            **(achieved or {}),
            **(death_facts(story.deaths, story.game_overs) if story else {}),
            "ROM": [facts["rom"], f"SHA-256 {facts['sha256']}"],
            "Agent": f"{facts['agent']} ({', '.join(session.header.parts)}), seed {facts['seed']}",
            "From": " and ".join(name for name, used in beginnings.items() if used) or "power-on",
            "Played": f"{frames_and_time(facts['frames'])}, "
            f"{facts['backtracks']:,} backtracks, {facts['crashes']:,} crashes",
            **dropped_facts(facts["dropped_frames"]),
            "Best run" if run is None else f"Run {run}": frames_and_time(facts["best_run_frames"]),
            "Best runs": list(map(_run_line, runs)) if len(runs := facts["best_runs"]) > 1 else [],
            "Recorded": f"{facts['created']}, on PyBoy {facts['pyboy']}, "
            f"format version {facts['format_version']}",
        }
    )


def _read(session: Session, rom: str | None) -> tuple[Story | None, Judgement | None]:
    """Only milestones need the ROM, so the rest is told without it."""
    try:
        with chronicled(session, rom, quick_frames()) as chronicle:
            story = chronicle.story()
            return story, judgement_from(session, chronicle, story)
    except PigletError as error:
        if rom is not None or session.facts_file:
            raise
        tell(f"no milestones: {error}")
        return None, session.present_judgement


def _add_headlines(
    runs: list[dict[str, Any]], session: Session, rom: str | None, story: Story
) -> None:
    """Says what each run reached, from the latest back, for as many as can be read quickly."""
    frames_left = quick_frames()
    for run in reversed(runs):
        other = session.with_run(run["run"])
        if other.best == session.best:
            run["reached"] = story.headline
        elif run["frames"] <= frames_left:
            frames_left -= run["frames"]
            with chronicled(other, rom) as chronicle:
                run["reached"] = chronicle.story().headline


def _run_line(run: dict[str, Any]) -> str:
    reached = f": {run['reached']}" if run["reached"] else ""
    when = "at present" if run["is_best"] else f"after {run['after_frames']:,} played"
    return f"--run {run['run']}  {frames_and_time(run['frames'])}, the best {when}{reached}"


def policy_facts(policy: Policy) -> dict[str, object]:
    about = dict(policy.about)
    facts: dict[str, object] = {"Game": policy.title or "any"}
    if policy.sha256:
        facts["ROM"] = f"SHA-256 {policy.sha256}"
    if "goal" in about:
        facts["Goal"] = about.pop("goal")
    if policy.expressions:
        facts["Knows"] = [f"{name} = {text}" for name, text in policy.expressions.items()]
    if "fitness" in about:
        facts["Raises"] = about.pop("fitness")
    if "numbers" in about:
        facts["Raises"] = f"the numbers at {about.pop('numbers')}"
    scores = {
        "trained": "on the training starts",
        "unseen": "on unseen starts",
        "random": "for the random brain on those",
    }
    facts["Score"] = [f"{about.pop(key)} {where}" for key, where in scores.items() if key in about]
    if about:
        facts["Bred with"] = ", ".join(f"{key} {value}" for key, value in about.items())
    facts["Decides"] = f"every {policy.hold} frames"
    if policy.opening:
        facts["Opening"] = f"{len(policy.opening):,} frames from power-on"
    if policy.invariants:
        facts["In play"] = ", ".join(f"${at:04X} is {value}" for at, value in policy.invariants)
    if policy.menu:
        facts["In menus"] = f"taps {', '.join(map(write_buttons, policy.menu))}"
    encoded = encode_genome(policy.genome)
    if not isinstance(policy.genome, WiredNetwork):
        return facts | {"Program": encoded["program"]}
    network = policy.genome.network
    return facts | {
        "Network": f"{'-'.join(map(str, network.sizes))}, {len(network.weights):,} weights",
        "Reads": " ".join(f"${address:04X}" for address, *_ in encoded["inputs"]),
        "Presses": " ".join(encoded["moves"]),
    }
