"""What a check reports."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from piglet.gameboy.machine import Registers

Verdict = Literal["passed", "failed", "clean", "faulty", "error"]

CAVEAT = (
    "A fault may be the emulator's and not the game's. "
    "Confirm it on hardware or in a second emulator."
)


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

    @property
    def place(self) -> str:
        """For example `01:4A2C (DrawMap+$1C)`."""
        if self.address is None:
            return ""
        bank = "" if self.bank is None else f"{self.bank:02X}:"
        return f"{bank}{self.address:04X}" + (f" ({self.symbol})" if self.symbol else "")

    @property
    def headline(self) -> str:
        place = f" at {self.place}" if self.place else ""
        return f"{self.kind}{place}, {'certain' if self.certain else 'a suspicion'}"

    def facts(self) -> dict[str, str]:
        """For a reader."""
        facts = {"What": self.detail}
        if self.registers:
            facts["Registers"] = str(self.registers)
        if evidence := self.evidence:
            presses = f"{evidence.presses:,} press{'' if evidence.presses == 1 else 'es'}"
            facts["When"] = f"frame {evidence.frame:,} from power-on, after {presses}"
            if evidence.session:
                facts["Session"] = str(evidence.session)
        return facts

    def describe(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if name != "evidence"}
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
    reached: dict[str, Evidence] = field(default_factory=dict)
    frames: int = 0
    seconds: float = 0.0
    screens: list[tuple[int, bytes]] = field(default_factory=list)  # PNG files, by frame.
    discoveries: list[tuple[int, float]] = field(default_factory=list)  # Interest so far, by frame.

    def fails(self, strict: bool = False) -> bool:
        return self.verdict in ("failed", "faulty") or (strict and bool(self.findings))

    @property
    def summary(self) -> str:
        """The kinds of finding, or else the last line of the text."""
        kinds = [
            f"{found.kind}{'' if found.certain else ' (suspected)'}" for found in self.findings
        ]
        return ", ".join(dict.fromkeys(kinds)) or self.text.strip().rpartition("\n")[2].strip()

    def describe(self) -> dict[str, Any]:
        return {
            "path": self.path,
            "verdict": self.verdict,
            "findings": [finding.describe() for finding in self.findings],
            "title": self.title,
            "text": self.text,
            "notices": self.notices,
            "reached": [{"rule": rule, **vars(run)} for rule, run in self.reached.items()],
            "frames": self.frames,
            "seconds": round(self.seconds, 3),
        }
