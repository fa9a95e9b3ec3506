"""Brings an agent back to where its session ends."""

from piglet.agent import Agent, Play
from piglet.agent.timeline import Timeline
from piglet.errors import PigletError
from piglet.gameboy import Machine
from piglet.learner import Knowledge
from piglet.session import payloads
from piglet.session.reader import Session


def revive(session: Session, machine: Machine, agent: Agent) -> Play:
    """Loads what the agent knew when that was last written, and plays the rest again."""
    power_on = machine.snapshot()
    recorded = session.timeline
    try:
        knowledge = _knowledge(session)
        known = session.knowledge_frames if knowledge else session.origin
        play = _recalled(session, machine, agent, knowledge, recorded.until(known))
        if known == len(recorded):
            return play
        settled, moment = {k: v.copy() for k, v in play.knowledge().items()}, play.timeline.now
        play.run(len(recorded) - known)
        if _continues(play.timeline, recorded):
            play.seconds = 0.0
            return play
        # A person held the controls, or the agent's code has changed since.
        session.notices.append(f"she remembers the first {known:,} frames, and goes on from there")
        machine.restore(power_on)
        recorded.jump(moment)
        return _recalled(session, machine, agent, settled, recorded)
    except (KeyError, ValueError, IndexError, TypeError, OverflowError) as error:
        raise PigletError(
            f"{session.path} holds knowledge that this agent cannot use ({error!r:.80})"
        ) from error


def _knowledge(session: Session) -> Knowledge:
    return payloads.decode_knowledge(session.knowledge.unpack()) if session.knowledge else {}


def _recalled(
    session: Session, machine: Machine, agent: Agent, knowledge: Knowledge, timeline: Timeline
) -> Play:
    play = Play(machine, agent, timeline=timeline)
    if knowledge:
        play.recall(knowledge)
    play.origin = session.origin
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
