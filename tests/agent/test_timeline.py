"""The tree of inputs, and going back through it."""

from cartridges import as_rom, cartridge
from hypothesis import given, settings
from hypothesis import strategies as st

from piglet.agent.history import History
from piglet.agent.timeline import Timeline
from piglet.gameboy import power_on

# Bytes are played, and a fraction is a jump that far through the moments so far.
scripts = st.lists(st.binary(max_size=40) | st.floats(0, 1), max_size=20)


def follow(script):
    """The timeline, and for each moment the inputs that lead to it."""
    timeline, runs, run = Timeline(), [b""], b""
    for action in script:
        if isinstance(action, float):
            moment = round(action * len(timeline))
            timeline.jump(moment)
            run = runs[moment]
        for buttons in action if isinstance(action, bytes) else ():
            timeline.buttons.append(buttons)
            run += bytes([buttons])
            runs.append(run)
        assert runs[timeline.now] == run
    return timeline, runs


@given(scripts)
def test_every_moment_knows_its_own_run(script):
    timeline, runs = follow(script)
    for moment, run in enumerate(runs):
        assert (timeline.inputs(moment), timeline.depth(moment)) == (run, len(run))
        assert not moment or runs[timeline.parent(moment)] == run[:-1]


@settings(max_examples=10)
@given(scripts)
def test_a_moment_without_a_snapshot_is_rebuilt_from_inputs(script):
    timeline, runs = follow([bytes(80), *script])
    with power_on(as_rom(cartridge())) as machine:
        power = machine.snapshot()
        history = History(machine, timeline, megabytes=0)
        for moment in (*range(len(timeline), 70, -23), len(timeline)):
            history.visit(moment)
            visited = machine.checksum()
            machine.restore(power)
            for buttons in runs[moment]:
                machine.tick(buttons)
            assert machine.checksum() == visited
