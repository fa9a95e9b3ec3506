"""Brings an agent back to where its session ends, whether or not it is the one that played."""

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from piglet.agent import Agent, Play, loop
from piglet.files import MIB
from piglet.gameboy import Machine
from piglet.learner import MISFIT, Knowledge, Learner, nested, section
from piglet.replay.timeline import Timeline
from piglet.session import chunks, payloads
from piglet.session.reader import Session

_COMPARED_FRAMES = 2048
_BRAIN = "agent.brain"


def revive(session: Session, machine: Machine, agent: Agent) -> Play:
    """A play that holds the session's whole timeline. The machine must be at power-on.

    What cannot be recalled is learned again, and `session.notices` says so. The play's agent is
    a copy of the one given, since knowledge that does not fit spoils the agent that tries it.
    """
    power_on = machine.snapshot()
    try:
        knowledge = _knowledge(session, agent)
    except ValueError:
        return _relearned(session, machine, agent, {}, "what she had learned cannot be read")
    changed = _changed_parts(agent, knowledge) if knowledge else []
    if changed == ["brain"]:
        knowledge = _with_brain_retaught(session, agent, knowledge)
    if changed in ([], ["brain"]):
        with suppress(*MISFIT):
            if play := _continued(session, machine, agent, knowledge):
                if changed:
                    _tell(session, _has_changed(agent, changed), "it learns")
                return play
        machine.restore(power_on)
    if changed:
        cause = _has_changed(agent, changed)
    else:
        cause = f"what she had learned {'does not fit' if knowledge else 'was not yet written'}"
    brain = {} if "brain" in changed else section(_BRAIN, knowledge)
    return _relearned(session, machine, agent, brain, cause)


def recalled(
    machine: Machine, agent: Agent, timeline: Timeline, knowledge: Knowledge, origin: int = 0
) -> Play:
    """A play that stands at the end of the timeline. The machine must be at power-on."""
    play = Play(machine, agent, timeline=timeline)
    if knowledge:
        play.recall(knowledge)
    play.origin = origin or play.origin
    if not 0 <= play.best <= len(timeline):
        raise ValueError("its best run has not been played")
    held = agent.backtracker.held_moments()
    if held is not None and not np.array_equal(held, np.clip(held, 0, len(timeline))):
        raise ValueError("a moment of its archive has not been played")
    play.history.visit(timeline.now)
    agent.interest.rebase(machine)
    return play


def _knowledge(session: Session, agent: Agent) -> Knowledge:
    if session.knowledge is None:
        return {}
    limit = max(chunks.MAX_CHUNK, agent.settings.memory * MIB // 2)
    return payloads.decode_knowledge(session.knowledge.unpack(limit))


def _changed_parts(agent: Agent, knowledge: Knowledge) -> list[str]:
    probe = agent.anew()
    return [
        part
        for part in ("interest", "brain", "backtracker")
        if not _fits(getattr(probe, part), section(f"agent.{part}", knowledge))
    ]


def _fits(part: Learner, knowledge: Knowledge) -> bool:
    try:
        part.recall(knowledge)
    except MISFIT:
        return False
    return True


def _continued(
    session: Session, machine: Machine, agent: Agent, knowledge: Knowledge
) -> Play | None:
    """The play as its knowledge left it, and on from there. None if that leaves nothing known."""
    recorded, power_on = session.timeline, machine.snapshot()
    if knowledge:
        known = recorded.until(session.knowledge_frames, session.knowledge_jumps)
    else:
        known = recorded.until(session.origin, 0)
    moment = known.now
    # In a long play, the frames since then would take minutes to play again with no snapshots.
    if len(recorded) < loop.LONG_PLAY or known == recorded:
        play = recalled(machine, agent.anew(), known, knowledge, session.origin)
        if _plays_the_rest_alike(play, recorded):
            play.seconds = 0.0
            return play
    if not knowledge:
        return None
    # Or a person or other workers played too. What she knew is worth more than a new start.
    machine.restore(power_on)
    timeline = recorded.until(len(recorded))
    timeline.jump(moment)
    play = recalled(machine, agent.anew(), timeline, knowledge, session.origin)
    if play.best != session.best:
        play.inherit(session.best, float(_best_run(session)[1].sum(dtype=float)))
    session.notices.append(
        f"she remembers the first {session.knowledge_frames:,} frames, and goes on from there; "
        "every frame and the best run are kept"
    )
    return play


def _plays_the_rest_alike(play: Play, recorded: Timeline) -> bool:
    """Plays the frames that followed the knowledge again, until the first that differ."""
    played, before = play.timeline, play.timeline.jump_count
    while (first := len(played)) < len(recorded):
        play.run(min(len(recorded) - first, _COMPARED_FRAMES))
        if played.buttons[first:] != recorded.buttons[first : len(played)]:
            return False
    # The file may end between a frame and the jump that followed it.
    jumps, known = list(played.jumps(before)), list(recorded.jumps(before))
    return jumps[: len(known)] == known and all(
        after == len(recorded) for after, _ in jumps[len(known) :]
    )


def _with_brain_retaught(session: Session, agent: Agent, knowledge: Knowledge) -> Knowledge:
    """A brain learns from buttons and interest alone, and the session holds both."""
    brain, (buttons, interest) = agent.anew().brain, _best_run(session)
    for frame in zip(buttons, interest.tolist(), strict=True):
        brain.learn(*frame)
    others = {key: a for key, a in knowledge.items() if not key.startswith(f"{_BRAIN}.")}
    return others | nested(_BRAIN, brain.knowledge())


def _relearned(
    session: Session, machine: Machine, agent: Agent, brain: Knowledge, cause: str
) -> Play:
    """The interest starts afresh with the backtracker, or all that it saw would look dull."""
    play = Play(machine, agent.anew())
    play.relearn(session.timeline, max(session.best, session.origin), session.origin)
    play.backtracks, play.crashes = session.timeline.jump_count, session.describe()["crashes"]
    if brain:
        play.agent.brain.recall(brain)
    _tell(session, cause, "she learns")
    return play


def _best_run(session: Session) -> tuple[bytes, NDArray[np.float16]]:
    """The buttons and interest of the agent's own frames on the best run."""
    own = slice(int(session.timeline.indices(session.best).searchsorted(session.origin)), None)
    return session.timeline.inputs(session.best)[own], session.interest_to(session.best)[own]


def _has_changed(agent: Agent, parts: list[str]) -> str:
    names = dict(zip(("interest", "brain", "backtracker"), agent.recipe, strict=True))
    subject = " and ".join(f"the {part} {names[part]}" for part in parts)
    return f"{subject} {'has' if len(parts) == 1 else 'have'} changed since the session was saved"


def _tell(session: Session, cause: str, who_learns: str) -> None:
    session.notices.append(f"{cause}, so {who_learns} again from the best run; every frame is kept")
