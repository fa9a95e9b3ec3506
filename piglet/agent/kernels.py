"""The compiled kernels where they were built, and otherwise their plain twins."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING or find_spec("piglet.agent._kernels") is None:
    from piglet.agent.plain_kernels import Watcher
else:
    from piglet.agent._kernels import Watcher

__all__ = ["Watcher"]
