# %% [markdown]
# # 15. Joins in Spark
#
# Two Spark programs differ by one word, and give the same answer. One of them ships a whole graph
# across the network again and again, and the other only at the start. Nothing warns you which of
# the two you have written.
#
# The programs are loops around a join, as most graph algorithms are. In this lesson you will learn
# to read the plan that Spark makes of such a program, to predict it before it runs, and to write
# PageRank with a join that moves nothing.

# %% tags=["setup"]
from collections.abc import Callable
from operator import add

from pyspark import RDD

from autograder import check, hint, needs
from course_lib import datasets, draw, spark
from course_lib.stages import measure

# %% [markdown]
# We start Spark with its web interface, the **Spark UI**.

# %% [markdown]
# <!-- notebook only -->
# If this notebook runs on your own machine, open the address in another tab, and keep it there.

# %%
sc = spark(ui=True).sparkContext
print(sc.uiWebUrl)

# %% [markdown]
# ## A loop around a join
#
# Here is a web of four pages, as an RDD of `(source, target)` in two partitions.

# %%
four = {"T": ["K"], "K": ["T", "B"], "B": ["T", "L"], "L": ["T"]}
toy = sc.parallelize([(page, target) for page in four for target in four[page]], 2)
draw.graph(four)

# %% [markdown]
# PageRank is for you to write, so we will study its ancestor, the *status* that Leo Katz defined
# for social networks in 1953. Every page starts with a status of 1. In each round, its status
# becomes 1 plus a tenth of the status of each page that links to it. Three pages link to `T`, so
# after one round it has 1.3, and the others have 1.1.
#
# In [lesson 12](12_pagerank.ipynb) a page carried its links with it through every job. In Spark the
# links can be an RDD of their own, which `partitionBy` shuffles once, by source. Each round then
# uses `join`, which turns `(page, target)` and `(page, score)` into `(page, (target, score))`. The
# values of that join are all that a target has to hear.
#
# In two places we must change the values of an RDD of pairs. There is more than one way to do that,
# so `status` takes the way as an argument, `revalue`. We begin with the obvious one, `map`.


# %%
def with_map(pairs: RDD, change: Callable) -> RDD:
    return pairs.map(lambda pair: (pair[0], change(pair[1])))


def status(edges: RDD, rounds: int, revalue: Callable) -> RDD:
    links = edges.partitionBy(2).cache()
    scores = revalue(edges.groupByKey(2), lambda _: 1)  # one record for each page that has links
    for _ in range(rounds):
        heard = links.join(scores).values().reduceByKey(add)
        scores = revalue(heard, lambda total: 1 + total / 10)
    return scores


status(toy, 1, with_map).collectAsMap()

# %% [markdown]
# It works. But watch the number of partitions, which began as two.

# %%
{rounds: status(toy, rounds, with_map).getNumPartitions() for rounds in (1, 2, 5, 10)}

# %% [markdown]
# Twenty-two partitions for four pages, and each partition is a task. To see what Spark is doing, we
# have to look at its plan.
#
# ## Lineage and stages
#
# An RDD holds no records, only its **lineage**: the RDDs that it is made from, and how. That is how
# Spark survives the loss of a machine, for it can make the lost partitions again.
#
# There are two kinds of step in a lineage. In a **narrow** dependency, such as `map`, `filter` or
# `flatMap`, a partition is made from one partition of the parent. In a **wide** one, such as
# `partitionBy` or `groupByKey`, it may need records from all of them, and that is a shuffle. Spark
# cuts the lineage at every shuffle, and calls the pieces **stages**. A stage runs as one task for
# each partition, and a task pulls each record through all the narrow steps without storing it.
#
# So there is one stage for each shuffle, and one more for the result. `measure` runs an RDD and
# asks Spark what happened. Count the shuffles of two rounds before you look.

# %%
slow = measure(status(toy, 2, with_map))
len(slow.stages), [stage.tasks for stage in slow.stages]

# %% [markdown]
# Seven stages: `partitionBy` and `groupByKey` shuffle once, `join` and `reduceByKey` shuffle in
# each round, and then comes the result.
#
# In the UI, this run is the top row of the **Jobs** tab, as each action makes a job. Click
# its description and open **DAG Visualization**. Each large box is a stage, each line between two
# boxes is a shuffle, and a green dot is a cached RDD. The names are those of Spark's own machinery,
# so PySpark's shuffles all read `partitionBy`, and a join shows as a `union`. The table underneath
# gives each stage's line of Python, its tasks, and its **Shuffle Read** and **Shuffle Write**. A
# grey stage was *skipped*, because the files of its shuffle were still there from an earlier job.
#
# The `reduceByKey` must shuffle, since scores really do travel from page to page. But must the
# join? Let us look inside the partitions of its two sides, with `glom`.

# %%
grouped = toy.groupByKey()
mapped = with_map(grouped, len)
grouped.keys().glom().collect(), mapped.keys().glom().collect()

# %% [markdown]
# Every page is already in the same partition on both sides. The join shuffles them all to where
# they could have met without moving, because Spark does not *know* that they are there.
#
# ## What Spark knows
#
# After a shuffle by key, an RDD remembers the rule that placed its keys: its **partitioner**, which
# is a hash function and a number of partitions. But the function that you give to `map` might
# return any key at all. Spark cannot see into it, so it forgets the partitioner. `mapValues` never
# shows your function the key, so the key cannot change.

# %%
tried = {
    "parallelize": toy,
    "groupByKey": grouped,
    "then map": grouped.map(lambda pair: pair),
    "then flatMap": grouped.flatMap(lambda pair: [pair]),
    "then mapValues": grouped.mapValues(len),
    "then flatMapValues": grouped.flatMapValues(list),
    "then filter": grouped.filter(lambda pair: True),
}
draw.table({call: str(bool(rdd.partitioner)) for call, rdd in tried.items()}, ["call", "has one"])

# %% [markdown]
# Two RDDs with the same partitioner are **co-partitioned**. Their join is narrow: partition 0 meets
# partition 0, and 1 meets 1. Otherwise PySpark takes the `union` of the two sides, which lays their
# partitions end to end, and shuffles it into as many new partitions. Two and two make four, and in
# the next round two and four make six. That is why ours kept growing.
#
# Here is the one word, and the two plans side by side.


# %%
def with_map_values(pairs: RDD, change: Callable) -> RDD:
    return pairs.mapValues(change)


fast = measure(status(toy, 2, with_map_values))
draw.stages({"map": slow, "mapValues": fast})

# %% [markdown]
# On the left, each `map` drops the partitioner, and the join after it ends a stage. On the right
# the joins sit in the middle of a stage: five stages, with two partitions throughout. (`values`
# drops the partitioner on both sides, and no harm is done, for the next shuffle is one we need.)
#
# Co-partitioned says which partitions meet, and not where they are. If the two are also on the same
# machine they are **co-located**, and the join sends nothing over the network. That is what `cache`
# is for here. It keeps each partition of the links in the memory of the machine that made it, and
# Spark tries to run the join's task on that machine, where the scores arrive from their shuffle.
#
# Now the real links of the Python documentation. Spark's CSV reader gives a DataFrame, whose `.rdd`
# holds rows, and we make those into plain pairs.

# %%
real = spark().read.csv(datasets.path("links")).rdd.map(tuple).repartition(2).cache()
real.count(), real.first()

# %%
runs = {
    "map": measure(status(real, 5, with_map), detail=False),
    "mapValues": measure(status(real, 5, with_map_values), detail=False),
}
draw.table(
    [
        (way, len(r.stages), r.tasks, r.shuffle_bytes, round(r.seconds, 1))
        for way, r in runs.items()
    ],
    ["five rounds", "stages", "tasks", "bytes shuffled", "seconds"],
)

# %% [markdown]
# One word costs six times the tasks and three times the bytes. And that is on one machine, where a
# shuffle is only a file. On a cluster those bytes cross the network. Here they are, stage by stage.

# %%
draw.curves(
    {way: [stage.shuffle_write_bytes for stage in r.stages[:-1]] for way, r in runs.items()},
    xlabel="stage",
    ylabel="bytes shuffled",
)

# %% [markdown]
# Both programs pay twice at the start, for the links and for the first scores. After that, each
# tooth of the saw is the whole graph, shuffled for a join.
#
# ### Exercise 1: `spark_adjacency`
#
# A crawl may find a link twice. The call `distinct` drops repeats, but it costs a shuffle of its
# own. Write a function of an RDD of `(source, target)`, in which a link may repeat, and a number
# `partitions`. Return an RDD of `(source, sorted list of distinct targets)`. Pages are strings. The
# links `a→c`, `b→a`, `a→b` and `a→c` give `("a", ["b", "c"])` and `("b", ["a"])`.
#
# Every call that shuffles by key can be told how many partitions to make, as in
# `pairs.reduceByKey(add, 8)` or `left.join(right, 8)`.
#
# *Law:* the result is ready for a join: it has a partitioner, and exactly `partitions` partitions.
# *Budget:* one shuffle. In every Spark exercise of this lesson, the data stays off the driver, and
# no task gets more than 75% of a shuffle.


# %%
def spark_adjacency(edges: RDD, partitions: int) -> RDD:
    ### BEGIN SOLUTION
    return edges.groupByKey(partitions).mapValues(lambda targets: sorted(set(targets)))
    ### END SOLUTION


# %%
check("spark_adjacency", spark_adjacency)

# %%
hint("spark_adjacency")

# %% [markdown]
# ### Exercise 2: `count_stages`
#
# You now know enough to be Spark's planner, in plain Python. A program is a list of one or more
# lines `(name, call, inputs, partitions)`. Each line makes a new RDD called `name`, by applying
# `call` to the earlier RDDs that are named in the list `inputs`. The last item is the number of
# partitions that the call asks for, or `None` if it asks for none. The rules are PySpark's own.
#
# | Call | Inputs | The RDD that it makes |
# |:--|:--|:--|
# | `"read"` | 0 | Has `partitions` partitions, and no partitioner |
# | `"map"` | 1 | Has as many partitions as its input, and no partitioner |
# | `"mapValues"` | 1 | Has its input's partitions, and its partitioner if there is one |
# | `"reduceByKey"` | 1 | Has a partitioner, and `partitions` partitions: if `None`, its input's |
# | `"join"` | 2 | Is a `reduceByKey` of the union of its inputs |
#
# Only a `reduceByKey` can shuffle, and that includes the one inside a join. It skips the shuffle
# only if its input already has both a partitioner and the wanted number of partitions.
#
# Two RDDs are co-partitioned if both have a partitioner, and they have the same number of
# partitions. Their union then keeps that partitioner and that number. Any other union has no
# partitioner, and as many partitions as its two inputs together.
#
# Return `(stages, partitions)` for an action on the last RDD. Spark is lazy and thrifty: it runs
# only the shuffles in that RDD's lineage, and each of them once. This program gives `(3, 4)`, and
# with `"mapValues"` for `"map"` it gives `(2, 2)`:
#
# ```python
# [("a", "read", [], 2),
#  ("b", "reduceByKey", ["a"], None),
#  ("c", "map", ["b"], None),
#  ("d", "join", ["b", "c"], None)]
# ```


# %%
def count_stages(lines: list[tuple]) -> tuple[int, int]:
    ### BEGIN SOLUTION
    made = {}
    for name, call, inputs, partitions in lines:
        size, partitioned, shuffles = made[inputs[0]] if inputs else (partitions, False, set())
        if call == "join":
            other_size, other_partitioned, other_shuffles = made[inputs[1]]
            shuffles = shuffles | other_shuffles
            if not (partitioned and other_partitioned and size == other_size):
                size, partitioned = size + other_size, False
        if call in ("reduceByKey", "join"):
            wanted = partitions or size
            if not partitioned or wanted != size:
                shuffles = shuffles | {name}
            size, partitioned = wanted, True
        made[name] = size, partitioned and call != "map", shuffles
    return len(shuffles) + 1, size
    ### END SOLUTION


# %%
check("count_stages", count_stages)

# %% [markdown]
# ### Exercise 3: `spark_pagerank_copartitioned`
#
# Now PageRank, in the short form that is usual in Spark's examples. Every page starts with rank 1.
# In each iteration a page divides its rank equally between its targets, and its new rank is
# `0.15 + 0.85 * (the sum that it is sent)`. The ranks thus add up to the number of pages, where
# those of lesson 12 added up to 1.
#
# The function takes an RDD of `(source, target)` and a number of iterations, one or more. A
# repeated link counts once, and every page has both in-links and out-links. Return an RDD of
# `(page, rank)`. One iteration on our four pages gives `T` 1.85, `K` 1.0, `B` 0.575 and `L` 0.575.
#
# *Budget:* at most `iterations + 3` stages, however many partitions the input has. The stages of
# any action that you call count too. As before, the data stays off the driver and no task gets more
# than 75% of a shuffle, so putting the whole graph in one partition is no way out.


# %%
def spark_pagerank_copartitioned(edges: RDD, iterations: int) -> RDD:
    ### BEGIN SOLUTION
    def shares(joined: tuple) -> list[tuple]:
        targets, rank = joined
        return [(target, rank / len(targets)) for target in targets]

    links = edges.distinct().groupByKey().cache()
    ranks = links.mapValues(lambda _: 1.0)
    for _ in range(iterations):
        received = links.join(ranks).values().flatMap(shares).reduceByKey(add)
        ranks = received.mapValues(lambda total: 0.15 + 0.85 * total)
    return ranks
    ### END SOLUTION


# %%
check("spark_pagerank_copartitioned", spark_pagerank_copartitioned)

# %% [markdown]
# `K` has only one in-link, but it is the only link on the best page. Give it time, and it nearly
# catches up.

# %%
needs(spark_pagerank_copartitioned=spark_pagerank_copartitioned)

draw.graphs(
    four, {f"step {n}": spark_pagerank_copartitioned(toy, n).collectAsMap() for n in (1, 20)}
)

# %% [markdown]
# The usual program prepares its links with `distinct` and `groupByKey`. Two iterations of it take
# five stages, or seven if `map` stands where `mapValues` should. Yours may do better still.

# %%
needs(spark_pagerank_copartitioned=spark_pagerank_copartitioned)

len(measure(lambda: spark_pagerank_copartitioned(toy, 2).collect(), detail=False).stages)

# %% [markdown]
# ## The pages that a join loses
#
# Exercise 3 promised that every page has links in and out. The real web makes no such promise.
# How many pages went into our five rounds of `status`, and how many came out?

# %%
named = {page for link in datasets.links() for page in link}
unlinked = named - {target for _, target in datasets.links()}
{"went in": len(named), "without in-links": len(unlinked), "came out": len(runs["mapValues"].value)}

# %% [markdown]
# Only four pages have no in-links, and yet 46 are missing. (Lesson 12 counted six, but two of those
# have no links out either, so a list of links never names them.)
#
# A page that nobody links to hears nothing, so `reduceByKey` makes no record for it. In the next
# round `join`, which is an inner join, finds no score beside that page's links and drops them too.
# Its targets hear less than they should, and if they hear nothing else they vanish in their turn.
# The same join drops the score of a page with no links, which for PageRank means that rank leaks
# away. None of this raises an error.
#
# The **outer** joins keep such keys, with `None` for the side that is missing. `leftOuterJoin`
# keeps every key of the left side, and `fullOuterJoin` those of both. They are narrow on
# co-partitioned RDDs, just as `join` is.

# %%
titles = sc.parallelize([("T", "Tutorial"), ("K", "Keywords")])
visits = sc.parallelize([("T", 90), ("L", 4)])
titles.join(visits).collect(), sorted(titles.leftOuterJoin(visits).collect())

# %% [markdown]
# ### Exercise 4: `spark_degrees`
#
# Count the links in and out of every page that the input names, at either end of a link. The
# arguments are those of exercise 1, but this time a link counts as often as it occurs. Return an
# RDD of `(page, (in-links, out-links))`. The links `a→b`, `a→c` and `b→c` give `("a", (0, 2))`,
# `("b", (1, 1))` and `("c", (2, 0))`.
#
# *Law:* the result has a partitioner, and exactly `partitions` partitions. *Budget:* at most two
# shuffles, which together carry at most 100 bytes for each page from each partition of the input.


# %%
def spark_degrees(edges: RDD, partitions: int) -> RDD:
    ### BEGIN SOLUTION
    ins = edges.map(lambda edge: (edge[1], 1)).reduceByKey(add, partitions)
    outs = edges.mapValues(lambda _: 1).reduceByKey(add, partitions)
    return ins.fullOuterJoin(outs).mapValues(lambda both: (both[0] or 0, both[1] or 0))
    ### END SOLUTION


# %%
check("spark_degrees", spark_degrees)

# %% [markdown]
# ## A loop that looks at its results
#
# So far a loop has only built a plan, and one action has run it. A loop that stops when the ranks
# settle must call an action in every step, and that brings three surprises.
#
# The first is that each action computes its RDD afresh, from the last shuffle on. An *accumulator*,
# Spark's counter, shows how often a function is called on our six links when we ask twice.


# %%
def calls_for_two_actions(cached: bool) -> int:
    calls = sc.accumulator(0)
    watched = toy.map(lambda link: calls.add(1))
    if cached:
        watched.cache()
    watched.count(), watched.count()
    return calls.value


calls_for_two_actions(cached=False), calls_for_two_actions(cached=True)

# %% [markdown]
# So cache an RDD that you will use twice, and `unpersist` it when you have finished with it.
#
# The second is that the lineage grows with every step, cached or not, because Spark may need it to
# rebuild a lost partition. After hundreds of steps it is slow to plan, and can overflow the stack.
# A **checkpoint** saves the records and forgets how they were made. Here is the length of a
# lineage, in lines of Spark's own description, before and after.

# %%
deep = status(toy, 3, with_map_values)
lines_before = len(deep.toDebugString().splitlines())
deep.cache().localCheckpoint()
deep.count()  # a checkpoint is lazy too
lines_before, len(deep.toDebugString().splitlines())

# %% [markdown]
# Without the `cache`, PySpark would merge this RDD's last function into the next one, and the
# checkpoint would never be made. `localCheckpoint` keeps the records on the workers, so a lost
# machine now loses the job. For a long job, name a folder on reliable storage with
# `sc.setCheckpointDir`, and call `checkpoint` every ten steps or so.
#
# The third surprise is Python's doing. These two steps ought to add 1 and then 100 to zero.

# %%
amount = 1
tally = sc.parallelize([0]).map(lambda n: n + amount)
amount = 100
tally.map(lambda n: n + amount).collect()

# %% [markdown]
# A function reads a variable when it is sent to the tasks, and not when it is written. By then
# `amount` was 100 for both. If a number changes from step to step, do the step in a function
# that takes the number as an argument, so that each step has its own.
#
# ### Exercise 5: `spark_pagerank_converged`
#
# The stretch: PageRank for any graph, losing nothing, with one shuffle a step. The input is an RDD
# of at least one `(source, target)`, the jump probability `alpha` and a `tolerance`. A repeated
# link counts once, and the $N$ pages are all those that the links name. Each starts with rank
# $1/N$. In a step, if the pages without out-links hold a total rank of $D$, a page's new rank is
#
# $$\frac{\alpha}{N} + (1 - \alpha)\left(\frac{D}{N} + \text{the sum that it is sent}\right)$$
#
# A step's change is the sum over all pages of `abs(new rank - old rank)`. Return an RDD of
# `(page, rank)`, with the new ranks of the first step whose change is under `tolerance`. As lesson
# 12 shows, they are then within `tolerance / alpha` of the true ranks.
#
# With the one link `a→b`, `alpha` 0.15 and `tolerance` 0.5, the first step changes the ranks by
# 0.425, so the result is `("a", 0.2875)` and `("b", 0.7125)`.
#
# *Budget:* one shuffle for each step, and four more. The result has no more partitions than the
# input. Only totals come to the driver.


# %%
def spark_pagerank_converged(edges: RDD, alpha: float, tolerance: float) -> RDD:
    ### BEGIN SOLUTION
    ends = edges.flatMap(lambda edge: [(edge[0], {edge[1]}), (edge[1], set())])
    links = ends.reduceByKey(lambda a, b: a | b).cache()
    size = links.count()

    def shares(joined: tuple) -> list[tuple]:
        targets, rank = joined
        return [(target, rank / len(targets)) for target in targets]

    def step(ranks: RDD) -> RDD:
        joined = links.join(ranks).values()
        dangling = joined.filter(lambda both: not both[0]).values().sum()
        base = (alpha + (1 - alpha) * dangling) / size
        received = links.leftOuterJoin(joined.flatMap(shares).reduceByKey(add))
        return received.mapValues(lambda both: base + (1 - alpha) * (both[1] or 0))

    ranks = links.mapValues(lambda _: 1 / size)
    while True:
        before, ranks = ranks, step(ranks).cache()
        change = before.join(ranks).values().map(lambda both: abs(both[0] - both[1])).sum()
        before.unpersist()
        if change < tolerance:
            return ranks
    ### END SOLUTION


# %%
check("spark_pagerank_converged", spark_pagerank_converged)

# %% [markdown]
# ## The real graph, with nothing lost
#
# Here is your answer on the documentation, with networkx as the referee. Its `alpha` is our
# `1 - alpha`, and we tighten its tolerance.

# %%
needs(spark_pagerank_converged=spark_pagerank_converged)

import networkx

yours = measure(lambda: spark_pagerank_converged(real, 0.15, 0.01).collectAsMap(), detail=False)
truth = networkx.pagerank(networkx.DiGraph(datasets.links()), 0.85, tol=1e-15, max_iter=1000)
error = sum(abs(yours.value[page] - truth[page]) for page in truth)

print(f"{len(yours.value)} pages, whose ranks sum to {sum(yours.value.values()):.6f}")
print(f"{error:.4f} from networkx, where {0.01 / 0.15:.4f} was promised")
written = [stage.shuffle_write_bytes for stage in yours.stages if stage.writes_shuffle]
draw.bars({f"shuffle {n}": size for n, size in enumerate(written, 1)}, title="Bytes shuffled")

# %% [markdown]
# The graph moves at the start. If your joins are narrow, every later bar is small, for it holds
# only each partition's subtotals of rank. In lesson 12, every step moved the graph.
#
# ## Predict, then run
#
# **1.** Both sides of this join come straight from a shuffle by key. How many stages does it take,
# and how many partitions does it have?
#
# <details><summary>Answer</summary>
#
# Four stages and five partitions. A hash into two partitions and a hash into three are different
# partitioners, so the join is a third shuffle. With the same number on both sides it would take
# three stages.
#
# </details>

# %%
uneven = measure(toy.groupByKey(2).join(toy.groupByKey(3)))
len(uneven.stages), uneven.stages[-1].tasks

# %% [markdown]
# **2.** Nothing here is cached. How many stages does the first `count` run, and how many the
# second?
#
# <details><summary>Answer</summary>
#
# Three, then one. The files of a shuffle stay on the workers' disks, so Spark skips the stages that
# wrote them. The UI draws them grey. What `cache` saves is the work *after* the last shuffle.
#
# </details>

# %%
twice = toy.distinct().groupByKey()
[len(measure(twice.count).stages) for _ in range(2)]

# %% [markdown]
# **3.** `map` takes an argument, `preservesPartitioning=True`, by which you promise that your
# function leaves the keys alone. Here we break the promise, by turning every link round. The join
# should find eight paths of two links. What happens?
#
# <details><summary>Answer</summary>
#
# Spark believes us and skips the shuffle. Records whose keys are now in the wrong partition never
# meet their partners, so we get too few paths, and no error. Make that promise only when it is
# true.
#
# </details>

# %%
placed = toy.partitionBy(2)
{
    promise: placed.map(lambda link: link[::-1], preservesPartitioning=promise).join(placed).count()
    for promise in (False, True)
}

# %% [markdown]
# ## Summary
#
# Spark cuts a lineage into stages at its shuffles. A join is a shuffle unless both sides have the
# same partitioner, and Spark knows only what your calls guarantee: `mapValues` keeps the
# partitioner, and `map` drops it. In a loop, partition the large and unchanging side once, cache
# it, and bring the small side to it. Use an outer join where a key may be missing, and checkpoint a
# lineage that grows long. When in doubt, count the stages.
#
# This lesson follows Mohit Kumar's lecture "Optimizing Joins". Next, in
# [lesson 16](16_skew_and_sorting.ipynb): what to do when one partition is far larger than the rest.
