"""WideEyes, part by part."""

from random import Random

import numpy as np
import pytest
from cartridges import BOOT_FRAMES, IDLE, KINDS, as_rom, cartridge, crasher

from piglet import Brain, Listener, Play, Press, Settings
from piglet.agent import Agent
from piglet.agent.interests import Changes, Interest, Novelty
from piglet.agent.watcher import Watcher
from piglet.brains.vote import VoteBrain, vote
from piglet.gameboy import power_on
from piglet.gameboy.buttons import DOWN, LEFT, NONE, RIGHT, START, UP, A, B


class Scripted(Interest):
    def __init__(self, values):
        self.values = iter(values)

    def score(self, machine):
        return next(self.values)

    def rebase(self, machine):
        pass


def play(data=None, fast=True, **settings):
    agent = Agent(Settings(**{"agent": "wideeyes", **settings}))
    return Play(power_on(as_rom(data or cartridge()), fast=fast), agent)


def scripted(values, **settings):
    game = play(**settings)
    game.agent.interest = Scripted(values)
    game.run(len(values))
    return game


def scores(interest, data, frames):
    with power_on(as_rom(data)) as machine:
        for _ in range(BOOT_FRAMES):
            machine.tick(0)
        interest.rebase(machine)
        for _ in range(frames):
            before = machine.memory.copy()
            machine.tick(A)
            yield interest.score(machine), np.flatnonzero(machine.memory != before)


def test_interest_leaves_out_bank_switches_and_echo_ram():
    for score, changed in scores(Changes(Settings()), KINDS["mbc1"], 5):
        counted = (changed >= 0x8000) & ((changed < 0xE000) | (changed >= 0xFE00))
        assert 0 < score == counted.sum() < 20


def test_literal_interest_counts_all_64_kb():
    for score, changed in scores(Changes(Settings(literal_memory=True)), KINDS["mbc1"], 5):
        assert score == len(changed) > 0x4000


def test_novelty_tires_of_a_counter_once_it_has_had_every_value():
    novelty = [score for score, _ in scores(Novelty(Settings()), cartridge(IDLE), 600)]
    assert min(novelty[:250]) == 1
    assert max(novelty[260:]) == 0


def test_the_watcher_counts_changes_and_new_values_within_its_regions():
    rng, memory, seen = np.random.default_rng(0), np.zeros(1024, np.uint8), set()
    regions, watched = np.array([[3, 300], [555, 1023]], np.int32), np.r_[3:300, 555:1023]
    plain, novel = Watcher(memory, regions), Watcher(memory, regions, np.zeros((1024, 32), "u1"))
    for _ in range(200):
        before = memory.copy()
        memory[rng.integers(1024, size=40)] = rng.integers(12, size=40) * 23
        changes = {(at, memory[at]) for at in watched if memory[at] != before[at]}
        assert plain.count_changes() == len(changes)
        assert novel.count_new_values() == len(changes - seen)
        seen |= changes


def test_a_restore_is_not_a_change():
    class Keeper(Listener):
        interests = []  # noqa: RUF012

        def on_frame(self, play, buttons, interest):
            self.interests.append(interest)

    game = play(cartridge(IDLE), agent="random")
    game.run(BOOT_FRAMES + 10)
    moment = game.history.keep()
    game.run(100)
    game.go_back(0)
    game.go_back(moment)
    game.listeners.append(Keeper())
    game.run(1)
    assert 0 < Keeper.interests[0] < 8


def test_lasting_boredom_backs_up_further_and_further():
    game = scripted([9] * 180 + [0] * 120, threshold=30)
    assert list(game.timeline.jumps()) == [(210, 180), (240, 120), (270, 60)]


def test_a_boring_window_is_tested_before_the_push_and_is_not_pushed():
    game = scripted([9] * 90 + [0] * 30, threshold=30)
    assert list(game.timeline.jumps()) == [(120, 60)]
    assert game.agent.backtracker.status().saved == 0


def test_the_stack_is_bounded():
    game = scripted([9] * 600, threshold=30, stack_size=3)
    assert game.agent.backtracker.status().saved == 3


@pytest.mark.parametrize("idle", [0, 5, 500])
def test_the_threshold_finds_the_games_idle_rate(idle):
    game = scripted(([idle] * 30 + [idle + 3] * 60) * 10)
    assert game.agent.backtracker.status().threshold == idle


def test_a_long_fade_does_not_trap_it():
    class Fade(Scripted):
        def score(self, machine):
            return 0 if 300 < game.timeline.depth(game.timeline.now) < 700 else 9

    game = play(threshold=30)
    game.agent.interest = Fade([])
    game.run(6000)
    assert game.timeline.depth(game.timeline.now) > 1000


def test_the_vote_sets_directions_against_each_other_and_buttons_by_themselves():
    assert vote([UP, UP, DOWN, LEFT, RIGHT, NONE, NONE]) == UP
    assert vote([A | B, A, A | DOWN, B, NONE]) == A | DOWN


@pytest.mark.parametrize(("entropy", "expected"), [(0, RIGHT), (1, LEFT)])
def test_entropy_lets_worse_frames_vote(entropy, expected):
    brain = VoteBrain(Settings(entropy=entropy, threshold=1), Random(0))
    for frame in range(200):
        brain.learn(*((RIGHT, 50) if frame % 20 == 0 else (LEFT, 1)))
    assert brain.choose(None) == Press(expected, 3)


def test_dull_memories_give_random_buttons():
    brain = VoteBrain(Settings(threshold=100), Random(0))
    for frame in range(200):
        brain.learn(frame % 2, 1)
    assert len({brain.choose(None) for _ in range(50)}) > 10


@pytest.mark.parametrize("agent", ["wideeyes", "random", "explorer"])
def test_agents_sometimes_release_everything_and_sometimes_press_start(agent):
    game = play(agent=agent)
    game.run(6000)
    assert NONE in game.timeline.buttons
    assert any(buttons & START for buttons in game.timeline.buttons)


def test_a_seed_fixes_the_play_on_both_implementations():
    games = [play(fast=fast, seed=seed) for fast, seed in ((True, 1), (False, 1), (True, 2))]
    for game in games:
        game.run(400)
    assert games[0].timeline == games[1].timeline != games[2].timeline


@pytest.mark.parametrize("fast", [True, False])
@pytest.mark.parametrize("backtrack", ["none", "stack", "archive"])
def test_after_a_crash_it_backs_up_and_goes_on(fast, backtrack):
    class Reckless(Brain):
        def choose(self, machine):
            return Press(START | UP if self.rng.random() < 0.2 else A, 4)

    agent = Agent(Settings(agent="wideeyes", backtrack=backtrack), Reckless)
    game = Play(power_on(as_rom(crasher()), fast=fast), agent)
    game.run(300)
    assert game.frames == 300
    assert game.backtracks >= game.crashes > 0
    if backtrack == "none":
        assert {to for _, to in game.timeline.jumps()} == {0}


@pytest.mark.parametrize("highest", [50, float("nan")])
def test_only_remembered_frames_vote_also_after_a_resume(highest):
    settings = Settings(entropy=0, threshold=1, remember=20, voters=3)
    first, resumed = VoteBrain(settings, Random(0)), VoteBrain(settings, Random(0))
    for frame in range(30):
        first.learn(*((RIGHT, highest) if frame % 5 == 0 else (UP, 1)))
    resumed.recall(first.knowledge())
    for brain in (first, resumed):
        assert brain.choose(None).buttons == RIGHT
        for frame in range(20):
            brain.learn(*((LEFT, 5) if frame % 5 == 0 else (UP, 1)))
        assert brain.choose(None).buttons == LEFT
