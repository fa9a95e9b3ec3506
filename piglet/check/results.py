"""What a check reports."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from piglet.check.faults import WARNINGS
from piglet.gameboy.machine import Registers

Verdict = Literal["passed", "failed", "clean", "faulty", "error"]

CAVEAT = (
    "A fault may be the emulator's and not the game's. "
    "Confirm it on hardware or in a second emulator."
)


@dataclass(frozen=True)
class Place:
    bank: int | None  # None outside the ROM.
    address: int
    symbol: str | None
    line: str | None = None  # Of the source, such as `player.c:120`.

    def __str__(self) -> str:
        """For example `01:4A2C (DrawMap+$1C)`."""
        bank = "" if self.bank is None else f"{self.bank:02X}:"
        names = ", ".join(filter(None, (self.symbol, self.line)))
        return f"{bank}{self.address:04X}" + (f" ({names})" if names else "")


@dataclass(frozen=True)
class Step:
    """A branch that was taken."""

    kind: str
    source: Place
    target: Place

    def __str__(self) -> str:
        return f"{self.kind:6} {self.source} to {self.target}"


@dataclass(frozen=True)
class Writer:
    """The last write of a bad value, or of the address that a wild jump went to."""

    variable: Place
    call_stack: list[Place]  # From the instruction that wrote.


@dataclass(frozen=True)
class Cause:
    call_stack: list[Place] = field(default_factory=list)  # Innermost first.
    last_branches: list[Step] = field(default_factory=list)  # Oldest first.
    last_writer: Writer | None = None


@dataclass(frozen=True)
class BankCoverage:
    bank: int
    used: int  # Bytes that are not padding. Of those, so many
    ran: int  # were run,
    read: int  # and so many only read.
    map: str  # For each 256 bytes: `#` if any ran, `r` read, `.` neither, and a space for padding.


@dataclass(frozen=True)
class Coverage:
    reached: list[str]  # Functions.
    unreached: list[str]
    banks: list[BankCoverage]
    curve: list[tuple[int, int]]  # Frames played, and the blocks of code run by then.

    @property
    def summary(self) -> str:
        used = max(sum(bank.used for bank in self.banks), 1)
        ran, read = sum(bank.ran for bank in self.banks), sum(bank.read for bank in self.banks)
        total = len(self.reached) + len(self.unreached)
        functions = f"{len(self.reached):,} of {total:,} functions ran; " if total else ""
        return f"{functions}{ran / used:.0%} of the ROM was run, and {read / used:.0%} read as data"

    @property
    def outlook(self) -> str:
        frames, blocks = self.curve[-1]
        half = max(count for at, count in self.curve if at <= frames / 2)
        if half == blocks:
            return "the second half of the play ran no new code"
        new = f"{blocks - half:,} of {blocks:,} blocks of code"
        return f"{new} first ran in the second half of the play, so more time may find more"


@dataclass(frozen=True)
class Retest:
    """What became of an earlier check's finding."""

    name: str
    kind: str
    function: str | None
    status: Literal["still there", "not reproduced", "not tested"]

    def __str__(self) -> str:
        return f"{self.name}{f' in {self.function}' if self.function else ''}: {self.status}"


@dataclass(frozen=True)
class Evidence:
    """A run from power-on, with its files unless they could not be written."""

    frame: int
    presses: int
    steps: list[str]  # The presses in words.
    session: Path | None = None  # It has been replayed and verified.
    inputs: Path | None = None
    screenshot: Path | None = None
    clip: Path | None = None
    bess: Path | None = None  # A state from just before the fault.


@dataclass(frozen=True)
class Finding:
    kind: str
    certain: bool
    detail: str
    found_after: int  # Frames of play.
    bank: int | None = None  # None outside the ROM.
    address: int | None = None
    symbol: str | None = None
    registers: Registers | None = None
    evidence: Evidence | None = None  # Only a goal that was never reached has none.
    cause: Cause = field(default_factory=Cause)

    @property
    def warning(self) -> bool:
        return self.kind in WARNINGS

    @property
    def standing(self) -> str:
        return "certain" if self.certain else "warning" if self.warning else "suspicion"

    @property
    def place(self) -> str:
        if self.address is None:
            return ""
        line = self.cause.call_stack[0].line if self.cause.call_stack else None
        return str(Place(self.bank, self.address, self.symbol, line))

    @property
    def headline(self) -> str:
        place = f" at {self.place}" if self.place else ""
        return f"{self.kind}{place}, {'' if self.certain else 'a '}{self.standing}"

    def facts(self, branches: int = 16, shown: Callable[[Path], str] = str) -> dict[str, str]:
        """For a reader. Some take several lines. `shown` spells the paths of its files."""
        facts, cause = {"What": self.detail}, self.cause
        if writer := cause.last_writer:
            calls = "\ncalled from ".join(map(str, writer.call_stack))
            facts["Writer"] = f"{writer.variable} was last written at {calls}"
        if len(cause.call_stack) > 1:
            facts["Calls"] = "\ncalled from ".join(map(str, cause.call_stack))
        if cause.last_branches:
            facts["Branches"] = "\n".join(map(str, cause.last_branches[-branches:]))
        if self.registers:
            facts["Registers"] = str(self.registers)
        if evidence := self.evidence:
            presses = f"{evidence.presses:,} press{'' if evidence.presses == 1 else 'es'}"
            facts["When"] = f"frame {evidence.frame:,} from power-on, after {presses}"
            if evidence.session:
                facts["Session"] = shown(evidence.session)
            elif evidence.inputs:
                facts["Inputs"] = shown(evidence.inputs)
            if evidence.bess:
                facts["State"] = shown(evidence.bess)
        return facts

    def describe(self) -> dict[str, Any]:
        own = {
            name: value for name, value in vars(self).items() if name not in ("evidence", "cause")
        }
        own |= {"warning": self.warning} | asdict(self.cause)
        registers = {"registers": self.registers and self.registers._asdict()}
        return own | registers | (vars(self.evidence) if self.evidence else {})


@dataclass
class Result:
    path: str  # As it was given.
    verdict: Verdict
    title: str = ""
    text: str = ""  # A test ROM's own words, or what the error was.
    notices: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)
    fail_on: tuple[str, ...] = ()  # Kinds that fail it though they are not certain.
    coverage: Coverage | None = None  # None for a test ROM, or with no trace.
    baseline: list[Retest] = field(default_factory=list)
    reached: dict[str, Evidence] = field(default_factory=dict)
    frames: int = 0
    seconds: float = 0.0
    screens: list[tuple[int, bytes]] = field(default_factory=list)  # PNG files, by frame.
    discoveries: list[tuple[int, float]] = field(default_factory=list)  # Interest so far, by frame.

    def fails(self, strict: bool = False) -> bool:
        named = (strict or found.kind in self.fail_on for found in self.findings + self.warnings)
        return self.verdict in ("failed", "faulty") or any(named)

    @property
    def summary(self) -> str:
        """The kinds of finding, or else the last line of the text."""
        if self.verdict == "error":
            return self.text
        kinds = [
            f"{found.kind}{'' if found.certain else ' (suspected)'}" for found in self.findings
        ]
        if count := len(self.warnings):
            kinds.append(f"{count:,} warning{'s' * (count > 1)}")
        return ", ".join(dict.fromkeys(kinds)) or self.text.strip().rpartition("\n")[2].strip()

    def describe(self) -> dict[str, Any]:
        return {
            "path": self.path,
            "verdict": self.verdict,
            "findings": [finding.describe() for finding in self.findings + self.warnings],
            "coverage": self.coverage and asdict(self.coverage),
            "baseline": [asdict(retest) for retest in self.baseline],
            "title": self.title,
            "text": self.text,
            "notices": self.notices,
            "reached": [{"rule": rule, **vars(run)} for rule, run in self.reached.items()],
            "frames": self.frames,
            "seconds": round(self.seconds, 3),
        }
