"""The stream on the model of the game: new scenes, and facts that go from session to session."""

import multiprocessing
import time
from pathlib import Path

import pytest
from screens import eventually, hurried_stage

import piglet
from piglet.game import Fact, Facts
from piglet.gameboy import Start, load_rom
from piglet.goals import symbols_for
from piglet.milestones import Chronicle
from piglet.session.inputs import parse_inputs
from piglet.session.playback import Playback
from piglet.stream.ahead.campaign import Campaign
from piglet.stream.ahead.messages import Task
from piglet.stream.ahead.search import Search
from piglet.stream.director import Director, Game, Programme
from piglet.stream.live import rerun
from piglet.stream.shelf import Shelf
from piglet.stream.spotter import SceneLog

ROM = load_rom()
X, Y = (symbols_for(ROM.path)[name].address for name in ("wPlayerX", "wPlayerY"))
KNOWN = Facts(player_x=Fact(f"word({X})"), player_y=Fact(f"[{Y}]"))
SCORE = Fact("[$C0F0]")  # No experiment would choose it.
RANDOM = piglet.Settings(agent="random", seed=3)
_PATH = Path(__file__).parents[1] / "data/truffle-trot-walkthrough.txt"
WALKTHROUGH = parse_inputs(_PATH.read_bytes(), _PATH)


def test_each_level_is_a_new_scene_once_and_no_title_or_card_is():
    log = SceneLog()
    with Chronicle(ROM, facts=KNOWN) as chronicle:
        assert log.new_on(chronicle, bytes(600)) == []
        assert len(log.new_on(chronicle, WALKTHROUGH[:900])) == 1
        # Another attempt comes to the first level at another time.
        assert log.new_on(chronicle, bytes(200) + WALKTHROUGH[:900]) == []
        later = log.new_on(chronicle, WALKTHROUGH)
        areas = [each.frame for each in chronicle.story().milestones if each.kind == "area"]
    assert [frame for _, frame in later] == areas != []


def until_a_discovery():
    """A stage that stops at the first new scene, and meanwhile leaves time to find it."""

    def react(scene):
        time.sleep(0.01 * (scene.number > 400))
        if scene.mood == "excited":
            stage.stop()

    stage, scenes = hurried_stage(100, react)
    return stage, scenes


@pytest.mark.slow
def test_a_live_play_has_new_scenes_and_its_session_gives_a_replay_its_facts():
    stage, live = until_a_discovery()
    games = [Game(ROM.source, piglet.Settings(agent="wideeyes", seed=1))]
    director = Director(stage, Programme(games=games, ahead=False, shelf=Shelf()), None, print)
    director._learned[ROM.sha256] = KNOWN  # As after an earlier turn, which saves an inspection.
    director.run()
    (session,) = map(piglet.open_session, Shelf.folder.iterdir())
    assert session.facts == KNOWN
    stage, again = until_a_discovery()
    with Playback(session, as_played=True) as playback:
        rerun(stage, playback, as_played=True, loop=True)
    assert [len(scenes[-1].discoveries) for scenes in (live, again)] == [1, 1]
    assert not multiprocessing.active_children()


@pytest.mark.slow
def test_the_search_tells_its_story_from_facts_that_it_learns_and_carries_on():
    given, shelf = Facts(score=SCORE), Shelf(Path("kept"), session_frames=6000)
    search = Search(Task(ROM, piglet.Settings(), Start(), shelf, given=given), print)
    try:
        eventually(lambda: search.latest().frames > 6000 and search.latest().edition)
    finally:
        search.close()
    assert search.latest().edition.story.score_goal == SCORE.expression
    first, second, *_ = map(piglet.open_session, sorted(Path("kept").iterdir()))
    assert f"${X:04X}" in first.facts.player_x.expression
    assert first.facts.score == given.score and second.facts == first.facts


@pytest.mark.parametrize("frames", [100, 200], ids=["resumed", "full"])
def test_a_campaign_recaps_with_its_stored_facts(frames):
    campaign, stored = Campaign(Path("c"), 4, 200), KNOWN.corrected(Facts(score=SCORE))
    with campaign.begin(ROM, RANDOM, Start(), WALKTHROUGH[:600], print) as recording:
        recording.run(frames)
        recording.keep_facts(stored)
    search = Search(Task(ROM, RANDOM, Start(), campaign, recap=b""), print)
    try:
        assert eventually(lambda: search.latest().recap).story.score_goal == SCORE.expression
    finally:
        search.close()
