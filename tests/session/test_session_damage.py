"""A session cut or corrupted anywhere gives its readable part, or a clear refusal."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import piglet
from piglet import PigletError, Settings, open_session
from piglet.session import chunks, recorder


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    path = tmp_path_factory.mktemp("damage") / "whole.piglet"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recorder, "_FLUSH_SECONDS", 0.002)
        piglet.play(settings=Settings(agent="wideeyes"), frames=400, out=path)
    return open_session(path)


def check_readable_part(data, whole):
    Path("damaged.piglet").write_bytes(data)
    try:
        session = open_session("damaged.piglet")
    except PigletError as error:
        assert "damaged.piglet" in str(error)
        return
    assert whole.timeline.buttons.startswith(session.timeline.buttons)
    assert (
        list(session.timeline.jumps())
        == list(whole.timeline.jumps())[: session.timeline.jump_count]
    )
    assert session.notices or session.end.offset == len(data)


@settings(max_examples=300)
@given(where=st.floats(0, 1, exclude_max=True), flip=st.integers(1, 255), cut=st.booleans())
def test_damage_at_any_byte(whole, where, flip, cut):
    data = bytearray(whole.path.read_bytes())
    place = int(where * len(data))
    if cut:
        del data[place:]
    else:
        data[place] ^= flip
    check_readable_part(data, whole)


def read_chunks(path):
    with path.open("rb") as file:
        return list(chunks.read(file, path, path.stat().st_size))


def test_a_missing_chunk_ends_the_readable_part(whole):
    data, found = whole.path.read_bytes(), read_chunks(whole.path)
    Path("gap.piglet").write_bytes(data[: found[1].end.offset] + data[found[2].end.offset :])
    session = open_session("gap.piglet")
    assert session.end == found[1].end
    assert session.notices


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
        piglet.verify(open_session("forged.piglet"))
        assert piglet.resume("forged.piglet", frames=40).frames == 40
    except PigletError as error:
        assert "\n" not in str(error)
