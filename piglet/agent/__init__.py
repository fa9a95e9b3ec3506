"""The loop, and the parts that it runs."""

from piglet.agent.agents import Agent
from piglet.agent.backtracker import Backtracker, Verdict
from piglet.agent.interests import Interest
from piglet.agent.listener import Listener, Pilot
from piglet.agent.loop import Play

__all__ = ["Agent", "Backtracker", "Interest", "Listener", "Pilot", "Play", "Verdict"]
