"""The explorer plays straight on at first. A test that ends there says nothing of her search."""

from piglet.agent.explorer import archive

FRAMES = archive._EARLY_FRAMES  # After these she searches, and her best run is the search's.


def is_over(play):
    new = play.agent.anew().backtracker
    return play.agent.backtracker.status().doing != new.status().doing


def shorten(monkeypatch, frames):
    """For tests that are too many, or on too slow a machine, to sit through it."""
    monkeypatch.setattr(archive, "_WARM_UP_FRAMES", frames)
    monkeypatch.setattr(archive, "_EARLY_FRAMES", frames)
