"""The result of `fuzz` or `replay` as JUnit XML: one test, with the verdict and the terminal's words."""

from pathlib import Path
from xml.etree import ElementTree

from smoothcheck.core.findings import FuzzResult
from smoothcheck.core.storage import write_atomically
from smoothcheck.report import fuzz_text
from smoothcheck.report.text import printable


def write(path: Path, result: FuzzResult) -> None:
    tag = {"pass": "system-out", "fail": "failure", "inconclusive": "error"}[result.verdict]
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root, "testsuite", name="smoothcheck", tests="1", failures=str(int(tag == "failure")),
        errors=str(int(tag == "error")), skipped="0", time=f"{result.seconds:.3f}",
    )  # fmt: skip
    names = {"classname": printable(result.problem.name), "name": printable(result.target)}
    case = ElementTree.SubElement(suite, "testcase", names, time=f"{result.seconds:.3f}")
    ElementTree.SubElement(
        case, tag, {} if result.ok else {"message": result.verdict}
    ).text = fuzz_text.render(result).plain
    write_atomically(path, ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))
