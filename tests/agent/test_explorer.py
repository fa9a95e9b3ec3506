"""What the explorer's search achieves, and what it promises, on cartridges of our own."""

import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median

import numpy as np
import pytest
from cartridges import MBC5_BATTERY, as_rom, cartridge, written
from plays import furthest, run

import piglet
from piglet import Listener, Settings, open_session
from piglet.brains.registry import BRAINS
from piglet.gameboy import load_rom, power_on
from piglet.goals import parse, symbols_for
from piglet.learner import MISFIT
from piglet.replay import history
from piglet.session import payloads
from piglet.session.revival import recalled

SEEDS = range(3)

# DISTANCE grows while it runs. A guard stands there for half of every 128 frames, and wants Left
# or Right by turns; the other one ends the run, and the game then waits a moment and restarts.
DISTANCE = "word($C010)"
RUNNER = cartridge("""
    FA 12 C0 A7 28 0F        ; if dead:
    FA 00 C0 E6 7F 20 2D     ;     wait for the clock,
    21 10 C0 22 22 77 18 25  ;     and then start again
    FA 00 C0 4F E6 40 28 0F  ; else, with a guard there:
    79 07 E6 01 3C A0 28 07  ;     on the wrong button,
    3E 01 EA 12 C0 18 0E     ;     die
    21 18 C0 34 23 34        ; two timers that run only in play
    21 10 C0 34 20 02 23 34  ; distance += 1
""")

# DISTANCE grows only while Right is held, and Down sends it back to 0.
CLIMBER = cartridge("""
    21 10 C0 78 E6 08 28 04  ; on Down,
    AF 22 32 47              ;     distance = 0
    78 E6 01 28 05           ; else on Right,
    34 20 02 23 34           ;     distance += 1
""")

# A lock whose dial is the byte at HL. Nothing else shows how far it has been turned.
OPENED = "byte($C010)"
LOCK = """
    78 E6 08 28 02 36 00     ; Down resets the dial
    7E E6 01 3C A0 28 01 34  ; Right and Left, by turns, turn it
    7E FE 0E 38 03 EA 10 C0  ; 14 turns open it
"""
VAULTS = {
    "work RAM": cartridge(f"3E 05 E0 70 21 00 D8 {LOCK} AF E0 70", colour=True),
    "cartridge RAM": cartridge(
        f"3E 0A EA 00 00 3E 02 EA 00 40 21 00 B8 {LOCK} AF EA 00 40 EA 00 00",
        mapper=MBC5_BATTERY,
        ram=3,
    ),
}


class Notices(Listener):
    def __init__(self):
        self.lines = []

    def on_notice(self, notice):
        self.lines.append(notice)


@pytest.mark.slow
def test_she_gets_further_than_random_buttons_in_the_bundled_game():
    rom = load_rom()
    distance = "([wLevel] - 1) * 4096 + word(wPlayerX)"
    explorer, mashing = (
        median(furthest(run(rom, 40_000, agent=agent, seed=seed), distance) for seed in SEEDS)
        for agent in ("explorer", "random")
    )
    assert explorer > 1.5 * mashing


def test_she_climbs_a_score_that_nobody_named_and_says_where_it_is():
    plays = [run(as_rom(RUNNER), 40_000, seed=seed) for seed in SEEDS]
    mashing = furthest(run(as_rom(RUNNER), 40_000, agent="random"), DISTANCE)
    assert median(furthest(play, DISTANCE) for play in plays) > 2 * mashing
    findings = [line for play in plays for line in play.agent.backtracker.findings()]
    assert "she tried to raise the number at $C010, $C011" in findings


def opens(lock, **settings):
    class Lookout(Listener):
        opened, is_open = False, staticmethod(parse(OPENED))

        def on_frame(self, play, buttons, interest):
            if self.is_open(play.machine):
                self.opened = True
                play.stop()

    run(as_rom(lock), 200_000, [lookout := Lookout()], coverage=False, **settings)
    return lookout.opened


@pytest.mark.slow
@pytest.mark.parametrize("hidden_in", VAULTS)
def test_she_opens_a_lock_whose_dial_is_in_a_bank_out_of_view(hidden_in):
    assert sum(opens(VAULTS[hidden_in], seed=seed) for seed in SEEDS) >= 2
    assert not opens(VAULTS[hidden_in], brain="sticky", backtrack="none")


@pytest.mark.parametrize("seed", SEEDS)
def test_with_a_goal_the_best_run_ends_at_its_highest(seed):
    play = run(as_rom(CLIMBER), 20_000, goal=DISTANCE, seed=seed)
    play.history.visit(play.best)
    assert parse(DISTANCE)(play.machine) == furthest(play, DISTANCE) > 300  # Mashing gets 60.


@pytest.mark.slow
@pytest.mark.parametrize("brain", BRAINS)
def test_any_brain_raises_a_goal(brain):
    def distance(**settings):
        how = {"goal": DISTANCE, "brain": brain, **settings}
        return sum(furthest(run(as_rom(CLIMBER), 8000, seed=s, **how), DISTANCE) for s in SEEDS)

    # Pressing nothing scores 0. The playout brain spends most of its frames on trials of its own.
    assert distance() > (
        distance(goal=None) + 60 if brain == "playout" else distance(backtrack="none")
    )


def test_an_avoided_frame_is_never_on_the_best_run():
    rom, avoided = load_rom(), set()
    too_far = parse("word(wPlayerX) > 150", symbols_for(rom.path))

    class Lookout(Listener):
        def on_frame(self, play, buttons, interest):
            if too_far(play.machine):
                avoided.add(len(play.timeline) - 1)

    play = run(rom, 15_000, [Lookout()], avoid=too_far.text)
    assert avoided
    assert avoided.isdisjoint(play.timeline.indices(play.best).tolist())
    assert 100 < furthest(play, "word(wPlayerX)") <= 150


CASES = {
    "places": (None, {}),
    "a score": (RUNNER, {}),
    "a goal": (RUNNER, {"goal": DISTANCE}),
    "another brain": (RUNNER, {"brain": "random"}),
    "crashes": (cartridge("78 E6 0F FE 09 20 01 D3  ; Right with Down is an illegal opcode"), {}),
}


@pytest.mark.parametrize("case", CASES)
def test_a_listener_that_sees_every_frame_changes_no_play(case):
    class Counter(Listener):
        frames = 0

        def on_frame(self, play, buttons, interest):
            self.frames += 1

    game, settings = CASES[case]
    rom = as_rom(game) if game else load_rom()
    quick, slow = run(rom, 20_003, **settings), run(rom, 20_003, [seen := Counter()], **settings)
    assert (quick.timeline, quick.best, quick.crashes) == (slow.timeline, slow.best, slow.crashes)
    assert seen.frames + slow.crashes == 20_003
    assert bool(slow.crashes) == (case == "crashes")


def test_she_finishes_the_bundled_game_and_her_best_run_shows_the_ending():
    def has_won(seed):
        play, won = (
            run(load_rom(), 0, seed=seed),
            parse("wState == 8", symbols_for(load_rom().path)),
        )
        while play.frames < 900_000:
            play.run(50_000)
            snapshot = play.machine.snapshot()
            play.history.visit(play.best)
            if won(play.machine):
                return True
            play.machine.restore(snapshot)
        return False

    assert any(map(has_won, SEEDS))


@pytest.mark.parametrize(("brain", "phases"), [("sticky", 1), ("vote", 8)])
def test_novelty_is_scored_seldom_unless_the_brain_learns_from_it(brain, phases):
    scored = set()

    class Lookout(Listener):
        def on_frame(self, play, buttons, interest):
            if interest:
                scored.add(play.frames % 8)

    run(load_rom(), 2000, [Lookout()], brain=brain)
    assert len(scored) == phases


def test_a_seed_fixes_the_play():
    first, again, other = (run(load_rom(), 6000, seed=seed) for seed in (1, 1, 2))
    assert (first.timeline, first.best) == (again.timeline, again.best)
    assert first.timeline != other.timeline


def test_little_memory_costs_rebuilding_and_changes_no_play(monkeypatch):
    monkeypatch.setattr(history, "MIB", 8192)  # Filling the least real memory takes minutes.
    tight, roomy = (run(load_rom(), 6000, memory=memory) for memory in (8, 1 << 20))
    assert (tight.timeline, tight.best) == (roomy.timeline, roomy.best)
    assert tight.history.rebuilt_frames > roomy.history.rebuilt_frames


@pytest.mark.parametrize(
    ("game", "settings"),
    [(None, {}), (RUNNER, {}), (RUNNER, {"goal": DISTANCE}), (None, {"brain": "playout"})],
    ids=["places", "a score", "a goal", "trials"],
)
def test_stopping_anywhere_and_going_on_from_knowledge_changes_no_play(game, settings):
    rom = as_rom(game) if game else load_rom()
    parts = run(rom, 3, **settings)
    for frames in (1, 404, 3001, 5003, 2006, 2000):  # Few of them end on a whole step.
        knowledge = payloads.decode_knowledge(payloads.encode_knowledge(parts.knowledge()))
        parts = recalled(power_on(rom), parts.agent.anew(), parts.timeline, knowledge)
        parts.run(frames)
    whole = run(rom, parts.frames, **settings)
    assert (parts.timeline, parts.best) == (whole.timeline, whole.best)


@pytest.mark.slow
def test_without_the_compiled_parts_she_plays_as_without_coverage_and_says_so():
    package = Path(piglet.__file__).parent
    shutil.copytree(package, "piglet", ignore=shutil.ignore_patterns("*.so", "*.pyd"))
    program = "import piglet.cli, piglet.agent.explorer.kernels as k; print(k.__file__)"
    command = [sys.executable, "-c", f"{program}; piglet.cli.main()", "play", "--frames", "1200"]
    output = subprocess.check_output([*command, "--seed", "0", "--out", "plain.piglet"], text=True)
    assert Path(output.splitlines()[0]).samefile("piglet/agent/explorer/kernels.py")
    assert "searched by RAM alone" in " ".join(output.split())
    plain, compiled = open_session("plain.piglet"), run(load_rom(), 1200, coverage=False)
    assert (plain.timeline, plain.best) == (compiled.timeline, compiled.best)
    assert compiled.backtracks > 0
    assert "RAM alone" not in " ".join(compiled.agent.backtracker.findings())


@pytest.mark.slow
@pytest.mark.parametrize(
    "spoil",
    [lambda array: array + 10**6, lambda array: -2 - array, lambda array: array[..., :-1]],
    ids=["too high", "negative", "short"],
)
def test_knowledge_with_any_array_damaged_is_refused_or_can_be_played_with(spoil):
    rom, faults = as_rom(RUNNER), {}
    play = run(rom, 3003, goal=DISTANCE)
    known, power = play.knowledge(), power_on(rom)
    start = power.snapshot()
    for key, array in known.items():
        if not key.startswith("agent.backtracker.") or array.dtype == bool:
            continue
        power.restore(start)
        try:
            damaged = {key: np.asarray(spoil(array.astype(np.result_type(array, int))))}
            damaged[key] = damaged[key].astype(array.dtype)
            revived = recalled(power, play.agent.anew(), play.timeline.until(3003), known | damaged)
        except MISFIT:
            continue
        try:
            revived.run(400)
        except Exception as error:
            faults[key] = repr(error)
    assert not faults, "\n".join(map(str, faults.items()))


def test_damaged_knowledge_is_told_in_one_line_and_the_best_run_is_kept(monkeypatch):
    def encode_damaged(arrays, encode=payloads.encode_knowledge):
        own = {key: a for key, a in arrays.items() if key.startswith("agent.backtracker.")}
        return encode(arrays | {key: a[:-1] for key, a in own.items() if a.ndim})

    with monkeypatch.context() as patch:
        patch.setattr(payloads, "encode_knowledge", encode_damaged)
        before = piglet.play(written(RUNNER), Settings(), frames=3000, out="a.piglet")
    after = piglet.resume("a.piglet", frames=1, listeners=[notices := Notices()])
    (line,) = notices.lines
    assert "learns again from the best run" in line
    assert after.best_run_frames == before.best_run_frames > 0
    piglet.verify(open_session("a.piglet"))


@pytest.mark.slow
def test_a_session_with_crashes_in_the_middle_of_steps_verifies():
    summary = piglet.play(written(CASES["crashes"][0]), frames=20_000)
    assert summary.crashes > 20
    piglet.verify(open_session(summary.session))
