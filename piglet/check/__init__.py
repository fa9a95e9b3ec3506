"""The play-tester: verdicts for test ROMs, and faults in games with the way to repeat them."""

from piglet.check.batch import check_all
from piglet.check.checker import check
from piglet.check.plan import Plan
from piglet.check.report.results import Finding, Result

__all__ = ["Finding", "Plan", "Result", "check", "check_all"]
