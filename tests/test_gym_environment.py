from pathlib import Path

import numpy as np
import pytest
from cartridges import BUTTONS, COUNTER, crasher, written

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
    assert sum(step[1] for step in steps) > 0


def test_a_crash_ends_the_episode(booted):
    booted["rom"] = written(crasher())
    with gymnasium.make(ID, actions=[0, UP | START], **booted) as env:
        env.reset(seed=0)
        _, _, terminated, _, info = env.step(1)
        assert terminated
        assert "illegal opcode" in info["crash"]
        env.reset()
        assert not env.step(0)[2]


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
    "wrong", [{"observation": "sound"}, {"addresses": [70000]}, {"actions": []}, {"hold": 0}]
)
def test_wrong_arguments_are_named(wrong):
    with pytest.raises(PigletError, match=next(iter(wrong))):
        gymnasium.make(ID, **wrong)
