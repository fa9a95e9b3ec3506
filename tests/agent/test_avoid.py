"""A condition to avoid that holds at power-on counts from when it first does not, on each run."""

import pytest
from cartridges import as_rom, cartridge, written
from plays import furthest, run

import piglet
from piglet import Settings, open_session
from piglet.agent.agents import AGENTS
from piglet.bench.games import BUNDLED_GAMES, read_games
from piglet.bench.trials import Trial, run_trial
from piglet.gameboy import load_rom, power_on
from piglet.goals import parse, symbols_for

NO_LIVES = "[$C010] == 0"
LIVES = cartridge("""
    78 E6 08 28 04 AF EA 10 C0  ; Down loses the life
    FA 00 C0 FE 20 20 03        ; when the counter is 32,
    EA 10 C0                    ;     there is a life
""")


def has_no_lives(inputs):
    """After each frame."""
    condition = parse(NO_LIVES)
    with power_on(as_rom(LIVES)) as machine:
        return [machine.tick(buttons) or bool(condition(machine)) for buttons in inputs]


@pytest.mark.slow
@pytest.mark.parametrize("agent", AGENTS)
def test_every_run_goes_on_until_it_has_had_a_life_and_lost_it(agent):
    play = run(as_rom(LIVES), 3000, agent=agent, avoid=NO_LIVES)
    tries = [has_no_lives(play.timeline.inputs(end)) for end, _ in play.timeline.jumps() if end]
    lost = [each for each in tries if False in each and each[-1]]
    assert len(lost) >= 10
    for each in tries:
        assert True not in each[each.index(False) if False in each else len(each) : -1]
    best = has_no_lives(play.timeline.inputs(play.best))
    assert False not in best or not best[-1]


def test_she_gets_into_the_bundled_game_though_it_has_no_lives_at_power_on():
    rom = load_rom()
    play = run(rom, 10_000, avoid=parse("wLives == 0", symbols_for(rom.path)).text)
    assert furthest(play, "word(wPlayerX)") > 200


@pytest.mark.slow
def test_a_resumed_play_avoids_as_an_unbroken_one_does():
    rom, settings = written(LIVES), Settings(agent="random", avoid=NO_LIVES)
    whole = open_session(piglet.play(rom, settings, frames=1000).session)
    piglet.play(rom, settings, frames=300, out="a.piglet")
    for frames in (1, 699):
        piglet.resume("a.piglet", frames=frames)
    assert open_session("a.piglet").timeline == whole.timeline


def test_a_condition_that_never_ceases_to_hold_is_an_error(refusal):
    command = ("play", written(LIVES), "--frames", 300, "--out", "a.piglet")
    assert "never counted" in refusal(*command, "--avoid", "[$C011] == 0")
    assert len(open_session("a.piglet").timeline) == 300


@pytest.mark.parametrize(("address", "status"), [("$C011", 2), ("$C010", 0)])
def test_a_stream_ends_in_that_error(address, status, piglet_command):
    command = ("stream", written(LIVES), "--live", "--agent", "random", "--port", 0, "--time", 2.5)
    ended, _, errors = piglet_command(*command, "--avoid", f"[{address}] == 0")
    assert (ended, "never counted" in errors) == (status, bool(status))


def test_a_trial_of_the_benchmark_fails_with_that_error():
    rom = load_rom()
    (game,) = (game for game in read_games(BUNDLED_GAMES) if game.slug == "truffle-trot")
    with pytest.raises(piglet.PigletError, match="never counted"):
        run_trial(Trial(game, rom, Settings(agent="random", avoid="[$C000] >= 0"), 200))
