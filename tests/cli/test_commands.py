"""The commands' output, JSON keys and exit codes."""

import json
import shlex
import signal
import subprocess
import sys
import time
from xml.etree import ElementTree

import psutil
import pytest

from smoothcheck.problems import BUILT_IN

V = "tests.engine.variants"
SORTING = f"{V}:sorting"

CLAIMS = """
import os
from smoothcheck import Claim, Evidence, Problem
print("importing")

def fails(trial):
    assert False, "[red]<b>&\\x00"

mine = Problem(
    name="<i>mine", families={"one": lambda rng, n: {"v": rng.random(n)}},
    check=lambda instance, answer: True,
    claims=[
        Claim("true", "it holds", lambda trial: trial.at_most(3, 100, 0.1, "rare")),
        Claim("empty", "it says nothing", lambda trial: Evidence(vacuous=True)),
        Claim("myth", "it is false", lambda trial: None, refutes=True),
        Claim("broken", "it fails", fails),
        Claim("dies", "it crashes", lambda trial: os._exit(1)),
        Claim("often", "it is rare", lambda trial: trial.at_most(60, 100, 0.1, "rare")),
    ],
)
"""


def test_json_is_alone_on_standard_output(cli, tmp_path):
    (tmp_path / "loud.py").write_text(
        f"import atexit, os\nfrom {V} import chatty\nprint(1)\nos.write(1, b'2')\natexit.register(print, 3)"
    )
    done = cli("fuzz", SORTING, "loud.py:chatty", "--cases", 50, "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["ok"], result["cases"], result["findings"]) == (0, True, 50, [])
    assert result["seconds"] > 0
    assert not (tmp_path / ".smoothcheck").exists()


def test_a_finding_exits_1_and_its_printed_command_replays_it(cli, tmp_path):
    done = cli("fuzz", SORTING, f"{V}:raises", "--report", "report.html", "--out", "my findings")
    assert done.returncode == 1
    assert "KeyError: '[bold]<b>" in done.stdout
    assert "\x1b" not in done.stdout
    page = (tmp_path / "report.html").read_text()
    assert "&lt;b&gt;" in page
    assert "<svg" in page
    command = shlex.split(done.stdout.partition("again")[2].splitlines()[0])
    again = cli(*command[1:], "--json")
    (finding,) = json.loads(again.stdout)["findings"]
    assert (again.returncode, finding["check"], finding["size"]) == (1, "exception", 3)
    assert (tmp_path / finding["replay"]).is_file()


@pytest.mark.parametrize(
    ("target", "options", "verdict", "code", "grades", "tag"),
    [
        ("drops_tiny", [], "pass", 0, ([], ["limit"]), "system-out"),
        ("drops_tiny", ["--strict"], "fail", 1, (["limit"], []), "failure"),
        ("forgets_the_first", [], "fail", 1, (["fault"], []), "failure"),
        ("declines", [], "inconclusive", 4, ([], []), "error"),
    ],
)
def test_every_format_gives_the_same_verdict(cli, tmp_path, target, options, verdict, code, grades, tag):
    where = "tests.engine.test_verdicts"
    words = ["fuzz", f"{where}:summing", f"{where}:{target}", "--cases", 50, "--seed", 0, *options]
    done = cli(*words, "--json", "--junit", "junit.xml", "--report", "page.html", "--shrink-seconds", 1)
    result = json.loads(done.stdout)
    assert (done.returncode, result["verdict"], result["ok"]) == (code, verdict, verdict == "pass")
    assert tuple([one["grade"] for one in result[key]] for key in ("findings", "limits")) == grades
    (outcome,) = ElementTree.parse(tmp_path / "junit.xml").find("testsuite/testcase")
    assert (outcome.tag, f"{verdict.upper()}  summing" in outcome.text) == (tag, True)
    assert f">{verdict}</span>" in (tmp_path / "page.html").read_text()


def test_verify_gives_each_verdict_in_every_format(cli, tmp_path):
    (tmp_path / "claims.py").write_text(CLAIMS)
    done = cli("verify", "claims.py:mine", "--json", "--junit", "junit.xml", "--report", "claims.html")
    result = json.loads(done.stdout)
    verdicts = [claim["verdict"] for claim in result["claims"]]
    assert verdicts == ["holds", "vacuous", "refuted", "failed", "failed", "failed"]
    assert (done.returncode, result["ok"], result["claims"][0]["cases"]) == (1, False, 100)
    suite = ElementTree.parse(tmp_path / "junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("6", "3")
    assert suite.find("testcase/failure").text == "[red]<b>&\\x00"
    assert "&lt;i&gt;mine" in (tmp_path / "claims.html").read_text()
    assert "[red]<b>&" in cli("verify", "claims.py:mine").stdout


def test_list_describes_every_problem(cli):
    problems = json.loads(cli("list", "--json").stdout)["problems"]
    assert [problem["name"] for problem in problems] == list(BUILT_IN)
    assert all(problem[key] for problem in problems for key in ("inputs", "families", "claims", "template"))
    assert "def solve(" in cli("list", "perceptron").stdout


def test_solve_prints_the_answer(cli, tmp_path):
    (tmp_path / "square.csv").write_text("x,y\n0,0\n3,4\n3,0\n0,4\n")
    result = json.loads(cli("solve", "two-opt", "square.csv", "--set", "metric=l2", "--json").stdout)
    assert (result["status"], result["objective"], sorted(result["answer"])) == (
        "local-optimum",
        14,
        [0, 1, 2, 3],
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("fuzz two_opt mine.py:solve", "Did you mean 'two-opt'"),
        ("fuzz P nine.py:solve", "Did you mean 'mine.py'"),
        ("fuzz P mine.py:slove", "Did you mean 'solve'"),
        ("fuzz P mine.py", "file.py:name"),
        ("fuzz P mine.py:misnamed", "Did you mean 'values'"),
        ("fuzz P mine.py:nameless", "names any of: values"),
        ("fuzz P mine.py:number", "must be a function"),
        ("fuzz mine.py:solve mine.py:solve", "not a smoothcheck.Problem"),
        ("fuzz P broken.py:solve", "broken.py, line 2: ModuleNotFoundError"),
        ("fuzz P script.py:solve", "__main__"),
        ("fuzz P mine.py:solve --family unifrom", "Did you mean 'uniform'"),
        ("fuzz P mine.py:solve --set metric", "name=value"),
        ("fuzz P mine.py:solve --set metric=l1", "unknown sorting option"),
        ("fuzz P mine.py:solve --size 9:3", "LO <= HI"),
        ("fuzz P mine.py:solve --size 1000000000", "size must be"),
        ("fuzz P mine.py:solve --seconds 1 --cases 1", "not both"),
        ("fuzz P mine.py:solve --secnds 1", "--seconds"),
        ("fuzz P mine.py:solve --tol nan", "finite"),
        ("fuzz P mine.py:solve --report mine.py", "is not a smoothcheck report"),
        ("fuzz P mine.py:solve --out mine.py", "not a folder"),
        ("fuzz two-opt mine.py:points_only", "--set metric="),
        ("replay P mine.py:solve absent.json", "absent.json"),
        ("verify P --profile dep", "Did you mean 'deep'"),
        ("verify P --junit mine.py", "not a JUnit report"),
        ("fuzz own.py:early mine.py:solve", "own.py, line 2: ZeroDivisionError"),
        ("fuzz own.py:late mine.py:solve", "own.py, line 3: ZeroDivisionError"),
        ("solve P mine.py", "reads no files"),
    ],
)
def test_a_mistake_exits_2_with_one_line_that_says_what_would_work(cli, tmp_path, arguments, words):
    source = "def solve(values): ...\ndef misnamed(value): ...\ndef nameless(*a): ...\n"
    source += "def points_only(points): ...\nnumber = 3\n"
    (tmp_path / "mine.py").write_text(source)
    (tmp_path / "broken.py").write_text("\nimport no_such_module\n")
    own = "{} = P(name='p', families={{'f': lambda _, n: {{'values': [1 / (n - {})]}}}},"
    own += " check=lambda instance, answer: True)\n"
    problems = own.format("early", 1) + own.format("late", 3)
    (tmp_path / "own.py").write_text(f"from smoothcheck import Problem as P\n{problems}")
    (tmp_path / "script.py").write_text("raise SystemExit(0)\n")
    done = cli(*(SORTING if word == "P" else word for word in arguments.split()))
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1), done.stderr
    assert words in done.stderr
    assert (tmp_path / "mine.py").read_text() == source


def test_our_own_fault_exits_3(cli, tmp_path):
    (tmp_path / "sabotage.py").write_text(
        f"from {V} import right\nimport smoothcheck.engine.fuzz.schedule as s\ns.Schedule.next = None"
    )
    done = cli("fuzz", SORTING, "sabotage.py:right")
    assert done.returncode == 3
    assert "Traceback" in done.stderr


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_stopping_leaves_no_worker_and_keeps_what_was_found(start, tmp_path, how):
    with start(
        "fuzz", SORTING, f"{V}:drops_duplicates", "--keep-going", "--seconds", 100, "--json"
    ) as process:
        while not list(tmp_path.glob(".smoothcheck/*.json")):
            assert process.poll() is None
            time.sleep(0.02)
        time.sleep(0.2)
        workers = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(how)
        out, _ = process.communicate(timeout=30)
    assert workers
    assert not [p for p in psutil.wait_procs(workers, timeout=2)[1] if p.status() != psutil.STATUS_ZOMBIE]
    if how == signal.SIGINT:
        result = json.loads(out)
        assert (process.returncode, result["interrupted"], len(result["findings"])) == (1, True, 1)


@pytest.mark.parametrize(
    "code", ["import smoothcheck", "import smoothcheck.cli.main", "import smoothcheck.pytest_plugin"]
)
def test_starting_imports_nothing_heavy(code):
    heavy = "{'numba', 'numpy', 'scipy', 'hypothesis', 'matplotlib'} & set(sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", f"{code}; import sys; print({heavy})"], capture_output=True, text=True
    )
    assert done.stdout == "set()\n", done.stderr
