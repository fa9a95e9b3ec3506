"""The loop, and the parts that it runs."""

from piglet.agent.agents import Agent
from piglet.agent.listener import Listener
from piglet.agent.loop import Play

__all__ = ["Agent", "Listener", "Play"]
