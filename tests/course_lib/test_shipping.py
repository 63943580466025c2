"""Each task has its own copy of the job, whether it came from a cell or from a module."""

import gc
import sys
import threading
from types import ModuleType

import pytest

from course_lib import Job, JobError, run

SEEN = []
LOCK = threading.Lock()


@pytest.fixture
def cell(monkeypatch):
    """Runs code as a notebook does, and returns the notebook's globals."""
    main = ModuleType("__main__")
    monkeypatch.setitem(sys.modules, "__main__", main)
    exec("from course_lib import *", vars(main))
    return lambda code: exec(code, vars(main)) or main


def test_a_notebook_global_starts_afresh_in_each_task(cell):
    notebook = cell("""
seen = []
def note(value):
    seen.append(value)
def mapper(key, value):
    note(value)
    yield key, len(seen)
def reducer(key, values):
    yield key, (*values, len(seen))
""")
    result = run(Job(notebook.mapper, notebook.reducer), enumerate("abcd"), maps=2)
    assert dict(result) == {0: (1, 0), 1: (2, 0), 2: (1, 0), 3: (2, 0)}
    assert notebook.seen == []


def test_so_does_a_module_global():
    result = run(Job(remember), enumerate("abcd"), maps=2)
    assert (list(dict(result).values()), SEEN) == ([1, 2, 1, 2], [])


def remember(key, value):
    SEEN.append(value)
    yield key, len(SEEN)


def test_so_do_closures_defaults_objects_and_class_attributes(cell):
    notebook = cell("""
def closure():
    seen = []
    return lambda key, value: [(key, seen.append(value) or len(seen))]
def default(key, value, seen=[]):
    seen.append(value)
    yield key, len(seen)
class Instance:
    def __init__(self):
        self.seen = []
    def __call__(self, key, value):
        self.seen.append(value)
        yield key, len(self.seen)
class Shared(Instance):
    seen = []
    def __init__(self):
        pass
""")
    for mapper in notebook.closure(), notebook.default, notebook.Instance(), notebook.Shared():
        assert list(dict(run(Job(mapper), enumerate("abcd"), maps=2)).values()) == [1, 2, 1, 2]
    assert notebook.Shared.seen == []


def test_a_global_is_read_when_the_job_runs(cell):
    notebook = cell("job = Job(lambda key, value: [(key, value * factor)])")
    for notebook.factor in 2, 3:
        assert list(run(notebook.job, [("k", 1)])) == [("k", notebook.factor)]


def test_a_notebooks_class_comes_back_as_itself_and_still_sees_the_notebook(cell):
    notebook = cell("""
from dataclasses import dataclass
unit = 1
@dataclass(frozen=True, order=True)
class Point:
    x: int
    def scaled(self):
        return self.x * unit
job = Job(lambda k, v: [(Point(v), Point(k))], lambda k, vs: [(k, max(vs))])
""")
    found = dict(run(notebook.job, [(1, 5), (2, 5)]))
    assert found == {notebook.Point(5): notebook.Point(2)}
    notebook.unit = 10
    assert found[notebook.Point(5)].scaled() == 20


def test_each_task_has_its_own_cache(cell):
    notebook = cell("""
from functools import cache
@cache
def fib(n):
    count("calls")
    return n if n < 2 else fib(n - 1) + fib(n - 2)
job = Job(lambda key, n: [(key, fib(n))])
""")
    result = run(notebook.job, [("a", 20), ("b", 20)], maps=2)
    assert (dict(result), result.counters["calls"]) == ({"a": 6765, "b": 6765}, 42)


def test_the_built_in_hash_of_text_differs_between_tasks_as_between_machines():
    job = Job(lambda key, value: [(hash("x"), hash(7))])
    found = dict(run(job, enumerate("abc"), maps=3))
    assert list(found.values()) == [7, 7, 7]


def locked(key, value):
    with LOCK:
        yield key, value


def test_a_lock_can_be_imported_but_not_sent(cell):
    assert list(run(Job(locked), [(1, 2)])) == [(1, 2)]
    notebook = cell(
        "import threading; lock = threading.Lock(); job = Job(lambda k, v: [(k, lock)])"
    )
    with pytest.raises(JobError, match="cannot be sent to a task") as caught:
        run(notebook.job, [(1, 2)])
    assert caught.value.kind == "not-serializable"


def test_many_frozensets_among_lists_arrive():
    records = [(frozenset([n]), [[n]]) for n in range(300)]
    assert list(run(Job(lambda key, value: [(key, value)]), records)) == records


@pytest.mark.parametrize("switch", [gc.disable, gc.enable])
def test_loading_records_leaves_the_collector_as_it_was(switch):
    switch()
    before = gc.isenabled()
    try:
        assert list(run(Job(lambda key, value: [(key, value)]), [(1, 2)])) == [(1, 2)]
        assert gc.isenabled() == before
    finally:
        gc.enable()
