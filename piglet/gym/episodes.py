"""Plays a task's episodes. Both the single environment and the vector one step through here."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from piglet import goals
from piglet.agent.agents import INTERESTS
from piglet.agent.interests import Coverage, Interest
from piglet.agent.roles import INTEREST
from piglet.errors import PigletError
from piglet.game.rewards import NewGround, ScoreRecord
from piglet.gameboy import Crash, power_on
from piglet.gameboy.addresses import HIGH_RAM, WORK_RAM
from piglet.gameboy.buttons import NONE
from piglet.gameboy.machine import Bytes
from piglet.gym.task import Task
from piglet.learner import MISFIT, Knowledge

# Coverage is no agent's interest, since a search takes the machine's marks for itself.
_INTERESTS: dict[str, type[Interest]] = {**INTERESTS, "coverage": Coverage}
_WORK_BYTES = WORK_RAM.stop - WORK_RAM.start

_Reward = Interest | ScoreRecord | NewGround


@dataclass(frozen=True, repr=False, eq=False)
class State:
    """What `clone_state` gives. It fits any environment that was made with the same arguments."""

    snapshot: bytes
    reward: Knowledge
    picture: Bytes | None
    is_running: bool
    armed: list[bool]
    held: int
    rng: np.random.Generator | None = None


class Player:
    """One machine, on which episodes are played one after another."""

    def __init__(self, task: Task) -> None:
        self.task, self.stretches = task, task.stretches
        self.is_running = self.has_ended = False
        self.earned = 0.0  # In the last step.
        self.crash: Crash | None = None
        self._interest = INTEREST.find(task.interest, _INTERESTS)
        self._reward = self._new_reward()
        ends = task.settings.avoid, task.game_over
        self._ends = [goals.parse(text).value for text in ends if text]
        self._armed = [False] * len(self._ends)  # Whether each has been false in this episode.
        self._held = NONE
        self._presses = {buttons: bytes([buttons]) * task.hold for buttons in (NONE, *task.actions)}
        self._addresses = np.array(task.addresses) if task.addresses else None
        self._restored_picture: Bytes | None = None
        known = task.facts.named().items()
        self.facts = {name: goals.parse(fact.expression).value for name, fact in known if fact}
        self.machine = power_on(task.rom, task.start)
        self._memory = memory = self.machine.memory
        self._work, self._high = memory[WORK_RAM], memory[HIGH_RAM]
        try:
            self.machine.run(task.lead_in)
        except Crash as crash:
            self.machine.close()
            raise PigletError(f"the inputs to the start crash the game: {crash}") from crash
        self._start = self.machine.snapshot()

    def reset(self, rng: np.random.Generator) -> None:
        machine = self.machine
        machine.restore(self._start)
        try:
            machine.run(bytes(int(rng.integers(self.task.max_delay + 1))))
            machine.tick(NONE, self.task.renders)  # A snapshot holds no picture.
        except Crash as crash:
            raise PigletError(f"the game crashes by itself at this start: {crash}") from crash
        if isinstance(self._reward, Interest):
            self._reward = self._new_reward()  # Episodes share no novelty.
        if isinstance(self._reward, Interest):
            self._reward.rebase(machine)
        else:
            self._reward.begin(machine)
        self._armed = [not end(machine) for end in self._ends]
        self.is_running, self.has_ended, self.earned, self.crash = True, False, 0.0, None
        self._held, self._restored_picture = NONE, None

    def begin_step(self, action: int, rng: np.random.Generator) -> bytes:
        """Gives the step's inputs. As in ALE, each frame may repeat the buttons of the last."""
        task, held = self.task, self._held
        self.has_ended, self.earned, self._restored_picture = False, 0.0, None
        buttons = self._held = task.actions[action]
        if not task.stickiness or buttons == held:
            return self._presses[buttons]
        late = rng.geometric(1 - task.stickiness) - 1
        if late >= task.hold:
            self._held = held
        return self._presses[held][:late] + self._presses[buttons][late:]

    def judge(self) -> None:
        """An end counts from when it is first false, since `lives == 0` holds on a title too."""
        machine = self.machine
        self.earned += self._reward.score(machine)
        for index, end in enumerate(self._ends):
            if not end(machine):
                self._armed[index] = True
            elif self._armed[index]:
                self.has_ended = True

    def observe(self, into: Bytes) -> None:
        if self.task.pixels:
            return self.machine.copy_picture(into)
        self.machine.look()
        if self._addresses is None:  # Many times as fast as indexing by each address.
            into[:_WORK_BYTES], into[_WORK_BYTES:] = self._work, self._high
        else:
            self._memory.take(self._addresses, out=into)

    def info(self) -> dict[str, Any]:
        known: dict[str, Any] = {name: read(self.machine) for name, read in self.facts.items()}
        return known | {"crash": str(self.crash)} if self.crash else known

    def picture(self) -> Bytes:
        restored = self._restored_picture
        return self.machine.picture() if restored is None else restored.copy()

    def save(self, rng: np.random.Generator | None) -> State:
        picture = self.picture() if self.task.renders else None
        knowledge = deepcopy(self._reward.knowledge())
        episode = self.is_running, list(self._armed), self._held
        return State(self.machine.snapshot(), knowledge, picture, *episode, deepcopy(rng))

    def restore(self, state: State) -> None:
        reward = self._new_reward()
        try:
            reward.recall(state.reward)
            armed = [was for was, _ in zip(state.armed, self._ends, strict=True)]
            self.machine.restore(state.snapshot)
        except (AttributeError, *MISFIT) as error:
            raise PigletError(
                "the state must be from clone_state, with the same ROM, model, reward and build"
            ) from error
        if isinstance(reward, Interest):
            reward.rebase(self.machine)
        self._reward, self._armed, self._held = reward, armed, state.held
        self.is_running, self._restored_picture, self.crash = state.is_running, state.picture, None

    def _new_reward(self) -> _Reward:
        task = self.task
        if task.reward == "progress":
            return NewGround(task.facts)
        if task.reward and task.facts.score:
            return ScoreRecord(task.facts.score)
        return (INTERESTS["goal"] if task.settings.goal else self._interest)(task.settings)


def step_together(players: Sequence[Player], inputs: Sequence[bytes]) -> None:
    """Plays a step on each. They run in one call of the engine, so other threads can run too."""
    for frames, is_drawn in players[0].stretches:
        machines = [player.machine for player in players]
        crashes = machines[0].run_together(machines, [each[frames] for each in inputs], is_drawn)
        if crashes:
            for index, crash in crashes.items():
                player = players[index]
                player.crash, player.has_ended, player.is_running = crash, True, False
            inputs = [each for index, each in enumerate(inputs) if index not in crashes]
            if not (players := [player for player in players if player.is_running]):
                return
        for player in players:
            player.judge()
