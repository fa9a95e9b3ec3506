"""A game becomes a task with no address given, and the vector environment plays it on threads."""

from pathlib import Path

import numpy as np
import pytest
from cartridges import BUTTONS, COUNTER, crasher, written

from piglet import PigletError, goals
from piglet.game import GameModel
from piglet.gameboy import load_rom
from piglet.gameboy.buttons import LEFT, RIGHT, START, UP, A

gymnasium = pytest.importorskip("gymnasium")
gym = pytest.importorskip("piglet.gym")

ID = "piglet.gym:Piglet-v0"
PLAYING, GAME_OVER = 3, 7
TROT = goals.symbols_for(load_rom().path, None)
ONWARDS = [RIGHT, RIGHT | A]


def truth(env, text):
    return goals.parse(text, TROT)(env.unwrapped.machine)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """The bundled game is studied once, and the tests find that in the cache."""
    path = tmp_path_factory.mktemp("task") / "task.toml"
    with gymnasium.make(ID, reward="score") as env:
        env.unwrapped.save_facts(path)
    return path


def episode(env, seed=0):
    rng, steps = np.random.default_rng(seed), []
    env.reset(seed=seed)
    while not (steps and (steps[-1][2] or steps[-1][3])):
        steps.append(env.step(int(rng.random() < 0.3)))
    return steps


@pytest.mark.slow
def test_an_episode_runs_from_play_to_a_game_over_and_pays_the_score(saved, monkeypatch):
    monkeypatch.delattr(GameModel, "study")
    with gymnasium.make(ID, start_from="play", reward="score", actions=ONWARDS) as env:
        for seed in range(3):
            _, info = env.reset(seed=seed)
            assert (truth(env, "wState"), info["lives"], info["score"]) == (PLAYING, 3, 0)
            steps = episode(env, seed)
            assert steps[-1][2] and steps[-1][4]["lives"] == 0
            assert sum(step[1] for step in steps) == truth(env, "word(wScore)") > 0
            assert steps[-1][4]["player_x"] == truth(env, "word(wPlayerX)")
            env.unwrapped.machine.run(bytes(200))
            assert truth(env, "wState") == GAME_OVER


def test_progress_pays_once_for_new_ground(saved):
    with gymnasium.make(ID, reward="progress", facts=saved, actions=[LEFT, RIGHT]) as env:
        for _ in range(2):
            env.reset(seed=0)
            out = sum(env.step(1)[1] for _ in range(15))
            state = env.unwrapped.clone_state()
            back, again = (sum(env.step(way)[1] for _ in range(8)) for way in (0, 1))
            assert out >= 3 and back + again <= 1
        env.reset(seed=0)
        env.unwrapped.restore_state(state)
        assert sum(env.step(way)[1] for way in [0] * 8 + [1] * 8) == back + again


def test_saved_facts_fix_the_task_and_can_be_corrected(saved, monkeypatch):
    with gymnasium.make(ID, reward="score", actions=ONWARDS) as env:
        expected = [step[1:] for step in episode(env)]
    monkeypatch.setenv("PIGLET_DATA", "another machine")
    monkeypatch.delattr(GameModel, "study")
    with gymnasium.make(ID, reward="score", actions=ONWARDS, facts=saved) as env:
        assert [step[1:] for step in episode(env)] == expected
    lines = [line for line in saved.read_text().splitlines() if not line.startswith("game_over")]
    Path("mine.toml").write_text("\n".join([*lines, 'game_over = "wLives == 2"']))
    with gymnasium.make(ID, reward="score", actions=ONWARDS, facts="mine.toml") as env:
        assert episode(env)[-1][4]["lives"] == 2


@pytest.mark.parametrize(
    ("lines", "asked", "named"),
    [
        ("score = false", {"reward": "score"}, "score is unknown.*goal.*score = .*facts file"),
        ("player_x = false\nplayer_y = false", {"reward": "progress"}, "player_x and player_y"),
        ('game_over = "1 +"', {}, "game_over"),
    ],
)
def test_a_missing_fact_is_named_with_how_to_supply_it(lines, asked, named):
    ends = "" if "game_over" in lines else "game_over = false"
    Path("known.toml").write_text(f'{lines}\n{ends}\nopening = [["start", 90]]')
    with pytest.raises(PigletError, match=named):
        gymnasium.make(ID, facts="known.toml", **asked)


@pytest.mark.parametrize("opening", ['[["jump", 1]]', '[["a", 0]]', '[["a", 300000]]', '"a"'])
def test_a_wrong_opening_is_refused(opening):
    Path("known.toml").write_text(f"opening = {opening}")
    with pytest.raises(PigletError, match=r"known\.toml.*opening"):
        gymnasium.make(ID, facts="known.toml")


def test_sticky_actions_come_late_as_often_as_asked_and_follow_the_seed():
    asked = {"addresses": [BUTTONS], "actions": [RIGHT, LEFT], "hold": 1, "goal": f"[{COUNTER}]"}
    with gymnasium.make(ID, rom=written(), repeat_action_probability=0.25, **asked) as env:
        plays = []
        for _ in range(2):
            env.reset(seed=0)
            plays.append([env.step(step // 10 % 2)[0].item() for step in range(4000)])
    late = np.array(plays[0][20:]).reshape(-1, 2, 10) != np.array([[1], [2]])
    assert plays[0] == plays[1]
    assert late[..., :2].mean(axis=(0, 1)) == pytest.approx([0.25, 0.25**2], abs=0.05)


def same_steps(arguments, threads, steps):
    ours = gym.PigletVectorEnv(num_envs=3, threads=threads, **arguments)
    theirs = gymnasium.make_vec(ID, 3, "sync", **arguments)
    assert ours.observation_space == theirs.observation_space
    pairs = [(ours.reset(seed=5), theirs.reset(seed=5))]
    theirs.action_space.seed(0)
    for _ in range(steps):
        actions = theirs.action_space.sample()
        pairs.append((ours.step(actions), theirs.step(actions)))
    ours.close()
    theirs.close()
    np.testing.assert_equal(*zip(*pairs, strict=True))
    return [step for step, _ in pairs[1:]]


@pytest.mark.parametrize(("observation", "threads"), [("ram", 1), ("ram", 2), ("pixels", 3)])
def test_the_vector_environment_gives_what_gymnasiums_own_does(saved, observation, threads):
    arguments = {"reward": "score", "facts": saved, "observation": observation, "hold": 20}
    arguments |= {"actions": ONWARDS, "repeat_action_probability": 0.5, "max_episode_steps": 25}
    steps = same_steps(arguments, threads, 60)
    assert sum(step[3].sum() for step in steps) == 6 and any(step[1].any() for step in steps)


def test_a_crash_ends_one_copys_episode_and_no_other():
    Path("boot.txt").write_text("........\n" * 80)
    arguments = {"rom": written(crasher()), "start_from": "boot.txt", "actions": [0, 0, UP | START]}
    steps = same_steps(arguments, 2, 12)
    assert any(0 < step[2].sum() < 3 and "crash" in step[4] for step in steps)


@pytest.mark.parametrize("actions", [[0], [0, 13], [-1, 0], [0.5, 1]])
def test_the_vector_environment_refuses_wrong_actions(actions):
    envs = gym.PigletVectorEnv(written(), 2)
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step([0, 0])
    envs.reset()
    with pytest.raises(gymnasium.error.InvalidAction):
        envs.step(actions)
    envs.close()
