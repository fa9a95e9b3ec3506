"""The brains of `piglet lab snake`, their training, and the command."""

import json
import sys
from pathlib import Path
from random import Random
from statistics import fmean

import numpy as np
import pytest
from PIL import Image

import piglet
from piglet.agent import Listener
from piglet.brains.bred import PolicyBrain
from piglet.brains.network import forward
from piglet.brains.policy import read_policy
from piglet.brains.senses import LANGUAGE
from piglet.gameboy import power_on
from piglet.lab.snake import breeding, dqn, experiment
from piglet.lab.snake.cartridge import (
    BREEDING_SEEDS,
    EXAM_SEEDS,
    GYM_SEEDS,
    ROM,
    Speed,
    State,
    as_policy,
    deal,
    read,
)
from piglet.lab.snake.exam import Exam
from piglet.lab.snake.planners import CYCLE, AStar, Cycle, Shortcuts
from piglet.lab.snake.rules import CELLS, MOST_APPLES, NEIGHBOURS, PAD, PATIENCE, WALL, Game
from piglet.trees import read_tree

SMALL = breeding.Budget(population=12, generations=3, games=3, final_games=3)
CHAMPIONS = [f"apple-snake-{learner}" for learner in experiment.LEARNERS]


def examine(player, seeds):
    with power_on(ROM) as machine:
        return list(Exam(machine, seeds).play(player))


def finish(planner, game, after_a_meal=lambda: None):
    while not game.over:
        game.press(PAD[NEIGHBOURS[game.body[-1]].index(planner.step(game.body, game.apple))])
        if not game.hunger and not game.over:
            after_a_meal()
    return game


def test_the_cycle_visits_every_cell_once_and_closes():
    assert sorted(CYCLE) == list(range(CELLS))
    assert all(CYCLE[place - 1] in NEIGHBOURS[cell] for place, cell in enumerate(CYCLE))


def test_shortcuts_fill_the_board_in_three_fifths_of_the_moves():
    plain, short = ([finish(kind, Game(seed)) for seed in range(20)] for kind in (Cycle, Shortcuts))
    assert {game.apples for game in plain + short} == {MOST_APPLES}
    assert sum(game.moves for game in short) <= 0.6 * sum(game.moves for game in plain)


@pytest.mark.parametrize("spite", [0.2, 0.5, 0.9])
def test_shortcuts_survive_apples_dropped_in_their_way(spite):
    """Growing on every move, just behind the tail, is what kills a careless shortcut."""
    rng, game = Random(0), Game(1)

    def move_the_apple():
        place = CYCLE.index(game.body[-1])
        free = [cell for cell in CYCLE[place:] + CYCLE[:place] if cell not in game.body]
        game.apple = free[0] if rng.random() < spite else free[-1]

    assert finish(Shortcuts, game, move_the_apple).apples == MOST_APPLES


def test_a_star_takes_a_shortest_path():
    def distance(start, apple, closed):
        reached, moves = {start}, 0
        while reached and apple not in reached:
            closed = closed | reached
            reached = {near for cell in reached for near in NEIGHBOURS[cell]} - closed
            moves += 1
        return moves if reached else None

    game, detours = Game(3), 0
    while not game.over:
        head, closed = game.body[-1], {*list(game.body)[1:], WALL}
        step = AStar.step(list(game.body), game.apple)
        if shortest := distance(head, game.apple, closed):
            assert distance(step, game.apple, closed) == shortest - 1
            detours += shortest > distance(head, game.apple, {WALL})
        game.press(PAD[NEIGHBOURS[head].index(step)])
    assert detours


def test_a_snake_that_circles_is_stopped():
    (result,) = examine(as_policy(read_tree(LANGUAGE, "(press a)")), [200])
    assert (result.ending, result.moves) == ("starved", PATIENCE)


@pytest.mark.parametrize("breed", [breeding.breed_network, breeding.breed_tree])
def test_breeding_follows_its_seed(breed):
    assert breed(1, SMALL) == breed(1, SMALL) != breed(2, SMALL)


def test_breeding_improves_on_its_first_generation():
    first, later = (
        breeding.breed_network(0, breeding.Budget(30, generations, 3, 5)) for generations in (1, 10)
    )
    unseen = EXAM_SEEDS[:10]
    before, after = (fmean(breeding.apples(p.genome, unseen)) for p in (first, later))
    assert after > before + 3


def test_no_learner_trains_on_the_exam():
    assert not set(EXAM_SEEDS) & {*GYM_SEEDS, *BREEDING_SEEDS}
    with dqn.environment() as env:
        dealt = set()
        for seed in range(30):
            env.reset(seed=seed)
            env.step(1)
            assert read(env.unwrapped.machine, "wState") == State.PLAYING
            dealt.add(read(env.unwrapped.machine, "wSeed", 2))
    assert len(dealt) > 20
    assert dealt <= set(GYM_SEEDS)


@pytest.mark.parametrize("name", CHAMPIONS)
def test_a_champion_eats_on_the_cartridge_what_it_eats_in_the_model(name):
    policy, games = read_policy(name), EXAM_SEEDS[:5]
    assert policy.sha256 == ROM.sha256
    eaten = [result.apples for result in examine(policy, games)]
    assert eaten == breeding.apples(policy.genome, games)
    assert fmean(eaten) >= 15


def test_a_policy_plays_the_same_game_at_a_slower_speed():
    policy = read_policy("apple-snake-network")
    (quick,) = examine(policy, [200])
    brain = PolicyBrain(piglet.Settings(), Random(0), policy)
    with power_on(ROM) as machine:
        machine.restore(*deal(machine, Speed.BRISK, [200]))
        for _ in range(4 * (quick.moves + 1)):
            machine.tick(brain.choose(machine).buttons)
        assert (read(machine, "wApples"), read(machine, "wMoves", 2)) == (quick.apples, quick.moves)


@pytest.mark.parametrize("brain", ["apple-snake-dqn", Shortcuts])
def test_a_brain_finds_its_way_from_power_on(brain):
    class Best(Listener):
        apples = 0

        def on_finish(self, play):
            self.apples = read(play.machine, "wBest")

    name, kind = (brain, None) if isinstance(brain, str) else (None, brain)
    settings, best = piglet.Settings(brain=name, backtrack="none"), Best()
    piglet.play("apple-snake", settings, frames=1800, brain=kind, listeners=[best])
    assert best.apples >= 8


def test_a_q_network_plays_without_pytorch_as_it_did_with_it(monkeypatch):
    pytest.importorskip("stable_baselines3", reason="stable-baselines3 is not installed")
    torch, export, gaps = pytest.importorskip("torch"), dqn.as_network, []
    seen = np.random.default_rng(0).uniform(-1, 1, (5, 10)).astype(np.float32)

    def compared(model):
        wired = export(model)
        ours = [forward(wired.network.layers(), row) for row in seen]
        gaps.append(abs(model.q_net(torch.from_numpy(seen)).detach().numpy() - ours).max())
        return wired

    monkeypatch.setattr(dqn, "as_network", compared)
    policy = dqn.train_dqn(0, steps=600)
    assert max(gaps) < 0.005
    assert policy.genome.network.sizes == (10, 32, 32, 3)
    (result,) = examine(policy, [200])
    assert [result.apples] == breeding.apples(policy.genome, [200])


def test_what_is_bred_is_saved_as_policies():
    plan = experiment.Plan(1, 100, save=Path("kept"), network=SMALL, tree=SMALL)
    report = experiment.run(5, plan)
    brains, table = report.figures["brains"], report.parts[0]
    assert [float(row[2]) for row in table.rows] == [row["mean_apples"] for row in brains.values()]
    assert [brains[learner]["shipped"] for learner in ("network", "tree", "dqn")] == [0, 0, 1]
    assert read_policy("kept/apple-snake-tree.json") == breeding.breed_tree(5, SMALL)
    assert read_policy("kept/apple-snake-network.json").kind == "network"


QUICK = ("lab", "snake", "--seed", 1, "--shipped", "--games", 1, "--explorer-frames", 600)


def test_the_command_gives_figures_and_a_picture(piglet_command):
    status, output, _ = piglet_command(*QUICK, "--json")
    figures = json.loads(output)
    brains = figures["brains"]
    assert status == 0
    assert list(brains) == ["cycle", "shortcuts", "a_star", "network", "dqn", "tree", "explorer"]
    assert brains["cycle"]["apples"] == brains["shortcuts"]["apples"] == [MOST_APPLES]
    assert brains["shortcuts"]["moves"] == [finish(Shortcuts, Game(*figures["games"])).moves]
    assert Image.open(figures["picture"]).width > 7 * 160


def test_bad_requests_are_refused_before_any_work(refusal, monkeypatch):
    Path("apple-snake-tree.json").write_text("mine")
    assert "--overwrite" in refusal("lab", "snake", "--save", ".")
    assert "nothing to --save" in refusal("lab", "snake", "--shipped", "--save", ".")
    assert "--games" in refusal("lab", "snake", "--games", 0)
    monkeypatch.setitem(sys.modules, "stable_baselines3", None)
    assert "pip install '.[rl]'" in refusal("lab", "snake", "--train-dqn")
