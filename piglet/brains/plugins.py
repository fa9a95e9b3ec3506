"""Other people's brains: found in a file or an entry point, and run behind a guard."""

import importlib.util
import inspect
import numbers
import sys
import traceback
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, TypeVar

from numpy.typing import NDArray

from piglet.brains.brain import Brain, Press
from piglet.errors import PigletError
from piglet.files import MIB, read_text
from piglet.gameboy import Machine
from piglet.learner import Knowledge
from piglet.settings import Settings

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

GROUP = "piglet.brains"

_OUR_FOLDER = str(Path(__file__).parent.parent)
_Result = TypeVar("_Result")


def installed() -> dict[str, "EntryPoint"]:
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group=GROUP)}


def load_installed(name: str) -> type[Brain]:
    return _as_brain(name, _blaming(name, "loading", installed()[name].load))


def names_a_file(name: str) -> bool:
    return any(part.lower().endswith(".py") for part in (name, name.rpartition(":")[0]))


def load_file(name: str) -> type[Brain]:
    """Runs `FILE.py` or `FILE.py:CLASS`, and gives the brain in it."""
    file, wanted = (name, "") if name.lower().endswith(".py") else name.rsplit(":", 1)
    path = Path(file).expanduser()
    source = read_text(path, 8 * MIB, "a Python file")
    module_name = f"piglet_plugin_{zlib.crc32(bytes(path.absolute())):08x}"
    spec = importlib.util.spec_from_loader(module_name, None)
    assert spec is not None
    module = sys.modules[module_name] = importlib.util.module_from_spec(spec)
    module.__file__ = str(path)
    if (folder := str(path.absolute().parent)) not in sys.path:
        sys.path.append(folder)  # For its own modules. Last, so that they shadow nothing.
    _blaming(file, "loading", lambda: exec(compile(source, path, "exec"), vars(module)))
    brains = [
        key
        for key, value in vars(module).items()
        if inspect.isclass(value) and issubclass(value, Brain) and value.__module__ == module_name
    ]
    if not wanted and len(brains) == 1:
        wanted = brains[0]
    if wanted not in vars(module):
        if not brains:
            raise PigletError(f"{file} has no brain; write `class MyBrain(piglet.Brain):` in it")
        raise PigletError(f"name one of the brains in {file}: {', '.join(brains)}, as {file}:NAME")
    return _as_brain(name, vars(module)[wanted])


def _as_brain(name: str, found: object) -> type[Brain]:
    if not (inspect.isclass(found) and issubclass(found, Brain)):
        raise PigletError(f"{name} is not a brain; make it a class that inherits piglet.Brain")
    if inspect.isabstract(found):
        raise PigletError(
            f"{name} cannot choose; add `def choose(self, machine):` to return a Press"
        )
    return found


_ADVICE = {
    "__init__": "take (self, settings, rng), and call super().__init__(settings, rng)",
    "choose": "define it as choose(self, machine)",
    "learn": "define it as learn(self, buttons, interest)",
    "begin_try": "define it as begin_try(self, paid)",
    "button_values": "define it as button_values(self)",
}


def _blaming(name: str, doing: str, call: Callable[..., _Result], *arguments: Any) -> _Result:
    try:
        return call(*arguments)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [frame for frame in frames if not frame.filename.startswith(_OUR_FOLDER)]
        place = f" at {theirs[-1].filename}, line {theirs[-1].lineno}" if theirs else ""
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:300]
        if isinstance(error, TypeError) and not theirs and doing in _ADVICE:
            cause += f"; {_ADVICE[doing]}"
        elif "read-only" in cause:
            cause += "; a brain may only look at machine.memory, so change a copy"
        raise PigletError(f"the brain {name} failed in {doing}{place}: {cause}") from error


class Guarded(Brain):
    """Turns a brain's errors and wrong answers into a line that says how to mend it."""

    def __init__(self, settings: Settings, rng: Random, name: str, kind: type[Brain]) -> None:
        super().__init__(settings, rng)
        self._name = name
        self.inner = _blaming(name, "__init__", kind, settings, rng)
        if not hasattr(self.inner, "rng"):
            raise self._fault("has no rng", "call super().__init__(settings, rng) in __init__")

    def choose(self, machine: Machine) -> Press:
        self.inner.game_is_waiting = self.game_is_waiting
        self.inner.game_is_patient = self.game_is_patient
        press = _blaming(self._name, "choose", self.inner.choose, machine)
        if not isinstance(press, Press):
            raise self._fault(f"chose {press!r:.60}", "return Press(buttons, frames) from choose")
        if not all(isinstance(value, numbers.Integral) for value in press):
            raise self._fault(f"chose {press!r:.80}", "use whole numbers, such as buttons.A")
        if not 0 <= press.buttons <= 255:
            raise self._fault(f"chose buttons {press.buttons}", "join piglet's buttons with |")
        if not (0 < press.frames < 2**31 and abs(press.trial) < 2**63):
            raise self._fault(f"chose {press!r:.80}", "hold a press for 1 frame or more")
        return Press(*map(int, press))

    def learn(self, buttons: int, interest: float) -> None:
        _blaming(self._name, "learn", self.inner.learn, buttons, interest)

    def begin_try(self, paid: float) -> None:
        _blaming(self._name, "begin_try", self.inner.begin_try, paid)

    def button_values(self) -> list[float] | None:
        values = _blaming(self._name, "button_values", self.inner.button_values)
        try:
            if values is None or (len(values) == 8 and all(-1 <= v <= 1 for v in values)):
                return None if values is None else [float(value) for value in values]
        except (TypeError, ValueError):
            pass
        raise self._fault("gave wrong button_values", "return 8 numbers from -1 to 1, or None")

    def move_values(self) -> dict[str, float]:
        table = self.inner.move_values
        return _blaming(
            self._name, "move_values", lambda: {str(k): float(v) for k, v in table().items()}
        )

    def knowledge(self) -> Knowledge:
        arrays = _blaming(self._name, "saving what `learned` names", self.inner.knowledge)
        for key, array in arrays.items():
            if array.dtype.kind not in "biuf":
                raise self._fault(
                    f"cannot save {key}",
                    "name in `learned` only numbers, and lists or arrays of them",
                )
        return arrays

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.inner.recall(arrays)

    def _fault(self, what: str, mend: str) -> PigletError:
        return PigletError(f"the brain {self._name} {' '.join(what.split())}; {mend}")
