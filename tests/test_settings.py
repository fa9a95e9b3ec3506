"""Settings, as arguments and as files."""

import dataclasses
import json
import math
import time
from pathlib import Path

import numpy as np
import pytest

from piglet import PigletError, Settings
from piglet.settings import read_settings

RELEASED = {
    "agent": "explorer", "brain": None, "interest": None, "backtrack": None, "seed": 0,
    "goal": None, "avoid": None, "memory": 1024, "literal_memory": False, "push_every": 60,
    "stack_size": 500, "boredom_every": 30, "threshold": None, "remember": 200, "voters": 9,
    "entropy": 0.1, "hold": 3,
}  # fmt: skip


def test_the_released_keys_and_defaults_stay():
    assert dataclasses.asdict(Settings()).items() >= RELEASED.items()
    assert Settings().updated(RELEASED) == Settings(**RELEASED) == Settings()
    assert dataclasses.replace(Settings(), entropy=1, seed=2**63 - 1).entropy == 1


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("seed", -1, "a whole number from 0 to 9,223,372,036,854,775,807, not -1"),
        ("seed", 2**63, "not 9223372036854775808"),
        ("seed", 10**10_000, "not a number of thousands of digits"),
        ("threshold", -(10**10_000), "a number from 0 to 1,000,000,000,000, not a number of"),
        ("agent", [10**10_000], "text, not a number of"),
        ("entropy", math.nan, "a number from 0 to 1, not nan"),
        ("hold", True, "a whole number from 1 to 10,000, not True"),
        ("hold", 3.5, "not 3.5"),
        ("literal_memory", 1, "true or false, not 1"),
        ("agent", None, "text, not None"),
        ("goal", b"1", "text, not b'1'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_value_is_named(key, value, message):
    with pytest.raises(PigletError, match=f"^{key} must be ") as caught:
        Settings(**{key: value})
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a." * 30_000 + "a = 1", "over 16 parts"),
        ("[" + "a . " * 30_000 + "a]", "over 16 parts"),
        ("""x = {""" + """"a\\"".'b'.""" * 30_000 + "a = 1}", "over 16 parts"),
        ("x = " + "[" * 30_000, "nested too deeply"),
        ("seed = " + "9" * 10_000, "too many digits"),
        ("seed = 0x" + "f" * 10_000, "seed must be a whole number"),
    ],
    ids=["key", "table", "inline table", "array", "decimal", "hexadecimal"],
)
def test_an_outsize_file_is_refused_quickly_in_a_short_line(text, cause, refusal):
    Path("a.toml").write_text(text)
    started = time.process_time()
    with pytest.raises(PigletError):
        read_settings(Path("a.toml"))
    assert time.process_time() - started < 1
    line = refusal("play", "--settings", "a.toml")
    assert "a.toml" in line and cause in line and len(line) < 200


def test_long_comments_full_of_dots_are_no_trouble():
    comment = "# Entropy " + "." * 60 + " was 0.1, as in v0.1.0. See docs/playing.md.\n"
    Path("a.toml").write_text(comment * 5000 + "entropy = 0.25\n")
    assert read_settings(Path("a.toml")) == {"entropy": 0.25}


@pytest.mark.parametrize("number", [np.uint8, np.float32, float])
def test_a_whole_number_of_any_type_is_stored_as_an_integer(number):
    assert repr(Settings(seed=number(255), hold=number(3))) == repr(Settings(seed=255, hold=3))


def test_a_setting_of_the_earlier_search_is_ignored_in_a_file_and_refused_on_the_line(
    piglet_command, refusal
):
    Path("old.toml").write_text("trim-share = 0.2\nseed = 7\n")
    status, output, _ = piglet_command("play", "--settings", "old.toml", "--frames", 100, "--json")
    assert (status, json.loads(output)["seed"]) == (0, 7)
    assert "earlier search" in refusal("play", "--set", "patience=3")
