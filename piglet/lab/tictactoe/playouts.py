"""The `playouts` experiment: what random playouts see, what they miss, and how search mends it."""

import time
from collections.abc import Callable, Sequence
from functools import cache
from random import Random
from statistics import fmean

from PIL import Image

from piglet.lab.report import Progress, Report, Table
from piglet.lab.tictactoe.boards import board_picture, valued
from piglet.lab.tictactoe.examiner import examine, perfect_play, worth
from piglet.lab.tictactoe.rules import AFTER, BLANK, BOARDS, LEGAL, LOST, PASS, START, is_over
from piglet.lab.tictactoe.search import (
    SEARCHES,
    Search,
    Verdict,
    by_playouts,
    by_tree_search,
    limit_of_playouts,
)
from piglet.pictures import style
from piglet.pictures.layout import beside, heading, stacked

_SAMPLE = 200  # Positions of each kind.
_CENTRE, _CORNERS, _EDGES = (4,), (0, 2, 6, 8), (1, 3, 5, 7)
_MANY = 250  # Times the usual playouts, for the opening and the tie.


@cache
def reachable() -> list[int]:
    """The open positions of games without passes, the emptiest first."""
    found, layer = [], {START}
    while layer:
        found += sorted(layer)
        layer = {AFTER[at][move] for at in layer for move in LEGAL[at]}
        layer = {at for at in layer if not is_over(at)}
    return found


def wins(position: int) -> list[int]:
    return [move for move in LEGAL[position] if AFTER[position][move] == LOST]


def forced_block(position: int) -> int | None:
    """The one move that saves the game, when any other loses at once."""
    threats = wins(AFTER[position][PASS])
    if wins(position) or len(threats) != 1 or len(LEGAL[position]) < 2 or worth(position) < 0:
        return None
    return threats[0]


def best_blunder(position: int) -> int:
    others = [move for move in LEGAL[position] if move != forced_block(position)]
    return max(others, key=lambda move: limit_of_playouts(AFTER[position][move]))


def _lead_of_block(position: int, block: int) -> float:
    after = AFTER[position]
    return float(limit_of_playouts(after[block]) - limit_of_playouts(after[best_blunder(position)]))


def run(seed: int, progress: Progress, playouts: int) -> Report:
    rng = Random(seed)
    blocks = {at: block for at in reachable() if (block := forced_block(at)) is not None}
    ties = [at for at, block in blocks.items() if _lead_of_block(at, block) == 0]
    misleading = sum(_lead_of_block(at, block) < 0 for at, block in blocks.items())
    winnable = rng.sample([at for at in reachable() if wins(at)], _SAMPLE)
    threatened = rng.sample(list(blocks), _SAMPLE)

    began = time.process_time()
    opening = by_playouts(START, rng, _MANY * playouts)
    speed = _MANY * playouts / max(time.process_time() - began, 1e-3)
    squares = {
        name: fmean(opening.values[square] for square in group)
        for name, group in (("centre", _CENTRE), ("corner", _CORNERS), ("edge", _EDGES))
    }

    skills = {}
    for name, search in SEARCHES.items():
        player = _player(search, rng, playouts)
        for done, position in enumerate(winnable + threatened):
            progress(f"examining {name}", done, 2 * _SAMPLE)
            player(position)
        skills[name] = {
            "wins_at_once": fmean(player(at) in wins(at) for at in winnable),
            "keeps_the_win": fmean(worth(AFTER[at][player(at)]) < 0 for at in winnable),
            "blocks": fmean(player(at) == blocks[at] for at in threatened),
            "lost_to_perfect": examine(player, perfect_play).lost,
        }

    tie = ties[0]
    pair = blocks[tie], best_blunder(tie)
    trials = {f"{n * playouts:,} playouts": by_playouts(tie, rng, n * playouts) for n in (1, _MANY)}
    limits = {move: float(limit_of_playouts(AFTER[tie][move])) for move in LEGAL[tie]}
    trials["endless playouts"] = Verdict(PASS, limits)
    trials["tree search"] = by_tree_search(tie, rng, playouts)
    tie_values = {name: [trial.values[move] for move in pair] for name, trial in trials.items()}

    clear = [at for at in threatened if _lead_of_block(at, blocks[at]) > 0]
    won, blocked = (min(sample, key=reachable().index) for sample in (winnable, clear))
    panels = [
        _panel("The opening", START, opening),
        _panel("A win to take", won, by_playouts(won, rng, playouts)),
        _panel("A threat to block", blocked, by_playouts(blocked, rng, playouts)),
    ]
    return Report(
        "Tic-tac-toe squares valued by random playouts",
        [
            Table(("first move", "value"), [(n, f"{value:+.3f}") for n, value in squares.items()]),
            Table(
                (
                    f"with {playouts:,}",
                    "wins at once",
                    "keeps the win",
                    "blocks",
                    "loses to perfect",
                ),
                [(name, *(f"{v:.1%}" for v in row.values())) for name, row in skills.items()],
            ),
            f"Of {len(blocks)} forced blocks, {len(ties)} tie with a blunder however many playouts "
            f"are run,\nand {misleading} fall behind one. Here ! is the block, and ? the blunder:",
            _sketch(tie, *pair),
            Table(
                ("valued by", "block", "blunder"),
                [(name, *(f"{v:+.3f}" for v in row)) for name, row in tie_values.items()],
            ),
            f"{speed:,.0f} playouts a second from the empty board, on one core",
        ],
        {
            "playouts": playouts,
            "playouts_a_second": speed,
            "opening": squares,
            "skills": skills,
            "forced_blocks": {"all": len(blocks), "tied": len(ties), "behind": misleading},
            "tie": {"board": BOARDS[tie], "block_and_blunder": pair, "values": tie_values},
        },
        stacked(
            [
                heading("Random playouts: +1 a win, -1 a loss. The chosen square is ringed."),
                beside(panels),
                heading("A forced block ties with a blunder, until tree search tells them apart"),
                beside([_panel(name, tie, trials[name]) for name in list(trials)[1:]]),
            ]
        ),
    )


def _player(search: Search, rng: Random, playouts: int) -> Callable[[int], int]:
    """It thinks once in each position."""
    return cache(lambda position: search(position, rng, playouts).move)


def _mover(board: Sequence[int]) -> str:
    return "X" if board.count(BLANK) % 2 else "O"


def _sketch(position: int, block: int, blunder: int) -> str:
    board = BOARDS[position]
    signs = [(".XO" if _mover(board) == "X" else ".OX")[mark] for mark in board]
    signs[block], signs[blunder] = "!", "?"
    return "\n".join(f"    {' '.join(signs[start : start + 3])}" for start in (0, 3, 6))


def _panel(title: str, position: int, verdict: Verdict) -> Image.Image:
    mover = _mover(BOARDS[position])
    board = board_picture(BOARDS[position], valued(verdict.values), verdict.move, mover)
    panel = Image.new("RGB", (board.width + 48, board.height + 20), style.PAPER)
    panel.paste(board, (24, 0))
    return stacked([heading(f"{title}, {mover} to move", 14), panel])
