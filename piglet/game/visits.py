"""Divides a run's samples into visits to scenes, with the menus and cutscenes left between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from piglet.game.control import Response
from piglet.game.scenery import Atlas, features, is_cut, is_plain, kept, scrolled
from piglet.game.senses import Point, distance
from piglet.game.tracker import Sample

_LONGEST_FLIGHT = 5  # Samples for which a jump or a blow may take control away.
_SAME_PLACE = 16  # Pixels.
_SLIDE = (
    88  # Pixels scrolled between two samples of play, as when one room slides off for the next.
)
_VIEWS_COMPARED = 4
_UNCHANGED = 0.85  # The share of the background that is kept.
_LEAP = 48  # Pixels. In unbroken play a shorter warp may be a dash, or a coarse coordinate.


_BY_VARIABLE, _BY_BACKGROUND = 1.0, 0.9  # How sure a visit's scene is.


@dataclass
class Visit:
    """One stay in a scene. It may hold pauses and dialogue, but no warp and no cut."""

    play: list[int]  # The samples at which the player had control.
    entry: Point | None  # Where she came in.
    scene: int = 0  # Scenes are numbered from 0, in the order in which they were first played.
    confidence: float = _BY_BACKGROUND


def find_visits(samples: Sequence[Sample], atlas: Atlas) -> list[Visit]:
    play = _play(samples)
    visits = [Visit(play[:1], samples[play[0]].place)] if play else []
    for last, now in pairwise(play):
        if _has_left(samples, last, now):
            landings = [each.landing for each in samples[last + 1 : now + 1] if each.landing]
            visits.append(Visit([], landings[-1] if landings else samples[now].place))
        visits[-1].play.append(now)
    # Control may come back a moment before the screen does.
    visits = [v for v in visits if len(v.play) > 1 or not is_plain(samples[v.play[0]].view.shown)]
    for before, visit in zip([None, *visits], visits, strict=False):
        known = before.scene if before and _scrolls_on(samples, before, visit) else None
        visit.scene = _identify(atlas, [samples[at] for at in visit.play], known)
        visit.confidence = _BY_BACKGROUND if samples[visit.play[0]].scene is None else _BY_VARIABLE
    return visits


def _scrolls_on(samples: Sequence[Sample], before: Visit, after: Visit) -> bool:
    """Whether the background went on unbroken, so that the scene is the same, seen there or not."""
    old, new = samples[before.play[-1]].view, samples[after.play[0]].view
    is_next = after.play[0] == before.play[-1] + 1
    return is_next and old.scroll != new.scroll and kept(old, new) > _UNCHANGED


def _identify(atlas: Atlas, visit: Sequence[Sample], known: int | None) -> int:
    """The scene of a stretch of play, which is a new one unless it was seen before."""
    if visit[0].scene is not None:
        return visit[0].scene
    # The first and the last sample may show the screen while it is being drawn.
    inner = visit[1:-1] if len(visit) > 3 else visit
    views = list({id(sample.view): sample.view for sample in inner}.values())
    views = [view for view in views if not is_plain(view.background)] or views[:1]
    seen = [features(view.background, view.scroll) for view in views]
    compared = seen[:: -(-len(seen) // _VIEWS_COMPARED)]
    # A game that slides from room to room draws one room at different places on the map.
    scrolls = [sample.view.scroll for sample in inner]
    usual = scrolls[len(scrolls) // 2]
    if usual != (0, 0) and 2 * scrolls.count(usual) > len(scrolls):
        still = features(inner[len(inner) // 2].view.background)
        seen, compared = [*seen, still], [*compared, still]
    return atlas.add(atlas.match(compared) if known is None else known, seen)


def _play(samples: Sequence[Sample]) -> list[int]:
    """The samples at which the player answered, and those between at which she was in flight."""
    answered = [at for at, sample in enumerate(samples) if sample.response == Response.PLAYER]
    play = answered[:1]
    for last, now in pairwise(answered):
        if now > last + 1 and _goes_on(samples[last : now + 1]):
            play += range(last + 1, now)
        play.append(now)
    return play


def _goes_on(stretch: Sequence[Sample]) -> bool:
    """Whether play went on between the first sample and the last, though no probe showed it."""
    between = stretch[1:-1]
    if any(each.locked or each.landing for each in stretch[1:]):
        return False
    if stretch[0].place is None:  # A board may allow moves on one axis only.
        return all(each.response for each in between) and not between[0].opened_menu
    moves = [a.place != b.place for a, b in pairwise(stretch[:-1])]
    # A jump or a blow takes control for a moment, but a pause or a dialogue also stops the player.
    is_stopped = not moves[-1] and (between[0].opened_menu or len(between) > 1 > sum(moves[1:]))
    return (
        len(between) <= _LONGEST_FLIGHT
        and not is_stopped
        and not is_cut(stretch[0].view, stretch[-1].view)
    )


def _has_left(samples: Sequence[Sample], last: int, now: int) -> bool:
    before, after = samples[last], samples[now]
    if before.scene != after.scene:
        return True
    if before.place is None or after.place is None:
        # With no figure to follow, a cut in unbroken play is the board itself changing.
        return now > last + 1 and is_cut(before.view, after.view)
    warped = any(each.landing for each in samples[last + 1 : now + 1])
    if warped and distance(before.place, after.place) > (_SAME_PLACE if now > last + 1 else _LEAP):
        return True
    slid = max(map(abs, scrolled(before.view, after.view)))
    if now == last + 1 and slid and not warped:
        return False  # She walked on, though a fast scroll may have left little of the last view.
    return (slid >= _SLIDE and now > last + 1) or is_cut(before.view, after.view)
