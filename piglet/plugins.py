"""Makes an agent's parts: ours by name, and other people's from a file or an entry point."""

import importlib.util
import inspect
import sys
import traceback
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Generic, TypeVar, get_origin

from piglet.errors import PigletError
from piglet.files import MIB, read_text
from piglet.files.schema import checked
from piglet.learner import Knowledge, Learner
from piglet.parameters import Value
from piglet.settings import Settings, unknown

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

_OUR_FOLDER = str(Path(__file__).parent)
_Part = TypeVar("_Part", bound=Learner)

# Takes a method's answer and then its arguments, and gives the answer in the loop's own types.
Check = Callable[..., object]


class WrongAnswer(Exception):
    """Raised by a `Check`, with what the part did and how to mend it."""


def name_of(part: str | type) -> str:
    return part if isinstance(part, str) else part.__name__


def names_a_file(name: str) -> bool:
    return any(part.lower().endswith(".py") for part in (name, name.rpartition(":")[0]))


@dataclass(frozen=True)
class Role(Generic[_Part]):
    """One of the three places in an agent, and what a part must do to fill it."""

    noun: str
    key: str  # Its flag, its setting, and what its parameters' names begin with.
    base: type[_Part]
    methods: Mapping[str, Check | None]  # Those that Piglet calls.

    def make(
        self,
        part: str | type[_Part],
        ours: Mapping[str, type[_Part]],
        settings: Settings,
        *rest: object,
    ) -> _Part:
        """A name must come from the user, since it may run a file."""
        kind = self.find(part, ours)
        if isinstance(part, str) and part not in ours:
            kind = self.guarded(kind, part)
        elif not kind.__module__.startswith("piglet."):
            kind = self.guarded(kind, kind.__name__, answers_only=True)
        return self.build(kind, name_of(part), settings, *rest)

    def find(self, part: str | type[_Part], ours: Mapping[str, type[_Part]]) -> type[_Part]:
        if not isinstance(part, str):
            return self._checked(part, getattr(part, "__name__", f"{part!r:.60}"))
        if part in ours:
            return ours[part]
        if names_a_file(part):
            return self._checked(self._from_file(part), part)
        if part not in (installed := self.installed()):
            raise unknown(self.noun, part, [*ours, *installed, "FILE.py:CLASS"])
        return self._checked(self._blaming(part, "loading", installed[part].load), part)

    def installed(self) -> dict[str, "EntryPoint"]:
        from importlib.metadata import entry_points

        return {point.name: point for point in entry_points(group=f"piglet.{self.noun}s")}

    def build(self, kind: type[_Part], name: str, settings: Settings, *rest: object) -> _Part:
        """Sets the part's parameters first, so that its `__init__` can use them."""
        part: Any = kind.__new__(kind, settings, *rest)  # type: ignore[call-arg]
        for key, value in dict(settings.parameters).items():
            owner, _, attribute = key.partition(".")
            if owner != self.key:
                continue
            known = self._parameters(kind)
            if attribute not in known:
                others = f"choose from {', '.join(known)}" if known else "it has none"
                raise PigletError(
                    f"the {self.noun} {name} has no parameter {attribute:.80}; {others}"
                )
            setattr(part, attribute, checked(key, value, known[attribute]))
        part.__init__(settings, *rest)
        return part  # type: ignore[no-any-return]

    def guarded(self, kind: type[_Part], name: str, answers_only: bool = False) -> type[_Part]:
        """A subclass that turns errors and wrong answers into a line that says how to mend them.

        A program that gives a class wants its own exceptions back, and so has `answers_only`.
        """

        def guard(method: str, check: Check | None) -> Callable[..., object]:
            def call(part: Any, *arguments: object, **named: object) -> object:
                theirs = getattr(super(subclass, part), method)
                if answers_only:
                    answer = theirs(*arguments, **named)
                else:
                    answer = self._blaming(name, method, theirs, *arguments, **named)
                try:
                    if method == "__init__" and len(arguments) > 1 and not hasattr(part, "rng"):
                        raise WrongAnswer("has no rng", "call super().__init__(settings, rng)")
                    return check(answer, *arguments, *named.values()) if check else answer
                except WrongAnswer as wrong:
                    what, mend = " ".join(wrong.args[0].split()), wrong.args[1]
                    raise PigletError(f"the {self.noun} {name} {what}; {mend}") from None

            return call

        checks = {"__init__": None, "knowledge": _storable, **self.methods}
        if answers_only:
            checks = {method: check for method, check in self.methods.items() if check}
        subclass: Any = type(
            kind.__name__, (kind,), {key: guard(key, checks[key]) for key in checks}
        )
        return subclass  # type: ignore[no-any-return]

    def _parameters(self, kind: type[_Part]) -> dict[str, Any]:
        """The type of each class attribute that is a plain value, and is not learned."""
        learned = {entry if isinstance(entry, str) else entry.attribute for entry in kind.learned}
        hints = {
            k: v for base in kind.__mro__[::-1] for k, v in inspect.get_annotations(base).items()
        }
        return {
            key: hint if hint is float or get_origin(hint) is Annotated else type(default)
            for key in dir(kind)
            if key[0] != "_" and key not in learned and key not in dir(self.base)
            for default, hint in [(getattr(kind, key), hints.get(key))]
            if isinstance(default, Value)
        }

    def _from_file(self, name: str) -> object:
        """Runs `FILE.py` or `FILE.py:CLASS`, and gives the class in it."""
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
        self._blaming(file, "loading", lambda: exec(compile(source, path, "exec"), vars(module)))
        found = [
            key
            for key, value in vars(module).items()
            if self._fits(value) and value.__module__ == module_name
        ]
        if not wanted and len(found) == 1:
            wanted = found[0]
        if wanted in vars(module):
            return vars(module)[wanted]
        if found:
            raise PigletError(
                f"name one of the {self.noun}s in {file}: {', '.join(found)}, as {file}:NAME"
            )
        base = self.base.__name__
        raise PigletError(
            f"{file} has no {self.noun}; write `class My{base}(piglet.{base}):` in it"
        )

    def _fits(self, found: object) -> bool:
        return inspect.isclass(found) and issubclass(found, self.base)

    def _checked(self, found: Any, name: str) -> type[_Part]:
        if not self._fits(found):
            raise PigletError(
                f"{name} is no {self.noun}; give a class that inherits piglet.{self.base.__name__}"
            )
        if inspect.isabstract(found):
            method = min(found.__abstractmethods__)
            raise PigletError(f"{name} cannot {method}; add `def {self._definition(method)}:`")
        return found  # type: ignore[no-any-return]

    def _definition(self, method: str) -> str:
        declared = getattr(self.base, method, lambda self: None)
        return f"{method}({', '.join(inspect.signature(declared).parameters)})"

    def _blaming(self, name: str, doing: str, call: Any, /, *arguments: Any, **named: Any) -> Any:
        try:
            return call(*arguments, **named)
        except PigletError:  # It may be of another part, which this one ran.
            raise
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            theirs = [frame for frame in frames if not frame.filename.startswith(_OUR_FOLDER)]
            place = f" at {theirs[-1].filename}, line {theirs[-1].lineno}" if theirs else ""
            cause = " ".join(f"{type(error).__name__}: {error}".split())[:300]
            if isinstance(error, TypeError) and len(frames) == 1 and hasattr(self.base, doing):
                cause += f"; define it as {self._definition(doing)}"
            elif "read-only" in cause:
                cause += "; it may only look at machine.memory, so change a copy"
            doing = "saving what `learned` names" if doing == "knowledge" else doing
            raise PigletError(
                f"the {self.noun} {name} failed in {doing}{place}: {cause}"
            ) from error


def _storable(arrays: Knowledge) -> Knowledge:
    for key, array in arrays.items():
        if array.dtype.kind not in "biuf":
            raise WrongAnswer(
                f"cannot save {key}", "name in `learned` only numbers, and lists or arrays of them"
            )
    return arrays
