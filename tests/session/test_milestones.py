"""Milestones, judged on the bundled platformer, whose memory says what really happened.

The facts are given here, from the game's symbols. The tests in tests/game are about finding them.
"""

import io
import json
from pathlib import Path

import av
import numpy as np
import pytest
from cartridges import IDLE, as_rom, cartridge, written
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import piglet
from piglet import Settings, export, goals, open_session
from piglet.api.finishing import Budget
from piglet.cli.dashboard import Dashboard
from piglet.game import Fact, Facts
from piglet.gameboy import FRAME_RATE, load_rom, power_on
from piglet.gameboy.buttons import LEFT, START
from piglet.milestones import Chronicle, Milestone, Story
from piglet.milestones.highlights import highlights
from piglet.milestones.story import ordinal
from piglet.session.inputs import format_inputs, parse_inputs
from piglet.session.playback import Playback
from piglet.stream.replay.viewer import Viewer

WALKTHROUGH = Path(__file__).parents[1] / "data/truffle-trot-walkthrough.txt"
WIN = parse_inputs(WALKTHROUGH.read_bytes(), WALKTHROUGH)
ROM = load_rom()
SYMBOLS = goals.symbols_for(ROM.path, None)
TRUTHS = {
    "player_x": "word(wPlayerX)",
    "player_y": "[wPlayerY]",
    "score": "word(wScore)",
    "lives": "[wLives]",
}
FACTS = Facts(**{name: Fact(goals.parse(text, SYMBOLS).text) for name, text in TRUTHS.items()})


def story_of(inputs, rom=ROM, facts=FACTS):
    with Chronicle(rom, facts=facts) as chronicle:
        chronicle.read(inputs)
        return chronicle.story()


def value(expression, frame):
    with power_on(ROM) as machine:
        machine.run(WIN[:frame])
        return goals.parse(expression, SYMBOLS)(machine)


def record(inputs, **options):
    Path("a.txt").write_text(format_inputs(inputs, []))
    Path("a.toml").write_text("".join(f'{name} = "{text}"\n' for name, text in TRUTHS.items()))
    options = {"frames": 1, "start_from": "a.txt", "out": "a.piglet", "facts": "a.toml"} | options
    return piglet.play(settings=Settings(agent="random"), **options)


@pytest.fixture(scope="module")
def won():
    return story_of(WIN)


def test_each_level_is_an_area_and_the_ending_is_called_a_guess(won):
    areas = [each for each in won.milestones if each.kind in ("play", "area")]
    assert [each.words for each in areas] == ["play began", "2nd area", "3rd area", "4th area"]
    assert [value("wLevel", each.frame) - value("wLevel", 500) for each in areas] == [0, 1, 2, 3]
    assert won.milestones[-1].words == "perhaps the ending"
    score = value("word(wScore)", len(WIN))
    assert won.headline == f"perhaps the ending; 4th area; score {score:,}"


def test_areas_and_the_ending_need_no_facts():
    assert story_of(WIN, facts=None).headline == "perhaps the ending; 4th area"


def test_the_score_is_the_games_own_and_its_goal_reads_it(won):
    scores = [each for each in won.milestones if each.kind == "score"]
    assert len(scores) >= 2
    for each in scores:
        assert each.value == value("word(wScore)", each.frame) == value(won.score_goal, each.frame)


def test_a_game_over_is_no_ending(won):
    third = next(each.frame for each in won.milestones if each.words == "3rd area")
    lost = story_of(WIN[:third] + bytes([8]) * 3000)
    assert lost.play[-1].stop < lost.frames - 300
    assert [each.kind for each in lost.records] == ["area", "score"]
    assert (lost.deaths, lost.game_overs) == (value("wLives", third), 1)


def test_titles_and_pauses_are_not_play():
    assert story_of(bytes(900)) == Story(frames=900)
    idle = story_of(bytes(range(256)) * 3, as_rom(cartridge(IDLE)), None)
    assert idle.headline == "no play found"
    paused = story_of(WIN[:600] + bytes([START] * 4 + [LEFT] * 600))
    assert 560 <= paused.play[-1].stop <= 640


def test_reading_in_parts_and_after_other_runs_changes_nothing():
    with Chronicle(ROM, facts=FACTS) as chronicle:
        for detour in (WIN[:1300] + bytes([LEFT]) * 900, WIN[:1200], WIN[:2500]):
            while not chronicle.read(detour, 450):
                assert chronicle.frames < len(detour)
        assert chronicle.story() == story_of(WIN[:2500])
        assert chronicle.story().reached("area") == 2


def test_a_picture_is_the_same_whatever_was_asked_before():
    frames, detour = (500, 501, 700, 600, 600, 650), WIN[:640] + bytes([LEFT]) * 60
    with Chronicle(ROM) as chronicle, power_on(ROM) as machine:
        power = machine.snapshot()
        for inputs, asked in ((WIN[:700], frames), (detour, (690,))):
            chronicle.read(inputs)
            for frame in asked:
                machine.restore(power)
                machine.run(inputs[: frame - 1])
                machine.tick(inputs[frame - 1], render=True)
                assert np.array_equal(chronicle.picture(frame), machine.picture()), frame


def test_ordinals():
    words = "1st 2nd 3rd 4th 11th 12th 21st 113th 1,002nd"
    assert " ".join(map(ordinal, (1, 2, 3, 4, 11, 12, 21, 113, 1002))) == words


def test_the_summary_and_info_lead_with_them(piglet_command):
    summary = record(WIN[:2500])
    assert "2nd area; score" in summary.reached
    facts = json.loads(piglet_command("info", "a.piglet", "--json")[1])
    assert tuple(Milestone(**each) for each in facts["milestones"]) == summary.milestones
    lines = piglet_command("info", "a.piglet")[1].splitlines()
    assert summary.reached in "".join(lines[:5])
    assert any(line.endswith(f"--goal '{summary.score_goal}'") for line in lines)


def test_info_tells_the_rest_without_the_rom(piglet_command):
    piglet.play(written(), Settings(agent="random"), frames=10, out="a.piglet")
    Path("test.gb").unlink()
    status, output, errors = piglet_command("info", "a.piglet", "--json")
    assert (status, json.loads(output)["milestones"]) == (0, None)
    assert "no milestones" in errors


def test_the_dashboard_shows_them():
    screen = io.StringIO()
    with Dashboard(screen, Budget.of(10, None)) as dashboard:
        record(WIN[:1500], frames=10, listeners=[dashboard])
    assert "score" in screen.getvalue()


def test_the_replay_window_steps_between_them():
    marks = record(WIN[:900]).milestones
    with Playback(open_session("a.piglet")) as playback:
        playback.prepare_seeking()
        viewer = Viewer(playback, marks)
        assert viewer.draw() != Viewer(playback).draw()
        viewer.press("n")
        assert playback.position == marks[0].frame
        viewer.press("end")
        viewer.press("p")
        assert playback.position == max(m.frame for m in marks if m.frame < 901 - FRAME_RATE)


@given(
    st.lists(st.integers(1, 2000), min_size=2, max_size=40, unique=True),
    st.lists(st.integers(0, 10**6), min_size=1, max_size=30),
    st.integers(170, 4000),
)
def test_highlights_fit_their_time_and_end_on_the_furthest(edges, picks, budget):
    edges = sorted(edge * 20 for edge in edges)
    play = tuple(map(range, edges[::2], edges[1::2]))
    frames = [frame + 1 for stretch in play for frame in stretch]
    marks = sorted(frames[pick % len(frames)] for pick in picks)
    story = Story(
        tuple(Milestone(at, "area", 2, "") for at in marks), 40_000, play, None, marks[-1]
    )
    clips = highlights(story, budget)
    assert 0 < sum(map(len, clips)) <= budget
    assert marks[0] - 1 in clips[0] or clips[0].stop < marks[0]
    assert any(marks[-1] - 1 in clip for clip in clips)
    assert clips[-1].stop <= marks[-1] + 4 * FRAME_RATE


def test_highlights_leave_out_the_opening(won):
    shown = np.concatenate(highlights(won, 3400))
    assert shown[0] >= won.play[0].start
    assert np.isin(shown, np.concatenate(won.play)).mean() > 0.9
    assert highlights(Story(frames=5000), 3400) == [range(1600, 5000)]


@pytest.mark.parametrize(("name", "side"), [("a.mp4", 640), ("a.gif", 320)])
def test_a_video_of_highlights_has_a_card_and_then_captions(name, side):
    record(WIN[:500])
    export(open_session("a.piglet"), name, highlights=True, speed=20)
    with av.open(name) as file:
        first, *_, last = (frame.to_ndarray(format="rgb24") for frame in file.decode(video=0))
    assert first.shape == last.shape == (side, side, 3)
    assert first[: side // 2, :10].mean() < 60 < last[: side // 2, :10].mean()
    assert last[-side // 10 :, : side // 2].max() > 200


@pytest.mark.slow
def test_a_run_that_stops_before_its_ending_is_drawn_still_shows_it():
    with power_on(ROM) as machine:
        state, won_at = goals.parse("wState", SYMBOLS), 0
        while state(machine) != 8:
            machine.tick(WIN[won_at])
            won_at += 1
        machine.run(bytes(120))
        machine.tick(0, render=True)
        ending = machine.picture().astype(int)
    assert record(WIN[: won_at - 50]).reached.startswith("perhaps the ending")
    shares = []
    export(
        open_session("a.piglet"),
        "a.gif",
        highlights=True,
        speed=30,
        progress=lambda done, total: shares.append(done / total),
    )
    with av.open("a.gif") as file:
        *_, last = file.decode(video=0)
    assert abs(last.to_ndarray(format="rgb24")[:288:2, ::2] - ending).mean() < 8
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_a_short_telling_keeps_the_areas_before_the_lesser_scores(won):
    scores = [each for each in won.milestones if each.kind == "score"]
    others = [each for each in won.milestones if each not in scores[:-1]]
    assert won.selection(len(others)) == others != list(won.milestones)


def test_places_may_be_times_or_the_start_of_play(piglet_command):
    record(WIN[:900])

    def exported(*places):
        assert piglet_command("export", "a.piglet", "b.txt", *places)[0] == 0
        return parse_inputs(Path("b.txt").read_bytes(), Path("b.txt"))

    assert exported("--start", "0:02", "--end", "0:00:10.5") == WIN[119:627]
    assert (
        exported("--start", "play", "--end", "900") == WIN[story_of(WIN[:900]).play[0].start : 900]
    )


def test_a_sheets_frame_numbers_are_exports():
    summary = record(WIN[:500])
    export(open_session("a.piglet"), "a.gif", start=(at := summary.milestones[0].frame) - 1, end=at)
    shown = np.asarray(Image.open("a.gif").convert("RGB"))[::2, ::2]
    assert np.array_equal(np.asarray(Image.open(summary.contact_sheet))[44:188, 10:170], shown)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("b.gif --start play", "no play"),
        ("b.png --captions", ".mp4"),
        ("b.gif --captions --as-played", "best run"),
        ("b.gif --highlights --end 5", "own frames"),
        ("b.gif --start 1:75", "1:25"),
        ("b.gif --start 1:25", "no frames"),
    ],
)
def test_a_bad_choice_is_refused(arguments, cause, piglet_command):
    record(bytes(100))
    status, _, errors = piglet_command("export", "a.piglet", *arguments.split())
    assert (status, cause in errors.splitlines()[-1]) == (2, True)
    assert not list(Path().glob("b.*"))


@pytest.mark.parametrize(("frames", "area"), [(1200, "1st"), (3000, "2nd")])
def test_distance_is_the_players_own_from_where_she_entered_the_area(frames, area):
    (far,) = (each for each in story_of(WIN[:frames]).milestones if each.kind == "distance")
    pixels = value("word(wPlayerX)", far.frame) - value("word(wPlayerX)", 170)
    told, words = far.words.split(" ", 1)
    assert words == f"pixels into the {area} area"
    assert int(told.replace(",", "")) == pytest.approx(pixels, abs=32)
    assert far.value == int(told.replace(",", "")) // 160
    assert far.frame > frames - 60


def test_a_count_that_is_never_drawn_is_not_told_as_a_score():
    # A lock: each right press scores, and then the other button is wanted. A wrong one jams it.
    lock = cartridge("""
        FA 12 C0 A7 20 25        ; unless it is jammed,
        FA 00 C0 E6 0F 20 1E     ; on every 16th frame,
        78 E6 03 28 19 4F        ; with Left or Right held:
        FA 10 C0 E6 01 3C B9 28 07  ; on the wrong one,
        3E 01 EA 12 C0 18 08     ;     jam
        21 10 C0 34 20 02 23 34  ; score += 1
    """)
    summary = piglet.play(written(lock), Settings(seed=0), frames=20_000, out="a.piglet")
    assert summary.score_goal is None
    assert not any(each.kind == "score" for each in summary.milestones)


def test_the_score_counts_up_to_the_runs_last_frame(won):
    last = next(each for each in reversed(won.milestones) if each.words.startswith("2nd")).frame
    with power_on(ROM) as machine:
        machine.run(WIN[:last])
        score = goals.parse("word(wScore)", SYMBOLS)
        before = score(machine)
        while score(machine) == before:
            machine.tick(WIN[last])
            last += 1
        assert story_of(WIN[:last]).reached("score") == score(machine)
