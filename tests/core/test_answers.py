"""What a variant returns is read in any form, or named as malformed."""

from fractions import Fraction

import numpy as np
import pytest

from smoothcheck.core.answers import vector, whole_vector
from smoothcheck.core.errors import Violation


@pytest.mark.parametrize(("read", "dtype"), [(vector, np.float64), (whole_vector, np.int64)])
def test_any_form_gives_a_new_array_of_the_same_values(read, dtype):
    arrays = [np.array([1, 0], kind) for kind in (np.int64, np.int8, np.uint8, np.float64, bool)]
    for answer in (*arrays, [1, 0], iter([1, 0]), [Fraction(1), 0], np.array([[1, 0]]), np.array([[1], [0]])):
        found = read(answer, 2)
        assert (found.tolist(), found.dtype) == ([1, 0], dtype)
        assert not any(np.shares_memory(found, array) for array in arrays)
    assert read(7, 1).tolist() == read(np.array(7), 1).tolist() == [7]


@pytest.mark.parametrize("read", [vector, whole_vector])
@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (None, "expected 4 numbers, got None"),
        (["1"] * 4, "expected 4 numbers, got ['1', '1', '1', '1']"),
        ([1j] * 4, "expected 4 numbers, got [1j, 1j, 1j, 1j]"),
        ([0, 0, 0, [0]], "expected 4 numbers, got [0, 0, 0, [0]]"),
        (np.arange(3), "expected 4 numbers, got an array of shape (3,)"),
        (np.arange(5), "expected 4 numbers, got an array of shape (5,)"),
        (np.eye(2), "expected 4 numbers, got an array of shape (2, 2)"),
        (np.eye(2, 4), "expected 4 numbers, got an array of shape (2, 4)"),
        (np.eye(0, 4), "expected 4 numbers, got an array of shape (0, 4)"),
        (np.array([0, np.nan, np.inf, 0]), "entry 1 of the answer is nan"),
        ([Fraction(1), 0, -np.inf, 0], "entry 2 of the answer is -inf"),
    ],
)
def test_what_is_not_a_vector_is_malformed(read, answer, message):
    with pytest.raises(Violation) as caught:
        read(answer, 4)
    assert (caught.value.check, caught.value.message) == ("malformed", message)


@pytest.mark.parametrize("entry", [0.5, np.nextafter(1, 2), -(2.0**63), np.uint64(2**63)])
def test_a_fraction_or_an_entry_that_could_wrap_round_is_not_whole(entry):
    with pytest.raises(Violation, match=r"entry 0 of the answer is .*, not a whole number"):
        whole_vector(np.array([entry]), 1)


def test_large_whole_entries_are_kept_exactly():
    assert whole_vector([2.0**62], 1).tolist() == [2**62]
    assert whole_vector(np.array([2**53 + 1]), 1).tolist() == [2**53 + 1]
