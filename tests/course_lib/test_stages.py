from operator import add

import pytest

from course_lib import draw, spark
from course_lib.stages import measure

pytestmark = pytest.mark.slow

EDGES = [("T", "K"), ("K", "T"), ("K", "B"), ("B", "T"), ("B", "L"), ("L", "T")]


def pagerank(iterations, *, keep):
    def revalue(rdd, function):
        return rdd.mapValues(function) if keep else rdd.map(lambda p: (p[0], function(p[1])))

    links = spark().sparkContext.parallelize(EDGES).distinct().groupByKey().cache()
    ranks = revalue(links, lambda _: 1.0)
    for _ in range(iterations):
        shares = links.join(ranks).flatMap(lambda r: [(t, r[1][1] / len(r[1][0])) for t in r[1][0]])
        ranks = revalue(shares.reduceByKey(add), lambda mass: 0.15 + 0.85 * mass)
    return ranks


def ones(n=2000):
    return spark().sparkContext.parallelize("ab" * (n // 2)).map(lambda letter: (letter, 1))


def calls(stage):
    return [(step.name, step.partitioner, step.storage) for step in stage.steps]


@pytest.fixture(scope="module")
def slow():
    return measure(pagerank(2, keep=False))


@pytest.fixture(scope="module")
def fast():
    return measure(pagerank(2, keep=True))


def test_map_takes_seven_stages_and_map_values_five(slow, fast):
    assert [stage.tasks for stage in slow.stages] == [2, 2, 4, 4, 6, 6, 6]
    assert [stage.tasks for stage in fast.stages] == [2] * 5
    assert (slow.shuffles, fast.shuffles, slow.jobs) == (6, 4, 1)
    assert dict(slow.value) == pytest.approx(dict(fast.value))


@pytest.mark.parametrize(("keep", "stages"), [(False, 13), (True, 8)])
def test_five_iterations(keep, stages):
    assert len(measure(pagerank(5, keep=keep), detail=False).stages) == stages


def test_a_co_partitioned_join_lies_inside_one_stage(fast):
    assert calls(fast.stages[2])[:4] == [
        ("groupByKey", "hash(2)", "cached"),
        ("mapValues", "hash(2)", ""),
        ("join", "hash(2)", ""),
        ("flatMap", None, ""),
    ]
    assert fast.stages[2].steps[2].inputs == (0, 1)


def test_a_join_after_map_crosses_a_shuffle(slow):
    before, after = slow.stages[2:4]
    assert calls(before)[1] == ("map", None, "")
    assert (before.steps[-1].name, after.steps[0].name) == ("join", "join")
    assert after.parents == after.steps[0].shuffles == (before.id,)
    assert after.shuffle_read_bytes == before.shuffle_write_bytes > 0


def test_a_cached_rdd_is_not_shuffled_again(fast):
    stage = fast.stages[3]
    assert calls(stage)[0] == ("groupByKey", "hash(2)", "from cache")
    assert stage.steps[0].shuffles == ()
    assert stage.shuffle_read_bytes == fast.stages[2].shuffle_write_bytes


def test_bytes_tell_group_by_key_from_reduce_by_key():
    grouped, reduced = measure(ones().groupByKey().mapValues(sum)), measure(ones().reduceByKey(add))
    assert dict(grouped.value) == dict(reduced.value) == {"a": 1000, "b": 1000}
    assert grouped.shuffle_bytes > 2000 > 10 * reduced.shuffle_bytes > 0


def test_a_hot_key_shows_in_the_largest_task():
    last = measure(ones().partitionBy(3, lambda _: 1).count).stages[-1]
    assert last.largest_task_read_bytes == last.shuffle_read_bytes > 0
    assert last.steps[0].partitioner == "custom(3)"


def test_a_second_action_skips_the_finished_shuffle():
    counts = ones().reduceByKey(add)
    counts.count()
    again = measure(counts)
    assert (len(again.stages), again.shuffle_bytes) == (1, 0)
    assert ">earlier shuffle<" in draw.stages(again).svg


def test_a_checkpoint_cuts_the_lineage(tmp_path):
    spark().sparkContext.setCheckpointDir(str(tmp_path))
    counts = ones().reduceByKey(add)
    counts.checkpoint()
    counts.count()
    (stage,) = measure(counts).stages
    assert calls(stage) == [("reduceByKey", "hash(2)", "from checkpoint")]


def test_jobs_that_run_while_an_rdd_is_built_count():
    run = measure(lambda: ones(10).sortByKey().collect())
    assert (run.jobs, run.shuffles) == (3, 1)
    assert run.stages[-1].steps[0].partitioner == "range(2)"


def test_a_failed_action_leaves_the_job_group_alone():
    context = spark().sparkContext
    context.setLocalProperty("spark.jobGroup.id", "mine")
    with pytest.raises(ZeroDivisionError):
        measure(lambda: 1 / 0)
    assert context.getLocalProperty("spark.jobGroup.id") == "mine"
    context.setLocalProperty("spark.jobGroup.id", None)


def test_the_picture_names_what_happened(slow, fast):
    picture = draw.stages({"<map>": slow, "mapValues": fast}).svg
    for words in ("&lt;map&gt;", "7 stages, 30 tasks", "5 stages, 10 tasks", "drops hash(4)"):
        assert f">{words}" in picture
    for words in ("keeps hash(2)", "sets hash(6)", "cached", "from cache"):
        assert f">{words}<" in picture
    assert f">shuffle: {fast.stages[0].shuffle_write_bytes} bytes<" in picture
    assert picture.count("stroke-dasharray") == slow.shuffles + fast.shuffles


def test_an_action_is_not_said_to_drop_the_partitioner():
    picture = draw.stages(measure(ones(10).reduceByKey(add).count)).svg
    assert ">count<" in picture
    assert "drops" not in picture


def test_slips_name_their_fix():
    with pytest.raises(TypeError, match=r"not int.*measure\(rdd.count\)"):
        measure(3)
    with pytest.raises(TypeError, match=r"draw.stages\(measure\(rdd\)\)"):
        draw.stages(ones())
    with pytest.raises(ValueError, match="detail=False"):
        draw.stages(measure(ones(2), detail=False))


def test_a_skipped_stage_that_spark_has_forgotten_is_left_out():
    counts = ones().reduceByKey(add)
    counts.collect()
    context = spark().sparkContext
    store = context._jsc.sc().statusStore()

    def collect_and_forget():
        counts.collect()
        context._jsc.sc().listenerBus().waitUntilEmpty()
        skipped = store.job(store.jobsList(None).head().jobId()).stageIds().mkString(" ")
        key = context._gateway.new_array(context._jvm.int, 2)
        key[0] = min(map(int, skipped.split()))
        store.store().delete(wrapper, key)

    wrapper = context._jvm.java.lang.Class.forName("org.apache.spark.status.StageDataWrapper")
    assert len(measure(collect_and_forget).stages) == 1
