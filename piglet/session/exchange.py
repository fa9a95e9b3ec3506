"""How the reports of rounds get from one worker to the others."""

import pickle

from piglet.files import MIB
from piglet.session.member import Report
from piglet.workers.processes import SPAWN

Posted = bytes | slice  # A pickled report, or its place in shared memory.

_SLOT = MIB


class Exchange:
    """Processes of one machine share memory, or the first would copy each report to every other.

    Rounds take its slots in turn. With no slots, as on a cluster, a report travels as bytes, and
    so does one that is too large.
    """

    def __init__(self, slots: int = 0) -> None:
        self._slots = slots
        self._memory = SPAWN.RawArray("B", slots * _SLOT) if slots else bytearray()

    def post(self, report: Report) -> Posted:
        data = pickle.dumps(report)
        if not self._slots or len(data) > _SLOT:
            return data
        start = report.number % self._slots * _SLOT
        place = slice(start, start + len(data))
        memoryview(self._memory).cast("B")[place] = data
        return place

    def read(self, posted: Posted) -> Report:
        data = posted if isinstance(posted, bytes) else memoryview(self._memory)[posted]
        report: Report = pickle.loads(data)
        return report
