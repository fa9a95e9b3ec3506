"""`piglet check`."""

from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from textwrap import shorten
from typing import Annotated

from typer import Argument, Exit, Option

from piglet.check import Plan, Result, check_all
from piglet.check.batch import find_roms
from piglet.check.plan import DEFAULT_FRAMES
from piglet.check.report.junit import encode_junit
from piglet.check.report.page import encode_page
from piglet.check.report.results import CAVEAT, Content, Coverage, Evidence, listing
from piglet.check.report.sharing import for_sharing
from piglet.cli import options
from piglet.cli.terminal import progress_bar, show_json, tell
from piglet.errors import PigletError, printable
from piglet.files import kinds
from piglet.files.output import Output
from piglet.goals import symbols_for
from piglet.settings import Settings
from piglet.workers.cluster import connect

_FAULT, _BAD_INPUT = 1, 2
_STEPS_SHOWN, _BRANCHES_SHOWN, _NAMES_SHOWN, _BANKS_SHOWN, _LINES_SHOWN = 20, 4, 12, 16, 5
_WIDEST_SUMMARY, _WIDEST_LINE = 60, 90


def command(
    places: Annotated[
        list[str], Argument(metavar="ROM...", help="ROMs, folders of them, or fetched games.")
    ],
    frames: Annotated[
        int | None,
        Option(min=1, metavar="N", help=f"Frames to play each game. Default: {DEFAULT_FRAMES:,}."),
    ] = None,
    time: options.Time = None,
    never: Annotated[
        list[str] | None, Option(metavar="EXPR", help="Fail if this comes true; may be repeated.")
    ] = None,
    reach: Annotated[
        list[str] | None,
        Option(metavar="EXPR", help="Fail unless this does. Or a function, a scene, or 'ending'."),
    ] = None,
    strict: Annotated[
        bool, Option("--strict", help="Fail on a suspicion or a warning too.")
    ] = False,
    fail_on: Annotated[
        list[str] | None, Option(metavar="KIND", help="Fail on this kind too; may be repeated.")
    ] = None,
    ignore: Annotated[
        list[str] | None, Option(metavar="NAME", help="A kind or a symbol; may be repeated.")
    ] = None,
    baseline: Annotated[
        Path | None, Option(metavar="FOLDER", help="An earlier --out, to retest and go on from.")
    ] = None,
    start_from: Annotated[
        Path | None, Option("--from", metavar="FILE", help="Start from inputs or a PyBoy state.")
    ] = None,
    save: Annotated[Path | None, Option(metavar="FILE", help="Start with a battery save.")] = None,
    out: Annotated[
        Path, Option(metavar="FOLDER", help="For report.html and each fault's files.")
    ] = Path("piglet-check"),
    junit: Annotated[Path | None, Option(metavar="FILE", help="Write JUnit XML too.")] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace a report that Piglet did not write.")
    ] = False,
    seed: Annotated[int, Option(metavar="N", help="Another seed plays another way.")] = 0,
    workers: options.Workers = None,
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="Play on the workers of this Dask scheduler.")
    ] = None,
    symbols: options.Symbols = None,
    facts: options.FactsFile = None,
    model: options.ModelName = None,
    as_json: options.Json = False,
) -> None:
    """Play-test games for crashes, and give the verdicts of test ROMs.

    Example: piglet check game.gb --frames 500000 --junit junit.xml
    """
    if cluster is not None and workers is not None:
        raise PigletError("--workers cannot go with --cluster, which has its own")
    seconds = None if time is None else options.parse_time(time)
    plan = Plan(
        frames=frames or (None if seconds else DEFAULT_FRAMES),
        seconds=seconds,
        settings=Settings(seed=seed),
        never=tuple(never or ()),
        reach=tuple(reach or ()),
        ignore=tuple(ignore or ()),
        fail_on=tuple(fail_on or ()),
        baseline=baseline,
        start_from=start_from,
        save=save,
        symbols=symbols,
        facts=facts,
        model=options.parse_model(model),
    )
    roms, page = find_roms(places), out / "report.html"
    if symbols is not None:
        symbols_for(Path(), symbols)
    # These are read only once the reports have been opened.
    inputs = [Path(name) for name in (*roms, start_from, save, facts) if name]
    report = partial(Output, kind=kinds.REPORT, overwrite=overwrite, inputs=inputs)
    with (
        report(page) as html,
        report(junit) if junit else nullcontext() as xml,
    ):
        options.warn_if_slow()
        with (
            nullcontext() if cluster is None else connect(cluster, tell) as remote,
            progress_bar("checking") as bar,
        ):
            results = check_all(
                roms, plan, out, workers, lambda done: bar(int(done * 1000), 1000), remote
            )
        errors = [result for result in results if result.verdict == "error"]
        given = filter(None, (*places, out, baseline, start_from, save, symbols, facts))
        shared = for_sharing(results, map(Path, given))
        try:
            if xml:
                xml.write(encode_junit(shared, strict))
            html.write(encode_page(shared, seed))
        finally:  # A full disk must not cost the findings.
            if as_json:
                show_json({"roms": [result.describe() for result in shared], "report": page})
            else:
                _show(results)
            _tell_errors(errors)
    if not as_json:
        print(f"Report: {printable(page)}")
    if errors or any(result.fails(strict) for result in results):
        raise Exit(_BAD_INPUT if errors else _FAULT)


def _tell_errors(errors: Sequence[Result]) -> None:
    """A cause that several ROMs share, such as a cluster's failure, is told once."""
    counts = Counter(result.text for result in errors)
    for text, path in {result.text: result.path for result in errors}.items():
        subject = path if counts[text] == 1 else f"{counts[text]:,} ROMs"
        tell(text if subject in text else f"{subject}: {text}")


def _show(results: Sequence[Result]) -> None:
    rows = [("Verdict", "ROM", "Frames", "Findings")]
    for result in results:
        summary = result.summary
        if len(summary) > _WIDEST_SUMMARY and not (result.findings or result.warnings):
            summary = f"...{summary[3 - _WIDEST_SUMMARY :]}"
        rows.append((result.verdict, printable(result.path), f"{result.frames:,}", summary))
    _, paths, frames, _ = (max(map(len, column)) for column in zip(*rows, strict=True))
    for verdict, path, count, summary in rows:
        print(f"{verdict:7}  {path:{paths}}  {count:>{frames}}  {printable(summary)}".rstrip())
    for result in results:
        if lines := _story(result, alone=len(results) == 1):
            print(f"\n{printable(result.path)}: {printable(result.title)}")
            for line in lines:
                print(f"  {printable(line)}".rstrip())
    if any(result.findings or result.verdict == "failed" for result in results):
        print(f"\n{CAVEAT}")
    verdicts = Counter(result.verdict for result in results)
    totals = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items())
    print(f"\n{totals}.")


def _story(result: Result, alone: bool) -> list[str]:
    lines = [f"Note: {notice}" for notice in result.notices]
    if result.verdict == "failed" or (result.verdict == "passed" and alone):
        lines += [f"| {line}" for line in result.text.split("\n")]
    lines += [f"baseline {retest}" for retest in result.baseline]
    for finding in result.findings:
        lines.append(finding.headline)
        for name, fact in finding.facts(_BRANCHES_SHOWN).items():
            for number, line in enumerate(fact.split("\n")):
                lines.append(f"  {'' if number else name:9}  {line}")
        if finding.evidence and finding.evidence.presses <= _STEPS_SHOWN:
            for number, step in enumerate(finding.evidence.steps):
                lines.append(f"  {'' if number else 'Presses':9}  {step}")
    if result.content and result.warnings:
        named = ", ".join(dict.fromkeys(warning.kind for warning in result.warnings))
        lines.append(f"Warnings about GB Studio's own code are in the report: {named}")
    for warning in () if result.content else result.warnings:
        callers = warning.cause.call_stack[1:2]
        caller = "".join(f", called from {place}" for place in callers)
        lines.append(f"{warning.headline}: {warning.detail}{caller}")
    for rule, evidence in result.reached.items():
        if not (result.finish and evidence is result.finish.run):
            lines.append(f"reached {rule} on frame {evidence.frame:,}{_proof(evidence)}")
    if result.finish:
        lines.append(result.finish.summary + _proof(result.finish.run))
    if result.coverage and result.content:
        lines += [*_content(result.content), f"Coverage: {result.coverage.shares}"]
    elif result.coverage:
        lines += _coverage(result.coverage, alone)
    return lines


def _proof(evidence: Evidence | None) -> str:
    return f": {evidence.session}" if evidence and evidence.session else ""


def _content(content: Content) -> list[str]:
    lines = [f"Scenes: {content.summary}"]
    groups = {
        "Never reached": content.named("entered", "untested"),
        "Nor entered": content.named("untested") if content.named("entered") else [],
        "Nothing leads to": content.named("orphaned"),
    }
    lines += [f"  {key}: {listing(names, _NAMES_SHOWN)}" for key, names in groups.items() if names]
    if content.dialogue.lines:
        unshown = content.dialogue.unshown
        lines.append(f"Dialogue: {content.dialogue.summary}" + ". Never shown:" * bool(unshown))
        lines += [f"  | {shorten(line, _WIDEST_LINE)}" for line in unshown[:_LINES_SHOWN]]
        if (more := len(unshown) - _LINES_SHOWN) > 0:
            lines.append(f"  and {more:,} more in the report")
    return lines


def _coverage(coverage: Coverage, alone: bool) -> list[str]:
    lines = [f"Coverage: {coverage.summary}", f"  {coverage.outlook.capitalize()}."]
    if coverage.unreached:
        lines.append(f"  Never ran: {listing(coverage.unreached, _NAMES_SHOWN)}")
    if alone:
        mapped = not (coverage.reached or coverage.unreached)
        lines.append("  Bank   Run  Read" + "  # run, r read, . neither" * mapped)
        for bank in coverage.banks[:_BANKS_SHOWN]:
            shares = f"{bank.ran / bank.used:4.0%}  {bank.read / bank.used:4.0%}"
            lines.append(f"  {bank.bank:4X}  {shares}  {bank.map * mapped}")
        if (more := len(coverage.banks) - _BANKS_SHOWN) > 0:
            lines.append(f"  and {more:,} more in the report")
    return lines
