"""The results as JUnit XML, which CI services show: one test case for each ROM."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, indent, tostring

from piglet.check.report.results import CAVEAT, Result
from piglet.check.report.sharing import from_report
from piglet.files.markup import tag


def encode_junit(results: Sequence[Result], strict: bool = False) -> bytes:
    totals = {
        "name": "piglet check",
        "tests": len(results),
        "failures": sum(result.fails(strict) for result in results if result.verdict != "error"),
        "errors": sum(result.verdict == "error" for result in results),
        "time": f"{sum(result.seconds for result in results):.3f}",
    }
    suite = tag("testsuite", *(_case(result, strict) for result in results), **totals)
    root = tag("testsuites", suite, **totals)
    indent(root)
    document: bytes = tostring(root, "utf-8", xml_declaration=True)
    return document


def _case(result: Result, strict: bool) -> Element:
    lines = [result.title, result.text, *result.notices]
    for finding in result.findings + result.warnings:
        lines.append(finding.headline)
        lines += [
            f"  {key}: {fact}".replace("\n", "\n    ")
            for key, fact in finding.facts(shown=from_report).items()
        ]
    lines += map(str, result.baseline)
    lines += [result.finish.summary] if result.finish else []
    lines += [f"Scenes: {result.content.summary}"] if result.content else []
    if result.findings or result.verdict == "failed":
        lines.append(CAVEAT)
    story = "\n".join(filter(None, lines))
    if result.verdict == "error" or result.fails(strict):
        name = "error" if result.verdict == "error" else "failure"
        outcome = tag(name, story, message=result.summary[-200:], type=result.verdict)
    else:
        outcome = tag("system-out", story)
    return tag(
        "testcase",
        outcome,
        classname="piglet.check",
        name=result.path,
        time=f"{result.seconds:.3f}",
    )
