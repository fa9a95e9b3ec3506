"""The search runs ahead, and viewers follow its best run."""

import multiprocessing
import os
import signal
from pathlib import Path

import pytest
from cartridges import IDLE, as_rom, cartridge, written
from hypothesis import given
from hypothesis import strategies as st
from screens import eventually, hurried_stage
from shows import RUN, edition, showing

import piglet
from piglet.agent import Agent
from piglet.gameboy import Start
from piglet.session.recording import Recording
from piglet.shortening.cost import changes
from piglet.stream.ahead.campaign import Campaign
from piglet.stream.ahead.messages import Report, Task
from piglet.stream.ahead.route import Route
from piglet.stream.ahead.search import Search
from piglet.stream.director import Director, Game, Programme
from piglet.stream.shelf import Shelf

RANDOM = piglet.Settings(agent="random", seed=3)


def follow(route, frames):
    """The depths that it went back to."""
    rewinds = []
    for _ in range(frames):
        if (fork := route.due_rewind()) is not None:
            rewinds.append(fork)
            route.go_back(fork)
        route.next()
    return rewinds


def test_a_better_run_that_agrees_with_what_was_shown_needs_no_rewind():
    route = Route()
    route.offer(b"\1" * 500)
    follow(route, 100)
    route.offer(b"\1" * 100 + b"\2" * 900)
    assert follow(route, 900) == []
    assert (route.shown, route.spent) == (b"\1" * 100 + b"\2" * 900, True)


def test_a_change_of_mind_waits_for_the_old_run_to_end():
    route = Route()
    route.offer(b"\1" * 500)
    follow(route, 100)
    route.offer(b"\1" * 40 + b"\2" * 5000)
    assert follow(route, 400) == []
    assert (route.shown, route.spent) == (b"\1" * 500, False)
    assert follow(route, 400) == [40]
    assert route.shown.rstrip(b"\2") == b"\1" * 40


def test_viewers_get_far_though_the_search_keeps_changing_the_opening():
    route, deepest = Route(), 0
    for turn in range(200):
        route.offer(bytes([turn + 1]) * 100_000)
        follow(route, 300)
        deepest = max(deepest, len(route.shown))
    assert deepest > 20_000


@given(
    st.lists(st.tuples(st.lists(st.integers(0, 2), max_size=6), st.integers(0, 400)), min_size=1)
)
def test_viewers_end_up_seeing_the_best_run(offers):
    route = Route()
    for presses, frames in offers:
        best = b"".join(bytes([buttons]) * 50 for buttons in presses)
        route.offer(best)
        follow(route, frames)
    follow(route, 900)
    assert route.shown.startswith(best)


def test_after_a_rewind_the_machine_is_where_the_new_run_leads():
    old, new = (Report(edition=edition(run=run)) for run in (RUN[:1400], RUN[:1250] + RUN[::-1]))
    with showing() as show:
        scenes = show.to_depth(old, 1300) + show.to_depth(new, 2000)
    assert show.stage.rewinds == 1
    assert {"thinking", "determined"} <= {scene.mood for scene in scenes}


@pytest.mark.slow
def test_viewers_get_a_cleaned_run_with_its_map():
    search = Search(
        Task(piglet.gameboy.load_rom(), piglet.Settings(seed=1), Start(), Shelf()), print
    )
    try:
        made, raw = eventually(lambda: search.latest().edition), search.latest().best
    finally:
        search.close()
    assert changes(made.run) / len(made.run) < 0.7 * changes(raw) / len(raw)
    assert made.story.play and any(sheet.attempts for sheet in made.sheets.scenes.values())


def test_the_search_rolls_over_and_keeps_its_best_run():
    task = Task(piglet.gameboy.load_rom(written()), RANDOM, Start(), Shelf(Path("kept"), 9, 600))
    search = Search(task, lambda notice: None)
    try:
        eventually(lambda: search.latest().frames >= 1800)
    finally:
        search.close()
    first, second, *_ = map(piglet.open_session, sorted(Path("kept").iterdir()))
    assert second.timeline.inputs(second.origin) == first.timeline.inputs(first.best) != b""
    piglet.verify(second)


@pytest.mark.slow
def test_the_explorer_searches_with_several_workers():
    rom, shelf = piglet.gameboy.load_rom(written()), Shelf(Path("kept"))
    search = Search(Task(rom, piglet.Settings(), Start(), shelf, 2), lambda notice: None)
    try:
        eventually(lambda: search.latest().frames >= 80_000)
    finally:
        search.close()
    (session,) = map(piglet.open_session, Path("kept").iterdir())

    class Stopper(piglet.Listener):
        def on_rest(self, play):
            if play.frames > 80_000:
                play.stop()

    with Recording.begin(rom, Agent(piglet.Settings()), Path("two.piglet")) as two:
        two.run(300_000, listeners=[Stopper()], workers=2)
    assert session.timeline.buttons[:70_000] == two.play.timeline.buttons[:70_000]
    piglet.verify(session)


@pytest.mark.slow
@pytest.mark.parametrize("shelf", [Shelf(Path("kept")), Campaign(Path("kept"), 99, None)], ids=type)
def test_a_search_that_is_killed_goes_on_from_its_best_run(shelf):
    notices, rom = [], piglet.gameboy.load_rom(written())
    search = Search(Task(rom, RANDOM, Start(), shelf), notices.append)
    try:
        eventually(lambda: search.latest().frames > 1000)
        (process,) = multiprocessing.active_children()
        process.kill()
        eventually(lambda: any("killed by signal 9; starting it again" in n for n in notices))
        before = search.latest()
        eventually(lambda: search.latest().frames > before.frames + 1000)
        after = search.latest()
    finally:
        search.close()
    assert after.best[:1000] == before.best[:1000] and after.recap is None
    sessions = [*map(piglet.open_session, sorted(Path("kept").glob("*.piglet")))]
    if isinstance(shelf, Shelf):
        assert sessions[1].timeline.inputs(sessions[1].origin) == before.best
    assert len(sessions) == (2 if isinstance(shelf, Shelf) else 1)


@pytest.mark.slow
def test_a_search_that_loses_a_worker_begins_again():
    notices, rom = [], piglet.gameboy.load_rom(written())
    task = Task(rom, piglet.Settings(), Start(), Shelf(Path("kept")), 2)
    search = Search(task, notices.append)
    try:
        eventually(lambda: search.latest().frames > 20_000)
        (process,) = multiprocessing.active_children()
        for child in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split():
            os.kill(int(child), signal.SIGKILL)
        eventually(lambda: search.latest() and sum("recording" in n for n in notices) == 2)
    finally:
        search.close()
    assert "lost a worker; starting it again" in notices[1]


def test_a_search_that_always_dies_at_once_is_given_up(monkeypatch):
    monkeypatch.setattr("piglet.stream.ahead.search._RESTART_SECONDS", 0.01)
    notices, rom = [], piglet.gameboy.load_rom(written())
    search = Search(Task(rom, RANDOM, Start(), Shelf(Path("kept"))), notices.append)

    def kill():
        for process in multiprocessing.active_children():
            process.kill()
        return search.ended

    try:
        eventually(kill)
        with pytest.raises(piglet.PigletError, match="as it began, 5 times in a row"):
            search.latest()
    finally:
        search.close()
    assert len(notices) == 4


def test_dead_ends_that_were_dropped_do_not_fill_a_session(monkeypatch):
    monkeypatch.setattr("piglet.stream.shelf.MOST_KEPT", 15_000)
    monkeypatch.setattr("piglet.agent.loop.LONG_PLAY", 8000)
    monkeypatch.setattr("piglet.agent.loop.RECENT_FRAMES", 1000)
    rom, shelf = as_rom(cartridge(IDLE)), Shelf(Path("kept"))
    for settings, full in ((piglet.Settings(), False), (RANDOM, True)):
        with shelf.begin(rom, settings, Start(), b"", print) as recording:
            recording.run(17_000)
            assert shelf.is_full(recording) == full
            assert Shelf(session_frames=17_000).is_full(recording)


def test_viewers_see_the_run_that_the_search_recorded():
    stage, scenes = hurried_stage(10, lambda scene: scene.number or eventually(has_searched))

    def has_searched():
        return director._searches[0].latest().edition

    programme = Programme(
        games=[Game(str(written()), RANDOM)], ahead=True, shelf=Shelf(Path("kept"))
    )
    director = Director(stage, programme, None, lambda notice: None)
    director.run()
    (session,) = map(piglet.open_session, Path("kept").iterdir())
    shown = bytes(scene.buttons for scene in scenes[200:400])
    assert any(shown) and shown in session.timeline.inputs(session.best)
    assert not multiprocessing.active_children()


def test_an_error_in_the_search_ends_the_stream_with_its_cause():
    Path("file").touch()
    stage, _ = hurried_stage(react=lambda _: eventually(lambda: director._searches[0].ended))
    programme = Programme(
        games=[Game(str(written()), RANDOM)], ahead=True, shelf=Shelf(Path("file"))
    )
    director = Director(stage, programme, None, lambda notice: None)
    with pytest.raises(piglet.PigletError, match="cannot write file"):
        director.run()
