"""What `piglet inspect` does: a short search, and then the model's experiments along its run."""

from piglet.inspection.findings import Inspection, inspect
from piglet.inspection.names import Names

__all__ = ["Inspection", "Names", "inspect"]
