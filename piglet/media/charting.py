"""The map of a session, or of a play that is still in memory."""

from collections.abc import Iterator
from contextlib import suppress
from string import ascii_uppercase

from msgspec.structs import replace
from PIL import Image

from piglet.agent import Play
from piglet.agent.explorer.search import Search
from piglet.agent.explorer.tree import Tree
from piglet.gameboy import has_fast_path
from piglet.hub.shelf import billing
from piglet.learner import MISFIT, section
from piglet.maps import Chart, make_map
from piglet.maps.poster import draw_poster
from piglet.maps.tour import Sights, attempts, sights_in_tree
from piglet.media.achievements import quick_frames
from piglet.milestones import Chronicle
from piglet.session import payloads
from piglet.session.playback import Progress
from piglet.session.reader import Session
from piglet.verdicts.judgement import Judgement

_TREE = "agent.backtracker.feedback.tree"
# Frames that are replayed besides the best run's. A longer search has found more, up to a point.
_FEWEST_FRAMES, _MOST_FRAMES, _FRAMES_PLAYED_FOR_EACH = 40_000, 300_000, 60
_FRAMES_WITHOUT_ENGINE = 1200


def map_picture(
    played: Session | Play,
    chronicle: Chronicle,
    judgement: Judgement | None = None,
    progress: Progress = lambda done, total: None,
) -> Image.Image:
    """The whole map under the game's title. A judgement adds its verdict and its places.

    The chronicle supplies the ROM, the start and the facts. It need not have read anything yet,
    and it must read a run again before it tells another story.
    """
    chart, headline = chart_of(played, chronicle, judgement, progress), ""
    if judgement:
        headline = f"{judgement.headline}: {as_mapped(judgement, chart).details}."
    return draw_poster(chart, billing(chronicle.rom).title, headline)


def chart_of(
    played: Session | Play,
    chronicle: Chronicle,
    judgement: Judgement | None,
    progress: Progress,
    most_frames: int = _MOST_FRAMES,
) -> Chart:
    """The chart, with the judgement's places flagged."""
    flags = flags_of(judgement) if judgement else {}
    frames = min(_FEWEST_FRAMES + len(played.timeline) // _FRAMES_PLAYED_FOR_EACH, most_frames)
    chart = make_map(
        chronicle.reader,
        played.timeline,
        played.best,
        sights=list(_sights(played)),
        marked=list(flags),
        longest_run=quick_frames(),
        other_frames=frames if has_fast_path() else _FRAMES_WITHOUT_ENGINE,
        progress=progress,
    )
    for moment, flag in flags.items():
        chart.flag(moment, *flag)
    return chart


def as_mapped(judgement: Judgement, chart: Chart) -> Judgement:
    """Counts at least the scenes and the deaths that the map shows, since it read more runs."""
    deaths = sum(death.is_best for scene in chart.scenes for death in scene.deaths)
    # Where an engine lists the game's scenes, its count is exact.
    scenes = max(judgement.scenes, 0 if judgement.scene_count else len(chart.scenes))
    return replace(judgement, scenes=scenes, deaths=max(judgement.deaths, deaths))


def flags_of(judgement: Judgement) -> dict[int, tuple[str, str]]:
    """For each moment that a map should point out, its label and what that means."""
    if judgement.verdict == "finished":
        return {judgement.moment: ("★", "The ending")}
    moments = dict.fromkeys((judgement.moment, *judgement.stalls))
    return {at: (label, "Obstacles") for at, label in zip(moments, ascii_uppercase, strict=False)}


def _sights(played: Session | Play) -> Iterator[Sights]:
    if tree := _tree(played):
        yield from sights_in_tree(tree)
    yield attempts(played.timeline, played.interest if isinstance(played, Session) else None)


def _tree(played: Session | Play) -> Tree | None:
    """The explorer's. There is none if another agent played, or if it is old or damaged."""
    if isinstance(played, Play):
        search = played.agent.backtracker
        return search.feedback.tree if isinstance(search, Search) else None
    with suppress(*MISFIT):
        if played.knowledge:
            tree = Tree()
            tree.recall(section(_TREE, payloads.decode_knowledge(played.knowledge.unpack())))
            return tree
    return None
