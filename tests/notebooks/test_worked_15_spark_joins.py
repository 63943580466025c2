"""The values that lesson 15 works out, and its rules of planning, held against Spark itself."""

from operator import add

import pytest

from autograder.checks import catalog
from autograder.checks.cases import attempts
from autograder.exercises import surfer
from autograder.exercises.lesson_15_spark_joins import FOUR, graph_of
from course_lib import spark
from course_lib.stages import measure
from tests.answers import samples


def sample(about):
    return next(one for one in samples.of_lesson("15_spark_joins") if one.about == about).answer()


def ranked(about, iterations):
    return measure(sample(about)(spark().sparkContext.parallelize(FOUR, 2), iterations))


FAST, SLOW = "distinct, groupByKey and mapValues", "map drops the partitioner"


@pytest.mark.slow
def test_ranks_of_four_pages():
    first = {"T": 1.85, "K": 1.0, "B": 0.575, "L": 0.575}
    assert dict(ranked(FAST, 1).value) == pytest.approx(first)
    last = {"T": 1.44, "K": 1.37, "B": 0.73, "L": 0.46}
    assert dict(ranked(FAST, 20).value) == pytest.approx(last, abs=0.005)


@pytest.mark.slow
@pytest.mark.parametrize(("iterations", "with_map", "with_map_values"), [(2, 7, 5), (5, 13, 8)])
def test_stages_and_partitions(iterations, with_map, with_map_values):
    slow, fast = ranked(SLOW, iterations), ranked(FAST, iterations)
    assert (len(slow.stages), len(fast.stages)) == (with_map, with_map_values)
    assert (slow.stages[-1].tasks, fast.stages[-1].tasks) == (2 + 2 * iterations, 2)


@pytest.mark.slow
def test_spark_plans_as_count_stages_says():
    calls = {
        "read": lambda n: spark().sparkContext.parallelize([(1, 1)], n),
        "map": lambda rdd, n: rdd.map(tuple),
        "mapValues": lambda rdd, n: rdd.mapValues(str),
        "reduceByKey": lambda rdd, n: rdd.reduceByKey(add, n),
        "join": lambda left, right, n: left.join(right, n),
    }
    exercise = catalog.find("count_stages")
    for case in [exercise.example, *exercise.edge_cases]:
        made = {}
        for name, call, inputs, partitions in case.records:
            made[name] = last = calls[call](*(made[one] for one in inputs), partitions)
        found = len(measure(last, detail=False).stages), last.getNumPartitions()
        assert found == exercise.expected(case), case


def test_the_converged_ranks_are_near_networkx():
    exercise = catalog.find("spark_pagerank_converged")
    for case, _ in attempts(exercise, "right", None):
        truth = surfer.settled(graph_of(case.records), 0.15)
        found = exercise.specify(case.records, alpha=0.15, tolerance=1e-8)
        assert surfer.distance(truth, found) <= 1e-8 / 0.15
