"""The command's output, and the HTML report in a real browser."""

import html.parser
import io
import json
import os
import shutil
import subprocess

import pytest
from rich.console import Console

import smoothcheck
from smoothcheck.report import measure_page, measure_text, measure_words
from tests.measure import toy
from tests.measure.toy import measure

NAME = "_[red]$\\x$<img src=x>\x1b"
SMALL = ["--size", "4,8", "--sigma", "0", "--sigma", "1e-3", "--samples", "5", "--search", "0", "--jobs", "1"]


class Page(html.parser.HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.links, self.texts = [], [], []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Two targets, of which one has a name full of markup and raises with more."""

    def variant(values):
        yield from toy.raises_when_high(values)

    variant.__qualname__ = NAME
    report = tmp_path_factory.mktemp("report") / "report.html"
    return measure("counted", variant, size=(4, 16), sigma=(0, 0.1, 1), report=report), report


def test_the_report_holds_every_chart_and_needs_nothing_else(awkward):
    page = Page(awkward[1].read_text(encoding="utf-8"))
    titles = "Cost against noise", "Cost against size", "The distribution", "The worst instance"
    assert [page.texts.count(title) for title in titles] == [2] * 4
    assert page.texts.count("The proven bound beside the measurement") == 1
    assert page.tags.count("svg") == 11
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert "lower bound on the smoothed complexity" in "".join(page.texts)


def test_names_and_messages_stay_text(awkward):
    measurement, report = awkward
    page = Page(report.read_text(encoding="utf-8"))
    assert not {"img", "script"} & set(page.tags)
    assert page.texts.count(NAME[:-1]) == 2  # The legends: neither hidden nor typeset.
    assert "<b>too [bold]high</b>" in "".join(page.texts)
    console = Console(file=io.StringIO(), width=200)
    console.print(measure_text.render(measurement, None, None))
    shown = console.file.getvalue()
    assert NAME[:-1] in shown and "\x1b" not in shown and "<b>too [bold]high</b>" in shown
    assert "≥" in shown and "censored" in shown


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_a_browser_lays_out_every_chart(awkward, tmp_path):
    """The report forbids scripts, so a frame around it does the looking."""
    shutil.copy(awkward[1], tmp_path / "report.html")
    (tmp_path / "frame.html").write_text("""
        <iframe src="report.html" width="1200" height="900" onload="
          const page = this.contentDocument, root = page.documentElement;
          const boxes = [...page.querySelectorAll('figure > svg')].map(svg => svg.getBoundingClientRect());
          document.title = JSON.stringify({
            drawn: boxes.filter(box => box.width > 400 && box.height > 250).length,
            overflows: root.scrollWidth > root.clientWidth,
            fetched: this.contentWindow.performance.getEntriesByType('resource').length,
            heading: page.querySelector('h1').textContent,
          })"></iframe>""")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " --no-sandbox"
    command = [shutil.which("chromium"), *flags.split(), f"--user-data-dir={tmp_path / 'profile'}"]
    command.append((tmp_path / "frame.html").as_uri())
    shown = subprocess.run(command, capture_output=True, text=True, timeout=200, check=True).stdout
    seen = json.loads(Page(shown).texts[0])
    assert seen == {"drawn": 11, "overflows": False, "fetched": 0, "heading": "Smoothed complexity of toy"}


def test_one_sample_of_no_cost_on_a_matrix_still_gives_a_page():
    families = {"zeros": lambda rng, n: {"values": rng.random((n, 3))}}
    problem = smoothcheck.Problem(name="matrix", families=families, check=lambda instance, answer: True)
    measurement = measure(lambda values: (yield), problem=problem, samples=1, size=(1, 2), sigma=(0, 1))
    assert Page(measure_page.page(measurement, problem)).texts.count("The worst instance") == 1
    assert "One sample gives no interval" in measurement.notes[0]


def test_numbers_are_short_and_sigmas_exact():
    numbers = [0, 16.04, 999.7, 1023, 3.2e-5, 4.56e17]
    assert list(map(measure_words.number, numbers)) == ["0", "16", "1,000", "1,023", "3.2e-5", "4.56e17"]
    assert list(map(measure_words.sigma, [0, 1e-12, 2.5e-4, 0.001, 30])) == [
        "0",
        "1e-12",
        "2.5e-4",
        "0.001",
        "30",
    ]


def test_json_is_strict_and_alone_and_the_gate_sets_the_exit_code(tmp_path):
    (tmp_path / "loud.py").write_text("print('hi')\ndef f(values):\n    for v in values: print(v)\n")
    done = toy.command(tmp_path, toy.SPEC, "loud.py:f", *SMALL, "--json", "--max-exponent", "0.5")
    printed = json.loads(done.stdout, parse_constant=pytest.fail)
    assert (done.returncode, printed["ok"], len(printed["cells"])) == (1, False, 4)
    assert {"target", "size", "sigma", "mean", "low", "high", "censored"} <= printed["cells"][0].keys()
    assert not (tmp_path / ".smoothcheck").exists()


def test_by_default_the_command_prints_a_table_and_keeps_a_report(tmp_path):
    done = toy.command(tmp_path, toy.SPEC, *SMALL)
    [report] = tmp_path.glob(".smoothcheck/*/report.html")
    assert done.returncode == 0 and str(report.relative_to(tmp_path)) in done.stdout
    assert "descending" in done.stdout and "lower bound" in " ".join(done.stdout.split())


def test_bad_usage_exits_2_in_one_line(tmp_path):
    done = toy.command(tmp_path, toy.SPEC, "--sigma", "0,tiny")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert not list(tmp_path.iterdir())
