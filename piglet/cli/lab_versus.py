"""`piglet lab versus`."""

from random import Random
from typing import Annotated

from typer import Option

from piglet.cli import options
from piglet.cli.lab_runner import choose_seed
from piglet.cli.terminal import show_facts, show_json, tell
from piglet.gameboy import FRAME_RATE, load_rom, power_on
from piglet.settings import Settings

_WITHOUT_A_DISPLAY = "'piglet lab playouts' draws the same values in a picture"
_MOST_DROPPED = 5  # Pictures in a row, on a display that cannot keep up.


def command(
    rival: Annotated[
        str,
        Option(
            metavar="NAME",
            help="champion, playouts, tree-search, or a FILE.json from coevolution --champion.",
        ),
    ] = "champion",
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Play tic-tac-toe against her, and watch her values.

    Click a square, or move with the arrows and mark with X. Enter starts a game, M mutes, F fills
    the screen, and Escape quits.

    Example: piglet lab versus --rival playouts
    """
    from piglet.lab.tictactoe.cartridge import ROM, Rival, find_mind, read_game
    from piglet.lab.tictactoe.duel import SIZE, Duel
    from piglet.media.soundtrack import Soundtrack
    from piglet.stream.outputs.window import Click, Window
    from piglet.stream.pace import Pace
    from piglet.stream.takeover import Keyboard

    seed = choose_seed(seed)
    brain = Rival(Settings(), Random(seed), find_mind(rival))
    with (
        Window("Piglet: tic-tac-toe", SIZE, _WITHOUT_A_DISPLAY) as window,
        power_on(load_rom(ROM)) as machine,
    ):
        if not window.has_sound:
            tell("there is no sound device, so the window is silent")
        duel, keyboard, soundtrack = Duel(machine, brain), Keyboard(), Soundtrack()
        pace, dropped = Pace(FRAME_RATE, patience=0.25), 0
        while not window.closed:
            late = pace.wait()
            for event in window.events():
                if isinstance(event, Click):
                    duel.click(*event)
                else:
                    keyboard.key(*event)
            duel.step(keyboard.read())
            window.play(soundtrack.frame(machine.sound()))
            dropped = dropped + 1 if late > 1 / FRAME_RATE and dropped < _MOST_DROPPED else 0
            if not dropped:
                window.show(duel.picture())
        drawn, won, lost = read_game(machine).scores
    if as_json:
        show_json({"rival": rival, "seed": seed, "won": won, "drawn": drawn, "lost": lost})
    else:
        show_facts({"You won": won, "Drawn": drawn, "Piglet won": lost})
