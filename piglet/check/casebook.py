"""The released names of `findings`."""

from piglet.check.findings import MOST_OF_A_KIND, Route, Sighting
from piglet.check.findings import Findings as Casebook

__all__ = ["MOST_OF_A_KIND", "Casebook", "Route", "Sighting"]
