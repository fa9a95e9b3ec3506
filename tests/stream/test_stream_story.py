"""Records, skips and recaps on screen, and a campaign's sessions."""

import shutil
import time
from dataclasses import replace
from pathlib import Path

import pytest
from cartridges import written
from screens import eventually, hurried_stage

import piglet
from piglet.agent.backtracker import Status
from piglet.files import noting_inputs
from piglet.gameboy import Start, load_rom, power_on
from piglet.milestones import Milestone, Story
from piglet.stream.ahead import Ahead
from piglet.stream.campaign import Campaign
from piglet.stream.director import Director, Game, Programme
from piglet.stream.narrator import Told
from piglet.stream.records import RecordBook
from piglet.stream.search import Report
from piglet.stream.shelf import Shelf

RANDOM = piglet.Settings(agent="random", seed=3)
RUN = bytes(range(1, 201)) * 30
PLAY = Milestone(1020, "play", None, "play began")


def area(number, frame=0):
    return Milestone(frame, "area", number, f"area {number}")


def told(*milestones, run=RUN):
    story = Story(
        (PLAY, *milestones), len(run), (range(1000, len(run)),), None, milestones[-1].frame
    )
    return Told(story, run)


def watch(*steps, records=None):
    """Shows each report until a depth, and gives the scenes."""
    stage, scenes = hurried_stage()
    rom = load_rom(written())
    with power_on(rom) as machine, power_on(rom) as straight:
        ahead = Ahead(stage, machine, RANDOM, records or RecordBook(pytest.fail), "Next")
        for report, depth in steps:
            while ahead.route.shown[:depth] != report.best[:depth]:
                ahead.step(report)
        straight.run(ahead.route.shown)
        assert machine.checksum() == straight.checksum()
    return scenes


def test_the_opening_is_skipped_and_a_record_is_an_event_once():
    report, records = Report(RUN, Status(), told=told(area(2, 1100))), RecordBook(pytest.fail)
    scenes = watch((report, 1200), records=records)
    assert len(scenes) < 500
    banners = [*dict.fromkeys(scene.banner for scene in scenes if scene.banner)]
    assert banners == ["Skipping ahead", "New record: area 2"]
    assert (scenes[0].board, scenes[-1].mood) == (("None yet", "", "Next"), "excited")
    assert scenes[-1].board == ("Area 2", "set just now", "Next")
    assert [each.label for each in scenes[-1].discoveries] == ["area 2", "play began"]
    assert not any("record" in scene.banner for scene in watch((report, 1200), records=records))


def test_a_long_way_back_after_a_game_over_is_skipped():
    story = replace(told(area(3, 1100)).story, setbacks=(range(1200, 5000),))
    scenes = watch((Report(RUN, Status(), told=Told(story, RUN)), 5100))
    assert len(scenes) < 2000
    assert "Skipping ahead" in {scene.banner for scene in scenes[-150:]}


def test_a_story_of_another_run_is_not_told():
    scenes = watch((Report(RUN, Status(), told=told(area(2, 1100), run=RUN[::-1])), 400))
    assert (len(scenes), any(scene.banner for scene in scenes)) == (400, False)


def test_viewers_at_the_title_are_taken_to_play_at_once():
    title = Report(bytes(5000), Status())
    scenes = watch((title, 100), (Report(RUN, Status(), told=told(area(2, 1100))), 1010))
    assert len(scenes) < 400


def test_a_recap_shows_the_milestones_and_little_between():
    recap = told(area(2, 5000))
    scenes = watch((Report(RUN, Status(), told=recap, recap=recap), 5300))
    assert len(scenes) < 30 * 60  # The recap is 25 s of the run's 88.
    assert (scenes[0].banner, len(scenes[-1].discoveries)) == ("The story so far", 2)


def test_only_more_is_a_record_and_it_outlasts_the_stream(monkeypatch):
    book = RecordBook(pytest.fail, Path("r.json"))
    far, near = (Milestone(0, "distance", n, f"{n} screens") for n in (9, 3))
    entries = [(PLAY, 1), (far, 1), (near, 1), (area(2), 2), (far, 1), (near, 2), (area(2), 2)]
    assert [book.enter(*entry) for entry in entries] == [0, 1, 0, 1, 0, 1, 0]
    later = time.time() + 7300
    monkeypatch.setattr(time, "time", lambda: later)
    again = RecordBook(pytest.fail, Path("r.json"))
    assert (again.words, again.age) == ("3 screens", "set 2 hours ago")


def test_a_record_that_falls_after_a_restart_is_kept():
    for number in (2, 3):
        with noting_inputs():  # As every command does.
            assert RecordBook(pytest.fail, Path("r.json")).enter(area(number), number)
    assert RecordBook(pytest.fail, Path("r.json")).words == "area 3"


@pytest.mark.parametrize("text", ["", "[]", '{"records": [{"kind": "x"}], "fell_at": 1}'])
def test_damaged_records_are_set_aside(text):
    Path("r.json").write_text(text)
    notices = []
    assert RecordBook(notices.append, Path("r.json")).enter(area(2), 2)
    assert len(notices) == 1 and "r.json.unread-1" in notices[0]
    assert Path("r.json.unread-1").read_text() == text
    assert RecordBook(pytest.fail, Path("r.json")).words == "area 2"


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


def test_the_released_campaign_goes_on_whole_with_its_record():
    shutil.copytree(Path(__file__).parents[1] / "data/released-1196615/campaign", "c")
    rom, campaign = load_rom("truffle-trot"), Campaign(Path("c"), 2048, None)
    before, notices = piglet.open_session(campaign.path(rom)), []
    stored = campaign.path(rom, ".records.json").read_bytes()

    def react(scene):
        eventually(lambda: director._searches[0].latest(0).recap)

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


def test_a_restarted_stream_recaps_its_campaign():
    rom, campaign = load_rom(), Campaign(Path("c"), 4, 10**6)
    with campaign.begin(rom, RANDOM, Start(), b"", print) as recording:
        recording.run(900)

    def react(scene):
        eventually(lambda: director._searches[0].latest(0).recap)

    stage, scenes = hurried_stage(1, react)
    programme = Programme(
        games=[Game(rom.source, RANDOM)], ahead=True, shelf=Shelf(Path("s")), campaign=campaign
    )
    director = Director(stage, programme, None, lambda notice: None)
    director.run()
    assert scenes[-1].banner == "The story so far"
    assert [path.name for path in Path().rglob("*.piglet")] == [recording.path.name]
    piglet.verify(piglet.open_session(recording.path))


def test_a_distance_is_in_pixels_on_its_thumbnail_and_as_a_record():
    def walk(pixels):
        far = Milestone(
            1100, "distance", pixels // 160, f"{pixels:,} pixels into the 1st area", pixels
        )
        last = watch((Report(RUN, Status(), told=told(far)), 1110), records=records)[-1]
        return last.discoveries[0].label, last.board.record

    records = RecordBook(pytest.fail)
    records.enter(Milestone(0, "distance", 6, "6 screens into the 1st area"), 1)  # An old file's.
    assert walk(900) == ("900 px in", "6 screens into the 1st area")
    assert walk(1130) == ("1,130 px in", "1,130 pixels into the 1st area")
    assert walk(1250) == ("1,250 px in", "1,250 pixels into the 1st area")


def test_only_a_new_area_renews_the_patience_of_a_show_that_runs_ahead():
    stage, _ = hurried_stage()
    report = Report(RUN, Status(), told=told(area(2, 1100), Milestone(1150, "score", 5, "score 5")))
    with power_on(load_rom(written())) as machine:
        ahead = Ahead(stage, machine, RANDOM, RecordBook(pytest.fail))
        while len(ahead.route.shown) < 1200:
            ahead.step(report)
    assert (stage.discoveries.count, stage.discoveries.frames_since) == (2, 100)
