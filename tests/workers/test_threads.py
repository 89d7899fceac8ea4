"""A process with threads is never forked, and what can be a target stays so."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from smoothcheck.core.errors import InputError
from smoothcheck.engine.loading import Named, load
from smoothcheck.engine.workers.clock import clock
from smoothcheck.engine.workers.pool import Pool

linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


@pytest.fixture
def executor():
    with ThreadPoolExecutor(1) as executor:
        executor.submit(int).result()
        yield executor


def call(function):
    return clock.timed(10, function)


def from_each_kind_of_worker(context, task=call):
    with Pool(context, 1) as pool:
        return [pool.warm(task), pool.take().run(task), pool.take().run(task), pool.fresh().run(task)]


def in_a_test_module():
    return 7


def test_a_closure_may_hold_a_used_executor(executor):
    assert from_each_kind_of_worker(lambda: executor.submit(int, "7").result()) == [7] * 4


def test_a_module_that_cannot_be_imported_by_name_travels_by_value(executor, monkeypatch):
    module = type(sys)("nowhere.test_mine")
    module.__file__ = __file__
    exec("def helper(): return 7\ndef mine(): return helper()", vars(module))
    monkeypatch.setitem(sys.modules, "nowhere", type(sys)("nowhere"))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    assert from_each_kind_of_worker(lambda: module.mine() + in_a_test_module()) == [14] * 4


@linux
def test_what_can_be_neither_forked_nor_sent_is_refused_in_a_line(executor):
    lock = threading.Lock()
    with pytest.raises(
        InputError, match=r"^cannot send .*lock.* has threads; name it as file.py:function.*$"
    ):
        from_each_kind_of_worker(lambda: lock.locked())


@linux
def test_one_new_interpreter_loads_the_target_for_all_workers(executor, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "loaded_once.py").write_text("import os\nwhere = os.getpid()")
    spec = f"{tmp_path / 'loaded_once.py'}:where"
    (where,) = set(from_each_kind_of_worker(Named(load(spec), spec), lambda named: named.value))
    assert where != os.getpid()


def test_a_target_may_use_threads_as_it_is_imported(tmp_path, python):
    (tmp_path / "mine.py").write_text(
        "from concurrent.futures import ThreadPoolExecutor\n"
        "executor = ThreadPoolExecutor(1)\n"
        "def mine(values): return executor.submit(sorted, values).result()\n"
        "mine([])"
    )
    assert python("""
        import smoothcheck
        result = smoothcheck.fuzz("tests.engine.variants:sorting", "mine.py:mine", cases=20, jobs=1)
        print(result.ok, result.cases)
    """) == ["True", "20"]


@linux
def test_the_idle_threads_of_highs_and_blas_cost_no_new_interpreter(python):
    code = """
        import threading, numpy, psutil, scipy.optimize
        from smoothcheck.engine.workers.pool import Pool
        from tests.workers.test_threads import call
        unpicklable = threading.Lock()
        def solve():
            with unpicklable:
                numpy.ones((300, 300)) @ numpy.ones((300, 300))
                return scipy.optimize.milp(
                    [-5, -4], integrality=1, constraints=([[6, 4], [1, 2]], 0, [24, 6]),
                    options={"threads": 4, "presolve": False},
                ).fun
        solve()
        print(psutil.Process().num_threads() >= 4)
        with Pool(solve, 1) as pool:
            print(pool.warm(call), pool.run(call), pool.fresh().run(call), solve())
    """
    assert python(code, OPENBLAS_NUM_THREADS="2") == ["True"] + ["-20.0"] * 4


@linux
def test_a_native_thread_counts(python):
    assert python("""
        import faulthandler
        from smoothcheck.engine.workers.threads import may_fork
        print(may_fork())
        faulthandler.dump_traceback_later(1000)
        print(may_fork())
    """) == ["True", "False"]


@linux
def test_the_thread_of_an_xdist_worker_is_harmless(python):
    assert python("""
        import execnet
        print(*execnet.makegateway("popen//execmodel=main_thread_only").remote_exec(
            "import psutil; from smoothcheck.engine.workers.threads import may_fork; "
            "channel.send((psutil.Process().num_threads(), may_fork()))"
        ).receive())
    """) == ["2", "True"]
