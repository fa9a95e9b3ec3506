"""What viewers are told of a run: records, skips, recaps, the ending, the words and the map."""

import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageColor
from shows import PLAY, RUN, area, edition, in_turn, picture_of, showing
from test_stream_scenes import KNOWN, ROM, WALKTHROUGH

from piglet.agent import Agent, Play
from piglet.files import noting_inputs
from piglet.game import Fact, Facts
from piglet.gameboy import Start, power_on
from piglet.goals import symbols_for
from piglet.milestones import Chronicle, Milestone
from piglet.pictures.style import INK, SERIES
from piglet.settings import Settings
from piglet.stream.ahead.editor import Editor
from piglet.stream.ahead.messages import Report
from piglet.stream.ahead.records import RecordBook, finish

OTHER = RUN[::-1]


def ending(frame, run=RUN):
    last = Milestone(frame, "ending", None, "the ending")
    return edition(area(2, 1100), last, run=run[: frame + 120], ending=frame)


def test_the_opening_is_skipped_and_a_record_is_an_event_once():
    report, records = Report(edition=edition(area(2, 1100))), RecordBook(pytest.fail)
    with showing(records) as show:
        scenes = show.to_depth(report, 1200)
    assert len(scenes) < 500
    assert in_turn(scenes, "banner") == ["Skipping ahead", "New record: area 2"]
    assert (scenes[0].board, scenes[-1].mood) == (("None yet", "", "Next"), "excited")
    assert scenes[-1].board == ("Area 2", "set just now", "Next")
    assert [each.label for each in scenes[-1].discoveries] == ["2nd area", "1st area"]
    with showing(records) as show:
        assert in_turn(show.to_depth(report, 1200), "banner") == ["Skipping ahead"]


def test_a_record_that_was_skipped_still_has_its_own_picture():
    fourth = area(4, 3000)
    with showing() as show:
        scenes = show.to_depth(Report(edition=edition(fourth, setbacks=(range(1200, 5000),))), 5100)
    assert len(scenes) < 2000
    last = scenes[-1]
    assert last.banner == "New record: area 4"
    for shown in last.moment, last.discoveries[0]:
        assert np.array_equal(shown.picture, picture_of(fourth))


def test_a_slow_start_is_no_better_way_and_a_better_way_goes_back_a_little():
    with showing() as show:
        scenes = show.for_frames(Report(), 400)
        scenes += show.to_depth(Report(edition=edition(area(2, 1100), run=RUN[:2500])), 2500)
        assert not any("better way" in scene.line or "Rewind" in scene.banner for scene in scenes)
        scenes = show.to_depth(Report(edition=edition(area(2, 3000), run=OTHER)), 4500)
    assert any("better way" in scene.line for scene in scenes)
    assert 400 < len(scenes) < 1200  # The first area is not shown again.


def test_a_recap_ends_where_its_run_does_and_new_play_follows_at_once():
    recap = edition(area(2, 3000), area(3, 5000), run=RUN[:5200], kind="recap")
    report = Report(recap=recap, edition=edition(area(2, 3000), area(3, 4000), run=OTHER))
    with showing(recap_frames=600) as show:
        scenes = show.until(report, lambda: show.ahead.shows_new_play)
    assert len(scenes) < 800
    assert in_turn(scenes, "banner")[:3] == [
        "The story so far", "New record: area 2", "New record: area 3",
    ]  # fmt: skip
    assert (scenes[-2].totals["this run"], scenes[-2].board.record) == ("1:27", "Area 3")


def test_the_ending_is_an_event_that_ends_the_turn():
    report = Report(edition=ending(1500))
    with showing() as show:
        scenes = show.until(report, lambda: show.ahead.is_exhausted(report))
    assert (scenes[-10].banner, scenes[-10].line) == (
        "She finished the game!",
        "This run finished in 0:25.1",
    )
    assert scenes[-1].board.record == "Finished in 0:25.1"


@pytest.mark.slow
def test_a_campaign_shows_the_whole_run_and_then_beats_its_time():
    with showing(is_campaign=True) as show:
        show.to_depth(Report(edition=edition(area(2, 1100), run=OTHER[:2000])), 2000)
        show.to_depth(first := Report(edition=ending(2500)), 2620)
        again = show.until(first, lambda: len(show.ahead.route.shown) < 1000)
        again += show.to_depth(first, 1050)
        assert "quickest run so far, from the start" in " ".join(in_turn(again, "line"))
        quicker = Report(edition=ending(2000, OTHER))
        assert len(show.until(quicker, lambda: len(show.ahead.route.shown) < 1000)) > 1500
        last = show.to_depth(quicker, 2100)[-1]
    assert (last.banner, last.board.record) == (
        "New record: finished in 0:33.4",
        "Finished in 0:33.4",
    )


@cache
def real_edition():
    score = Fact(f"word({symbols_for(ROM.path)['wScore'].address})")
    facts = KNOWN.corrected(Facts(score=score))
    with Chronicle(ROM) as chronicle, power_on(ROM) as machine:
        play = Play(machine, Agent(Settings(seed=1, lessons=False)))
        play.run(8000)
        editor = Editor(chronicle, Start(), lambda: False)
        return editor.with_map(editor.read(facts, WALKTHROUGH[:2400]), play), facts


@pytest.fixture(scope="module")
def real_show():
    """Each scene with the machine's own score and place."""
    made, facts = real_edition()
    seen, symbols = [], symbols_for(ROM.path)
    with showing(rom=ROM) as show:
        memory = show.ahead._projector.machine.view
        while len(show.ahead.route.shown) < len(made.run):
            (scene,) = show.for_frames(Report(edition=made, facts=facts), 1)
            score, x = (memory()[symbols[name].address :][:2] for name in ("wScore", "wPlayerX"))
            seen.append((scene, int.from_bytes(score, "little"), int.from_bytes(x, "little")))
    return seen


@pytest.mark.slow
def test_the_record_is_never_less_than_the_score_on_the_screen(real_show):
    def record(scene):
        return int(scene.board.record.lower().partition("score ")[2].replace(",", "") or 0)

    scenes, scores, _ = zip(*real_show, strict=True)
    assert len(set(scores)) > 5
    assert all(record(scene) >= score for scene, score in zip(scenes[1:], scores, strict=False))


def test_the_words_fit_the_picture_and_say_that_she_is_a_program(real_show):
    scenes, _, places = zip(*real_show, strict=True)
    assert "title screen" in scenes[10].line and "computer program" in scenes[0].subtitle
    assert "bored" not in in_turn(scenes, "mood")
    said = [at for at, scene in enumerate(scenes[:-60]) if "heading right" in scene.line]
    assert len(said) > 600
    assert np.mean([places[at + 60] > places[at] for at in said]) > 0.9
    assert "CLOVER MEADOW" in scenes[600].dialogue


def test_the_map_has_her_place_her_way_and_more_and_more_attempts(real_show):
    def pixels(scene, colour):
        return np.argwhere((np.asarray(scene.map) == ImageColor.getrgb(colour)).all(axis=2))

    began = next(at for at, (scene, *_) in enumerate(real_show) if len(pixels(scene, INK)))
    early, late = (real_show[began + later][0] for later in (6, 150))
    assert pixels(late, INK)[:, 1].mean() > pixels(early, INK)[:, 1].mean() + 20
    for colour in SERIES[:2]:
        assert len(pixels(late, colour)) > len(pixels(early, colour)) + 50


def test_only_more_is_a_record_and_it_outlasts_the_stream_with_its_run(monkeypatch):
    book = RecordBook(pytest.fail, Path("r.json"))
    far, near = (Milestone(0, "distance", n, f"{n} screens") for n in (9, 3))
    entries = [(PLAY, 1), (far, 1), (near, 1), (area(2), 2), (far, 1), (near, 2), (area(2), 2)]
    assert [book.enter(*entry, RUN[:n]) for n, entry in enumerate(entries)] == [0, 1, 0, 1, 0, 1, 0]
    book.see_score(70, OTHER)
    book.save()
    later = time.time() + 7300
    monkeypatch.setattr(time, "time", lambda: later)
    again = RecordBook(pytest.fail, Path("r.json"))
    assert (again.words, again.age, again.run) == (
        "3 screens; score 70",
        "set 2 hours ago",
        RUN[:5],
    )


def test_a_quicker_ending_is_a_record_and_beats_a_guess():
    book, guess = RecordBook(pytest.fail), Milestone(9, "ending", None, "perhaps the ending")
    entries = guess, finish(900), finish(1000), finish(800), guess
    assert [book.enter(each, 1, b"") for each in entries] == [1, 1, 0, 1, 0]


def test_a_record_that_falls_after_a_restart_is_kept():
    for number in (2, 3):
        with noting_inputs():  # As every command does.
            assert RecordBook(pytest.fail, Path("r.json")).enter(area(number), number, b"")
    assert RecordBook(pytest.fail, Path("r.json")).words == "area 3"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        '{"records": [{"kind": "x"}], "fell_at": 1}',
        '{"records": [], "fell_at": 1, "run": "AAAA"}',
    ],
)
def test_damaged_records_are_set_aside(text):
    Path("r.json").write_text(text)
    notices = []
    assert RecordBook(notices.append, Path("r.json")).enter(area(2), 2, b"")
    assert len(notices) == 1 and "r.json.unread-1" in notices[0]
    assert Path("r.json.unread-1").read_text() == text
    assert RecordBook(pytest.fail, Path("r.json")).words == "area 2"


def test_a_distance_is_a_record_in_pixels_though_an_old_file_has_screens():
    book, old = RecordBook(pytest.fail), Milestone(0, "distance", 6, "6 screens")
    entries = [old, *(replace(old, pixels=pixels) for pixels in (900, 1130, 1250))]
    assert [book.enter(each, 1, b"") for each in entries] == [1, 0, 1, 1]


def test_only_a_new_area_renews_the_patience_of_a_show_that_runs_ahead():
    with showing() as show:
        show.to_depth(
            Report(edition=edition(area(2, 1100), Milestone(1150, "score", 5, "5"))), 1200
        )
    assert (show.stage.discoveries.count, show.stage.discoveries.frames_since) == (2, 101)
