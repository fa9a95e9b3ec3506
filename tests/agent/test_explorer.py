"""What the explorer learns, and that it pays."""

import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import warm_up
from cartridges import as_rom, cartridge
from piglet.agent.explorer.counters import Counters
from piglet.agent.explorer.eye import NOTHING, SIZE, Step
from piglet.agent.explorer.omens import Omens
from piglet.agent.explorer.peril import Peril
from piglet.agent.explorer.position import Position
from piglet.agent.explorer.sights import Sights

from piglet import Listener, Play, Settings
from piglet.agent import Agent
from piglet.gameboy import load_rom, power_on
from piglet.goals import parse, symbols_for
from piglet.session.payloads import decode_knowledge, encode_knowledge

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


def run(rom, frames, listeners=(), **settings):
    play = Play(power_on(rom), Agent(Settings(**settings)), listeners)
    play.run(frames)
    assert play.agent.recipe.backtrack != "archive" or warm_up.is_over(play)
    return play


def furthest(play, measure):
    value = parse(measure, symbols_for(play.machine.rom.path))
    with power_on(play.machine.rom) as machine:
        values = [0]
        for buttons in play.timeline.inputs(play.best):
            machine.tick(buttons)
            values.append(value(machine))
    return max(values[200:])


def test_she_outlives_random_play_and_names_the_distance():
    explorer, mashing = (run(as_rom(RUNNER), 60_000, agent=a) for a in ("explorer", "random"))
    assert furthest(explorer, DISTANCE) > 3 * furthest(mashing, DISTANCE)
    assert (
        "a score or a distance seems to be at $C010, $C011" in explorer.agent.backtracker.findings()
    )


def test_she_finds_the_position_and_the_lives_in_the_bundled_game():
    rom = load_rom()
    findings, symbols = run(rom, 30_000).agent.backtracker.findings(), symbols_for(rom.path)
    for word, name in (("across", "wPlayerX"), ("lives", "wLives")):
        assert any(word in line and f"${symbols[name].address:04X}" in line for line in findings)


def test_with_a_goal_the_best_run_ends_at_its_highest():
    play = run(as_rom(RUNNER), 30_000, goal=DISTANCE)
    play.history.visit(play.best)
    assert parse(DISTANCE)(play.machine) == furthest(play, DISTANCE) > 1000


def test_an_avoided_frame_is_never_on_the_best_run():
    rom, avoided = load_rom(), set()
    too_far = parse("word(wPlayerX) > 150", symbols_for(rom.path))

    class Lookout(Listener):
        def on_frame(self, play, buttons, interest):
            if too_far(play.machine):
                avoided.add(len(play.timeline) - 1)

    play = run(rom, warm_up.FRAMES + 3000, [Lookout()], avoid=too_far.text)
    assert max(avoided) > warm_up.FRAMES
    assert avoided.isdisjoint(play.timeline.indices(play.best).tolist())


def test_a_seed_fixes_the_play_and_little_memory_bounds_the_archive():
    class Gauge(Listener):
        most = 0

        def on_rest(self, play):
            self.most = max(self.most, play.agent.backtracker.status().saved)

    gauge = Gauge()
    first, second = (run(as_rom(RUNNER), 30_000, [gauge], memory=8) for _ in range(2))
    assert first.timeline == second.timeline
    assert 50 < gauge.most < 8 * 2**20 // len(first.machine.snapshot())


def steps(series, shown=False):
    """Steps in which the bytes from index 10 take each row of values in turn.

    If `shown`, one tile changes whenever the first of them does.
    """
    rams = np.zeros((len(series), SIZE), np.uint8)
    rams[:, 10 : 10 + len(series[0])] = series
    for before, now in pairwise(rams):
        tiles = np.array([7]) if shown and before[10] != now[10] else NOTHING
        yield Step(before, now, (before != now).nonzero()[0], NOTHING, NOTHING, tiles)


def taught(series, agency, shown=False):
    counters = Counters()
    for number, step in enumerate(steps(series, shown)):
        counters.judge(step, running=True)
        if number % 100 == 99:
            counters.relearn(np.full(SIZE, agency), np.ones(SIZE), deaths_known=True)
    return counters


def tally(counters, before, now):
    return counters.judge(next(steps([before, now])), running=True)


def points(gaps):
    return [[score] for score, gap in enumerate(gaps) for _ in range(gap)]


UNEVEN, STEADY = points([5, 25, 12, 18] * 15), points([15] * 60)


@pytest.mark.parametrize(
    ("series", "agency", "shown", "counts"),
    [
        (UNEVEN, 0, True, True),
        (UNEVEN, 1, False, True),
        (UNEVEN, 0, False, False),
        (STEADY, 1, True, False),
    ],
    ids=["late points", "hidden points", "music", "a clock"],
)
def test_points_are_uneven_and_either_shown_or_obedient(series, agency, shown, counts):
    feat = tally(taught(series, agency, shown), [60], [61]).feat
    assert feat > 0.4 if counts else feat == 0


@pytest.mark.parametrize(("higher", "lost"), [([0, 1], False), ([9, 16], False), ([0, 0], True)])
def test_a_carry_is_no_loss(higher, lost):
    found = tally(taught(UNEVEN, 1), [99, higher[0]], [0, higher[1]])
    assert (found.cost > 3, found.loss > 0.5) == (lost, lost)


@pytest.mark.parametrize("high_first", [False, True])
def test_a_score_is_told_from_an_animation_and_from_noise(high_first):
    counters, rng = Counters(), np.random.default_rng(0)
    scores = [divmod(score, 10)[:: 1 if high_first else -1] for (score,) in UNEVEN]
    series = [[*score, 0, 0, n % 5, 0, 0, rng.integers(256)] for n, score in enumerate(scores)]
    for step in steps(series):
        counters.judge(step, running=True)
    counters.relearn(np.ones(SIZE), np.ones(SIZE), deaths_known=True)
    assert counters.scores(3) == [[11, 10] if high_first else [10, 11]]


@pytest.mark.parametrize(
    ("places", "foretold"), [(range(100, 1100, 100), True), ([100] * 10, False)]
)
def test_an_omen_needs_deaths_in_many_places(places, foretold):
    omens, variety = Omens(), np.ones(SIZE)
    (dying,) = steps([[0], [5]])
    for depth in places:
        omens.read(dying, 20, variety)
        omens.end_try(25, depth, died=True)
    assert omens.read(dying, 20, variety) is foretold


@pytest.mark.parametrize("paused", [False, True])
def test_a_suspected_omen_is_followed_until_a_try_outlives_it_without_a_pause(paused):
    omens, variety = Omens(), np.ones(SIZE)
    (dying,) = steps([[0], [5]])
    for last_alive in (25, 25, 25, 60):
        omens.read(dying, 20, variety)
        omens.end_try(last_alive, 100, died=last_alive < 60, paused=paused)
    assert not omens.read(dying, 20, variety)
    assert (omens.in_doubt_until > 20) is paused


@pytest.mark.parametrize("new_level", [False, True])
def test_an_omen_is_pardoned_for_good_only_by_a_new_level(new_level):
    omens, variety = Omens(), np.ones(SIZE)
    (dying,) = steps([[0], [5]])
    omens.read(dying, 20, variety)
    omens.pardon(for_good=new_level)
    for depth in range(100, 1100, 100):
        omens.end_try(25, depth, died=True)
        foretold = omens.read(dying, 20, variety)
    assert foretold is not new_level


def test_a_hidden_clock_earns_ease_only_where_doing_nothing_is_fatal():
    eases = []
    for fatal in (True, False):
        peril, counters = Peril(), Counters()
        for _ in range(10):
            for number, step in enumerate(steps([[n] for n in range(12)]), 1):
                peril.watch_trial(step, number)
            peril.end_trial(11, fatal)
        lessons = list(steps([[n // 2] for n in range(201)]))
        for step in lessons:
            counters.judge(step, running=True)
        for death in steps([[100], [50], [0]]):
            counters.judge(death, running=False)
        counters.relearn(np.ones(SIZE), peril.hard_won(), deaths_known=True)
        eases.append(counters.judge(lessons[-1], running=True).ease)
    assert eases[0] > 0.05 > eases[1] == 0


@pytest.mark.parametrize(("often", "stride"), [(False, 100), (True, 1)])
def test_a_leap_of_the_player_is_told_from_a_jumpy_speed(often, stride):
    position = Position()
    position.bytes, position.axes = np.array([10]), np.array([0])
    for step in steps([[n * (90 if often else 1) % 256] for n in range(100)]):
        position.learn(step, buttons=0)
    assert position.stride(next(steps([[120], [20]]))) == stride


def test_a_byte_beside_a_clock_is_no_score():
    series = [[7 * (score % 2), *divmod(n, 256)[::-1]] for n, (score,) in enumerate(UNEVEN)]
    counters = taught(series, agency=1)
    assert tally(counters, [0, 10, 5], [7, 11, 5]).feat == 0


def test_a_value_adds_to_variety_once_though_sightings_are_forgotten():
    sights = Sights()
    for _ in range(2):
        for step in steps([[0], [1], [2], [3]]):
            sights.in_ram(step, np.ones(SIZE))
        sights.forget_sightings()
    assert sights.variety[10] == 4


GAME = {"slug": "truffle-trot", "bundled": True, "kind": "max", "unit": 50, "random": 100}


def test_the_bench_scores_the_best_run_as_a_replay_does(piglet_command):
    x = symbols_for(load_rom().path)["wPlayerX"].address
    game = GAME | {"terms": [[x, 1], [x + 1, 256]]}
    Path("games.json").write_text(json.dumps([game]))
    flags = ["--agent", "wideeyes,random", "--seeds", "4", "--frames", 3000, "--workers", 2]
    report = json.loads(piglet_command("bench", "--games", "games.json", *flags, "--json")[1])
    for trial in report["trials"]:
        play = run(load_rom(), 3000, agent=trial["agent"], seed=4)
        assert trial["best_run"] == pytest.approx(furthest(play, "word(wPlayerX)"), abs=3)
        assert trial["best_run"] <= trial["anywhere"] == trial["curve"][-1][1]
        index = report["agents"][trial["agent"]]["index"]
        assert index == pytest.approx((trial["best_run"] + 50) / 150)
    assert Path("bench.png").exists()


def test_the_bench_compares_brains_on_the_bundled_game_by_default(piglet_command):
    flags = ["--brain", "random", "--seeds", "0", "--frames", 300, "--workers", 1, "--json"]
    report = json.loads(piglet_command("bench", *flags)[1])
    assert list(report["agents"]) == ["explorer", "explorer with random"]
    assert {trial["game"] for trial in report["trials"]} == {"truffle-trot"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[", "not JSON"),
        (json.dumps([GAME]), "missing required field terms"),
        (json.dumps([GAME | {"terms": [[70000, 1]]}]), "<= 65535"),
        (
            json.dumps([GAME | {"terms": [[1, 1]], "bundled": False, "file": "a", "sha256": ""}]),
            "clone",
        ),
    ],
)
def test_a_bad_games_file_is_explained(text, cause, refusal):
    Path("games.json").write_text(text)
    assert cause in refusal("bench", "--games", "games.json")


@pytest.mark.parametrize("kind", [bool, np.int8, np.uint64, np.float16, np.float32, float])
def test_knowledge_of_any_kind_of_number_is_stored(kind):
    stored = decode_knowledge(encode_knowledge({"prices": np.ones(3, kind)}))["prices"]
    assert (stored.dtype, stored.tolist()) == (kind, [1, 1, 1])
