"""Values stream past once, and what is emitted is fixed at that moment."""

from collections import Counter, OrderedDict, defaultdict
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
import pytest

from course_lib import Job, JobError, run, task


@dataclass
class Box:
    items: list


def same(key, value):
    yield key, value


def each(key, values):
    return ((key, value) for value in values)


def mean(key, values):
    yield key, sum(values) / len(list(values))


@task
def hoard(groups):
    for key, values in list(groups):
        yield key, sum(values)


@pytest.mark.parametrize("job", [Job(same, mean), Job(same, each, combiner=mean), Job(same, hoard)])
def test_a_second_or_late_walk_is_explained(job):
    with pytest.raises(JobError, match="stream past once") as caught:
        run(job, [("k", 2), ("k", 4)])
    assert caught.value.kind == "second-walk"


def test_the_first_value_can_be_taken_and_the_rest_walked_or_left():
    def split(key, values):
        first = next(values)
        yield key, [first, *values] if key == "all" else first

    result = run(Job(same, split), [("all", 1), ("a", 1)] * 3, reducers=1)
    assert list(result) == [("a", 1), ("all", [1, 1, 1])]


@pytest.mark.parametrize(
    ("value", "change"),
    [
        ([1], lambda value: value.append(2)),
        ((0, [1]), lambda value: value[1].append(2)),
        ([[1]], lambda value: value[0].append(2)),
        ({"a": 1}, lambda value: value.clear()),
        ({"a": {"b": 1}}, lambda value: value["a"].clear()),
        (Counter(a=1), lambda value: value.update("a")),
        (defaultdict(list, a=[1]), lambda value: value["a"].append(2)),
        (OrderedDict(a=[1]), lambda value: value["a"].append(2)),
        ({1}, lambda value: value.add(2)),
        (bytearray(b"a"), lambda value: value.append(2)),
        (Box([1]), lambda value: value.items.append(2)),
        (np.zeros(1), lambda value: value.fill(2)),
    ],
)
@pytest.mark.parametrize("role", ["map-only", "mapper", "combiner", "reducer"])
def test_a_change_after_emitting_changes_nothing(value, change, role):
    def fickle(key, _):
        own = deepcopy(value)
        yield key, own
        change(own)

    job = {
        "map-only": Job(fickle),
        "mapper": Job(fickle, each),
        "combiner": Job(same, each, combiner=fickle),
        "reducer": Job(same, fickle),
    }[role]
    ((_, found),) = run(job, [("k", 0)])
    assert found == value
    assert type(found) is type(value)


def test_one_object_emitted_twice_arrives_as_two():
    def twice(key, value):
        return [("a", value), ("b", value)]

    def grow(key, values):
        for value in values:
            value.append(key)
            yield key, value

    assert dict(run(Job(twice, grow), [(0, [])], reducers=1)) == {"a": ["a"], "b": ["b"]}


def test_a_run_changes_neither_its_input_nor_an_earlier_result():
    def spoil(key, value):
        value.append(0)
        yield key, value

    shared = [1]
    records = [("a", shared), ("b", shared)]
    first = run(Job(spoil), records, maps=1)
    assert dict(run(Job(spoil), first)) == {"a": [1, 0, 0], "b": [1, 0, 0]}
    assert (shared, dict(first)) == ([1], {"a": [1, 0], "b": [1, 0]})


def test_an_object_that_holds_itself_arrives_whole():
    box = Box([])
    box.items.append(box)
    ((_, found),) = run(Job(same, each), [("k", box)])
    assert found.items[0] is found is not box


@pytest.mark.parametrize(
    "mapper",
    [
        lambda k, v: [(k, v), (v, k)],
        lambda k, v: ((k, v), (v, k)),
        lambda k, v: [[k, v], [v, k]],
        lambda k, v: {k: v, v: k}.items(),
        lambda k, v: zip((k, v), (v, k), strict=True),
    ],
)
def test_any_iterable_of_pairs_may_be_returned(mapper):
    assert list(run(Job(mapper), [(1, 2)])) == [(1, 2), (2, 1)]
