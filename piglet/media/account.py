"""The page of a session, which puts the verdict, its figures and its pictures beside the map."""

from collections.abc import Iterator

from piglet.gameboy import FRAME_RATE, Rom, power_on
from piglet.hub.shelf import billing
from piglet.maps import Chart
from piglet.maps.page import Account, Screen, encode_page
from piglet.media.achievements import quick_frames
from piglet.media.charting import as_mapped, chart_of, flags_of
from piglet.media.judging import judgement_from
from piglet.milestones import Chronicle, Story
from piglet.pictures.lettering import clock
from piglet.replay.history import History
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
    account = _account(session, chronicle.rom, as_mapped(judgement, chart), chart, highlights)
    return encode_page(account, chart)


def _account(
    session: Session, rom: Rom, judgement: Judgement, chart: Chart, highlights: bytes | None
) -> Account:
    timeline, settings = session.timeline, session.header.settings
    screens = dict(_screens(session, rom, judgement, chart))
    outcome, played = screens.get(judgement.moment), len(timeline) - session.origin
    listed = f"of {judgement.scene_count:,} scenes" if judgement.scene_count else None
    scenes, (title, credit) = judgement.scenes, billing(rom)
    sample = (
        f" The map was made from {chart.frames:,} of her {len(timeline):,} frames,"
        " so it shows a sample of her attempts and deaths."
    )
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
        f"{settings.get('seed')}.{sample if chart.frames < len(timeline) else ''}",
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
                # A blank screen, as at power-on, would look like a picture that failed to load.
                if ((picture := screen_at(history, moment)) != picture[0, 0]).any():
                    yield moment, Screen(picture, caption, scene, label)
