"""Says what is happening at each moment of a run, in words for a stranger."""

from collections.abc import Iterator
from itertools import groupby

from piglet.game import SAMPLE_FRAMES, Reading
from piglet.milestones import Story
from piglet.milestones.story import ordinal
from piglet.stream.scene import Remark

_OUT_OF_PLAY = {
    "title": Remark("curious", "She is getting past the title screen"),
    "menu": Remark("thinking", "She is choosing from a menu"),
    "pause": Remark("thinking", "The game is paused"),
    "cutscene": Remark("watching", "She is waiting for the game to go on"),
}
_DIALOGUE = Remark("watching", "She is going through the game's text")
_UNKNOWN = Remark("curious", "She is trying what the buttons do")
_EVENTS = {
    "death": Remark("dizzy", "That cost her a life"),
    "game_over": Remark("dizzy", "That was a game over"),
}
FINISHED = Remark("excited", "She has played the game to its end")

_EVENT_SAMPLES, _TEXT_SAMPLES = 5, 15  # For which a death, or a line of text, is spoken of.
_LOOK_AHEAD = 6  # Samples. A remark stays up for a while, so it speaks of what is about to happen.
_LEAST_MOVE = 24  # Pixels in that time.


def commentary(reading: Reading, story: Story, ending: int | None) -> list[tuple[int, Remark]]:
    """Each remark with the frame from which it holds."""
    if not story.play:
        remarks = [(0, _UNKNOWN)]
    else:
        numbered = groupby(enumerate(_each_sample(reading, story)), lambda pair: pair[1])
        remarks = [(next(same)[0] * SAMPLE_FRAMES, remark) for remark, same in numbered]
    if ending is None:
        return remarks
    return [*(each for each in remarks if each[0] < ending), (ending, FINISHED)]


def _each_sample(reading: Reading, story: Story) -> Iterator[Remark]:
    scenes = reading.scenes
    arrivals = (each for each in story.milestones if each.kind in ("play", "area"))
    areas = {scenes[each.frame // SAMPLE_FRAMES - 1]: each.value or 1 for each in arrivals}
    events = {
        event.frame // SAMPLE_FRAMES + later: _EVENTS[event.kind]
        for event in reading.events
        for later in range(-1, _EVENT_SAMPLES)
        if event.kind in _EVENTS
    }
    text_at = -_TEXT_SAMPLES
    for at, mode in enumerate(reading.modes):
        text_at = at if reading.samples[at].text else text_at
        if at in events:
            yield events[at]
        elif mode == "cutscene" and at < text_at + _TEXT_SAMPLES:
            yield _DIALOGUE
        elif mode != "play":
            yield _OUT_OF_PLAY[mode]
        else:
            area = areas.get(scenes[at]) if len(areas) > 1 else None
            place = f" in the {ordinal(area)} area" if area else ""
            heading = _heading(reading, scenes, at)
            words = f"She is heading {heading}" if heading else "She is playing on"
            yield Remark("determined" if heading else "curious", words + place)


def _heading(reading: Reading, scenes: list[int | None], first: int) -> str | None:
    """The way that she mostly moves next, if she goes anywhere."""
    across = down = 0
    for at in range(first + 1, min(first + _LOOK_AHEAD + 1, len(scenes))):
        old, new = reading.samples[at - 1].place, reading.samples[at].place
        if not (old and new) or scenes[at] != scenes[first] or reading.samples[at].landing:
            break
        # A coordinate of one byte wraps round.
        across += (new[0] - old[0] + 128) % 256 - 128
        down += (new[1] - old[1] + 128) % 256 - 128
    if max(abs(across), abs(down)) < _LEAST_MOVE:
        return None
    if 2 * abs(across) >= abs(down):  # A jump is mostly a way of going sideways.
        return "right" if across > 0 else "left"
    return "down" if down > 0 else "up"
