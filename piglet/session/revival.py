"""Brings an agent back to where its session ends."""

from piglet.agent import Agent, Play
from piglet.agent.timeline import Timeline
from piglet.errors import PigletError
from piglet.gameboy import Machine
from piglet.learner import Knowledge
from piglet.session import payloads
from piglet.session.reader import Session

_COMPARED_FRAMES = 10_000


def revive(session: Session, machine: Machine, agent: Agent) -> Play:
    """Loads what the agent knew when that was last written, and plays the rest again."""
    power_on = machine.snapshot()
    recorded = session.timeline
    try:
        knowledge = _knowledge(session)
        known = session.knowledge_frames if knowledge else session.origin
        play = recalled(machine, agent, recorded.until(known), knowledge, session.origin)
        if known == len(recorded):
            return play
        settled, moment = {k: v.copy() for k, v in play.knowledge().items()}, play.timeline.now
        played = play.timeline.buttons
        while len(played) < len(recorded) and recorded.buttons.startswith(played):
            play.run(min(len(recorded) - len(played), _COMPARED_FRAMES))
        if _continues(play.timeline, recorded):
            play.seconds = 0.0
            return play
        # A person or other workers played too, or the agent's code has changed since.
        session.notices.append(f"she remembers the first {known:,} frames, and goes on from there")
        machine.restore(power_on)
        recorded.jump(moment)
        return recalled(machine, agent, recorded, settled, session.origin)
    except (KeyError, ValueError, IndexError, TypeError, OverflowError) as error:
        raise PigletError(
            f"{session.path} holds knowledge that this agent cannot use ({error!r:.80})"
        ) from error


def _knowledge(session: Session) -> Knowledge:
    return payloads.decode_knowledge(session.knowledge.unpack()) if session.knowledge else {}


def recalled(
    machine: Machine, agent: Agent, timeline: Timeline, knowledge: Knowledge, origin: int = 0
) -> Play:
    """A play that stands at the end of the timeline. The machine must be at power-on."""
    play = Play(machine, agent, timeline=timeline)
    if knowledge:
        play.recall(knowledge)
    play.origin = origin or play.origin
    play.history.visit(timeline.now)
    agent.interest.rebase(machine)
    return play


def _continues(played: Timeline, recorded: Timeline) -> bool:
    """The file may end between a frame and the jump that followed it."""
    jumps, known = list(played.jumps()), recorded.jump_count
    return (
        played.buttons == recorded.buttons
        and jumps[:known] == list(recorded.jumps())
        and all(after == len(recorded) for after, _ in jumps[known:])
    )
