"""The result of `verify` as JUnit XML, for CI servers."""

import contextlib
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from smoothcheck.core.errors import InputError
from smoothcheck.core.findings import VerifyResult
from smoothcheck.core.storage import write_atomically
from smoothcheck.report.text import printable
from smoothcheck.report.verify_text import in_words


def check_destination(path: Path) -> None:
    """Refuses a path that holds anything but earlier test results."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file: name another for the JUnit report")
    with contextlib.suppress(OSError), path.open("rb") as file:
        if (start := file.read(512)) and b"<testsuite" not in start:
            raise InputError(f"{path} exists and is not a JUnit report: name another file")


def write(path: Path, result: VerifyResult) -> None:
    """A vacuous claim counts as skipped: JUnit has no other way to say that it is no pass."""
    verdicts = Counter(claim.verdict for claim in result.claims)
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root, "testsuite", name="smoothcheck", tests=str(len(result.claims)), errors="0",
        failures=str(verdicts["failed"]), skipped=str(verdicts["vacuous"]), time=f"{result.seconds:.3f}",
    )  # fmt: skip
    for claim in result.claims:
        names = {"classname": printable(claim.problem), "name": printable(claim.id)}
        case = ElementTree.SubElement(suite, "testcase", names, time=f"{claim.seconds:.3f}")
        if claim.verdict == "failed":
            failure = printable(claim.failure)
            ElementTree.SubElement(case, "failure", message=failure.partition("\n")[0]).text = failure
        elif claim.verdict == "vacuous":
            ElementTree.SubElement(case, "skipped", message=f"vacuous: {claim.meaning}")
        ElementTree.SubElement(case, "system-out").text = printable(in_words(claim))
    ElementTree.indent(root)
    write_atomically(path, ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))
