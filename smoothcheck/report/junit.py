"""The result of `verify` as JUnit XML, for CI servers."""

import contextlib
from pathlib import Path
from xml.etree import ElementTree

from smoothcheck.core.errors import InputError
from smoothcheck.core.findings import VerifyResult
from smoothcheck.core.storage import write_atomically
from smoothcheck.report.text import printable


def check_destination(path: Path) -> None:
    """Refuses a path that holds anything but earlier test results."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file: name another for the JUnit report")
    with contextlib.suppress(OSError), path.open("rb") as file:
        if (start := file.read(512)) and b"<testsuite" not in start:
            raise InputError(f"{path} exists and is not a JUnit report: name another file")


def write(path: Path, result: VerifyResult) -> None:
    failures = sum(claim.verdict == "failed" for claim in result.claims)
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root, "testsuite", name="smoothcheck", tests=str(len(result.claims)), failures=str(failures),
        errors="0", skipped="0", time=f"{result.seconds:.3f}",
    )  # fmt: skip
    for claim in result.claims:
        names = {"classname": printable(claim.problem), "name": printable(claim.id)}
        case = ElementTree.SubElement(suite, "testcase", names, time=f"{claim.seconds:.3f}")
        if claim.verdict == "failed":
            failure = printable(claim.failure)
            ElementTree.SubElement(case, "failure", message=failure.partition("\n")[0]).text = failure
        words = f"{claim.verdict}: {claim.statement}\nmeasured: {claim.measured}\nbound: {claim.bound}"
        ElementTree.SubElement(case, "system-out").text = printable(words)
    ElementTree.indent(root)
    write_atomically(path, ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))
