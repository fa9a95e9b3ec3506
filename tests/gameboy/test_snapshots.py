"""Snapshots as plain data, and as differences."""

import pickle
import subprocess
import sys
from random import Random

import pytest
from cartridges import BOOT_FRAMES, KINDS, as_rom, written
from hypothesis import given
from hypothesis import strategies as st

from piglet.gameboy import Start, load_rom, power_on
from piglet.gameboy.snapshots import SnapshotCache, difference, patch

ELSEWHERE = """
import sys
from piglet.gameboy import load_rom, power_on
with power_on(load_rom("test.gb"), fast=sys.argv[1] == "True") as machine:
    machine.restore(sys.stdin.buffer.read())
    machine.run(bytes(range(40)))
    sys.stdout.buffer.write(machine.snapshot())
"""


@pytest.mark.parametrize(
    ("kind", "fast"), [("mbc1", True), ("mbc5", True), ("clock", True), ("mbc5", False)]
)
def test_a_snapshot_goes_on_in_another_process(kind, fast):
    with power_on(load_rom(written(KINDS[kind])), fast=fast) as machine:
        machine.run(Random(0).randbytes(BOOT_FRAMES + 20))
        command = [sys.executable, "-c", ELSEWHERE, str(fast)]
        there = subprocess.run(command, input=machine.snapshot(), capture_output=True, check=True)
        machine.run(bytes(range(40)))
        assert machine.snapshot() == there.stdout  # So it holds no pointer either.


@pytest.mark.parametrize("fast", [True, False])
def test_a_snapshot_of_another_rom_model_or_implementation_is_refused(fast):
    rom = as_rom(KINDS["dmg"])
    with power_on(rom, fast=fast) as machine:
        others = [
            power_on(as_rom(KINDS["mbc1"]), fast=fast),
            power_on(rom, Start("cgb"), fast=fast),
            power_on(rom, fast=not fast),
        ]
        for other in others:
            with other, pytest.raises(ValueError, match="another machine"):
                machine.restore(other.snapshot())


def test_a_snapshot_passes_between_a_traced_machine_and_a_plain_one():
    rom = as_rom(KINDS["dmg"])
    with power_on(rom) as traced, power_on(rom) as plain:
        trace = traced.trace(writers=True)
        traced.run(bytes(BOOT_FRAMES + 5))
        assert trace.last_writer(0xC000)
        plain.restore(traced.snapshot())
        assert plain.checksum() == traced.checksum()
        traced.restore(plain.snapshot())
        assert trace.last_writer(0xC000) is None


@given(st.integers(0, 2**32), st.sampled_from([0, 5, 4096, 600_001]))
def test_a_difference_gives_the_snapshot_back(seed, length):
    rng = Random(seed)
    parent = rng.randbytes(length)
    child = bytearray(parent)
    for place in {*rng.sample(range(length), min(length, 3)), *range(length)[-1:]}:
        child[place] ^= 1
    change = difference(bytes(child), parent)
    assert patch(parent, change) == child
    assert len(change) <= 4 * 12


@given(st.integers(0, 2**32))
def test_the_cache_gives_back_what_was_put_and_frees_what_was_dropped(seed):
    rng, cache, kept = Random(seed), SnapshotCache(), {}
    present = bytearray(rng.randbytes(20_000))
    for key in range(120):
        start, length = rng.randrange(8000), rng.choice([10, 100, 2500, 2500, 12_000])
        present[start : start + length] = rng.randbytes(length)
        cache.put(key, bytes(present))
        kept[key] = bytes(present)
        other = rng.choice(list(kept))
        if rng.random() < 0.2:
            present[:] = cache.get(other)
            assert present == kept[other]
        elif rng.random() < 0.4:
            cache.drop(other)
            del kept[other]
    assert {key: cache.get(key) for key in kept} == kept
    for key in kept:
        cache.drop(key)
    assert len(cache) == 0 and cache.size < 5 * len(present)  # The last parent stays.


def test_moments_of_a_real_game_take_a_fraction_of_their_size():
    with power_on(load_rom()) as machine:
        cache, rng = SnapshotCache(), Random(0)
        for key in range(500):
            machine.run(rng.randbytes(1) * 8)
            cache.put(key, machine.snapshot())
        assert cache.size / len(cache) < len(machine.snapshot()) / 10


def test_snapshots_travel_there_and_back_without_the_base_that_both_caches_have():
    with power_on(load_rom()) as machine:
        base, rng, kept = machine.snapshot(), Random(0), {}
        here, there = SnapshotCache(base), SnapshotCache(base)
        for key in range(40):
            machine.run(rng.randbytes(1) * 30)
            kept[key] = machine.snapshot()
            here.put(key, kept[key])
            parcel = here.pack([key])
            assert len(pickle.dumps(parcel)) < len(base)
            there.unpack([key], parcel)
            assert there.get(key) == kept[key]
            here, there = there, here
        assert {key: here.get(key) for key in kept} == kept
