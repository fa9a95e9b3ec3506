"""The page of a session, which puts the verdict, its figures and its pictures beside the map."""

from collections.abc import Iterator

from piglet.agent.history import History
from piglet.gameboy import FRAME_RATE, Rom, power_on
from piglet.hub.shelf import billing
from piglet.maps import Chart
from piglet.maps.page import Account, Screen, counted, encode_page
from piglet.milestones import Chronicle, Story
from piglet.pictures.lettering import clock
from piglet.session.achievements import quick_frames
from piglet.session.charting import chart_of, flags_of
from piglet.session.judging import judgement_from
from piglet.session.playback import Progress
from piglet.session.reader import Session
from piglet.verdicts.judgement import Judgement
from piglet.verdicts.picture import screen_at

_PICTURED_RUNS = 5  # Times as long as a run that is read. A picture needs a replay of all of it.
_CACHE_MEGABYTES = 64
_OUTCOMES = {
    "finished": "The ending",
    "going": "As far as she has got",
    "stuck": "Where she is stuck",
}


def page_of(
    session: Session,
    chronicle: Chronicle,
    story: Story,
    highlights: bytes | None,
    progress: Progress,
) -> bytes:
    """The chronicle must have read the best run and told this story. `highlights` is an MP4."""
    judgement = judgement_from(session, chronicle, story)
    chart = chart_of(session, chronicle, judgement, progress)
    return encode_page(_account(session, chronicle.rom, judgement, chart, highlights), chart)


def _account(
    session: Session, rom: Rom, judgement: Judgement, chart: Chart, highlights: bytes | None
) -> Account:
    timeline, settings = session.timeline, session.header.settings
    screens = dict(_screens(session, rom, judgement, chart))
    outcome, played = screens.get(judgement.moment), len(timeline) - session.origin
    listed = f"of {judgement.scene_count:,} scenes" if judgement.scene_count else None
    # An engine's scenes include those with no play. Elsewhere the map has looked at more runs.
    scenes = max(judgement.scenes, 0 if listed else len(chart.scenes))
    title, credit = billing(rom)
    return Account(
        title=title,
        credit=credit,
        verdict=judgement.verdict,
        headline=f"{judgement.headline}.",
        figures=[
            (f"{scenes:,}", listed or f"scene{'s' * (scenes != 1)}"),
            (clock(timeline.depth(session.best) / FRAME_RATE), "best run"),
            (f"{judgement.deaths:,}", f"death{'s' * (judgement.deaths != 1)} on it"),
            (clock(played / FRAME_RATE), "played in all"),
        ],
        outcome=outcome and outcome._replace(caption=_OUTCOMES[judgement.verdict]),
        highlights=highlights,
        stalls=list(screens.values()) if len(screens) > 1 else [],
        small_print=f"Played by Piglet's {settings.get('agent')} agent, with seed "
        f"{settings.get('seed')}. The map was made from {chart.frames:,} of her "
        f"{counted(len(timeline), 'frame')}, so it shows a sample of her attempts and deaths.",
    )


def _screens(
    session: Session, rom: Rom, judgement: Judgement, chart: Chart
) -> Iterator[tuple[int, Screen]]:
    with power_on(rom, session.start) as machine:
        history = History(machine, session.timeline, _CACHE_MEGABYTES)
        for moment, (label, _) in flags_of(judgement).items():
            if (frames := session.timeline.depth(moment)) <= _PICTURED_RUNS * quick_frames():
                caption, spot = f"After {clock(frames / FRAME_RATE)}", chart.spots.get(moment)
                scene = spot.scene if spot else None
                yield moment, Screen(screen_at(history, moment), caption, scene, label)
