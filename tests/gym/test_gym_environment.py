import copy
import pickle
from pathlib import Path

import numpy as np
import pytest
from cartridges import BUTTONS, COUNTER, cartridge, crasher, written

from piglet import PigletError
from piglet.gameboy import has_fast_path
from piglet.gameboy.buttons import LEFT, RIGHT, START, UP

gymnasium = pytest.importorskip("gymnasium")
checker = pytest.importorskip("gymnasium.utils.env_checker")

ID = "piglet.gym:Piglet-v0"


@pytest.fixture
def booted():
    Path("boot.txt").write_text("........\n" * 80)
    return {"rom": written(), "start_from": "boot.txt"}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("observation", ["ram", "pixels"])
def test_it_passes_gymnasiums_checker(observation, booted):
    with gymnasium.make(ID, observation=observation, **booted) as env:
        checker.check_env(env.unwrapped)
        assert env.unwrapped.machine.fast_path == has_fast_path()


def test_actions_reach_the_game_and_the_goal_is_the_reward(booted):
    chosen = {"addresses": [BUTTONS], "actions": [RIGHT, LEFT], "hold": 5, "max_delay": 0}
    with gymnasium.make(
        ID, goal=f"[{COUNTER}]", until=f"[{BUTTONS}] == 2", **chosen, **booted
    ) as env:
        env.reset(seed=0)
        steps = [env.step(action)[:3] for action in (0, 1)]
    assert [(seen.tolist(), *rest) for seen, *rest in steps] == [([1], 5, False), ([2], 5, True)]


def test_pixels_show_the_game_and_novelty_is_the_default_reward():
    with gymnasium.make(ID, observation="pixels", render_mode="rgb_array") as env:
        env.reset(seed=0)
        steps = [env.step(0) for _ in range(40)]
        assert np.array_equal(steps[-1][0], env.render())
    assert len(np.unique(steps[-1][0])) > 8
    rewards = {}
    for interest in ("novelty", "changes"):
        with gymnasium.make(ID, interest=interest) as env:
            env.reset(seed=0)
            rewards[interest] = [env.step(0)[1] for _ in steps]
    assert [step[1] for step in steps] == rewards["novelty"] != rewards["changes"]


def test_a_crash_ends_the_episode(booted):
    booted["rom"] = written(crasher())
    with gymnasium.make(ID, actions=[0, UP | START], **booted) as env:
        env.reset(seed=0)
        _, _, terminated, _, info = env.step(1)
        assert terminated
        assert "illegal opcode" in info["crash"]
        env.reset()
        assert not env.step(0)[2]


def test_each_delay_of_reset_reaches_the_game():
    with gymnasium.make(ID, rom=written(), addresses=[COUNTER], max_delay=5) as env:
        assert len({env.reset(seed=seed)[0].item() for seed in range(40)}) >= 5
    with gymnasium.make(ID) as env:
        assert len({env.reset(seed=seed)[0].tobytes() for seed in range(40)}) >= 15


def test_until_counts_from_when_it_is_first_false(booted):
    with gymnasium.make(ID, until=f"[{BUTTONS}] == 0", actions=[0, RIGHT], **booted) as env:
        for _ in range(2):
            env.reset()
            unarmed = env.unwrapped.clone_state()
            assert [env.step(action)[2] for action in (0, 1, 0)] == [False, False, True]
        env.unwrapped.restore_state(unarmed)
        assert not env.step(0)[2]


@pytest.mark.parametrize("number", [np.uint8, np.float32, float])
def test_whole_numbers_of_any_type_play_the_same(number, booted):
    seen = []
    for kind in (int, number):
        chosen = {"max_delay": kind(255), "hold": kind(255), "actions": np.array([0, RIGHT], kind)}
        with gymnasium.make(ID, addresses=[float(COUNTER), BUTTONS], **chosen, **booted) as env:
            env = env.unwrapped
            seen.append((env.reset(seed=kind(3))[0].tolist(), env.step(kind(1))[0].tolist()))
    assert seen[0] == seen[1] and seen[0][1][1] == 1


REWARDS = [{"goal": "[$C002]"}, {"interest": "novelty"}, {"interest": "changes"}]
REWARDS += [{"interest": "coverage"}] * has_fast_path()


def future(env, actions=(1, 4, 11, 0, 4, 7)):
    return [(seen.tobytes(), *rest) for seen, *rest in map(env.step, actions)]


@pytest.mark.parametrize("reward", REWARDS, ids=str)
def test_a_restored_state_and_any_copy_have_the_same_future(reward, booted):
    with gymnasium.make(ID, until="[$C001] == 1", **reward, **booted) as env:
        env.reset(seed=0)
        future(env, (2, 3))
        state = env.unwrapped.clone_state()
        Path("boot.txt").unlink()  # A copy needs no file.
        copies = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
        expected = future(env)
        for _ in range(2):
            env.unwrapped.restore_state(state)
            assert future(env) == expected
        next_episode = env.reset()[0]
        for other in copies:
            assert future(other) == expected
            assert np.array_equal(other.reset()[0], next_episode)
            other.close()


def test_a_state_brings_back_the_picture_and_if_asked_the_generator(booted):
    with gymnasium.make(ID, observation="pixels", render_mode="rgb_array", **booted) as env:
        env = env.unwrapped
        env.reset(seed=0)
        picture, state = env.step(4)[0], env.clone_state(include_rng=True)
        expected, draw = future(env), env.np_random.random()
        assert not np.array_equal(env.render(), picture)
        env.restore_state(state)
        assert np.array_equal(env.render(), picture)
        assert (future(env), env.np_random.random()) == (expected, draw)


def test_a_foreign_state_is_refused_and_changes_nothing(booted):
    with gymnasium.make(ID, **booted) as env, gymnasium.make(ID) as other:
        env.reset(seed=0)
        before = env.unwrapped.machine.checksum()
        for state in (other.unwrapped.clone_state(), b"text"):
            with pytest.raises(PigletError, match="the same ROM"):
                env.unwrapped.restore_state(state)
        assert env.unwrapped.machine.checksum() == before


@pytest.mark.skipif(not has_fast_path(), reason="coverage needs the compiled engine")
def test_coverage_pays_once_an_episode_for_a_new_branch(booted):
    booted["rom"] = written(cartridge("78 FE 01 20 02 18 00"))  # Right alone takes a detour.
    with gymnasium.make(ID, interest="coverage", actions=[0, RIGHT, LEFT], **booted) as env:
        for _ in range(2):
            env.reset()
            rewards = [env.step(action)[1] for action in (0, 0, 2, 1, 0, 1)]
            assert [reward > 0 for reward in rewards] == [True, False, False, True, False, False]


def test_coverage_is_refused_without_the_engine(monkeypatch):
    monkeypatch.setenv("PIGLET_PORTABLE", "1")
    with pytest.raises(PigletError, match="C compiler"):
        gymnasium.make(ID, interest="coverage")


@pytest.mark.slow
def test_vector_environments_agree(booted):
    booted["start_from"] = Path("boot.txt").absolute()
    seen = []
    for mode, extra in (("sync", {}), ("async", {"context": "spawn"})):
        envs = gymnasium.make_vec(ID, 2, mode, extra, max_episode_steps=3, **booted)
        envs.reset(seed=1)
        seen.append(np.array([envs.step(np.array([3, 4]))[0] for _ in range(6)]))
        envs.close()
    assert np.array_equal(*seen)
    assert not np.array_equal(seen[0][:, 0], seen[0][:, 1])


@pytest.mark.parametrize(
    "wrong",
    [
        {"observation": "sound"},
        {"addresses": [70000]},
        {"actions": []},
        {"hold": 0},
        {"hold": 1.5},
        {"model": "gba"},
        {"interest": "fun"},
    ],
)
def test_wrong_arguments_are_named(wrong):
    with pytest.raises(PigletError, match=next(iter(wrong))):
        gymnasium.make(ID, **wrong)


def test_the_goal_and_the_end_may_name_facts(booted):
    Path("known.toml").write_text(f'score = "[{COUNTER}]"\nlives = "1 - [{BUTTONS}]"')
    named = {"goal": "score", "until": "lives == 0", "facts": "known.toml"}
    with gymnasium.make(ID, actions=[0, RIGHT], max_delay=0, **named, **booted) as env:
        env.reset()
        assert [env.step(action)[1:3] for action in (0, 1)] == [(4, False), (4, True)]
