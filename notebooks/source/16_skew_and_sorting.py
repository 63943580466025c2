# %% [markdown]
# # 16. Skew and sorting
#
# Sooner or later you will watch a job in which 99 reducers finish in a minute, and the hundredth
# runs all night. Nothing is broken. Real keys are not equally common, and a job is not done until
# its busiest reducer is. The unevenness is called **skew**, and a key with far more than its share
# of the records is a **hot key**.
#
# Until now we have mostly asked how much a job shuffles in all. This last lesson asks where it
# lands. You will find hot keys and break them up, pick the best few records of a great many, and
# sort a whole data set so that every machine does an equal part.

# %% tags=["setup"]
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import nsmallest
from itertools import product

from pyspark import RDD

from autograder import check, hint, needs
from course_lib import Job, datasets, draw, run, spark, stable_hash, tagged, task

Pairs = Iterator[tuple]

# %% [markdown]
# ## The reducer that everyone waits for
#
# An airline measures its fleet's work in *aeroplane-days*: one for each aeroplane on each day that
# it flies. So we want, for each carrier, the number of distinct pairs of a tail number and a day.
# In this small log `UA` has four and `HA` has one.

# %%
log = [("UA", "N1 Mon"), ("UA", "N2 Mon"), ("UA", "N1 Tue"), ("HA", "N9 Mon")]
log += [("UA", "N1 Mon"), ("UA", "N3 Tue")]


def unchanged(key: object, value: object) -> Pairs:
    yield key, value


def count_distinct(key: object, outings: Iterable[str]) -> Pairs:
    yield key, len(set(outings))


plain = Job(unchanged, count_distinct)
dict(run(plain, log))

# %% [markdown]
# Here is the same job on a year of flights from New York, with 8 reducers and then with 32.

# %%
year = datasets.flights()
flown = [
    (f["carrier"], f"{f['tailnum']} {f['month']}/{f['day']}")
    for _, f in year
    if f["dep_delay"] is not None
]
unsalted = {n: run(plain, flown, maps=4, reducers=n) for n in (8, 32)}
draw.loads({f"{n} reducers": done for n, done in unsalted.items()})

# %% [markdown]
# With four times the machines, the busiest has far more than a quarter of its old load, and half
# of them stand idle. No partitioner can mend this. United flew 57,979 of these flights,
# they share a key, and so some reducer must get them all. That is over a sixth of the input: a
# thousand reducers could not be six times as fast as one.
#
# The first remedy to try is always a combiner ([lesson 7](07_local_aggregation.ipynb)). If a key's
# values can be merged into something small, a hot key costs no more than a cold one. Try that on
# the job that we need first, the one that finds out which keys are hot.
#
# ### Exercise 1: `hot_keys`
#
# Write a function that takes a threshold and returns a job. The job reads `(key, anything)`, where
# keys are text, and outputs `(key, count)` for each key with *more* records than the threshold.
# With a threshold of 2, the keys `UA AA UA DL UA AA` give only `("UA", 3)`.
#
# *Budget:* however hot a key is, its values at the reducer hold at most 2 items (numbers or
# strings) for each map task.


# %%
def hot_keys(threshold: int) -> Job:
    ### BEGIN SOLUTION
    def emit_one(key: str, _: object) -> Pairs:
        yield key, 1

    def subtotal(key: str, counts: Iterable[int]) -> Pairs:
        yield key, sum(counts)

    def keep_hot(key: str, counts: Iterable[int]) -> Pairs:
        if (total := sum(counts)) > threshold:
            yield key, total

    return Job(emit_one, keep_hot, combiner=subtotal)
    ### END SOLUTION


# %%
check("hot_keys", hot_keys)

# %%
hint("hot_keys")

# %% [markdown]
# ## A pinch of salt
#
# A combiner would do little for the aeroplane-days. It could only drop repeats, and most of the
# values are not repeats.

# %%
print(f"{len(set(flown)) / len(flown):.0%} of the records are distinct")

# %% [markdown]
# If one key is too large for a reducer, we must make it into several. Add a small number to the
# key, called a **salt**, so that `"UA"` becomes `("UA", 0)`, `("UA", 1)` and so on. These are
# different keys, and go their different ways. Each gives a part of the answer, and a second, tiny
# job takes the salt off and adds the parts.
#
# We may add counts of distinct values only if no value is counted in two places. So the salt is a
# hash of the value: equal values get equal salts, and still meet.


# %%
def salted(salts: int) -> Job:
    def add_salt(carrier: str, outing: str) -> Pairs:
        yield (carrier, stable_hash(outing) % salts), outing

    return Job(add_salt, count_distinct)


def drop_salt(key: tuple[str, int], subtotal: int) -> Pairs:
    yield key[0], subtotal


def add_parts(carrier: str, subtotals: Iterable[int]) -> Pairs:
    yield carrier, sum(subtotals)


finish = Job(drop_salt, add_parts)
draw.flow(run([salted(3), finish], log, maps=1, reducers=2))

# %% [markdown]
# And on the real flights, with 64 salts:

# %%
spread = run(salted(64), flown, maps=4, reducers=32)
draw.loads({"before salting": unsalted[32], "after salting": spread})

# %%
finished = run(finish, spread, maps=1, reducers=1)
dict(finished) == dict(unsalted[32]), finished.counters["shuffle_records"]

# %% [markdown]
# The answer is the same, the busiest reducer has a fraction of its old load, and the price is a
# second job of under a thousand records.
#
# Joins suffer most from skew, since a combiner has nothing to merge in them. If one table is small,
# broadcast it, as in [lesson 5](05_joins.ipynb). If neither is, use salt. But now there is a
# difficulty: once a carrier's flights are spread over many groups, each of them must still meet the
# carrier's row of the other table. (Our table of airlines is tiny. Imagine that it is not.)
#
# ### Exercise 2: `salted_join`
#
# Write a function that takes a list of hot carriers and a number of salts, at least 1, and returns
# a job. It reads `("airlines", (carrier, name))` and `("flights", (carrier, flight number))`, and
# outputs their inner join, as `(carrier, (name, flight number))`. Flight numbers are integers, and
# rows may repeat in both tables. The airline `("UA", "United")` and the flights `("UA", 1)` and
# `("UA", 2)` give `("UA", ("United", 1))` and `("UA", ("United", 2))`, whatever the arguments.
#
# *Budget:* shuffle at most `salts` records for an airline row of a hot carrier, and one for any
# other row. When one hot carrier has 85% of the flights, all with different numbers, and there are
# 32 salts and 4 reducers, no reducer is sent more records than 60% of the input.


# %%
def salted_join(hot: list[str], salts: int) -> Job:
    ### BEGIN SOLUTION
    def deal_or_copy(table: str, row: tuple) -> Pairs:
        carrier, detail = row
        ways = salts if carrier in hot else 1
        for salt in range(ways) if table == "airlines" else [detail % ways]:
            yield (carrier, salt), (table, detail)

    def pair_up(key: tuple, values: Iterable[tuple]) -> Pairs:
        details = defaultdict(list)
        for table, detail in values:
            details[table].append(detail)
        for pair in product(details["airlines"], details["flights"]):
            yield key[0], pair

    return Job(deal_or_copy, pair_up)
    ### END SOLUTION


# %%
check("salted_join", salted_join)

# %% [markdown]
# ## When everything has to meet
#
# Some questions seem to demand the hottest key of all. Which were the year's ten worst delays? Any
# flight might be among them, so every flight must apparently be compared in one place.
#
# But think of how a country finds its ten fastest runners. It does not put everybody on one track.
# Each town holds a race, and the question is how few runners a town can send to the final, with no
# risk of leaving a winner at home.
#
# ### Exercise 3: `top_k`
#
# Write a function that takes a number `k`, at least 1, and returns a job. The job reads
# `(name, score)`, where a name is text and a score is any number. It outputs
# `(place, (name, score))` for the `k` records with the highest scores, or for all if there are
# fewer. Places count from 1, and equal scores go in ascending order of name. A repeated record
# takes a place each time. With `k` of 2, the records `("d", 5)`, `("c", 9)`, `("a", 2)` and
# `("b", 5)` give `(1, ("c", 9))` and `(2, ("b", 5))`.
#
# *Budget:* each map task shuffles at most 5 × `k` items, keys included. For once it is fine to use
# only one reducer. Remember that a mapper that is a `@task` ([lesson 6](06_secondary_sort.ipynb))
# sees its whole split.


# %%
def top_k(k: int) -> Job:
    ### BEGIN SOLUTION
    def leaders(records: Iterable[tuple]) -> list[tuple]:
        return nsmallest(k, records, key=lambda record: (-record[1], record[0]))

    @task
    def heat(records: Iterable[tuple]) -> Pairs:
        for record in leaders(records):
            yield "final", record

    def final(_: str, finalists: Iterable[tuple]) -> Pairs:
        yield from enumerate(leaders(finalists), 1)

    return Job(heat, final)
    ### END SOLUTION


# %%
check("top_k", top_k)

# %% [markdown]
# ## One sorted whole
#
# Now suppose that we want *all* of the flights in order of delay. Every reducer sorts its own keys,
# but as [lesson 1](01_word_count.ipynb) found, the parts do not follow on from each other.


# %%
def pass_on(key: object, values: Iterable) -> Pairs:
    for value in values:
        yield key, value


run(Job(unchanged, pass_on), [(1, "a"), (2, "b"), (3, "c"), (4, "d")], reducers=2).parts

# %% [markdown]
# A single reducer would give **total order**, and would do all of the work. The way to share it is
# a **range partitioner**, which gives the lowest keys to reducer 0, the next to reducer 1, and so
# on, like the volumes of an encyclopaedia. Nearly all delays are between an hour early and seven
# hours late, so let us give each of eight reducers an hour.


# %%
def by_hour(delay: int, reducers: int) -> int:
    return min(max(delay // 60 + 1, 0), reducers - 1)


delays = [(f["dep_delay"], number) for number, f in year if f["dep_delay"] is not None]
hourly = run(Job(unchanged, pass_on, partitioner=by_hour), delays, maps=4, reducers=8)
draw.loads({"an hour for each reducer": hourly})

# %% [markdown]
# The output is in order, and two reducers have done nearly all of it. An encyclopaedia does not
# give X as many pages as S. The ranges should hold equal numbers of *records*, and to choose them
# we seem to need the data sorted already.
#
# We need only a **sample**. A thousand keys, drawn at random, are few enough to sort on one
# machine, and they are spread much as the whole is. (On a cluster, a map-only job would draw them,
# as in [lesson 2](02_filtering.ipynb).) The table shows the seven delays that cut the sample into
# eight equal parts, and under them the true cuts for the whole year.

# %%
from random import Random
from statistics import quantiles

sampled = Random(0).sample(delays, 1000)
draw.table(
    [
        (name, *map(round, quantiles([delay for delay, _ in some], n=8)))
        for name, some in (("the sample", sampled), ("all flights", delays))
    ],
    ["", *(f"{n}/8" for n in range(1, 8))],
)

# %% [markdown]
# The sample's cuts are close to the true ones, and would serve well as the borders between eight
# reducers. This is how TeraSort, the Hadoop program that set records for sorting, shares out its
# work.
#
# ### Exercise 4: `total_sort`
#
# Write a function that takes a list of sampled keys and returns a job. The job outputs its
# `(key, value)` records unchanged, with keys that ascend from the start of the first part to the
# end of the last. It must work with any number of reducers, and only the partitioner is told that
# number. Equal keys may come in any order. Keys are all numbers, all text or all tuples, so compare
# them and do no arithmetic on them.
#
# The sample is not sorted. It may have repeats, miss the extremes, or be empty; a poor sample may
# spoil the balance, but never the order. With the sample `[3, 1]` and two reducers, the keys 4, 1,
# 3 and 2 might come out as the parts 1, 2 and 3, 4.
#
# *Budget:* given a fair sample of distinct numbers, no reducer gets more than 1.25 times an even
# share of the records.


# %%
def total_sort(sample: list) -> Job:
    ### BEGIN SOLUTION
    ranked = sorted(sample)

    def keep(key: object, value: object) -> Pairs:
        yield key, value

    def by_rank(key: object, reducers: int) -> int:
        return bisect_left(ranked, key) * reducers // (len(ranked) + 1)

    def write_out(key: object, values: Iterable) -> Pairs:
        for value in values:
            yield key, value

    return Job(keep, write_out, partitioner=by_rank)
    ### END SOLUTION


# %%
check("total_sort", total_sort)

# %% [markdown]
# Try it on the delays, and be more ambitious: 32 reducers. We will run it a second time with each
# flight's row number added to its key.

# %%
needs(total_sort=total_sort)

by_delay = run(total_sort([delay for delay, _ in sampled]), delays, maps=4, reducers=32)
untied = run(total_sort(sampled), ((pair, None) for pair in delays), maps=4, reducers=32)
draw.loads({"key: delay": by_delay, "key: (delay, row number)": untied})

# %% [markdown]
# The hot keys are back. Nearly 25,000 flights left exactly five minutes early, and a range can end
# between two keys but not inside one. The row number is a salt that cures this. Since it comes
# *after* the delay in the key, it leaves the order of delays alone, and no second job is needed.
# What unevenness remains is the luck of the sample.
#
# ## Sorting in Spark
#
# Spark has all of this built in. `top` and `takeOrdered` find the best few records without a
# shuffle. `sortByKey` samples its input, chooses ranges, and sorts each. And it has the same
# weakness.

# %%
sc = spark().sparkContext
ties = sc.parallelize([(0, "on time")] * 90 + [(minutes, "late") for minutes in range(1, 11)], 2)
ties.top(2), ties.sortByKey(numPartitions=4).glom().map(len).collect()

# %% [markdown]
# ### Exercise 5: `spark_even_sort`
#
# You get an RDD of `(delay, row)`, where a delay is an integer and a row is a dict, and a number of
# partitions. Return an RDD of the same pairs in ascending order of delay, in that many partitions.
# Equal delays may come in any order. The delays 10, 0, -5, 0 and 9 come out as -5, 0, 0, 9, 10,
# each with its row. Rows may be exactly alike, and carry no row number. You may find a use for
# `zipWithUniqueId`, which turns each record of an RDD into `(record, a number of its own)`.
#
# *Budget:* with 4 partitions, none holds more than 60% of the records, even when 80% have one
# delay, and no task gets more than 75% of the shuffle. The driver may be sent a sample of at most
# 600 items (a pair is two), and no more; the sample that `sortByKey` takes is well within that.


# %%
def spark_even_sort(pairs: RDD, partitions: int) -> RDD:
    ### BEGIN SOLUTION
    numbered = pairs.zipWithUniqueId()
    return numbered.sortBy(lambda one: (one[0][0], one[1]), numPartitions=partitions).keys()
    ### END SOLUTION


# %%
check("spark_even_sort", spark_even_sort)

# %% [markdown]
# ## A year of flights, evenly
#
# Put your first two answers together. There are 16 reducers, so one job finds the carriers with
# more than half of an even share, and the next salts just those. With no hot carriers, your job is
# an ordinary join.

# %%
needs(hot_keys=hot_keys, salted_join=salted_join)

numbers = [(f["carrier"], number) for number, f in year]
crowded = sorted(dict(run(hot_keys(len(numbers) // 32), numbers, maps=4)))
names = [(a["carrier"], a["name"]) for _, a in datasets.airlines()]
joins = {
    label: run(
        salted_join(chosen, 64), tagged(airlines=names, flights=numbers), maps=4, reducers=16
    )
    for label, chosen in (("plain join", []), (f"{len(crowded)} carriers salted", crowded))
}
draw.loads(joins)

# %%
needs(hot_keys=hot_keys, salted_join=salted_join)

draw.table(
    [(label, max(j.loads), j.counters["shuffle_records"], len(j)) for label, j in joins.items()],
    ["", "busiest reducer", "records shuffled", "rows joined"],
)

# %% [markdown]
# The busiest reducer has less than half of its old load, for the price of a few hundred extra
# records. Why call a key hot at only *half* a share? Because a key that is left unsalted lands
# whole on a reducer that already has its share of everything else, and two such keys may collide.
#
# Last, the worst delays of 2013, in minutes, and what it cost to find them.

# %%
needs(top_k=top_k)

late = (
    (f"{f['carrier']} to {f['dest']}, {f['day']}/{f['month']}", f["dep_delay"])
    for _, f in year
    if f["dep_delay"] is not None
)
worst = run(top_k(10), late, maps=4)
draw.bars(
    dict(flight for _, flight in sorted(worst)),
    title=f"{worst.counters['shuffle_records']} of {len(delays):,} records were shuffled",
)

# %% [markdown]
# ## Predict, then run
#
# **1.** Suppose that we salt the aeroplane-days by dealing the records out in turn, like cards,
# and not by a hash. The loads could hardly be more even. What does `UA` get in the small log, where
# the truth is 4?
#
# <details><summary>Answer</summary>
#
# It gets 5. The two records for `N1` on Monday are dealt to different groups, and each group counts
# one. Any salt will do for a sum or a join. For a count of distinct values, equal values must meet.
#
# </details>


# %%
@task
def deal(records: Iterable[tuple[str, str]]) -> Pairs:
    for turn, (carrier, outing) in enumerate(records):
        yield (carrier, turn % 3), outing


dict(run([Job(deal, count_distinct), finish], log, maps=1))

# %% [markdown]
# **2.** If 64 salts are good, are a million better? Run the salted job on the first 20,000 flights.
# About how many records does it leave for the second job to shuffle?
#
# <details><summary>Answer</summary>
#
# About 15,000, where 64 salts leave under a thousand. Nearly every distinct value gets a group of
# its own, so the first job achieves little, and the hot key is waiting in the second. A few salts
# for each reducer are enough.
#
# </details>

# %%
{n: len(run(salted(n), flown[:20_000], maps=1)) for n in (64, 1_000_000)}

# %% [markdown]
# **3.** To save a pass over the data, take the *first* thousand records as the sample. How even are
# eight reducers, if the keys are the row numbers 1 to 20,000?
#
# <details><summary>Answer</summary>
#
# The last reducer gets over 95% of the records, for all the cuts fall among the first thousand
# keys. Files are very often in order of something, such as time. Sample from all of the input.
#
# </details>

# %%
needs(total_sort=total_sort)

rows = [(number, None) for number in range(1, 20_001)]
run(total_sort([number for number, _ in rows[:1000]]), rows, maps=1, reducers=8).loads

# %% [markdown]
# ## Summary
#
# A job takes as long as its busiest reducer, and no reducer can have less than the hottest key.
# Combine if you can. If you cannot, salt the key, and pay with a second job or with copies of the
# other table. For the top of a ranking, discard early. For a total order, partition by ranges that
# come from a sample, and break the ties.
#
# ## The end of the course
#
# Sixteen lessons have turned on four questions, and they will serve for any problem that you meet
# next. *Which records have to meet?* That gave the key, for counts, indexes, joins and matrices.
# *What can be done before they travel?* That gave filters, combiners, stripes and blocks. *In what
# order should they arrive?* That gave secondary sort and order inversion. *Where do they land?*
# That gave Spark's co-partitioned joins, and today's salt.
#
# The questions outlive the tools. When a SQL engine shows you a plan with a partial aggregate, a
# broadcast join or a skewed partition split in two, you have written each of those by hand, and you
# know what it costs. Your jobs are real ones, too: `course_lib.read` reads your own files, and
# `run(..., backend="spark")` runs the same job on Spark. Choose some data that you care about, and
# before you run anything, predict the shuffle.
#
# The course grew from two lectures: Yogesh Simmhan's "MapReduce Algorithm Design" (IISc DS256,
# 2017, CC BY 4.0) and Mohit Kumar's "Optimizing Joins". For more, read Jimmy Lin and Chris Dyer's
# *Data-Intensive Text Processing with MapReduce*.
