"""`piglet roms`."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated

from typer import Argument, Context, Option, Typer

from piglet.cli import options
from piglet.cli.terminal import show_facts, show_json, tell
from piglet.errors import printable
from piglet.gameboy.fetched import rom_path, shelf_folder
from piglet.hub import shelf
from piglet.hub.entry import Entry
from piglet.hub.source import open_source
from piglet.hub.suggestions import suggestions

command = Typer(rich_markup_mode=None)

_From = Annotated[
    str | None,
    Option(
        "--from",
        metavar="URL|FOLDER",
        help="A server, or a clone of gbdev/database. Default: $PIGLET_HUB, or the Homebrew Hub.",
    ),
]
_UNSTATED = "not stated"
_WIDEST = 32


@command.callback(invoke_without_command=True)
def _root(context: Context) -> None:
    """Find and fetch homebrew games.

    Example: piglet roms search tobu girl
    """
    if context.invoked_subcommand is None:
        print(context.get_help())


@command.command()
def search(
    words: Annotated[list[str], Argument(metavar="WORDS", help="Each in the name, or a tag.")],
    source: _From = None,
    as_json: options.Json = False,
) -> None:
    """Search by title, slug and tags.

    Example: piglet roms search tobu girl
    """
    found = open_source(source).search(" ".join(words).split())
    entries = sorted((entry for entry in found if entry.for_game_boy), key=lambda e: e.slug)
    if as_json:
        show_json({"games": [_described(entry) for entry in entries]})
    elif entries:
        _show_table(entries)
        print("\nFetch one with: piglet roms get SLUG")
    else:
        print("No game matches.")


@command.command()
def suggest(as_json: options.Json = False) -> None:
    """List games that she is known to play well, from the benchmark's results.

    Example: piglet roms suggest
    """
    games = suggestions()
    if as_json:
        show_json({"games": [game._asdict() for game in games]})
        return
    rows = [(game.slug, f"{game.ratio:.1f} times as far", game.genre) for game in games]
    _show_rows([("Slug", "Against random play", "Genre"), *rows])
    print("\nFetch one with: piglet roms get SLUG")


@command.command()
def get(
    slug: Annotated[str, Argument(metavar="SLUG", help="As `piglet roms search` shows it.")],
    source: _From = None,
    as_json: options.Json = False,
) -> None:
    """Fetch a game, so that `piglet play SLUG` plays it.

    Example: piglet roms get tobutobugirl
    """
    entry, earlier = shelf.fetch(open_source(source), slug)
    if earlier:
        tell(f"{slug} has changed; for sessions played on the earlier ROM, give --rom {earlier}")
    if as_json:
        show_json(_with_path(entry))
        return
    show_facts(
        {
            "Game": entry.title,
            "Author": entry.author or _UNSTATED,
            "Licence": entry.licence or f"{_UNSTATED}, so ask the author before you share it",
            "ROM": rom_path(slug),
            "Play it": f"piglet play {'-- ' * slug.startswith('-')}{slug}",
        }
    )


@command.command("list")
def list_games(as_json: options.Json = False) -> None:
    """List the games that you have fetched.

    Example: piglet roms list --json
    """
    entries = shelf.shelved()
    if as_json:
        show_json({"games": [_with_path(entry) for entry in entries]})
    elif entries:
        _show_table(entries)
        print(f"\nKept in {printable(shelf_folder())}")
    else:
        print("No games yet. Find some with: piglet roms search WORDS")


def _described(entry: Entry) -> dict[str, object]:
    return {key: value for key, value in asdict(entry).items() if key != "downloadable"}


def _with_path(entry: Entry) -> dict[str, object]:
    return _described(entry) | {"path": rom_path(entry.slug)}


def _show_table(entries: Sequence[Entry]) -> None:
    rows = [("Slug", "Title", "Kind", "Author", "Licence")]
    for entry in entries:
        title, kind, author = map(_brief, (entry.title, entry.kind, entry.author))
        rows.append((entry.slug, title, kind, author, printable(entry.licence or _UNSTATED)))
    _show_rows(rows)


def _show_rows(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def _brief(text: str | None) -> str:
    text = printable(text or _UNSTATED)
    return text if len(text) <= _WIDEST else f"{text[: _WIDEST - 3]}..."
