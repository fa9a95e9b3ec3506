"""`--reach` steers the search."""

from pathlib import Path

import pytest
from planted import BACK_TO_THE_GAME, assemble, checked, game, write

from piglet.check.search.guards import FlowGraph, Guard
from piglet.gameboy import has_fast_path, load_rom, power_on
from piglet.goals import parse
from piglet.session.inputs import parse_inputs
from piglet.settings import Settings

needs_engine = pytest.mark.skipif(not has_fast_path(), reason="it needs the compiled engine")

# Each press of A counts up, and each of B starts again. Held buttons stir 16 other bytes.
COUNTER = f"""
    CB 61 28 01 34  CB 69 28 02 36 00
    21 10 C0 0E 10 78 Stir: 86 07 22 0D 20 ~Stir
    FA 02 C0 FE C8 20 ~Frame CD @Prize {BACK_TO_THE_GAME}
    Prize: C9"""


@pytest.mark.parametrize(
    ("rule", "distance"),
    [
        ("[0] == 250", 5),
        ("[0] < 250", 6),
        ("[0] <= 250", 5),
        ("250 > [0]", 6),
        ("250 >= [0]", 5),
        ("[0] > 250", 0),
        ("[0] == 250 and ([1] == 253 or [2] == 0)", 7),
        ("[0] != 255", 1),
        ("not [0] == 255", 1),
        ("[0] & 1", 0),
    ],
)
def test_a_condition_knows_how_far_it_is_from_true(rule, distance):
    with power_on(load_rom(write(Path("game.gb"), "00"))) as machine:
        assert parse(rule).distance(machine) == distance
        assert bool(parse(rule)(machine)) == (distance == 0)


@needs_engine
@pytest.mark.parametrize(
    ("test", "guard"),
    [
        ("FA 20 C0 FE 05 20 ~Frame CD @Goal", Guard(0xC020, 5)),
        ("21 20 C0 7E D6 09 20 ~Frame 04 28 ~Goal", Guard(0xC020, 9)),
        ("F0 90 3D 20 ~Frame 21 @Goal E9", Guard(0xFF90, 1)),
        ("FA 20 C0 87 FE 05 20 ~Frame CD @Goal", None),
        ("FA 20 C0 FE 05 20 ~Frame", None),
    ],
)
def test_the_test_before_a_function_is_found(test, guard):
    source = game(test, f"{BACK_TO_THE_GAME} Goal: C9")
    rom = load_rom(write(Path("game.gb"), source))
    with power_on(rom) as machine:
        trace = machine.trace(coverage=True)
        machine.run(bytes(70))
        ran = {mark for mark in trace.all_marks() if mark < len(rom.data)}
        assert FlowGraph(trace, rom.data, assemble(source)[1]["Goal"]).guard(ran) == guard


@pytest.mark.slow
@needs_engine
def test_a_goal_draws_the_search_towards_it():
    def counted(seed, *reach):
        folder = Path(f"{seed} {reach}")
        plan = {"frames": 12_000, "probe_share": 0, "tap_share": 0, "settings": Settings(seed=seed)}
        if checked(game("", COUNTER), folder, reach=reach, **plan).reached:
            return 200
        run = folder / "run-1.txt"
        with power_on(load_rom("game.gb")) as machine:
            machine.run(parse_inputs(run.read_bytes(), run))
            return machine.memory.item(0xC002)

    # Over seeds 0 to 7, the best run counts to 1 at most with no goal, and to 36 or more with one.
    for seed in (6, 7):
        assert min(counted(seed, "Prize"), counted(seed, "wProgress == 200")) > 20 > counted(seed)
