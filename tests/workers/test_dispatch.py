"""`Pool.drive` hands out all the tasks of `fuzz`, `measure` and `verify`."""

import os

from smoothcheck.engine.workers.pool import Pool
from smoothcheck.engine.workers.worker import Died


def pid(_):
    return os.getpid()


def test_each_work_keeps_to_one_worker_and_they_share_all_workers():
    def work():
        return {(yield pid), (yield pid), (yield pid)}

    with Pool(None, 2) as pool:
        used = list(pool.drive(work() for _ in range(5)))
    assert [len(pids) for pids in used] == [1] * 5
    assert len(set.union(*used)) == 2


def test_a_work_is_told_of_a_death_and_goes_on_in_a_new_worker(pool):
    def work():
        return (yield pid), (yield lambda _: os._exit(7)), (yield pid)

    [(before, death, after)] = pool.drive([work()])
    assert isinstance(death, Died) and "status 7" in str(death)
    assert before != after
