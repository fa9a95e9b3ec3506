"""The files that an evolution keeps up to date: its checkpoint, its policy and its plot."""

import hashlib
import json
import logging
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from typing import Any

from piglet.brains.policy import MAX_BYTES, Policy, encode_policy
from piglet.errors import PigletError, printable
from piglet.evolution.checkpoint import Checkpoint, checkpoint_path, encode_checkpoint
from piglet.evolution.pictures import fitness_plot
from piglet.files import kinds, noting_inputs
from piglet.files.output import Output, TakenError, WriteError
from piglet.files.schema import plain, read_json
from piglet.gameboy import Rom
from piglet.pictures.style import encode_png


class Outputs:
    """Claims the three files at once, so that a refusal comes before the work.

    The checkpoint holds a digest of the policy that lies beside it, and of the one that is about
    to replace it. So wherever a run is killed, the next can tell its own policy from an edited one.
    """

    def __init__(
        self, rom: Rom, state: Checkpoint, out: Path, overwrite: bool, exits: ExitStack
    ) -> None:
        self._title, self._state = rom.title, state
        resume = state.path is not None and state.path == checkpoint_path(out).resolve()
        # The checkpoint comes first, since its refusal is the one that offers --resume.
        self._checkpoint = exits.enter_context(
            Output(checkpoint_path(out), kinds.CHECKPOINT, overwrite=overwrite, resume=resume)
        )
        self._policy = exits.enter_context(
            Output(out, kinds.POLICY, overwrite=overwrite or resume, inputs=[rom.path])
        )
        found = self._found()
        if overwrite or not resume or found is None:
            self._own = [] if found is None else [_digest(found)]
        elif not state.policies or _digest(found) in state.policies:
            self._own = state.policies  # An older checkpoint has none.
        else:
            raise TakenError(
                f"{out} has changed since this evolution wrote it; "
                "move it elsewhere to keep it, or add --overwrite to replace it"
            )
        self._keeps_champion = resume and _is_champion(found)
        self._plot = exits.enter_context(_claim_plot(out, overwrite))
        self.plot: Path | None = None  # Where the plot was last written.

    def save(self) -> None:
        """Writes the checkpoint alone."""
        self._state.policies = self._own
        self._checkpoint.write(encode_checkpoint(self._state))
        self._state.path = self._checkpoint.target

    def save_leader(self, leader: Policy) -> None:
        """A leader lacks menus and scores, so it never replaces a resumed run's champion."""
        if self._keeps_champion:
            self.save()
        else:
            self._save_policy(leader)
        with suppress(WriteError):  # The champion's plot is the one whose loss is told.
            self._draw()

    def save_champion(self, champion: Policy) -> None:
        self._save_policy(champion)
        try:
            self._draw()
        except WriteError as error:
            _warn(f"the policy was saved, but not its plot: {error}")

    def _save_policy(self, policy: Policy) -> None:
        data, found = encode_policy(policy), self._found()
        new = _digest(plain(json.loads(data)))
        old = [] if found is None else [_digest(found)]
        if not {*old} <= {*self._own, new}:
            self._set_aside()
        self._own = [*old, new]
        self.save()
        self._policy.write(data)

    def _set_aside(self) -> None:
        """Copies a policy that was edited during the run, or that has no stored digest."""
        out = self._policy.path
        with Output.first_free(_numbered(out, "earlier", ".json"), kinds.POLICY) as copy:
            with self._policy.explained():
                data = out.read_bytes()
            copy.write(data)
        _warn(f"{out} may have been edited, so a copy of it is kept in {copy.path}")

    def _found(self) -> Any:
        """The policy's values, whatever its layout and encoding, or None if it is absent."""
        if not self._policy.path.exists():
            return None
        try:
            with noting_inputs():  # Otherwise it would count as an input, which is never replaced.
                return plain(read_json(self._policy.path, MAX_BYTES, "a policy"))
        except (PigletError, RecursionError):
            return "unreadable"

    def _draw(self) -> None:
        self.plot = None
        self._plot.write(encode_png(fitness_plot(self._title, self._state.history)))
        self.plot = self._plot.path


def _claim_plot(out: Path, overwrite: bool) -> Output:
    """Takes the next name where a picture is in the way that Piglet cannot tell she drew."""
    paths = _numbered(out, "fitness", ".png")
    while True:
        path = next(paths)
        try:
            return Output(path, kinds.PICTURE, overwrite=overwrite)
        except TakenError:
            if overwrite or not path.exists():  # Then another writer has it.
                raise


def _numbered(out: Path, purpose: str, suffix: str) -> Iterator[Path]:
    for number in count(1):
        yield out.with_name(f"{out.stem}.{purpose}{f'-{number}' if number > 1 else ''}{suffix}")


def _digest(values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def _is_champion(values: Any) -> bool:
    match values:
        case {"about": {"unseen": _}}:
            return True
    return False


def _warn(notice: str) -> None:
    logging.getLogger("piglet").warning("piglet: %s", printable(notice))
