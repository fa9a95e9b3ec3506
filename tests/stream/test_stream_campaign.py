"""A campaign's sessions, and how it goes on after a restart."""

import os
import shutil
from pathlib import Path

import pytest
from cartridges import cartridge, written
from screens import eventually, hurried_stage
from shows import area, in_turn
from test_stream_scenes import KNOWN, WALKTHROUGH

import piglet
from piglet.gameboy import Start, load_rom
from piglet.stream.ahead.campaign import Campaign
from piglet.stream.ahead.messages import Task
from piglet.stream.ahead.records import RecordBook
from piglet.stream.ahead.search import Search
from piglet.stream.director import Director, Game, Programme
from piglet.stream.shelf import Shelf
from piglet.verdicts.judgement import Judgement

RANDOM = piglet.Settings(agent="random", seed=3)


def test_a_campaign_goes_on_and_keeps_its_best_run_when_full_or_killed():
    rom, campaign = load_rom(written()), Campaign(Path("c"), 4, 500)

    def turn(frames):
        with campaign.begin(rom, RANDOM, Start(), b"", print) as recording:
            if frames:
                recording.run(frames)
        return piglet.open_session(recording.path)

    assert len(turn(300).timeline) == 300
    full = turn(300)
    assert len(full.timeline) == 600
    assert len(turn(0).timeline) == 0  # As if killed before the best run was written again.
    after = turn(10)
    assert after.timeline.inputs(after.origin) == full.timeline.inputs(full.best)
    assert len(list(Path("c").iterdir())) == 2
    with pytest.raises(piglet.PigletError, match="another model"):
        campaign.begin(rom, RANDOM, Start("cgb"), b"", print)


def test_a_campaign_names_the_session_that_it_deletes():
    rom, campaign, notices = load_rom(written()), Campaign(Path("c"), 4, 100), []
    for deleted in (0, 0, 1):
        with campaign.begin(rom, RANDOM, Start(), b"", notices.append) as recording:
            recording.run(100)
        previous = campaign.path(rom, ".previous.piglet")
        assert notices.count(f"deleted the old {previous} to stay within --disk") == deleted


@pytest.mark.slow
def test_the_released_campaign_goes_on_whole_with_its_record():
    shutil.copytree(Path(__file__).parents[1] / "data/released-1196615/campaign", "c")
    rom, campaign = load_rom("truffle-trot"), Campaign(Path("c"), 2048, None)
    before, notices = piglet.open_session(campaign.path(rom)), []
    stored = campaign.path(rom, ".records.json").read_bytes()

    def react(scene):
        eventually(lambda: director._searches[0].latest().recap)

    stage, scenes = hurried_stage(0.1, react)
    games = [Game(rom.source, piglet.Settings())]
    programme = Programme(games=games, ahead=True, shelf=Shelf(Path("s")), campaign=campaign)
    director = Director(stage, programme, None, notices.append)
    director.run()
    assert (scenes[-1].board.record, scenes[-1].banner) == ("Score 100", "The story so far")
    assert notices[1] == f"recording {campaign.path(rom)}"
    assert all("every frame is kept" in notice for notice in notices[2:])  # The search has changed.
    assert campaign.path(rom, ".records.json").read_bytes() == stored
    after = piglet.open_session(campaign.path(rom))
    assert after.timeline.inputs(before.best) == before.timeline.inputs(before.best)
    assert len(after.timeline) >= len(before.timeline) > 10_000
    assert len(list(Path("c").iterdir())) == 2


@pytest.mark.slow
def test_a_short_turn_recaps_the_run_that_set_the_record_and_still_has_new_play():
    rom, campaign = load_rom(), Campaign(Path("c"), 4, 10**6)
    with campaign.begin(rom, RANDOM, Start(), b"", print) as recording:
        recording.run(900)
        recording.keep_facts(KNOWN)
    RecordBook(pytest.fail, campaign.path(rom, ".records.json")).enter(
        area(2), 2, WALKTHROUGH[:2400]
    )

    def react(scene):
        report = director._searches[0].latest
        eventually(lambda: report().recap)
        if scene.number > 1:
            eventually(lambda: report().edition)
        if scene.title == "OTHER":
            stage.stop()

    stage, scenes = hurried_stage(30, react)
    games = [Game(str(written(cartridge(title=b"OTHER"))), RANDOM), Game(rom.source, RANDOM)]
    with campaign.begin(load_rom(games[0].source), RANDOM, Start(), b"", print):
        pass
    programme = Programme(games=games, ahead=True, shelf=Shelf(), campaign=campaign, each=6)
    (director := Director(stage, programme, None, print)).run()
    recap = [scene for scene in scenes if scene.banner == "The story so far"]
    assert recap[-1].found == 2 and len(recap) < 300
    assert in_turn(scenes, "title") == [rom.title, "OTHER"]
    assert len(scenes) - recap[-1].number >= 6 * 59
    piglet.verify(piglet.open_session(recording.path))


def test_a_restart_goes_on_with_the_game_after_the_last_one_played():
    sources = [str(written(cartridge(title=name.encode()), name)) for name in "ABC"]
    campaign = Campaign(Path("c"), 4, None)
    assert campaign.next_turn(sources) == 0
    for turn, source in enumerate([*sources, sources[0]], 1):
        with campaign.begin(load_rom(source), RANDOM, Start(), b"", print) as recording:
            os.utime(recording.path, (turn, turn))
        assert campaign.next_turn([*sources, "gone.gb"]) == sources.index(source) + 1


@pytest.mark.slow
def test_a_finished_campaign_shows_its_ending_again_and_shortens_it():
    rom, campaign = load_rom(), Campaign(Path("c"), 99, None)
    with campaign.begin(
        rom, piglet.Settings(), Start(), WALKTHROUGH + bytes(600), print
    ) as recording:
        recording.keep_facts(KNOWN)
        recording.run(0)
        recording.keep_judgement(
            Judgement(verdict="finished", best=recording.play.best, played=0, moment=0)
        )
    search = Search(Task(rom, piglet.Settings(), Start(), campaign, recap=b""), print)
    try:
        first = eventually(lambda: search.latest().edition)
        eventually(lambda: search.latest().edition.ending < first.ending)
        assert search.latest().recap is None
    finally:
        search.close()
    session = piglet.open_session(campaign.path(rom))
    assert session.present_judgement.verdict == "finished"
    assert session.timeline.depth(session.best) < len(first.run)
