"""The contract that every brain keeps, checked by playing. Its messages say how to mend one."""

from piglet.agent import Agent, Listener, Play
from piglet.brains import Brain
from piglet.brains.plugins import Guarded
from piglet.errors import PigletError
from piglet.gameboy import Machine, Rom, load_rom, power_on
from piglet.settings import Settings

_FRAMES = 1200


def check_brain(brain: str | type[Brain], rom: Rom | None = None) -> list[str]:
    """Raises `PigletError` for a broken brain, and returns advice for one that works."""
    name = brain if isinstance(brain, str) else brain.__name__
    with power_on(rom or load_rom()) as machine:
        blank = machine.snapshot()

        def fresh() -> Play:
            machine.restore(blank)
            return _guarded_play(machine, brain, name)

        first = fresh()
        first.run(_FRAMES // 2)
        learned = {key: array.copy() for key, array in first.knowledge().items()}
        halfway = first.timeline.until(_FRAMES // 2)
        first.run(_FRAMES // 2)

        second = fresh()
        second.run(_FRAMES)
        if second.timeline != first.timeline:
            raise PigletError(
                f"the brain {name} played differently with the same seed; draw random numbers "
                "from self.rng, read no clock, and keep state on self, not on the class"
            )

        resumed = Play(machine, fresh().agent, timeline=halfway)
        try:
            resumed.recall(learned)
        except (KeyError, ValueError, TypeError) as error:
            raise PigletError(
                f"the brain {name} cannot take back what it saved ({error}); in __init__, give "
                "each attribute in `learned` the type and shape that it keeps"
            ) from error
        resumed.history.visit(halfway.now)
        resumed.agent.interest.rebase(machine)
        resumed.run(_FRAMES // 2)

    advice = []
    if resumed.timeline != first.timeline:
        advice.append("it forgets when a session is resumed; name what it keeps in `learned`")
    if not any(first.timeline.buttons):
        advice.append(f"it pressed nothing in {_FRAMES:,} frames")
    return advice


def _guarded_play(machine: Machine, brain: str | type[Brain], name: str) -> Play:
    # The stack backs up early and often, so the brain meets `begin_try`.
    settings = Settings(interest="changes", backtrack="stack", memory=64)
    agent = Agent(settings.updated({"brain": brain if isinstance(brain, str) else "random"}))
    if not isinstance(brain, str):
        agent.brain = Guarded(settings, agent.rng, name, brain)
    return Play(machine, agent, [_Inspector(name)])


class _Inspector(Listener):
    """Asks what a viewer would, and notices a brain that runs the machine itself."""

    def __init__(self, name: str) -> None:
        self._name = name

    def on_rest(self, play: Play) -> None:
        play.agent.brain.button_values()
        play.agent.brain.move_values()

    def on_finish(self, play: Play) -> None:
        with power_on(play.machine.rom) as twin:
            twin.run(play.timeline.inputs(play.timeline.now))
            if twin.checksum() != play.machine.checksum():
                raise PigletError(
                    f"the brain {self._name} changed the game, so its sessions would not replay; "
                    "never tick or restore the machine, and look ahead with Press(..., trial=N)"
                )
