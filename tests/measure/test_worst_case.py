"""The cell at sigma 0 is the worst case, and so is never below a smoothed mean."""

import random

import pytest

from tests.measure import toy
from tests.measure.toy import measure

SETTINGS = {"family": "ascending", "size": (6, 9), "sigma": (0, 0.1, 10)}


@pytest.mark.parametrize("search", [{}, {"search_evals": 3}])
def test_the_costliest_noisy_sample_seeds_it(search):
    """The family costs nothing, and noise only shuffles it."""
    result = measure("counted", toy.insertion, **SETTINGS, **search)
    for worst in result.select(sigma=0):
        assert worst.mean == toy.inversions(worst.centre["values"])
        assert worst.mean >= max(cell.maximum for cell in result.select(size=worst.size)) > 0


def test_it_holds_for_a_cost_that_is_all_chance():
    def coin(values):
        yield from range(random.randint(1, 50))

    result = measure(coin, size=range(2, 8), sigma=(0, 0.1, 1), samples=5)
    for worst in result.select(sigma=0):
        assert worst.mean == worst.costs.mean() == max(cell.mean for cell in result.select(size=worst.size))


@pytest.mark.parametrize("lost", ["0.0", "10.0"])
def test_resuming_and_more_jobs_change_nothing(tmp_path, lost):
    first = measure(out=tmp_path, search_evals=3, **SETTINGS).to_json()
    for path in tmp_path.glob(f"cells/*-sigma-{lost}.json"):
        path.unlink()
    assert measure(out=tmp_path, search_evals=3, jobs=2, **SETTINGS).to_json() == first | {"resumed": 4}


def test_around_a_file_with_no_search_sigma_0_is_that_file(tmp_path):
    path = tmp_path / "mine.json"
    path.write_text('{"values": [0.1, 0.2, 0.3, 0.4]}')
    own, noisy = measure(around=path, size=None, sigma=(0, 10)).cells
    assert own.mean == 0 < noisy.mean
    worst, noisy = measure(around=path, size=None, sigma=(0, 10), search_evals=1).cells
    assert worst.mean >= noisy.maximum
