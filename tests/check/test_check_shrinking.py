from hypothesis import given
from hypothesis import strategies as st

from piglet.check.proof.presses import count_presses, holds
from piglet.check.proof.shrink import shrink
from piglet.gameboy.buttons import RIGHT, A

BUTTONS = st.sampled_from([1 << bit for bit in range(8)])


def entering(code):
    """A model of a game in which any wrong press resets the code."""

    def attempt(inputs):
        progress = before = 0
        for frame, held in enumerate(inputs, 1):
            if held & ~before:
                progress = progress + 1 if held == code[progress] else 0
            if progress == len(code):
                return inputs[:frame]
            before = held
        return None

    return attempt


@given(st.binary(max_size=200), st.lists(BUTTONS, min_size=1, max_size=10, unique=True))
def test_noise_before_a_code_is_removed(noise, code):
    attempt = entering(code)
    entry = b"".join(bytes([button] * 7 + [0] * 9) for button in code)
    assert shrink(attempt(noise + b"\0\xff\0" + entry), attempt, lambda: False) == bytes(code)


def test_many_presses_become_one_long_one():
    def walked_far(inputs):
        return inputs if sum(held & RIGHT > 0 for held in inputs) >= 100 else None

    assert shrink(bytes([RIGHT | A, A, 0] * 100), walked_far, lambda: False) == bytes([RIGHT] * 100)


def test_it_stops_when_its_budget_is_spent():
    attempts = []
    inputs = bytes(range(256))
    assert shrink(inputs, attempts.append, lambda: len(attempts) >= 5) == inputs
    assert len(attempts) == 5


@given(st.binary(max_size=60))
def test_holds_rebuild_their_inputs(inputs):
    rebuilt = [
        sum(button for start, stop, button in holds(inputs) if start <= frame < stop)
        for frame in range(len(inputs))
    ]
    assert bytes(rebuilt) == inputs
    assert count_presses(inputs) == len(holds(inputs))
