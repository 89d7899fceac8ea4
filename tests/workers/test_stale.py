"""What a worker runs is the user's code as it is now, whatever numba and Python have cached."""

import os

import pytest

from smoothcheck.engine.loading import load

RULE = """
import numba
AMOUNT = {}
@numba.njit(cache=True)
def step(x):
    return x + AMOUNT
"""
KERNELS = """
import numba
from rule import step

@numba.njit(cache=True)
def lazy(x):
    return step(x)

@numba.njit("int64(int64)", cache=True)
def eager(x):
    return step(x)

@numba.njit
def uncached(x):
    return lazy(x)

def imports_late(x):
    import late
    return late.kernel(x)

def every_kind(x=0):
    return lazy(x), eager(x), uncached(x), imports_late(x)
"""
LATE = "import numba, rule\n@numba.njit(cache=True)\ndef kernel(x):\n    return x + rule.AMOUNT"
IN_A_WORKER = """
from smoothcheck.engine.loading import Named, load
from smoothcheck.engine.workers.pool import Pool
def in_a_worker(target):
    with Pool(Named(load(target), target) if isinstance(target, str) else Named(target), 1) as pool:
        print(*pool.run(lambda named: named.value()))
"""


@pytest.fixture
def edited(tmp_path, python):
    """Kernels that were cached when AMOUNT was 1. It is now 20."""
    for name, source in {"rule": RULE.format(1), "kernels": KERNELS, "late": LATE}.items():
        (tmp_path / f"{name}.py").write_text(source)
    assert python("import kernels; print(*kernels.every_kind())") == ["1"] * 4
    (tmp_path / "rule.py").write_text(RULE.format(20))


@pytest.mark.parametrize("target", ["kernels.py:every_kind", "kernels:every_kind"])
def test_a_named_target_is_compiled_anew(edited, python, either_start, tmp_path, target):
    cached = {file: file.read_bytes() for file in tmp_path.rglob("*.nb?")}
    assert python(f"{IN_A_WORKER}in_a_worker({target!r})") == ["20"] * 4
    assert {file: file.read_bytes() for file in tmp_path.rglob("*.nb?")} == cached


@pytest.mark.parametrize("first", ["", "assert kernels.every_kind() == (1, 1, 1, 1)"])
def test_so_is_a_function_that_the_caller_has_imported(edited, python, either_start, first):
    assert python(f"{IN_A_WORKER}import kernels\n{first}\nin_a_worker(kernels.every_kind)") == ["20"] * 4


def test_so_is_a_ufunc(tmp_path, python):
    (tmp_path / "rule.py").write_text("AMOUNT = 1")
    (tmp_path / "mine.py").write_text(
        "import numba, rule\n@numba.vectorize(['i8(i8)'], cache=True)\ndef add(x): return x + rule.AMOUNT"
    )
    assert python("import mine; print(mine.add(0))") == ["1"]
    (tmp_path / "rule.py").write_text("AMOUNT = 20")
    assert python(f"{IN_A_WORKER}import mine\nin_a_worker(lambda: [mine.add(0)])") == ["20"]


@pytest.mark.parametrize("target", ["'mine.py:amount'", "'mine:amount'", "__import__('mine').amount"])
def test_an_edit_of_the_same_size_in_the_same_second_is_seen(tmp_path, python, target):
    second = 1_700_000_000
    (tmp_path / "mine.py").write_text(
        "import rule\ndef amount():\n    import late\n    return rule.A, late.A"
    )
    for amount in (1, 2):
        for file in (tmp_path / "rule.py", tmp_path / "late.py"):
            file.write_text(f"A = {amount}")
            os.utime(file, (second, second + amount / 4))
        assert python("import mine; print(*mine.amount())") == ["1", "1"]
        for file in tmp_path.rglob("*.pyc"):
            os.utime(file, (second, second + 0.3))
    assert python(f"{IN_A_WORKER}in_a_worker({target})") == ["2", "2"]


@pytest.mark.parametrize("where", ["stale_user.py", "stale_user"])
def test_loading_again_sees_an_edited_helper(tmp_path, monkeypatch, where):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "stale_user.py").write_text("from stale_helper import A\ndef amount(): return A")
    for amount in (len(where), 99):
        (tmp_path / "stale_helper.py").write_text(f"A = {amount}")
        assert load(f"{where}:amount")() == amount
    assert load(f"{where}:amount") is load(f"{where}:amount")
    (tmp_path / "stale_user.py").unlink()


def test_each_file_gets_the_helper_beside_it(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    for name in ("old", "new"):
        (folder := tmp_path / name).mkdir()
        (folder / "namesake.py").write_text(f"NAME = {name!r}")
        (folder / "uses_namesake.py").write_text("from namesake import NAME")
        assert load(f"{folder / 'uses_namesake.py'}:NAME") == name


def test_a_damaged_cache_of_the_users_is_no_finding(edited, python, tmp_path):
    for file in tmp_path.rglob("*.nb?"):
        file.write_bytes(b"garbage")
    assert python(f"{IN_A_WORKER}in_a_worker('kernels.py:every_kind')") == ["20"] * 4


def test_an_installed_library_keeps_its_cache_and_survives_damage_to_it(tmp_path, python):
    (folder,) = python("import site; print(site.getusersitepackages())", PYTHONUSERBASE=str(tmp_path))
    os.makedirs(folder)
    (tmp_path / folder / "library.py").write_text(
        RULE.format(1) + "def hits(): return step(0), sum(step.stats.cache_hits.values())"
    )
    code = f"{IN_A_WORKER}import sys; sys.path.append({folder!r}); in_a_worker('library:hits')"
    assert [python(code, PYTHONUSERBASE=str(tmp_path)) for _ in range(2)] == [["1", "0"], ["1", "1"]]
    next(tmp_path.rglob("*.nbi")).write_bytes(b"garbage")
    assert python(code, PYTHONUSERBASE=str(tmp_path)) == ["1", "0"]
