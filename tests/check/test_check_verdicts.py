import pytest
from planted import FOR_EVER, behind_short_code, checked, sending, waiting, write

MOONEYE_PASS = "06 03 0E 05 16 08 1E 0D 26 15 2E 22 40"
MOONEYE_FAIL = "3E 42 47 4F 57 5F 67 6F 40"


def storing(address, data):
    writes = " ".join(f"3E {byte:02X} 22" for byte in data)
    return f"21 {address & 0xFF:02X} {address >> 8:02X} {writes}\n"


def with_cartridge_ram(path):
    data = bytearray(path.read_bytes())
    data[0x147], data[0x149] = 0x02, 0x02
    path.write_bytes(data)
    return path


@pytest.mark.parametrize(
    ("words", "verdict"),
    [
        ("cpu\n\nPassed", "passed"),
        ("01:ok\n\nPassed all tests", "passed"),
        ("timing\n\nFailed #3", "failed"),
        ("01:ok 02:01\n\nFailed 1 tests.", "failed"),
        ("caf\xe9 Passed\nFailed", "failed"),
    ],
)
def test_the_serial_channel_gives_the_verdict_and_the_text(words, verdict):
    result = checked(sending(f"{words}\n".encode()) + FOR_EVER)
    assert (result.verdict, result.text, result.findings) == (verdict, words, [])
    assert result.frames < 120


def test_a_slow_test_is_awaited_beyond_a_games_budget():
    source = sending(b"slow\n") + waiting(1500) + sending(b"Failed") + waiting(5, "More")
    result = checked(source + sending(b" #2\n") + FOR_EVER, frames=100)
    assert (result.verdict, result.text) == ("failed", "slow\nFailed #2")


@pytest.mark.parametrize(("status", "verdict"), [(0, "passed"), (3, "failed")])
def test_the_memory_channel_gives_the_verdict_once_it_stops_running(status, verdict, tmp_path):
    # The status is 0 for a moment, since the signature comes before it.
    source = storing(0, [0x0A]) + storing(0xA001, b"\xde\xb0\x61") + waiting(2, "Early")
    source += storing(0xA000, [0x80]) + waiting(400) + storing(0xA004, b"sound\n\0")
    rom = write(tmp_path / "test.gb", source + storing(0xA000, [status]) + FOR_EVER)
    result = checked(with_cartridge_ram(rom))
    assert (result.verdict, result.text) == (verdict, "sound")
    assert result.frames > 400


@pytest.mark.parametrize("delay", [1, 900])
@pytest.mark.parametrize(("code", "verdict"), [(MOONEYE_PASS, "passed"), (MOONEYE_FAIL, "failed")])
def test_mooneyes_signature_is_a_verdict_and_not_a_hang(code, verdict, delay):
    result = checked(f"{waiting(delay)} F3 {code} AF E0 FF 76 00", frames=20 * delay + 100)
    assert (result.verdict, result.findings) == (verdict, [])


def test_a_test_that_crashes_has_failed():
    result = checked(f"{sending(b'halfway')} FC {b'Passed Failed'.hex(' ')}")
    assert (result.verdict, result.text) == ("failed", "halfway")
    assert "illegal opcode FC" in result.notices[0]


def test_a_game_that_writes_a_log_is_a_game():
    result = checked(sending(b"Failed to load a save\n") + behind_short_code("FC"))
    assert result.verdict == "faulty"
