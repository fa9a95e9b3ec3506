"""Resuming when the agent is no longer the one that played."""

from pathlib import Path

import pytest
from cartridges import crasher, written

import piglet
from piglet import Brain, Listener, Press, Settings, open_session
from piglet.agent import agents
from piglet.agent.agents import BACKTRACKERS, INTERESTS, Recipe
from piglet.agent.backtracker import Backtracker, Verdict
from piglet.gameboy import power_on
from piglet.gameboy.addresses import WORK_RAM
from piglet.gameboy.buttons import RIGHT, START, UP, A
from piglet.session import chunks, payloads


class Witness(Listener):
    """Keeps the notices, and the play as it was revived."""

    def __init__(self):
        self.notices = []

    def on_notice(self, notice):
        self.notices.append(notice)

    def on_start(self, play):
        self.play, self.best, self.rebuilt = play, play.best, play.history.rebuilt_frames
        self.knowledge = {key: array.copy() for key, array in play.knowledge().items()}


class Counting(Brain):
    learned = ("frames",)
    frames = 0

    def choose(self, machine):
        return Press(self.rng.choice([A, RIGHT, 0, 0]), 5)

    def learn(self, buttons, interest):
        self.frames += 1


def record(frames=900, rom=None, brain=None, start_from=None, **settings):
    settings = Settings(**{"agent": "wideeyes", **settings})
    options = {"frames": frames, "brain": brain, "start_from": start_from}
    piglet.play(written(rom), settings, out="a.piglet", **options)
    return open_session("a.piglet")


def resume(frames=200, **options):
    piglet.resume("a.piglet", frames=frames, listeners=[witness := Witness()], **options)
    return witness


def rewrite(change):
    """Passes each chunk's kind and data through `change`, which may give None to drop it."""
    path = Path("a.piglet")
    data, end = chunks.PREAMBLE, chunks.End()
    with path.open("rb") as file:
        for chunk in chunks.read(file, path, path.stat().st_size):
            if (payload := change(chunk.kind, chunk.unpack())) is not None:
                encoded, end = chunks.encode(chunk.kind, payload, end)
                data += encoded
    path.write_bytes(data)


@pytest.mark.parametrize("backtrack", BACKTRACKERS)
@pytest.mark.parametrize("interest", INTERESTS)
def test_any_parts_learn_again_and_lose_nothing(interest, backtrack, monkeypatch):
    Path("a.txt").write_text("...R...A\n" * 80)
    parts = {"interest": interest, "backtrack": backtrack, "goal": "byte($C002)", "route": False}
    before = record(start_from="a.txt", **parts)
    monkeypatch.setattr(BACKTRACKERS[backtrack], "learned_version", 1000)
    witness, after = resume(), open_session("a.piglet")
    assert witness.notices == [
        f"the backtracker {backtrack} has changed since the session was saved, so she learns "
        "again from the best run; every frame is kept"
    ]
    assert witness.best == before.best
    assert after.timeline.until(980, before.timeline.jump_count) == before.timeline
    assert all(moment >= 80 for _, moment in after.timeline.jumps())
    piglet.verify(after)


def test_play_after_relearning_is_not_changed_by_a_further_resume(monkeypatch):
    data = record().path.read_bytes()
    monkeypatch.setattr(BACKTRACKERS["stack"], "learned_version", 1000)
    resume(600)
    whole = open_session("a.piglet")
    Path("a.piglet").write_bytes(data)
    resume(250)
    assert resume(350).notices == []
    parts = open_session("a.piglet")
    assert (parts.timeline, parts.best) == (whole.timeline, whole.best)


def test_a_backtracker_sees_the_best_run_as_in_play_and_no_other_frame_is_run(monkeypatch):
    class Watching(Backtracker):
        learned_version = 1000

        def relearn(self, history, run):
            self.seen = [(history.timeline.now, history.machine.checksum()) for _ in run]

    session = record(3000, agent="go-explore")
    monkeypatch.setitem(BACKTRACKERS, "frames", Watching)
    witness = resume()
    with power_on(session.find_rom()) as machine:
        played = []
        for index in session.timeline.indices(session.best):
            machine.tick(session.timeline.buttons[index])
            played.append((index + 1, machine.checksum()))
    assert len(session.timeline.run(session.best)) > 1
    assert witness.play.agent.backtracker.seen == played
    assert witness.rebuilt == len(played) < 1500


def test_the_best_run_stands_until_a_backtracker_that_knows_nothing_of_it_does_better(monkeypatch):
    class Forgetful(Backtracker):
        """Starts again from power-on, and thinks the world of wherever it is."""

        learned, learned_version, latest = ("latest",), 1000, 0

        def review(self, history, interest):
            first, self.latest = not self.latest, len(history.timeline)
            return Verdict(history.origin) if first else None

        def best(self):
            return self.latest

    before = record(500, agent="random")
    monkeypatch.setitem(BACKTRACKERS, "none", Forgetful)
    for _ in range(2):
        resume(200)
        assert open_session("a.piglet").best == before.best == 500
    resume(200)
    assert open_session("a.piglet").best == 1100


def test_a_changed_brain_learns_again_and_the_search_is_kept():
    class Changed(Counting):
        learned, presses = ("frames", "presses"), 0

    session = record(brain=Counting, agent="go-explore")
    stored = payloads.decode_knowledge(session.knowledge.unpack())
    witness = resume(brain=Changed)
    (notice,) = witness.notices
    assert notice.startswith("the brain Changed has changed")
    assert witness.knowledge["agent.brain.frames"] == session.timeline.depth(session.best) < 900
    for key, where in (("agent.backtracker.visits", ...), ("agent.interest.seen", WORK_RAM)):
        assert (witness.knowledge[key][where] == stored[key][where]).all()


def test_a_brain_keeps_what_it_learned_when_the_search_changes(monkeypatch):
    record(brain=Counting, agent="go-explore")
    monkeypatch.setattr(INTERESTS["novelty"], "learned_version", 1000)
    witness = resume(brain=Counting)
    assert witness.notices[0].startswith("the interest novelty has changed")
    assert witness.knowledge["agent.brain.frames"] == 900


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[:-9], "cannot be read"),
        (lambda data: data.replace(b'"held_for"', b'"held_by_"'), "does not fit"),
        (lambda data: None, "was not yet written"),
    ],
)
def test_unusable_knowledge_costs_neither_frames_nor_the_best_run(spoil, cause):
    class Reckless(Brain):
        def choose(self, machine):
            return Press(START | UP if self.rng.random() < 0.02 else A, 4)

    class Calm(Counting):
        learned = ()

    before = record(rom=crasher(), brain=Reckless)
    rewrite(lambda kind, data: spoil(data) if kind == payloads.KNOWLEDGE else data)
    witness = resume(brain=Calm)
    assert cause in witness.notices[0]
    assert (witness.best, witness.play.crashes) == (before.best, len(before.crashes))
    assert before.crashes
    piglet.verify(open_session("a.piglet"))


@pytest.mark.parametrize(
    "settings",
    # Only the second brain presses Start, which is the top bit there.
    [{}, *({"agent": "explorer", "goal": "byte($C001)", "seed": seed} for seed in range(3))],
    ids=str,
)
def test_a_best_run_found_after_the_last_knowledge_is_kept(settings):
    class Other(Counting):
        def choose(self, machine):
            return Press(self.rng.randrange(256), 3)

    early = record(300, brain=Counting, **settings)
    resume(1500, brain=Other)
    written_down = iter([True, False])
    rewrite(lambda kind, data: data if kind != payloads.KNOWLEDGE or next(written_down) else None)
    before = open_session("a.piglet")
    witness = resume(1000 if settings else 50, brain=Counting)
    assert "remembers the first 300 frames" in witness.notices[0]
    assert open_session("a.piglet").best == before.best > early.best
    piglet.verify(open_session("a.piglet"))


def test_a_session_keeps_its_parts_when_its_agent_is_given_others(monkeypatch):
    record()
    monkeypatch.setitem(agents.AGENTS, "wideeyes", Recipe("novelty", "sticky", "frames"))
    witness = resume()
    assert (witness.notices, witness.play.agent.recipe) == ([], ("changes", "vote", "stack"))
