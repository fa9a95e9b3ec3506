"""The measure, and the replay that judges a run."""

from types import SimpleNamespace

import pytest
from cartridges import cartridge
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from piglet.bench.games import BUNDLED_GAMES, Game, read_games
from piglet.bench.measure import Scorer
from piglet.bench.replay import judge_run, score_run
from piglet.gameboy import load_rom
from piglet.gameboy.buttons import START
from piglet.gameboy.rom import rom_from_bytes

(TROT,) = read_games(BUNDLED_GAMES)
PRESS = bytes([START] * 4 + [0] * 26)
OPENING = bytes(150) + PRESS


@given(st.sampled_from(["max", "distinct"]), st.lists(st.binary(min_size=2, max_size=2)), st.data())
def test_a_value_counts_once_it_holds_for_two_frames(kind, frames, data):
    measure = {"kind": kind, "terms": ((0, 1),), "guard": ((1, 0, 1),)}
    game = Game(slug="", bundled=True, unit=1, random=0, **measure)
    memory = memoryview(bytearray(2))
    scorer, machine = Scorer(game), SimpleNamespace(view=lambda: memory)
    last, seen = None, set()
    for frame in frames:
        memory[:] = bytes(byte % 3 for byte in frame)
        value = game.value(memory)
        if data.draw(st.integers(0, 4)) == 4:
            scorer.restored(machine)
        else:
            list(scorer.frames(scorer.read(machine)))
            seen |= {value} & {last} - {None}
        last = value
        assert scorer.score == (len(seen) if game.distinct else max(seen, default=0))


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 1), st.booleans())))
def test_a_game_has_ended_once_its_sign_has_held_for_two_frames(frames):
    game = replace(TROT, terms=((0, 1),), guard=(), ending=None, ends_when=((1, 1, 1),))
    memory = memoryview(bytearray(2))
    scorer, machine = Scorer(game), SimpleNamespace(view=lambda: memory)
    last = ended = False
    for value, sign, restored in frames:
        memory[:] = bytes([value, sign])
        scorer.restored(machine) if restored else list(scorer.frames(scorer.read(machine)))
        ended, last = ended or bool(last and sign and not restored), sign
        assert scorer.ended == ended


def test_the_replay_sees_an_ending_that_the_measure_does_not():
    game = replace(TROT, ending=None, ends_when=TROT.in_play)
    assert judge_run(game, load_rom(), OPENING + bytes(300)).ended
    assert not judge_run(game, load_rom(), bytes(300)).ended


def test_a_pause_is_out_of_play_and_standing_still_is_not():
    assert judge_run(TROT, load_rom(), OPENING + bytes(300))[1] == 0
    paused = OPENING + bytes(290) + PRESS + bytes(300)
    assert judge_run(TROT, load_rom(), paused)[1] == pytest.approx(0.5, abs=0.1)


def test_a_run_that_never_leaves_the_title_is_all_out_of_play():
    assert judge_run(TROT, load_rom(), bytes(300)) == (0, 1, False)


def test_a_run_that_crashes_keeps_its_score():
    rom = rom_from_bytes(cartridge("FC"), "broken.gb")
    game = replace(TROT, terms=((0x104, 1),), guard=(), in_play=None)
    assert (
        score_run(game, rom, bytes(200)) == judge_run(game, rom, bytes(200))[0] == rom.data[0x104]
    )
