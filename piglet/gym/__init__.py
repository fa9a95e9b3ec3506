"""Any ROM as a Gymnasium environment: `gymnasium.make("piglet.gym:Piglet-v0", rom="game.gb")`."""

try:
    import gymnasium
except ImportError as error:
    raise ImportError(
        "piglet.gym needs Gymnasium; in Piglet's folder, run: pip install '.[gym]'"
    ) from error

from piglet.gym.environment import PigletEnv
from piglet.gym.task import ACTIONS, EPISODE_STEPS
from piglet.gym.vector import PigletVectorEnv

__all__ = ["ACTIONS", "PigletEnv", "PigletVectorEnv"]

gymnasium.register("Piglet-v0", "piglet.gym:PigletEnv", max_episode_steps=EPISODE_STEPS)
