"""The explorer's brain."""

from piglet.brains.mashing import MashingBrain


class StickyBrain(MashingBrain):
    pass
