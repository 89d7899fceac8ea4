"""The manual's commands and snippets run, its links lead somewhere, and its generated page is current.

In a `sh` block, each `smoothcheck` line runs in a copy of docs/examples, on a smaller budget, and must
exit 0 unless it says `# exits N`. A page's `python` blocks run as one module, and then its tests do.
"""

import glob
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.docs import claims_page
from tests.support import DATA, ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
RUN_TESTS = "\nfor name in [name for name in globals() if name.startswith('test_')]:\n    globals()[name]()\n"


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [line for line in lines if line.startswith("smoothcheck ")]


def pages_with(find):
    pages = [page for page in PAGES if find(page)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.relative_to(ROOT).as_posix())


def on_a_small_budget(words, fails):
    """The last of two equal options counts."""
    if words[0] == "fuzz" and not fails:
        return [*words, *(["--cases", "50"] if "--cases" in words else ["--seconds", "0.2"])]
    if words[0] == "measure" and "--max-exponent" not in words:
        search = ["--search-evals", "5"] if "--search-evals" in words else ["--search", "0"]
        return [*words, "--samples", "3", *search]
    return [*words, "--trials", "2"] if words[0] == "recovery" else words


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(ROOT / "docs" / "examples", tmp_path / "examples")


@pages_with(commands)
def test_commands(page, folder):
    for line in commands(page):
        expected = int(match[1]) if (match := re.search(r"# exits (\d)", line)) else 0
        words = []
        for word in shlex.split(line, comments=True)[1:]:
            public = next(DATA.glob(f"*/{word}"), None) if re.fullmatch(r"[\w.-]+", word) else None
            words += sorted(glob.glob(word, root_dir=folder)) if "*" in word else [str(public or word)]
        command = [sys.executable, "-m", "smoothcheck", *on_a_small_budget(words, expected)]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode == 2 and "no such file" in done.stderr.lower() and not DATA.is_dir():
            continue  # A public instance, and they are not beside the checkout.
        assert done.returncode == expected, f"{line}\n{done.stdout}{done.stderr}"


@pages_with(lambda page: blocks(page, "python"))
def test_snippets(page, folder):
    (folder / "page.py").write_text("\n".join(blocks(page, "python")) + RUN_TESTS, encoding="utf-8")
    done = subprocess.run([sys.executable, "page.py"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pages_with(lambda page: True)
def test_links(page):
    links = re.findall(r"\]\(([^)#:\s]+)[)#]", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_claims_page_is_current():
    written = claims_page.PAGE.read_text(encoding="utf-8")
    assert written == claims_page.render(), "run: python -m tests.docs.claims_page"
