"""What a check reports."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from piglet.check.detection.faults import WARNINGS
from piglet.gameboy.machine import Registers

Verdict = Literal["passed", "failed", "clean", "faulty", "error"]
# Play reached it; or it was entered on a changed machine; or neither; or nothing leads to it.
SceneStatus = Literal["reached", "entered", "untested", "orphaned"]
RetestStatus = Literal[
    "still there", "not reproduced", "not tested", "still finishes", "mended", "no longer finishes"
]

_VARIABLES_SHOWN = 24
_ENGINE_FACTS = "Writer", "Calls", "Branches", "Registers"

CAVEAT = (
    "A fault may be the emulator's and not the game's. "
    "Confirm it on hardware or in a second emulator."
)


def listing(items: Sequence[str], most: int) -> str:
    more = len(items) - most
    return ", ".join(items[:most]) + (f" and {more:,} more" if more > 0 else "")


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
class Setting:
    """What a GB Studio game was doing."""

    scene: str | None
    script: Place | None  # Of the instruction that was running.
    variables: dict[str, int]  # Those with names that are not 0.

    def facts(self) -> dict[str, str]:
        values = [f"{name} = {value}" for name, value in self.variables.items()]
        facts = {"Script": str(self.script or ""), "Variables": listing(values, _VARIABLES_SHOWN)}
        return {name: fact for name, fact in facts.items() if fact}


@dataclass(frozen=True)
class Cause:
    call_stack: list[Place] = field(default_factory=list)  # Innermost first.
    last_branches: list[Step] = field(default_factory=list)  # Oldest first.
    last_writer: Writer | None = None
    setting: Setting | None = None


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
    entered: int = 0  # Further bytes that were run or read only on a changed machine.

    @property
    def summary(self) -> str:
        total = len(self.reached) + len(self.unreached)
        functions = f"{len(self.reached):,} of {total:,} functions ran; " if total else ""
        return functions + self.shares

    @property
    def shares(self) -> str:
        used = max(sum(bank.used for bank in self.banks), 1)
        ran, read = sum(bank.ran for bank in self.banks), sum(bank.read for bank in self.banks)
        more = f"; entering scenes added {self.entered / used:.0%}" * bool(self.entered)
        return f"{ran / used:.0%} of the ROM was run, and {read / used:.0%} read as data{more}"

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
    status: RetestStatus
    detail: str = ""  # Of a way to the ending: how it was mended, or where it was lost.
    picture: bytes | None = None  # Of that place, as a PNG file.

    def __str__(self) -> str:
        subject = f"{self.name} in {self.function}" if self.function else self.name
        return f"{subject}: {self.status}" + f"; {self.detail}" * bool(self.detail)

    def describe(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "picture"}


@dataclass(frozen=True)
class Scene:
    name: str
    status: SceneStatus
    background: bytes | None  # A PNG file.


@dataclass(frozen=True)
class Dialogue:
    lines: int
    unshown: list[str]

    @property
    def summary(self) -> str:
        return f"{self.lines - len(self.unshown):,} of {self.lines:,} lines were shown"


@dataclass(frozen=True)
class Content:
    """A GB Studio game's scenes and dialogue."""

    scenes: list[Scene]
    dialogue: Dialogue

    def named(self, *statuses: SceneStatus) -> list[str]:
        return [scene.name for scene in self.scenes if scene.status in statuses]

    @property
    def summary(self) -> str:
        """Scenes that nothing leads to are left out, since no player can get there."""
        reached, entered = len(self.named("reached")), len(self.named("entered"))
        total = max(reached + entered + len(self.named("untested")), 1)
        words = f"{reached:,} of {total:,} were reached in play ({reached / total:.0%})"
        more = f", and {entered:,} more entered on a changed machine"
        return words + f"{more} ({(reached + entered) / total:.0%} in all)" * bool(entered)

    def describe_scenes(self) -> dict[str, list[str]]:
        return {
            "reached": self.named("reached"),
            "unreached": self.named("entered", "untested"),
            "entered": self.named("entered"),
            "orphaned": self.named("orphaned"),
        }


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
class Finish:
    """Whether play finished the game, or else how far it got."""

    verdict: Literal["finished", "going", "stuck"]
    frame: int  # On the best run: the ending, or the place beyond which she did not get.
    scene: str | None
    run: Evidence | None = None  # To the ending.
    picture: bytes | None = None  # Of that frame. It and the map are PNG files.
    map: bytes | None = None

    @property
    def summary(self) -> str:
        place = f"frame {self.frame:,}" + f", in {self.scene}" * bool(self.scene)
        if self.verdict == "finished":
            return f"Finished: the ending is on {place}"
        how = "was still finding new things" if self.verdict == "going" else "found no way on"
        return f"No ending was found: her best run gets to {place}, and she {how}"

    def describe(self) -> dict[str, Any]:
        own = {"verdict": self.verdict, "frame": self.frame, "scene": self.scene}
        return own | {"run": self.run and vars(self.run)}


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
    entered: str | None = None  # The scene that was entered on a changed machine to find it.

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
        return f"{self.title}, {'' if self.certain else 'a '}{self.standing}"

    @property
    def title(self) -> str:
        setting, place = self.cause.setting, f" at {self.place}" * bool(self.place)
        place = f" in {setting.scene}" if setting and setting.scene else place
        return self.kind + place + " on a changed machine" * bool(self.entered)

    def facts(self, branches: int = 16, shown: Callable[[Path], str] = str) -> dict[str, str]:
        """For a reader. Some take several lines. `shown` spells the paths of its files."""
        facts = self._all_facts(branches, shown)
        folded = _ENGINE_FACTS if self.cause.setting else ()
        return {name: fact for name, fact in facts.items() if name not in folded}

    def engine_facts(self) -> dict[str, str]:
        """Those that `facts` leaves out, since they are about GB Studio and not about the game."""
        if not self.cause.setting:
            return {}
        facts = self._all_facts(16, str)
        return {"Place": self.place} | {
            name: facts[name] for name in _ENGINE_FACTS if name in facts
        }

    def _all_facts(self, branches: int, shown: Callable[[Path], str]) -> dict[str, str]:
        facts, cause = {"What": self.detail}, self.cause
        facts |= cause.setting.facts() if cause.setting else {}
        if self.entered:
            facts["How"] = (
                f"play never reached {self.entered}, so the machine was changed to enter it; "
                "a player may never come there with these variables"
            )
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
            origin = "that change" if self.entered else "power-on"
            facts["When"] = f"frame {evidence.frame:,} from {origin}, after {presses}"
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
    finish: Finish | None = None  # None for a test ROM, or after too little play to tell.
    content: Content | None = None  # Only of a GB Studio game.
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
            "baseline": [retest.describe() for retest in self.baseline],
            "finish": self.finish and self.finish.describe(),
            "scenes": self.content and self.content.describe_scenes(),
            "dialogue": self.content and asdict(self.content.dialogue),
            "title": self.title,
            "text": self.text,
            "notices": self.notices,
            "reached": [{"rule": rule, **vars(run)} for rule, run in self.reached.items()],
            "frames": self.frames,
            "seconds": round(self.seconds, 3),
        }
