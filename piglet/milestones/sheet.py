"""The contact sheet of a run and its milestones."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from piglet.milestones.chronicle import Chronicle
from piglet.milestones.story import Story
from piglet.pictures.sheet import COLUMNS, Screen, contact_sheet, spaced

_MILESTONES_SHOWN = 4 * COLUMNS


def story_sheet(
    title: str, chronicle: Chronicle, story: Story, interest: NDArray[np.float16] | None = None
) -> Image.Image:
    """The milestones, and then evenly spaced screens of all that was read."""
    milestones = [
        Screen(milestone.frame, chronicle.thumbnail(milestone), milestone.words)
        for milestone in story.selection(_MILESTONES_SHOWN)
    ]
    screens = [Screen(frame, chronicle.picture(frame)) for frame in spaced(range(story.frames))]
    return contact_sheet(f"{title}: {story.headline}", [milestones, screens], interest)
