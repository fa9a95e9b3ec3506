"""Several workers search as one explorer, into one session."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from cartridges import IDLE, cartridge, crasher, written

import piglet
from piglet import Listener, Settings
from piglet.agent import loop
from piglet.files import MIB
from piglet.replay.history import History
from piglet.replay.spans import Spans
from piglet.session.exchange import Exchange
from piglet.session.member import Numbering, Report
from piglet.session.playback import verify
from piglet.session.reader import open_session


@pytest.mark.slow
def test_two_workers_repeat_themselves_and_their_session_verifies_and_resumes():
    rom = written(crasher())
    summaries = [
        piglet.play(rom, Settings(seed=3), frames=13_001, out=name, workers=2)
        for name in ("a.piglet", "b.piglet")
    ]
    first, second = open_session("a.piglet"), open_session("b.piglet")
    assert (first.timeline, first.best) == (second.timeline, second.best)
    assert len(first.timeline) == summaries[0].frames == 13_001
    assert len(first.crashes) == summaries[0].crashes > 0
    piglet.resume("a.piglet", frames=5000, workers=3)
    assert piglet.resume("a.piglet", frames=1000).total_frames == 19_001
    verify(open_session("a.piglet"))


def test_each_worker_plays_differently():
    piglet.play(written(), frames=1000, out="a.piglet")
    piglet.resume("a.piglet", frames=8192, workers=2)
    buttons = open_session("a.piglet").timeline.buttons[1000:]
    assert buttons[:4096] != buttons[4096:]


class Onlooker(Listener):
    """Sees the first worker's frames, and notes where it goes back to."""

    def __init__(self):
        self.played, self.starts = {0}, set()

    def on_frame(self, play, buttons, interest):
        self.played.add(play.timeline.now)

    def on_jump(self, play, moment):
        self.starts.add(moment)


@pytest.fixture
def early_pruning(monkeypatch):
    """The archive is first pruned at 20,000 nodes, which would take minutes to reach."""
    monkeypatch.setattr("piglet.agent.explorer.search.SMALLEST_PRUNED", 200)


@pytest.mark.slow
def test_workers_start_from_each_others_finds_and_agree_on_what_to_drop(early_pruning):
    onlooker, settings = Onlooker(), piglet.Settings(seed=0)
    options = {"frames": 150_000, "out": "a.piglet", "workers": 3}
    piglet.play("truffle-trot", settings, listeners=[onlooker], **options)
    assert onlooker.starts - onlooker.played
    piglet.resume("a.piglet", frames=2000)
    verify(open_session("a.piglet"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "shared"),
    [
        (["--time", 1], True),
        (["--time", 1, "--agent", "random"], False),
        (["--frames", 5000], False),
    ],
)
def test_a_play_against_the_clock_takes_every_core(flags, shared, piglet_command, monkeypatch):
    monkeypatch.setattr("piglet.workers.processes.every_core", lambda: 2)
    pools, pool = [], piglet.session.team.Pool
    monkeypatch.setattr("piglet.session.team.Pool", lambda *how: pools.append(how) or pool(*how))
    summary = json.loads(
        piglet_command("play", written(), "--out", "a.piglet", "--json", *flags)[1]
    )
    assert bool(pools) == shared
    assert len(open_session("a.piglet").timeline) == summary["frames"] > 0


@pytest.fixture
def partners(monkeypatch):
    """Runs the workers in threads, where a test can watch them and shorten their plays."""
    pools = []

    def pool(size, initializer):
        pools.append(ThreadPoolExecutor(size, initializer=initializer))
        return pools[-1]

    monkeypatch.setattr("piglet.session.team.Pool", pool)
    return pools


@pytest.mark.slow
def test_workers_that_drop_dead_ends_play_as_those_that_keep_them(
    partners, early_pruning, monkeypatch
):
    rom, frames = written(cartridge(IDLE)), 60_000
    whole = open_session(piglet.play(rom, frames=frames, workers=3).session)
    monkeypatch.setattr(loop, "LONG_PLAY", 8000)
    monkeypatch.setattr(loop, "RECENT_FRAMES", 10_000)  # It must hold a whole round.
    thin = open_session(piglet.play(rom, frames=frames, workers=3).session)
    assert whole.timeline.dropped == 0 < thin.timeline.dropped
    assert thin.best == whole.best
    for moment in (whole.best, frames):
        assert thin.timeline.inputs(moment) == whole.timeline.inputs(moment)
    piglet.resume(thin.path, frames=3000, workers=2)
    verify(open_session(thin.path))


def test_a_team_remembers_only_the_rounds_that_are_kept():
    numbering, kept = Numbering(), [1, 500_001, 500_100, 999_901, 1_000_000]
    for number in range(1, 10_000):
        numbering.add(number, 100 * number)
    names = numbering.names(kept)
    numbering.forget_dropped(Spans([0, 500_000, 999_900], [0, 1, 101]))
    assert (numbering.names(kept), numbering.moments(names)) == (names, kept)
    assert len(pickle.dumps(numbering)) < 1000


@pytest.mark.parametrize(
    ("flags", "workers", "megabytes"),
    [
        ([], 4, 2048),
        (["--workers", 1], 1, 1024),
        (["--memory", "600MB"], 2, 600),
        (["--memory", "90MB", "--workers", 3], 3, 90),
    ],
)
def test_workers_divide_the_memory(
    flags, workers, megabytes, partners, piglet_command, monkeypatch
):
    limits, limit = {}, History.limit

    def noting(history, megabytes):
        limits[history] = megabytes
        limit(history, megabytes)

    monkeypatch.setattr(History, "limit", noting)
    monkeypatch.setattr("piglet.workers.processes.every_core", lambda: 4)
    assert piglet_command("play", "--out", "a.piglet", "--time", 0.1, *flags)[0] == 0
    assert (len(partners) + 1, open_session("a.piglet").header.settings["memory"]) == (
        workers,
        megabytes,
    )
    assert max(limits.values()) == megabytes // workers // 2


@pytest.mark.parametrize("size", [100, 2 * MIB])
def test_a_report_arrives_whole_whether_or_not_it_fits_in_shared_memory(size):
    exchange = Exchange(slots=2)
    reports = [Report(n, bytes([n]) * size, [], [], None, [], None) for n in (1, 2)]
    posted = [exchange.post(report) for report in reports]
    assert [exchange.read(each) for each in posted] == reports


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_loses_no_frames(dask_cluster):
    rom, notices = written(crasher()), []

    class Saboteur(Onlooker):
        def on_start(self, play):
            Path(rom).rename("moved.gb")  # The workers cannot be reading it.

        def on_rest(self, play):
            if play.frames > 30_000:
                dask_cluster.workers[0].kill()

        def on_notice(self, notice):
            notices.append(notice)

    first = Saboteur()
    piglet.play(rom, frames=80_000, out="a.piglet", cluster=dask_cluster.address, listeners=[first])
    Path("moved.gb").rename(rom)
    assert sum("a worker of the cluster is gone" in notice for notice in notices) == 1
    session = open_session("a.piglet")
    assert len(session.timeline) == 80_000 > 1.5 * len(first.played)
    verify(session)


def test_only_the_explorer_takes_workers(refusal):
    line = refusal("play", "--agent", "random", "--workers", 2, "--out", "a.piglet")
    assert "--workers needs the explorer" in line
    assert not Path("a.piglet").exists()
    assert "--window cannot go with --workers" in refusal("play", "--window", "--workers", 2)
    assert "workers of its own" in refusal("play", "--cluster", "127.0.0.1:1", "--workers", 2)
