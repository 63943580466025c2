import os
import subprocess
import sys
from collections import namedtuple
from datetime import UTC, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_lib import Job, JobError, run, stable_hash
from course_lib.keys import MANY, columns_of, sorter, stable_hashes

NOON = datetime(2020, 1, 1, 12, tzinfo=UTC)


def same(key, value):
    yield key, value


def size(key, values):
    yield key, sum(1 for _ in values)


def test_the_hash_is_the_same_under_any_hash_seed():
    keys = "['x', b'x', None, ('x', (None, 1.5)), frozenset('abcdef'), date(2020, 1, 1)]"
    code = "from datetime import date; from course_lib import stable_hash; "
    code += f"print(*map(stable_hash, {keys}))"
    printed = {
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": n}
        )
        for n in "12"
    }
    assert len(printed) == 1


@pytest.mark.parametrize(
    "keys",
    [
        [1, 1.0, True, Fraction(1), Decimal(1), np.int64(1), np.float32(1), np.True_],
        [0.0, -0.0, 0],
        ["a", np.str_("a")],
        [("a", 2), ("a", 2.0), namedtuple("Key", "word n")("a", 2)],
        [frozenset([1, 9, "a"]), frozenset(["a", 9.0, 1])],
        [NOON, NOON.astimezone(timezone(timedelta(hours=5)))],
        [time(12, tzinfo=UTC), time(17, tzinfo=timezone(timedelta(hours=5)))],
        [np.datetime64("2020-01-01", unit) for unit in ("D", "h", "ns")],
    ],
    ids=lambda keys: type(keys[0]).__name__,
)
def test_equal_keys_meet(keys):
    assert len({stable_hash(key) for key in keys}) == 1
    result = run(Job(same, size), [(key, 0) for key in keys], maps=len(keys), reducers=7)
    assert list(result) == [(keys[0], len(keys))]


atoms = st.none() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=2)


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.lists(st.tuples(atoms, atoms | st.tuples(atoms)))
    | st.lists(atoms | st.tuples())
    | st.lists(st.text("ab") | st.text("aé\ud800"))
)
def test_hashing_many_keys_equals_hashing_each(keys):
    keys *= MANY
    assert list(stable_hashes(keys, columns_of(keys))) == [stable_hash(key) for key in keys]


@pytest.mark.parametrize(
    "key",
    [
        lambda n: (n,),
        lambda n: (str(n % 7), n),
        lambda n: (n % 3, n % 5, str(n)),
        lambda n: (n % 2 + 0.0 if n % 3 else n % 2, n),
        lambda n: (n % 2, n if n % 2 else str(n)),
        lambda n: (None, n),
        lambda n: (0,) * (n % 3) + (n,),
    ],
)
def test_sorting_many_tuples_equals_the_plain_sort(key):
    keys = [key(n * 37 % 211) for n in range(1, 211)]
    places = sorter(keys, columns_of(keys), None)(list(range(0, len(keys), 2)))
    assert [keys[n] for n in places] == sorted(keys[::2])


@pytest.mark.parametrize("odd", [(1, 0), ("a", "x")])
def test_one_odd_key_among_many_is_named(odd):
    records = [(("a", n), 0) for n in range(2 * MANY)] + [(odd, 0)]
    with pytest.raises(JobError, match="cannot be compared") as caught:
        run(Job(same, size), records, maps=1, reducers=1)
    assert repr(odd) in str(caught.value)


@pytest.mark.parametrize("key", [str, int, lambda n: (str(n // 50), str(n % 50)), lambda n: (n, n)])
def test_keys_spread_evenly(key):
    loads = run(Job(same, size), [(key(n), 0) for n in range(4000)], reducers=4).loads
    assert max(loads) < 1200


def test_numbers_are_sorted_by_value():
    result = run(Job(same, size), [(n, 0) for n in (100, 9, 10, -1, 9.5)], reducers=1)
    assert list(dict(result)) == [-1, 9, 9.5, 10, 100]


def test_a_sort_key_orders_keys_and_never_merges_them():
    records = [(key, 0) for key in ["b", "A", "a", "B", "a", "A", "b", "a"]]
    result = run(Job(same, size, sort_key=str.lower), records, maps=4, reducers=1)
    assert list(result) == [("A", 2), ("a", 3), ("B", 1), ("b", 2)]


def test_a_sort_key_lets_keys_of_any_type_share_a_reducer():
    keys = [None, 2, "a", b"a", ("a", None), ("a", 1), frozenset("ab"), frozenset("bc"), NOON]
    records = [(key, 0) for key in keys + keys[::-1]]
    result = run(Job(same, size, sort_key=lambda key: 0), records, maps=3, reducers=1)
    assert dict(result) == dict.fromkeys(keys, 2)


@pytest.mark.parametrize("key", [frozenset, lambda letters: (1, frozenset(letters))])
def test_sets_as_keys_are_refused_and_never_split_into_two_groups(key):
    records = [(key(letters), 0) for letters in ["ab", "bc", "ac", "bc", "ac", "ba", "ca", "ab"]]
    with pytest.raises(JobError, match=r"no fixed order.*tuple\(sorted"):
        run(Job(same, size), records, maps=3, reducers=1)


def test_a_sort_key_on_which_tasks_disagree_is_refused():
    records = [(str(n % 500), 0) for n in range(1500)]
    with pytest.raises(JobError, match="no fixed order"):
        run(Job(same, size, sort_key=lambda key: hash(key)), records, maps=3, reducers=1)
