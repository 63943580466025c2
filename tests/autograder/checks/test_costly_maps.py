"""A budget can be held under more than one partitioning."""

from dataclasses import replace

from autograder.checks import catalog
from autograder.checks.cases import attempts


def partitionings(exercise):
    return [schedule.maps for _, schedule in attempts(exercise, "cheap", None)]


def test_costs_are_measured_on_each_number_of_partitions():
    exercise = catalog.find("spark_word_count")
    assert partitionings(exercise) == [4]
    assert partitionings(replace(exercise, costly_maps=(2, 3))) == [2, 3]
