"""Sessions that outgrow their dead ends. Here a long play is a few thousand frames."""

import json
import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
from cartridges import as_rom, crasher
from hypothesis import given, settings
from hypothesis import strategies as st

import piglet
from piglet import Backtracker, Brain, Listener, PigletError, Press, Settings, Verdict, open_session
from piglet.agent import loop
from piglet.agent.agents import BACKTRACKERS
from piglet.files import MIB
from piglet.gameboy.buttons import START, UP, A
from piglet.replay.spans import Spans
from piglet.replay.timeline import Timeline
from piglet.session import chunks, compaction, payloads
from piglet.session.playback import Playback

FRAMES = 7000


def shorten(patch):
    patch.setattr(loop, "LONG_PLAY", 2000)
    patch.setattr(loop, "RECENT_FRAMES", 600)


@pytest.fixture(autouse=True)
def short_nights(monkeypatch):
    shorten(monkeypatch)


def record(out="a.piglet", frames=FRAMES, agent="wideeyes", **options):
    summary = piglet.play(
        settings=Settings(agent=agent, stack_size=4), frames=frames, out=out, **options
    )
    session = open_session(out)
    assert summary.dropped_frames == session.timeline.dropped
    return session


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """One play, with and without its dead ends."""
    folder = tmp_path_factory.mktemp("long")
    with pytest.MonkeyPatch.context() as patch:
        shorten(patch)
        return record(folder / "whole.piglet", keep_dead_ends=True), record(folder / "thin.piglet")


def read_chunks(path):
    with Path(path).open("rb") as file:
        return list(chunks.read(file, path, Path(path).stat().st_size))


def best_run(session):
    best = session.best
    return best, session.timeline.inputs(best), session.interest_to(best).tolist()


class Told(Listener):
    def __init__(self, notices):
        self.on_notice = notices.append


class Retry(Backtracker):
    """It says nothing of what it holds, and goes back far."""

    def review(self, history, interest):
        played = len(history.timeline)
        return Verdict(self.rng.randrange(played)) if played % 100 == 0 else None


class Restart(Backtracker):
    def review(self, history, interest):
        return None if len(history.timeline) % 200 else Verdict(0)

    def held_moments(self):
        return []


def test_dropping_changes_neither_the_play_nor_its_counts(pair):
    whole, thin = pair
    assert whole.timeline.dropped == 0 < thin.timeline.dropped
    assert best_run(thin) == best_run(whole)
    for key in ("frames", "backtracks", "crashes", "best_run_frames"):
        assert thin.describe()[key] == whole.describe()[key]
    kept = thin.timeline.has(range(1, FRAMES + 1))
    assert thin.interest.tolist() == whole.interest[kept].tolist()
    assert thin.timeline.kept == np.array(whole.timeline.kept)[kept].tobytes()
    assert thin.end.offset < whole.end.offset


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["explorer", "go-explore", "wideeyes"])
def test_a_long_session_resumes_as_if_it_had_kept_everything_and_never_stopped(agent):
    first = 12_500 if agent == "explorer" else 4500  # Early on, every step shows her something.
    frames = first + 2500
    whole = record("whole.piglet", frames, agent, keep_dead_ends=True)
    assert record(frames=first, agent=agent).timeline.dropped
    piglet.resume("a.piglet", frames=frames - first)
    parts = open_session("a.piglet")
    assert best_run(parts) == best_run(whole)
    assert parts.timeline.inputs(frames) == whole.timeline.inputs(frames)
    piglet.verify(parts)


@pytest.mark.slow
def test_every_command_copes_and_says_what_was_dropped(pair, piglet_command):
    whole, thin = pair
    dropped, kept = thin.timeline.dropped, len(thin.timeline.kept)
    assert f"{dropped:,} frames of dead ends" in piglet_command("info", thin.path)[1]
    assert "dead ends" not in piglet_command("info", whole.path)[1]
    for flags, frames in (([], kept), (["--best-run"], thin.timeline.depth(thin.best))):
        facts = json.loads(piglet_command("replay", thin.path, "--verify", "--json", *flags)[1])
        assert (facts["frames"], facts["dropped_frames"]) == (frames, dropped)
        assert facts["checksums"]
    for name, as_played in (("a.txt", False), ("a.state", False), ("a.state", True)):
        exported = []
        for session in pair:
            piglet.export(session, name, as_played=as_played)
            exported.append(Path(name).read_bytes())
        assert exported[0] == exported[1]
    piglet.export(thin, "a.png", as_played=True)
    output = piglet_command("play", "--resume", shutil.copy(thin.path, "."), "--frames", 10)[1]
    assert f"{dropped:,} frames of dead ends" in output


def test_seeking_among_the_attempts_that_are_kept(pair):
    with Playback(pair[1], as_played=True) as playback:
        checksums = [playback.step() and playback.machine.checksum() for _ in range(len(playback))]
        for position in (0, *pair[1].timeline.spans.places, len(playback) - 1):
            playback.seek(int(position))
            playback.step()
            assert playback.machine.checksum() == checksums[position]


@pytest.mark.parametrize("asked_at_first", [True, False])
def test_a_session_remembers_that_it_keeps_everything(asked_at_first, piglet_command):
    record(frames=100, keep_dead_ends=asked_at_first)
    flags = [] if asked_at_first else ["--keep-dead-ends"]
    assert piglet_command("play", "--resume", "a.piglet", "--frames", 100, *flags)[0] == 0
    assert piglet.resume("a.piglet", frames=4000).dropped_frames == 0
    assert open_session("a.piglet").describe()["keeps_dead_ends"]


def test_nothing_is_dropped_for_a_backtracker_that_does_not_say_what_it_holds():
    assert record(frames=4500, backtracker=Retry).timeline.dropped == 0


def test_a_held_moment_keeps_its_run():
    class Keeping(Restart):
        def held_moments(self):
            return [450]

    timeline = record(frames=2500, backtracker=Keeping).timeline
    assert timeline.has([400, 401, 450, 451]).tolist() == [False, True, True, False]


def test_crashes_are_counted_after_their_frames_are_gone():
    class Reckless(Brain):
        def choose(self, machine):
            return Press(START | UP if self.rng.random() < 0.05 else A, 4)

    def crashing(out, **options):
        how = {"frames": 4500, "brain": Reckless, "backtracker": Restart, **options}
        piglet.play(as_rom(crasher()), out=out, **how)
        return open_session(out)

    whole, thin = crashing("whole.piglet", keep_dead_ends=True), crashing("a.piglet")
    assert thin.describe()["crashes"] == len(whole.crashes) > len(thin.crashes)


def test_a_killed_long_play_goes_on_at_once_with_every_frame_and_its_best_run():
    class Killing(Listener):
        def on_frame(self, play, buttons, interest):
            if play.frames == 5200:
                raise KeyboardInterrupt

    class Counting(Listener):
        def on_start(self, play):
            self.steps = play.knowledge()["agent.backtracker.frames"]

    with pytest.raises(KeyboardInterrupt):
        record(listeners=[Killing()], frames=None)
    killed = open_session("a.piglet")
    assert killed.knowledge_frames < len(killed.timeline) == 5200
    summary = piglet.resume("a.piglet", frames=1, listeners=[counting := Counting()])
    resumed = open_session("a.piglet")
    assert (summary.total_frames, counting.steps) == (5201, killed.knowledge_frames)
    assert best_run(resumed)[1].startswith(best_run(killed)[1])
    piglet.verify(resumed)


def test_a_changed_backtracker_learns_from_a_best_run_among_gaps(pair, monkeypatch):
    monkeypatch.setattr(BACKTRACKERS["stack"], "learned_version", 1000)
    path, thin = shutil.copy(pair[1].path, "."), pair[1]
    piglet.resume(path, frames=100)
    resumed = open_session(path)
    assert resumed.timeline.until(FRAMES, thin.timeline.jump_count) == thin.timeline
    piglet.verify(resumed)


def test_a_version_1_session_grows_into_a_long_one():
    path = shutil.copy(Path(__file__).parents[1] / "data/released/go-explore.piglet", ".")
    assert open_session(path).version == 1
    assert piglet.resume(path, frames=3000).dropped_frames
    resumed = open_session(path)
    assert (resumed.version, len(resumed.timeline)) == (2, 9000)
    piglet.verify(resumed)


def test_a_timeline_stays_small_over_a_billion_frames():
    timeline, tip, block = Timeline(), 0, bytes(4_000_000)
    for step in range(1, 256):  # Each adds a frame to the best run, and then a long dead end.
        timeline.jump(tip)
        timeline.extend(bytes([step]) + block, [])
        tip = len(timeline) - len(block)
        timeline.jump(0)
        timeline.extend(b"more", [])
        timeline.drop_dead_ends([tip], recent=4)
        assert timeline.size < 20_000
    assert len(timeline) > 10**9
    assert timeline.inputs(tip) == bytes(range(1, 256))


@pytest.mark.slow
@pytest.mark.parametrize(("far", "workers"), [(2**32 - 2000, 1), (10**11, 2)])
def test_a_session_of_billions_of_frames_resumes_verifies_and_exports(far, workers, monkeypatch):
    monkeypatch.setattr(loop, "RECENT_FRAMES", 10_000)  # It must hold a worker's whole round.
    whole = record(frames=300, agent="random")
    header = read_chunks(record("b.piglet", frames=1, agent="explorer").path)[0]
    rows, none = whole.checksums.copy(), np.zeros(0, payloads.CRASH)
    rows["moment"] += far
    jumps = np.array([(far, 0)], payloads.JUMP)
    stretch = payloads.Stretch(whole.timeline.kept, whole.interest, jumps, rows, none, far + 300, 1)
    forge(
        (payloads.HEADER, header.unpack()),
        (payloads.DROPPED, payloads.Dropped(Spans([0, far], [0, 0]), 0).encode()),
        (payloads.PLAY, stretch.encode()),
    )
    assert piglet.resume("a.piglet", frames=32_000, workers=workers).total_frames == far + 32_300
    notices = []
    piglet.resume("a.piglet", frames=100, listeners=[Told(notices)])
    resumed = open_session("a.piglet")
    assert (notices, len(resumed.timeline)) == ([], far + 32_400)
    assert resumed.best > far < resumed.timeline.dropped
    piglet.verify(resumed)
    piglet.export(resumed, "a.state")


def forge(*contents):
    data, end = chunks.PREAMBLE, chunks.End()
    for kind, payload in contents:
        encoded, end = chunks.encode(kind, payload, end)
        data += encoded
    Path("a.piglet").write_bytes(data)


@pytest.mark.slow
def test_a_long_session_cut_after_any_chunk_keeps_the_best_run_so_far(pair):
    thin = pair[1]
    for chunk in read_chunks(thin.path):
        Path("a.piglet").write_bytes(thin.path.read_bytes()[: chunk.end.offset])
        cut = open_session("a.piglet")
        assert thin.timeline.kept.startswith(cut.timeline.kept)
        piglet.verify(cut, best_run=True)
    Path("a.piglet").write_bytes(thin.path.read_bytes()[: read_chunks(thin.path)[3].end.offset])
    assert best_run(thin)[1].startswith(best_run(open_session("a.piglet"))[1][:50])
    assert piglet.resume("a.piglet", frames=50).frames == 50
    piglet.verify(open_session("a.piglet"))


@settings(max_examples=60)
@given(data=st.data())
def test_a_nonsensical_list_of_dead_ends_is_played_or_refused(pair, data):
    contents = [(chunk.kind, bytearray(chunk.unpack())) for chunk in read_chunks(pair[1].path)]
    payload = dict(contents)[payloads.DROPPED]
    payload[data.draw(st.integers(0, len(payload) - 1))] = data.draw(st.integers(0, 255))
    forge(*contents)
    try:
        piglet.verify(open_session("a.piglet"), best_run=True)
    except PigletError as error:
        assert "\n" not in str(error)


@pytest.mark.slow
def test_old_knowledge_does_not_pile_up():
    class Hoarder(Brain):
        learned = ("noise",)
        noise = np.random.default_rng(0).integers(256, size=3 * MIB, dtype=np.uint8)

        def choose(self, machine):
            return Press(A)

    record(frames=10, brain=Hoarder, keep_dead_ends=True)
    for _ in range(5):
        piglet.resume("a.piglet", frames=10, brain=Hoarder)
        assert Path("a.piglet").stat().st_size < 10 * MIB
    session = open_session("a.piglet")
    assert (session.keeps_dead_ends, session.knowledge_frames) == (True, 60)


def test_the_best_run_of_an_earlier_play_is_no_dead_end():
    class Fickle(Restart):
        def best(self):
            return self._best // 200 * 200

        def review(self, history, interest):
            self._best = len(history.timeline)
            return super().review(history, interest)

    first = record(frames=450, backtracker=Fickle)
    piglet.resume("a.piglet", frames=4500, backtracker=Fickle)
    resumed = open_session("a.piglet")
    assert resumed.timeline.has([200, 400, 600]).tolist() == [False, True, False]
    assert best_run(resumed.with_run(1)) == best_run(first) != best_run(resumed)


def test_play_is_recorded_while_the_file_is_rewritten(monkeypatch):
    begun, allowed = threading.Event(), threading.Event()
    real = compaction.Compaction.__call__

    def slow(self, old):
        begun.set()
        assert allowed.wait(60)
        return real(self, old)

    class Watching(Listener):
        def on_rest(self, play):
            if play.frames == 5120:
                assert begun.wait(60)
                self.on_disk = open_session("a.piglet").timeline
                allowed.set()

    monkeypatch.setattr(compaction.Compaction, "__call__", slow)
    session = record(listeners=[watching := Watching()])
    assert (len(watching.on_disk), watching.on_disk.dropped) == (5120, 0)
    assert len(session.timeline) == FRAMES > len(session.timeline.kept)
    piglet.verify(session)


def test_a_file_that_cannot_be_replaced_is_added_to(pair, monkeypatch):
    real, notices = Path.replace, []

    def refusing(self, target):
        if Path(target).name == "a.piglet" and Path(target).exists():
            raise PermissionError(13, "Permission denied")
        return real(self, target)

    monkeypatch.setattr(Path, "replace", refusing)
    how = Settings(agent="wideeyes", stack_size=4)
    piglet.play(settings=how, frames=FRAMES, out="a.piglet", listeners=[Told(notices)])
    session = open_session("a.piglet")
    assert (session.timeline, session.knowledge_frames) == (pair[0].timeline, FRAMES)
    assert len(notices) == 1
    assert "Permission denied" in notices[0]
