"""What a run achieved, found by replaying it. It needs nothing from the agent that played."""

from piglet.milestones.chronicle import Chronicle
from piglet.milestones.story import Milestone, Story

__all__ = ["Chronicle", "Milestone", "Story"]
