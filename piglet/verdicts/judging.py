"""Gives the verdict on a run, from its reading and from the search that found it."""

from typing import Literal

from piglet.agent import Play
from piglet.agent.explorer import outlook
from piglet.agent.explorer.search import Search
from piglet.game import SAMPLE_FRAMES, Reading, frame_of
from piglet.game.studio import is_scene, listed_scenes
from piglet.milestones import Chronicle, Story
from piglet.milestones.chronicle import CODA_FRAMES
from piglet.replay.timeline import Timeline
from piglet.verdicts.judgement import MOST_STALLS, Judgement

LINGER_FRAMES = 120  # For which a run that has finished the game stays on its ending.

_SAFE_FRAMES = 120  # With less play left before a death, it may be too late to turn back.


def judge_play(play: Play, chronicle: Chronicle, story: Story) -> Judgement:
    """The chronicle must have read the best run, and told this story of it."""
    search, timeline = play.agent.backtracker, play.timeline
    if not isinstance(search, Search):
        return judge_run(timeline, play.best, play.origin, chronicle, story)
    reading = chronicle.reading()
    # The lookout knows more than one run can tell, but a user's goal keeps it from looking.
    has_looked = play.machine.fast_path and not search.feedback.guided
    ending = chronicle.ending or (None if has_looked else _ending(story))
    is_read = story.frames == timeline.depth(play.best)
    last = foothold(reading, story) if is_read else timeline.depth(play.best)
    moment = timeline.ancestor(play.best, ending or last)
    listed = _listed(chronicle, reading)
    entered = outlook.scenes_entered(search, listed or None)
    return Judgement(
        verdict=_verdict(ending, outlook.is_finding_things(search, play.origin, len(timeline))),
        best=play.best,
        played=len(timeline),
        moment=moment,
        stalls=() if ending else (moment, *outlook.most_tried_places(search, MOST_STALLS - 1)),
        scenes=max(entered, _scenes_on_run(story, reading, listed)),
        scene_count=len(listed) or None,
        deaths=story.deaths,
    )


def judge_run(
    timeline: Timeline, best: int, origin: int, chronicle: Chronicle, story: Story
) -> Judgement:
    """From the best run alone. She is still going if its last milestone was reached lately."""
    reading, ending = chronicle.reading(), _ending(story)
    moment = timeline.ancestor(
        best, ending or _foothold(reading, story, story.furthest or story.frames)
    )
    reached = timeline.ancestor(best, story.milestones[-1].frame) if story.milestones else 0
    listed = _listed(chronicle, reading)
    return Judgement(
        verdict=_verdict(ending, reached >= outlook.lately(origin, len(timeline))),
        best=best,
        played=len(timeline),
        moment=moment,
        stalls=() if ending else (moment,),
        scenes=_scenes_on_run(story, reading, listed),
        scene_count=len(listed) or None,
        deaths=story.deaths,
    )


def _verdict(ending: int | None, is_going: bool) -> Literal["finished", "going", "stuck"]:
    return "finished" if ending else "going" if is_going else "stuck"


def _ending(story: Story) -> int | None:
    return next((each.frame for each in story.milestones if each.kind == "ending"), None)


def foothold(reading: Reading, story: Story) -> int:
    """The frame of a run from which a person could best take over."""
    return _foothold(reading, story, _last_chance(reading, story))


def _last_chance(reading: Reading, story: Story) -> int:
    """The run's end, or a game over after its furthest place. What follows that is a new game."""
    lost = (event.frame for event in reading.events if event.kind == "game_over")
    return next((frame for frame in lost if story.furthest < frame < story.frames), story.frames)


def _foothold(reading: Reading, story: Story, last: int) -> int:
    """The latest frame up to this one from which the player has control for some time.

    A run often stops as its newest scene loads, so play just after its end counts for the end.
    """
    play = set(map(frame_of, reading.play))
    latest = last + CODA_FRAMES * (last == story.frames)
    for frame in sorted(play, reverse=True):
        is_safe = play.issuperset(range(frame, frame + _SAFE_FRAMES, SAMPLE_FRAMES))
        if is_safe and frame <= latest:
            return min(frame, last)
    return last


def _listed(chronicle: Chronicle, reading: Reading) -> set[int]:
    """All the game's scenes, or none if they are unknown. No script leads to the first."""
    data, shown = chronicle.rom.data, {sample.scene for sample in reading.samples}
    if not (listed := listed_scenes(data)) or shown.isdisjoint(listed):
        return set()
    return listed | {scene for scene in shown if scene and is_scene(data, scene)}


def _scenes_on_run(story: Story, reading: Reading, listed: set[int]) -> int:
    if listed:
        return len(listed & {sample.scene for sample in reading.samples})
    return story.reached("area") or int(bool(story.play))
