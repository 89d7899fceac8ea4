"""Results as JUnit XML, for CI servers: a test for each claim, or one for a run's verdict."""

from collections import Counter
from pathlib import Path
from typing import Literal, NamedTuple
from xml.etree import ElementTree

from smoothcheck.core.grades import Verdict
from smoothcheck.engine.measure.results import Measurement
from smoothcheck.engine.results import FuzzResult, VerifyResult
from smoothcheck.report import fuzz_text, measure_words
from smoothcheck.report.destinations import JUNIT
from smoothcheck.report.text import printable
from smoothcheck.report.verify_text import in_words

Status = Literal["passed", "failure", "error", "skipped"]
_STATUS: dict[Verdict, Status] = {"pass": "passed", "fail": "failure", "inconclusive": "error"}
"""An inconclusive run is an error and not a skip, which a CI server would show as green."""


class _Test(NamedTuple):
    problem: str
    name: str
    seconds: float
    status: Status
    message: str = ""
    details: str = ""
    output: str = ""


def _write(path: Path, tests: list[_Test], seconds: float) -> None:
    counts = Counter(test.status for test in tests)
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root, "testsuite", name="smoothcheck", tests=str(len(tests)), errors=str(counts["error"]),
        failures=str(counts["failure"]), skipped=str(counts["skipped"]), time=f"{seconds:.3f}",
    )  # fmt: skip
    for test in tests:
        names = {"classname": printable(test.problem), "name": printable(test.name)}
        case = ElementTree.SubElement(suite, "testcase", names, time=f"{test.seconds:.3f}")
        if test.status != "passed":
            outcome = ElementTree.SubElement(case, test.status, message=printable(test.message))
            outcome.text = printable(test.details)
        if test.output:
            ElementTree.SubElement(case, "system-out").text = printable(test.output)
    ElementTree.indent(root)
    JUNIT.write(path, ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def _write_verdict(path: Path, problem: str, name: str, seconds: float, verdict: Verdict, text: str) -> None:
    test = _Test(problem, name, seconds, _STATUS[verdict], verdict)
    _write(path, [test._replace(output=text) if verdict == "pass" else test._replace(details=text)], seconds)


def write_verify(path: Path, result: VerifyResult) -> None:
    """A vacuous claim counts as skipped: JUnit has no other way to say that it is no pass."""
    tests = []
    for claim in result.claims:
        test = _Test(claim.problem, claim.id, claim.seconds, "passed", output=in_words(claim))
        if claim.verdict == "failed":
            first_line = claim.failure.partition("\n")[0]
            test = test._replace(status="failure", message=first_line, details=claim.failure)
        elif claim.verdict == "vacuous":
            test = test._replace(status="skipped", message=f"vacuous: {claim.meaning}")
        tests.append(test)
    _write(path, tests, result.seconds)


def write_fuzz(path: Path, result: FuzzResult) -> None:
    """For `fuzz` and `replay`, in the terminal's words."""
    text = fuzz_text.render(result).plain
    _write_verdict(path, result.problem.name, result.target, result.seconds, result.verdict, text)


def write_measure(path: Path, measurement: Measurement, seconds: float) -> None:
    plan, failures = measurement.plan, map(measure_words.failed, measurement.failures)
    text = "\n".join([*failures, *measure_words.verdict(measurement), *measure_words.cautions(measurement)])
    _write_verdict(path, plan.problem, ", ".join(plan.targets), seconds, measurement.verdict, text)
