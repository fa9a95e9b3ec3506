"""Writes the table behind `piglet roms suggest` from the file of `piglet bench --results`.

python tools/benchmarks/suggestions.py RESULTS [--agent explorer]

A game's ratio is that of the median of its best runs, at the largest budget that it was given.
Only tuning games are listed.
"""

import argparse
import json
import statistics
from pathlib import Path

from piglet.bench.games import SETS, STANDARD_GAMES, find_games
from piglet.hub.suggestions import TABLE


def rows(results: Path, agent: str) -> list[dict[str, object]]:
    lines = [json.loads(line) for line in results.read_text("utf-8").splitlines() if line.strip()]
    files = (STANDARD_GAMES.with_stem(stem) for stem in SETS["tuning"])
    genres = {
        game["slug"]: game["genre"] for file in files for game in json.loads(file.read_bytes())
    }
    table = []
    for game in sorted(find_games("tuning"), key=lambda game: game.slug):
        trials = [
            (line["trial"]["frames"], line["result"]["best_run"])
            for line in lines
            if (line["result"]["game"], line["result"]["agent"]) == (game.slug, agent)
        ]
        if trials:
            score = statistics.median(best for frames, best in trials if frames == max(trials)[0])
            ratio = round(game.ratio(score), 2)
            table.append({"slug": game.slug, "ratio": ratio, "genre": genres[game.slug]})
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--agent", default="explorer")
    arguments = parser.parse_args()
    table = rows(arguments.results, arguments.agent)
    if not table:
        parser.error(f"there is no trial of {arguments.agent} on a tuning game")
    TABLE.write_text("[\n" + ",\n".join(map(json.dumps, table)) + "\n]\n", "utf-8")
    print(f"Wrote {len(table)} games to {TABLE}")


if __name__ == "__main__":
    main()
