"""A session cut or corrupted anywhere gives its readable part, or a clear refusal."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from surroundings import racing_clock

import piglet
from piglet import PigletError, Settings, open_session
from piglet.session import chunks
from piglet.session.payloads import HEADER, KNOWLEDGE, PLAY, Header, Stretch


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    path = tmp_path_factory.mktemp("damage") / "whole.piglet"
    with racing_clock(250):  # So that the session has many chunks.
        piglet.play(settings=Settings(agent="wideeyes"), frames=400, out=path)
    return open_session(path)


def read_chunks(path):
    with path.open("rb") as file:
        return list(chunks.read(file, path, path.stat().st_size))


def check_damage(whole, place, flip):
    """Flips bits of one byte, or with none to flip, cuts the file there."""
    data, found = bytearray(whole.path.read_bytes()), read_chunks(whole.path)
    if flip:
        data[place] ^= flip
    else:
        del data[place:]
    Path("damaged.piglet").write_bytes(data)
    intact = [chunk for chunk in found if chunk.end.offset <= place]
    if not intact:  # Only the loss of the header may cost the whole file.
        with pytest.raises(PigletError, match=r"damaged\.piglet"):
            open_session("damaged.piglet")
        return
    session = open_session("damaged.piglet")
    plays = [Stretch.decode(chunk.unpack()) for chunk in intact if chunk.kind == PLAY]
    frames, jumps = sum(len(p.buttons) for p in plays), sum(len(p.jumps) for p in plays)
    assert session.timeline == whole.timeline.until(frames, jumps)
    assert session.end == intact[-1].end
    assert bool(session.notices) == (session.end.offset < len(data))


@settings(max_examples=200)
@given(where=st.floats(0, 1, exclude_max=True), flip=st.just(0) | st.integers(1, 255))
def test_damage_at_any_byte_costs_only_what_follows(whole, where, flip):
    check_damage(whole, int(where * whole.end.offset), flip)


@pytest.mark.parametrize("flip", [0, 1])
def test_damage_at_the_edges_of_chunks_costs_only_what_follows(whole, flip):
    found = read_chunks(whole.path)
    assert len(found) > 4
    for chunk in (*found[:3], found[-2]):
        for place in range(chunk.end.offset - 1, chunk.end.offset + 10):
            check_damage(whole, place, flip)


def test_a_missing_chunk_ends_the_readable_part(whole):
    data, found = whole.path.read_bytes(), read_chunks(whole.path)
    Path("gap.piglet").write_bytes(data[: found[1].end.offset] + data[found[2].end.offset :])
    session = open_session("gap.piglet")
    assert session.end == found[1].end
    assert session.notices


@pytest.mark.slow
@settings(max_examples=80)
@given(data=st.data())
def test_nonsense_with_valid_checksums_is_played_or_refused(whole, data):
    found = read_chunks(whole.path)
    victim = data.draw(st.sampled_from([0, 1, len(found) // 2, len(found) - 1]))
    forged, end = chunks.PREAMBLE, chunks.End()
    for number, chunk in enumerate(found):
        payload = bytearray(chunk.unpack())
        if number == victim:
            place = data.draw(st.integers(0, min(len(payload), 900) - 1))
            payload[place] = data.draw(st.integers(0, 255))
        encoded, end = chunks.encode(chunk.kind, payload, end)
        forged += encoded
    Path("forged.piglet").write_bytes(forged)
    try:
        session = open_session("forged.piglet")
        piglet.verify(session)
        assert piglet.resume("forged.piglet", frames=40).frames == 40
    except PigletError as error:
        assert "\n" not in str(error)
        assert found[victim].kind != KNOWLEDGE, "she can do without her knowledge"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"origin": -1}, "origin"),
        ({"origin": True}, "origin"),
        ({"model": "gba"}, "model"),
        ({"parts": ["changes", "vote"]}, "parts"),
        ({"rom_mends": [1]}, "rom_mends"),
        ({"settings": []}, "settings"),
        ({"settings": {"warp": 9}}, "newer Piglet: unknown setting 'warp'"),
    ],
)
def test_a_wrong_field_of_the_header_is_named(whole, change, cause, refusal):
    header = json.loads(read_chunks(whole.path)[0].unpack()) | change
    encoded, _ = chunks.encode(HEADER, json.dumps(header).encode(), chunks.End())
    Path("a.piglet").write_bytes(chunks.PREAMBLE + encoded)
    assert cause in refusal("play", "--resume", "a.piglet")


def test_a_header_keeps_a_path_that_is_not_utf_8_and_passes_over_new_keys(whole):
    header = replace(whole.header, rom_source="/caf\udce9.gb")
    assert Header.decode(header.encode().replace(b"{", b'{"new": 1, ', 1)) == header
