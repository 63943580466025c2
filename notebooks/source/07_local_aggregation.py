# %% [markdown]
# # 7. Local aggregation
#
# A third of a million flights left New York in 2013, run by sixteen airlines. Which airline keeps
# its passengers waiting longest? The answer is sixteen numbers. The obvious job
# for it sends a third of a million records across the network.
#
# This lesson is about doing most of a reducer's work before the shuffle, on the machine where the
# data already lies. It is the most valuable optimisation in MapReduce, and also the easiest way to
# get a wrong answer that looks right. By the end you will know which computations allow it, how to
# reshape those that seem not to, and how to keep its memory within a limit that you choose.

# %% tags=["setup"]
from collections.abc import Iterable, Iterator
from functools import reduce

from pyspark import RDD

from autograder import check, needs
from course_lib import Job, datasets, draw, run, spark, task

Pairs = Iterator[tuple]

# %% [markdown]
# ## Twice the machines, half the time?
#
# Start with each airline's *worst* delay. A record is `(airline, minutes late)`. In these seven,
# the worst are 40 for AA and 95 for UA. The mapper has nothing to do, and the reducer takes a
# maximum.

# %%
morning = [("AA", 5), ("AA", 40), ("UA", 12), ("AA", 9), ("AA", -3), ("UA", 95), ("UA", 0)]


def as_it_is(airline: str, delay: int) -> Pairs:
    yield airline, delay


def keep_worst(airline: str, delays: Iterable[int]) -> Pairs:
    yield airline, max(delays)


worst = Job(as_it_is, keep_worst)
dict(run(worst, morning))

# %% [markdown]
# We hope for two things from a cluster: that twice the data takes only twice the time, and that
# twice the machines take half the time. Map tasks deliver both, because they never wait for each
# other. But reducers cannot start until the records have been written, sorted, sent and merged, and
# the job ends only when the busiest reducer does. Here is that reducer's load for January's
# flights, as the cluster grows.

# %%
flights = [(n, flight) for n, flight in datasets.flights(1) if flight["dep_delay"] is not None]
january = [(flight["carrier"], flight["dep_delay"]) for _, flight in flights]
sizes = (1, 2, 4, 8, 16, 32)


def busiest(job: Job) -> dict[int, int]:
    return {n: max(run(job, january, maps=n, reducers=n).loads) for n in sizes}


scaling = {"measured": busiest(worst), "hoped for": {n: len(january) / n for n in sizes}}
draw.curves(scaling, logx=True, logy=True, xlabel="machines", ylabel="records at busiest reducer")

# %% [markdown]
# We bought 32 times the machines, and the busiest one still has more than a sixth of the work. All
# of an airline's flights must travel to one machine, and no purchase of hardware changes that.
# Tasks that have to agree have to communicate, and communication is the part that does not scale.
# So we had better communicate less.
#
# ## The combiner
#
# A map task that has seen AA 5, 40 and 9 need not send all three, since only 40 can matter. A
# **combiner** is a function with the form of a reducer, which runs inside each map task, on that
# task's own output. For a maximum, the reducer itself will serve.

# %%
worst_combined = Job(as_it_is, keep_worst, combiner=keep_worst)
draw.flow(run(worst_combined, morning, maps=2, reducers=2))

# %% [markdown]
# Seven records leave the mappers and four cross the shuffle: one for each airline in each task.
# That number does not depend on how many flights there are.

# %%
scaling = {"no combiner": scaling["measured"], "combiner": busiest(worst_combined)}
draw.curves(scaling, logx=True, logy=True, xlabel="machines", ylabel="records at busiest reducer")

# %% [markdown]
# The new curve climbs a little, as each further task adds a record for each airline, but it stays
# far below the old one.
#
# There is a condition. A combiner is an offer, which the cluster is free to decline. Hadoop runs
# it when a task's buffer happens to fill, and perhaps again when it merges those buffers. So it
# may run **never, once or many times**, on **any part** of a key's values, its own earlier output
# among them. The answer must be the same in every case.
#
# Three rules follow. A combiner leaves the key alone. It emits values of the same type as the
# mapper's, since whatever comes next may be given either. And it merges them in such a way that
# neither their order nor their grouping matters: in the words of algebra, the merge is
# *commutative* and *associative*. A maximum passes, because the worst of 5, 40 and 9 is 40
# whichever two you compare first.
#
# ### Exercise 1: `busy_routes`
#
# Which routes are flown often? Write a function that takes a number `least`, 1 or more, and
# returns a job. The job's input is `(row number, flight)`, where a flight is a dict with
# `"origin"` and `"dest"`. Its output is `((origin, dest), number of flights)` for each route with
# at least `least` flights. With `least=2`, flights from JFK to LAX, LGA to ORD and JFK to LAX give
# only `(("JFK", "LAX"), 2)`.
#
# *Budget:* one shuffled record for each distinct route of each map task. Here and in every exercise
# of this lesson, no reducer may get more than 75% of the shuffle.


# %%
def busy_routes(least: int) -> Job:
    def mapper(_: int, flight: dict) -> Pairs:
        ### BEGIN SOLUTION
        yield (flight["origin"], flight["dest"]), 1
        ### END SOLUTION

    def combiner(route: tuple, values: Iterable[int]) -> Pairs:
        ### BEGIN SOLUTION
        yield route, sum(values)
        ### END SOLUTION

    def reducer(route: tuple, values: Iterable[int]) -> Pairs:
        ### BEGIN SOLUTION
        total = sum(values)
        if total >= least:
            yield route, total
        ### END SOLUTION

    return Job(mapper, reducer, combiner=combiner)


# %%
check("busy_routes", busy_routes)

# %%
from autograder import hint

hint("busy_routes")

# %% [markdown]
# ## When the answer is not enough
#
# Now ask for each airline's *range*, the gap between its best and worst delay: 43 minutes for AA
# and 95 for UA. Using the reducer as the combiner worked once, so try it again. The option
# `combiner_passes` lets us play the cluster, and choose how often the combiner runs.


# %%
def gap(airline: str, delays: Iterable[int]) -> Pairs:
    held = list(delays)
    yield airline, max(held) - min(held)


hasty = Job(as_it_is, gap, combiner=gap)
{passes: dict(run(hasty, morning, maps=2, combiner_passes=passes)) for passes in (0, 1, 2)}

# %% [markdown]
# Three runs, three answers, and no error. A range of ranges is not a range. One task's answer does
# not say enough about what the task saw, so the answers cannot be merged. (This reducer has a
# second fault. It holds a whole group in a list, which works until a group outgrows the memory.
# Whenever you can, let the values stream past.)
#
# The cure is to send a **summary** that *can* be merged, and to turn it into the answer only at the
# very end. For a range, the summary is `(lowest, highest)`. The mapper makes the summary of a
# single value, the combiner merges summaries, and the reducer merges them and then finishes.


# %%
def widen(a: tuple, b: tuple) -> tuple:
    return min(a[0], b[0]), max(a[1], b[1])


def start_span(airline: str, delay: int) -> Pairs:
    yield airline, (delay, delay)


def merge_spans(airline: str, spans: Iterable[tuple]) -> Pairs:
    yield airline, reduce(widen, spans)  # widen(widen(first, second), third), and so on


def finish_span(airline: str, spans: Iterable[tuple]) -> Pairs:
    lowest, highest = reduce(widen, spans)
    yield airline, highest - lowest


delay_range = Job(start_span, finish_span, combiner=merge_spans)
{passes: dict(run(delay_range, morning, maps=2, combiner_passes=passes)) for passes in (0, 1, 2)}

# %% [markdown]
# It is tempting to let the mapper emit plain numbers, and have the combiner make the first
# summary. But then the reducer gets numbers if the combiner is skipped, and tuples if it is not.
# Test a design by imagining the combiner deleted: the job must still be right, only slower.
#
# ### Exercise 2: `mean_by_key`
#
# One terrible day says little about an airline, so let us turn to its average. Write a job with a
# combiner, from `(key, number)` to `(key, mean of its numbers)`. The records `("a", 0)`,
# `("a", 0)`, `("a", 3)` and `("b", 5)` give `("a", 1.0)` and `("b", 5.0)`. It is instructive to
# try the reducer as the combiner first, and to read what the checks say.
#
# *Budget:* the shuffle carries at most 10 items for each distinct key of each map task. An item is
# a single number or string, wherever it is: `("AA", (5, 40))` has three.


# %%
### BEGIN SOLUTION
def start_mean(key: str, number: float) -> Pairs:
    yield key, (number, 1)


def add_summaries(a: tuple, b: tuple) -> tuple:
    return a[0] + b[0], a[1] + b[1]


def merge_means(key: str, summaries: Iterable[tuple]) -> Pairs:
    yield key, reduce(add_summaries, summaries)


def finish_mean(key: str, summaries: Iterable[tuple]) -> Pairs:
    total, n = reduce(add_summaries, summaries)
    yield key, total / n


mean_by_key = Job(start_mean, finish_mean, combiner=merge_means)
### END SOLUTION

# %%
check("mean_by_key", mean_by_key)

# %% [markdown]
# ## Combining inside the mapper
#
# A combiner saves the network, but it cleans up after a mess has been made. Each record is still
# created, buffered and grouped, only to be merged and left for the garbage collector. Creating
# objects is one of the dearer things that a program does, and we can avoid creating these.
#
# Mark a mapper with `@task`, and it is called once for the whole task, with a stream of all the
# task's records. Its local variables then last from one record to the next, so it can merge as it
# reads and emit at the end. This is **in-mapper combining**. Unlike a combiner, it is sure to run.


# %%
@task
def worst_so_far(records: Iterable[tuple]) -> Pairs:
    held = {}
    for airline, delay in records:
        held[airline] = max(delay, held.get(airline, delay))
    yield from held.items()


ways = {"plain": worst, "combiner": worst_combined, "in-mapper": Job(worst_so_far, keep_worst)}
costs = {name: run(job, january, maps=4).counters for name, job in ways.items()}
draw.table(
    [(name, cost["map_output_records"], cost["shuffle_records"]) for name, cost in costs.items()],
    ["design", "records created", "records shuffled"],
)

# %% [markdown]
# State has two prices. The first is that a mapper with a memory can come to depend on the order of
# its input. This one looks for the last day in January on which each airline flew. Its author
# thought that the last record read must be the latest, and so left out the comparison. We run it
# on the same flights twice, forwards and backwards.


# %%
@task
def last_seen(records: Iterable[tuple]) -> Pairs:
    held = {}
    for _, flight in records:
        held[flight["carrier"]] = flight["day"]
    yield from held.items()


last_day = Job(last_seen, keep_worst)
[dict(run(last_day, order, maps=2))["AA"] for order in (flights, flights[::-1])]

# %% [markdown]
# Forwards, AA last flew on the 31st. Backwards, it stopped in the middle of the month. Such a job
# passes every test on a file that happens to be sorted by date, and fails on the day when the file
# is not.
#
# The second price is memory. The dict has an entry for each distinct key. Sixteen airlines fit,
# but the words or the addresses of the web do not, and the framework cannot move your dict to disk
# as it does its own buffers. Fortunately, a mapper need not wait for the end. It may emit a
# partial result whenever it likes, and the reducer will merge that with the others. Emptying a
# buffer in this way is called **flushing** it.
#
# ### Exercise 3: `buffered_sum`
#
# Write a function that takes a `capacity`, 1 or more, and returns a job from `(key, number)` to
# `(key, sum of its numbers)`. The job combines inside the mapper, but keeps subtotals for no more
# than `capacity` keys. The records `("a", 1)`, `("a", 2)`, `("b", 5)`, `("c", 1)` and `("a", 4)`
# give `a` 7, `b` 5 and `c` 1, whatever the capacity.
#
# *Law:* the check cannot see your dict, so it watches what goes into the mapper and what comes
# out, which must be under the same keys. Whenever the mapper asks for its next record, at most
# `capacity` keys may be waiting: read, and not emitted since. To make room, you may emit one key
# or all of them.
#
# *Budget:* a task with fewer than `capacity` distinct keys emits each of them only once.


# %%
def buffered_sum(capacity: int) -> Job:
    ### BEGIN SOLUTION
    @task
    def mapper(records: Iterable[tuple]) -> Pairs:
        held = {}
        for key, number in records:
            held[key] = held.get(key, 0) + number
            if len(held) > capacity:
                yield from held.items()
                held.clear()
        yield from held.items()

    def reducer(key: str, subtotals: Iterable[float]) -> Pairs:
        yield key, sum(subtotals)

    return Job(mapper, reducer)
    ### END SOLUTION


# %%
check("buffered_sum", buffered_sum)

# %% [markdown]
# How much memory is enough? Let your job add up the miles flown to each of January's 94
# destinations, once in the order of the file and once sorted by destination.

# %%
needs(buffered_sum=buffered_sum)

miles = [(flight["dest"], flight["distance"]) for _, flight in flights]
draw.curves(
    {
        name: {
            capacity: run(buffered_sum(capacity), records, maps=4).counters["map_output_records"]
            for capacity in (2, 4, 8, 16, 32, 64, 128)
        }
        for name, records in {"by date": miles, "by destination": sorted(miles)}.items()
    },
    logx=True,
    logy=True,
    xlabel="capacity",
    ylabel="records emitted",
)

# %% [markdown]
# A buffer helps only when a key comes back before it is thrown out. In date order, a small buffer
# saves little, and the great gain comes when nearly all the keys fit. In sorted order, a mapper
# that makes room for new keys needs hardly any buffer. With your job, the order of the input
# changes the cost and never the answer, which is as it should be.
#
# ### Exercise 4: `variance_by_key` (stretch)
#
# A mean says nothing of how *unreliable* an airline is. Write a job from `(key, number)` to
# `(key, variance)`, where the variance of $n$ numbers with mean $m$ is $S/n$, and
# $S = \sum (x - m)^2$. The records `("a", 1)`, `("a", 3)`, `("a", 8)` and `("b", 5)` give `a` 26/3
# and `b` 0.
#
# The schoolbook shortcut, the mean of the squares less the square of the mean, merges easily. But
# some of the inputs are like timestamps, near $10^9$ and close together, and in floating point the
# shortcut loses every digit of their variance. Here is a safer way to merge. Take two groups of
# $n_1$ and $n_2$ numbers, whose values of $S$ are $S_1$ and $S_2$, and whose means differ by $d$.
# Together they have
#
# $$S = S_1 + S_2 + d^2 \, \frac{n_1 n_2}{n_1 + n_2}.$$
#
# Your result may be off by $10^{-5}$, or by that fraction of the variance if that is more.
#
# *Budget:* as for the mean, 10 shuffled items for each distinct key of each map task.


# %%
### BEGIN SOLUTION
def pooled(a: tuple, b: tuple) -> tuple:
    (n1, m1, s1), (n2, m2, s2) = a, b
    n, d = n1 + n2, m2 - m1
    return n, m1 + d * n2 / n, s1 + s2 + d * d * n1 * n2 / n


def start_moments(key: str, number: float) -> Pairs:
    yield key, (1, number, 0)


def merge_moments(key: str, summaries: Iterable[tuple]) -> Pairs:
    yield key, reduce(pooled, summaries)


def finish_variance(key: str, summaries: Iterable[tuple]) -> Pairs:
    n, _, squares = reduce(pooled, summaries)
    yield key, squares / n


variance_by_key = Job(start_moments, finish_variance, combiner=merge_moments)
### END SOLUTION

# %%
check("variance_by_key", variance_by_key)

# %% [markdown]
# ## Spark asks for the summary
#
# Spark has no optional combiner. `reduceByKey` always merges in a dict inside each partition, and
# moves entries out of memory when the dict grows too large: it is your `buffered_sum`, built in.
# Its function must return the type that it takes, however. When the summary differs from the
# values, use `aggregateByKey`, which takes the summary of nothing, a function that adds one *value*
# to a summary, and a function that merges two *summaries*. Here the summary is a set, of the
# airports that an airline serves.

# %%
from course_lib.stages import measure

served = spark().sparkContext.parallelize([(f["carrier"], f["dest"]) for _, f in flights], 4)
aggregated = measure(
    served.aggregateByKey(set(), lambda seen, dest: seen | {dest}, set.union).mapValues(len)
)
grouped = measure(served.groupByKey().mapValues(lambda dests: len(set(dests))))

assert dict(aggregated.value) == dict(grouped.value)
draw.bars(
    {"groupByKey": grouped.shuffle_bytes, "aggregateByKey": aggregated.shuffle_bytes},
    title="Bytes shuffled to count each airline's destinations",
)

# %% [markdown]
# Each partition sends an airline's destinations once, and not once for every flight. Take care
# over the third argument, here `set.union`. Spark needs it only when a key has two summaries, so a
# small test on one partition tells you nothing about it.
#
# ### Exercise 5: `spark_mean_by_key`
#
# Write a function from an RDD of `(key, number)` to an RDD of `(key, mean)`. The records
# `("k", 0)`, `("k", 4)`, `("k", 8)` and `("j", 5)` give `("k", 4.0)` and `("j", 5.0)`.
#
# *Budget:* one shuffle, of at most 250 bytes for each distinct key of each partition, and the data
# stays off the driver.


# %%
def spark_mean_by_key(pairs: RDD) -> RDD:
    ### BEGIN SOLUTION
    summaries = pairs.aggregateByKey(
        (0, 0),
        lambda summary, number: (summary[0] + number, summary[1] + 1),
        lambda a, b: (a[0] + b[0], a[1] + b[1]),
    )
    return summaries.mapValues(lambda summary: summary[0] / summary[1])
    ### END SOLUTION


# %%
check("spark_mean_by_key", spark_mean_by_key)

# %% [markdown]
# ## The league table
#
# Now for the whole year, with your `mean_by_key`. Beside it we run the job that most people write
# first, in which the combiner takes a mean and the reducer takes the mean of those means.

# %%
needs(mean_by_key=mean_by_key)

from statistics import fmean


def average(airline: str, delays: Iterable[float]) -> Pairs:
    yield airline, fmean(delays)


year = [(f["carrier"], f["dep_delay"]) for _, f in datasets.flights() if f["dep_delay"] is not None]
means = run(mean_by_key, year, maps=12, reducers=2)
of_means = dict(run(Job(as_it_is, average, combiner=average), year, maps=12, reducers=2))

names = {row["carrier"]: row["name"] for _, row in datasets.airlines()}
league = sorted(means, key=lambda pair: -pair[1])
draw.table(
    [(names[code], round(mean, 2), round(of_means[code], 2)) for code, mean in league],
    ["airline", "mean delay in minutes", "mean of means"],
    title=f"{len(year):,} flights, {means.counters['shuffle_records']} records shuffled",
)

# %% [markdown]
# Frontier keeps its passengers waiting longest, and we found that out with a shuffle more than a
# thousand times smaller than the input. Now look at the last column, and at how plausible it is.
# For the large airlines, which fly about as often in every split, it is out by less than a minute.
# But SkyWest has few flights, unevenly spread, and a split with one of them counts for as much as
# a split with many. That takes it from the middle of the table to the worst place by far. Nobody
# would find this bug by looking at the output, which is why the checks try your jobs under so many
# schedules.
#
# ## Predict, then run
#
# **1.** January has 16 airlines and some 3,000 aeroplanes. With 32 map tasks, the combiner removes
# nearly all of the shuffle when the key is the airline. How much when it is the aeroplane?
#
# <details><summary>Answer</summary>
#
# Only about a quarter. A task holds about one day of flights, and most aeroplanes leave New York
# once in a day. A combiner can merge only the keys that repeat *within a task*.
#
# </details>

# %%
planes = [(flight["tailnum"], flight["dep_delay"]) for _, flight in flights]
for key_name, records in {"airline": january, "aeroplane": planes}.items():
    sent = run(worst_combined, records, maps=32).counters["shuffle_records"]
    print(f"by {key_name}: {1 - sent / len(records):.0%} removed")

# %% [markdown]
# **2.** The median of 1, 2, 9, 3, 4, 8, 5, 6, 7 is 5. What if three tasks each send the median of
# their three numbers? Would a better summary put it right?
#
# <details><summary>Answer</summary>
#
# They send 2, 4 and 6, which gives 4. No summary of a fixed size gives the exact median, as any of
# a task's numbers might turn out to be the middle one. Either send a count for each distinct value,
# which is small if the values are whole minutes, or settle for an approximation.
#
# </details>

# %%
from statistics import median


def middle(key: str, numbers: Iterable[float]) -> Pairs:
    yield key, median(numbers)


nine = [("k", n) for n in (1, 2, 9, 3, 4, 8, 5, 6, 7)]
dict(run(Job(as_it_is, middle, combiner=middle), nine, maps=3))

# %% [markdown]
# ## Summary
#
# Communication limits scaling, so merge before the shuffle. A combiner may run any number of times
# on any part of a group: design a summary that merges in any order, have the mapper start it, and
# let only the reducer finish or filter it. In-mapper combining also saves creating the records, and
# makes you responsible for memory, for the last flush, and for not relying on order. In Spark, the
# same design is `aggregateByKey`.
#
# All of this pays only when keys repeat within a task. [Lesson 8](08_pairs_and_stripes.ipynb) meets
# a problem in which they seldom do, until we choose other keys.
