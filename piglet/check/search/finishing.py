"""What is known at the end of a search: how far it got, with its map, and what its ending means."""

from piglet.agent.explorer.search import Search
from piglet.check.detection.faults import SOFT_LOCK
from piglet.check.proof.evidence import png
from piglet.check.search.findings import Sighting
from piglet.check.search.hunt import Hunt
from piglet.check.search.outcomes import Conclusion
from piglet.check.studio import Studio
from piglet.check.target import Target
from piglet.game import Facts
from piglet.game.lab import Lab
from piglet.gameboy import power_on
from piglet.maps.poster import draw_poster
from piglet.media.achievements import quick_frames
from piglet.media.charting import chart_of
from piglet.milestones import Chronicle
from piglet.pictures.style import encode_png
from piglet.verdicts.judging import LINGER_FRAMES, judge_play

_MAP_SHARE = 0.05  # Of the frames played, that are replayed for the map besides the best run's.


def conclude(target: Target, hunt: Hunt, ending: bytes | None) -> Conclusion:
    """`ending` is a run that is known to finish the game. It becomes the play's best."""
    play, search, studio = hunt.play, hunt.play.agent.backtracker, target.studio
    if ending and (last := hunt.follow(ending + bytes(LINGER_FRAMES))):
        play.ending = last
    known = search.lessons.known.facts if isinstance(search, Search) else Facts()
    with Chronicle(target.rom, target.start, known.corrected(target.facts)) as chronicle:
        chronicle.read(play.timeline.inputs(play.best)[: quick_frames()])
        chronicle.ending = len(ending) if ending and play.ending else None
        judgement = judge_play(play, chronicle, chronicle.story())
        frame = max(min(play.timeline.depth(judgement.moment), chronicle.frames), 1)
        picture = png(chronicle.picture(frame))
        scene = studio.name_at(chronicle.visit(frame)) if studio else None
        frames = int(_MAP_SHARE * hunt.frames)
        chart = chart_of(play, chronicle, judgement, lambda done, total: None, frames)
    poster = draw_poster(chart, target.rom.title, judgement.headline) if chart.scenes else None
    going = judgement.verdict != "stuck"
    return Conclusion(going, frame, scene, picture, encode_png(poster) if poster else None)


def without_last_scene(
    target: Target, studio: Studio, ending: bytes, sightings: list[Sighting]
) -> list[Sighting]:
    """Leaves out the soft locks in the ending's scene. Call it only if play has seen every scene.

    While some are unseen, the game may have locked on its way to them, which looks the same.
    """
    with power_on(target.rom, target.start) as machine:
        lab, start = Lab(machine), machine.snapshot()

        def scene_after(inputs: bytes) -> int | None:
            lab.fork(start, inputs)
            return studio.scene_at(machine)

        last = scene_after(ending)
        return [s for s in sightings if s.fault.kind != SOFT_LOCK or scene_after(s.inputs) != last]
