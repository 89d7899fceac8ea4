"""What an install gets: the files of the wheel, and the dependencies that it declares."""

import ast
import re
import subprocess
import sys
import tarfile
import tomllib
import zipfile

import pytest

from tests.support import ROOT

PACKAGE = ROOT / "smoothcheck"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
INFO = f"smoothcheck-{PROJECT['version']}.dist-info"
MODULES = {"python-flint": "flint", "scikit-learn": "sklearn"}


def build(target, source, out):
    command = [sys.executable, "-m", "hatchling", "build", "--target", target, "--directory", out]
    subprocess.run(command, cwd=source, check=True, timeout=120)
    (built,) = out.iterdir()
    return built


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source distribution, as a release is, so a file that either one drops is missed."""
    pytest.importorskip("hatchling")
    unpacked = tmp_path_factory.mktemp("source")
    with tarfile.open(build("sdist", ROOT, tmp_path_factory.mktemp("sdist"))) as sdist:
        sdist.extractall(unpacked, filter="data")
    (source,) = unpacked.iterdir()
    with zipfile.ZipFile(build("wheel", source, tmp_path_factory.mktemp("wheel"))) as archive:
        yield archive


def imported(files):
    """The top-level names of the other packages that these files import, at any depth."""
    names = set()
    for file in files:
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                names.add(node.module)
    return {name.partition(".")[0] for name in names} - sys.stdlib_module_names - {"smoothcheck"}


def provided(requirements):
    names = (re.match(r"[\w.-]+", requirement)[0] for requirement in requirements)
    return {MODULES.get(name, name) for name in names}


def test_the_wheel_holds_the_code_its_data_and_the_licence_and_nothing_else(wheel):
    data = [*(PACKAGE / "report" / "templates").iterdir(), *PACKAGE.rglob("*.json"), PACKAGE / "py.typed"]
    sources = [*PACKAGE.rglob("*.py"), *data]
    metadata = ["METADATA", "RECORD", "WHEEL", "entry_points.txt", "licenses/LICENSE"]
    expected = {file.relative_to(ROOT).as_posix() for file in sources}
    assert set(wheel.namelist()) == expected | {f"{INFO}/{name}" for name in metadata}


def test_the_wheel_registers_the_command_and_the_pytest_plugin(wheel):
    entry_points = wheel.read(f"{INFO}/entry_points.txt").decode()
    assert "[console_scripts]\nsmoothcheck = smoothcheck.cli.main:main\n" in entry_points
    assert "[pytest11]\nsmoothcheck = smoothcheck.pytest_plugin\n" in entry_points


def test_the_package_imports_exactly_what_it_declares():
    extras = PROJECT["optional-dependencies"]
    declared = provided(PROJECT["dependencies"] + extras["svmlight"] + extras["dask"])
    # Only pytest imports the plugin, so the plugin may import pytest.
    assert imported(set(PACKAGE.rglob("*.py")) - {PACKAGE / "pytest_plugin.py"}) == declared
