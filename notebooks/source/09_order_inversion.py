# %% [markdown]
# # 9. Order inversion
#
# United flew 3,657 times from Newark in January 2013. Is that a lot? A count means little until it
# is divided by a total: it was 37% of Newark's departures. The same goes for the word counts of
# [lesson 8](08_pairs_and_stripes.ipynb), where every word's favourite neighbour is something like
# `the`. What we want is the **relative frequency** of $b$ given $a$,
#
# $$f(b \mid a) = \frac{n(a, b)}{n(a)}, \qquad n(a) = \sum_{b'} n(a, b').$$
#
# The row's total $n(a)$ is called its **marginal**, from the habit of writing it in the margin of
# the table. It poses a small paradox. We need the total before we can output the first cell, and we
# know it only after we have seen the last. In this lesson you will get the sum to arrive *before*
# its parts, and so divide a row of any length while remembering a single number.

# %% tags=["setup"]
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import permutations
from math import log2

from pyspark import RDD

from autograder import check, needs
from course_lib import Job, Result, count, datasets, draw, run, spark, stable_hash, task, words

Pairs = Iterator[tuple]
Groups = Iterable[tuple]  # what a @task reducer gets: (key, values), in the order of the keys

# %% [markdown]
# ## The easy way, if a row fits
#
# Here are six departures, as `(airport, airline)`. By hand, UA has 3/4 of EWR and AA has 1/4, while
# AA and B6 have half of JFK each.

# %%
six = [("EWR", "UA"), ("JFK", "AA"), ("EWR", "UA"), ("EWR", "AA"), ("JFK", "B6"), ("EWR", "UA")]

# %% [markdown]
# With stripes there is no paradox. A reducer has the whole row in memory, so it can go over it once
# for the total and a second time to divide.
#
# ### Exercise 1: `relative_frequency_stripes`
#
# Write a job from `(line number, sentence)` to `(a, {b: f(b | a)})`, with no empty stripes. Here
# and below, $n(a, b)$ counts the ordered pairs of different positions in a sentence, as in lesson
# 8: they are `permutations(words(sentence), 2)`. The sentences `"A cat, a hat"` and `"cat nap"`
# give four stripes, among them `("cat", {"a": 0.5, "hat": 0.25, "nap": 0.25})`.
#
# *Budget:* two shuffled records for each distinct word of each map task. Throughout the lesson, no
# reducer may get more than 75% of the shuffle.


# %%
def emit_stripes(_: int, sentence: str) -> Pairs:
    ### BEGIN SOLUTION
    found = words(sentence)
    for i, a in enumerate(found):
        if len(found) > 1:
            yield a, Counter(found[:i] + found[i + 1 :])
    ### END SOLUTION


def combine_stripes(a: str, stripes: Iterable[dict]) -> Pairs:
    ### BEGIN SOLUTION
    row = Counter()
    for stripe in stripes:
        row.update(stripe)
    yield a, row
    ### END SOLUTION


def reduce_stripes(a: str, stripes: Iterable[dict]) -> Pairs:
    ### BEGIN SOLUTION
    for _, row in combine_stripes(a, stripes):
        total = row.total()
        yield a, {b: n / total for b, n in row.items()}
    ### END SOLUTION


relative_frequency_stripes = Job(emit_stripes, reduce_stripes, combiner=combine_stripes)

# %%
check("relative_frequency_stripes", relative_frequency_stripes)

# %%
from autograder import hint

hint("relative_frequency_stripes")

# %% [markdown]
# ## The total that comes too late
#
# The reason for using pairs was that a row may not fit. But a reducer that is handed the key
# `("EWR", "AA")` sees one cell and no total. It does get its keys in sorted order, though, and as a
# `@task` it can remember things from one key to the next. So why not add up as it goes?


# %%
def emit_cell(airport: str, airline: str) -> Pairs:
    yield (airport, airline), 1


@task
def divide_as_we_go(groups: Groups) -> Pairs:
    seen = Counter()
    for (airport, airline), ones in groups:
        n = sum(ones)
        seen[airport] += n
        yield (airport, airline), n / seen[airport]


dict(run(Job(emit_cell, divide_as_we_go), six, reducers=1))

# %% [markdown]
# Only the last cell of each row is right, and AA appears to own both airports. The reducer could
# hold its cells back until the row ends, but that is a stripe by another name. Or one job could
# compute the totals and a second join them to the cells, at the price of another pass over the
# data.
#
# ## Send the total ahead
#
# The *reducer* cannot know the total in time, but the mappers, between them, have seen all that
# goes into it. Let each departure be counted twice: under its own cell, and under a special key
# `(airport, None)` that stands for the whole row. Adding up that key's values gives the marginal,
# with no need to see any cell.


# %%
def emit_cell_and_margin(airport: str, airline: str) -> Pairs:
    yield (airport, airline), 1
    yield (airport, None), 1


def add_counts(key: tuple, counts: Iterable[int]) -> Pairs:
    yield key, sum(counts)


# %% [markdown]
# The special key has to come *first* in its row, and we can arrange that with a `sort_key`. (The
# textbooks use `"*"` as the marker, and trust the alphabet. Question 1 below asks whether they
# should.) Then the reducer needs one variable, which lasts across keys.


# %%
def margin_first(key: tuple) -> tuple:
    airport, airline = key
    return airport, airline is not None, airline  # False sorts before True


@task
def divide_by_margin(groups: Groups) -> Pairs:
    margin = float("nan")  # "not a number", until a total arrives
    for (airport, airline), counts in groups:
        if airline is None:
            margin = sum(counts)
        else:
            yield (airport, airline), sum(counts) / margin


almost = Job(emit_cell_and_margin, divide_by_margin, combiner=add_counts, sort_key=margin_first)
dict(run(almost, six, reducers=1))

# %% [markdown]
# That is right, and on a laptop with one reducer we might stop here. Try it on more.

# %%
draw.flow(run(almost, six, maps=2, reducers=3))

# %% [markdown]
# The shuffle hashes the *whole* key, and has no idea that `("JFK", None)` has anything to do with
# `("JFK", "AA")`. A cell that is parted from its marginal has nothing to be divided by, which is
# why both of JFK's come out as `nan`. With less luck, it would be divided by the total of some
# other row, and look plausible. So we also need a **partitioner**, which looks only at the row.


# %%
def by_airport(key: tuple, reducers: int) -> int:
    return stable_hash(key[0]) % reducers


market_share = Job(
    emit_cell_and_margin,
    divide_by_margin,
    combiner=add_counts,
    partitioner=by_airport,
    sort_key=margin_first,
)
draw.flow(run(market_share, six, maps=2, reducers=3))

# %% [markdown]
# This is **order inversion**, so named because the result of a computation arrives before the data
# from which it is computed. It has four parts, and fails without any one of them: an extra key for
# the marginal, a partitioner that keeps a row together, a sort order that puts the marginal first,
# and state in the reducer that carries it from key to key. We have turned a question of *when* into
# one of *sorting*, which the framework does on disk, at any size.

# %%
january = [flight for _, flight in datasets.flights(1)]
market = run(market_share, [(f["origin"], f["carrier"]) for f in january], maps=4, reducers=3)
draw.matrix(
    {cell: round(100 * share) for cell, share in market}, title="Per cent of departures, January"
)

# %% [markdown]
# ### Exercise 2: `relative_frequency_pairs`
#
# Use order inversion for the words. Write one job from `(line number, sentence)` to
# `((a, b), f(b | a))`. The sentences `"A cat, a hat"` and `"cat nap"` give nine records, among them
# `(("cat", "a"), 0.5)` and `(("nap", "cat"), 1.0)`. Every row sums to 1, with any number of
# reducers, and no marginal appears in the output.
#
# *Budget:* a reducer never holds a row. One that did would give itself away by emitting the row in
# a burst, so between reading one key and the next, a reducer may emit at most 20 items (single
# strings or numbers). That is a few cells. A combiner is welcome, but not required.


# %%
### BEGIN SOLUTION
def emit_with_marginals(_: int, sentence: str) -> Pairs:
    found = words(sentence)
    for a in found:
        yield (a, ""), len(found) - 1  # no word is empty, and "" sorts before all of them
    for pair in permutations(found, 2):
        yield pair, 1


def subtotal(key: tuple, counts: Iterable[int]) -> Pairs:
    yield key, sum(counts)


@task
def frequencies(groups: Groups) -> Pairs:
    for (a, b), counts in groups:
        if b == "":
            marginal = sum(counts)
        else:
            yield (a, b), sum(counts) / marginal


def by_word(key: tuple, reducers: int) -> int:
    return stable_hash(key[0]) % reducers


relative_frequency_pairs = Job(
    emit_with_marginals, frequencies, combiner=subtotal, partitioner=by_word
)
### END SOLUTION

# %%
check("relative_frequency_pairs", relative_frequency_pairs)

# %% [markdown]
# Nothing ties the pattern to words, or to a single division. Whatever a row must know in advance
# can be sent ahead, and the order of the cells behind it is ours to use as well.
#
# ### Exercise 3: `percentiles`
#
# Your flight left 30 minutes late. What share of flights did at least as well? Write one job from
# `(group, number)` to `((group, number), share)`, with a record for each distinct number of each
# group, where `share` is the fraction of the group's records whose number is no larger. A group is
# a string, and a number is any finite one, negative ones too. If group `"a"` has 10, -5, 9 and 9,
# the output is `(("a", -5), 0.25)`, `(("a", 9), 0.75)` and `(("a", 10), 1.0)`.
#
# *Budget:* at most 20 items emitted between one key and the next, as before, and two shuffled
# records for each distinct input record of each map task.


# %%
### BEGIN SOLUTION
def emit_with_size(group: str, number: float) -> Pairs:
    yield (group, float("-inf")), 1
    yield (group, number), 1


def add_sizes(key: tuple, counts: Iterable[int]) -> Pairs:
    yield key, sum(counts)


@task
def accumulate_shares(groups: Groups) -> Pairs:
    for (group, number), counts in groups:
        if number == float("-inf"):
            size, so_far = sum(counts), 0
        else:
            so_far += sum(counts)
            yield (group, number), so_far / size


def by_group(key: tuple, reducers: int) -> int:
    return stable_hash(key[0]) % reducers


percentiles = Job(emit_with_size, accumulate_shares, combiner=add_sizes, partitioner=by_group)
### END SOLUTION

# %%
check("percentiles", percentiles)

# %% [markdown]
# Lesson 7 found that no small summary gives a median. Yet here is every percentile at once,
# exactly, from a reducer that remembers two numbers. The median is where a curve crosses one half.

# %%
needs(percentiles=percentiles)

delays = [(f["carrier"], f["dep_delay"]) for f in january if f["dep_delay"] is not None]
punctuality = sorted(run(percentiles, delays, maps=4, reducers=3))
draw.curves(
    {
        name: {late: share for (c, late), share in punctuality if c == code and -15 <= late <= 120}
        for code, name in {"DL": "Delta", "UA": "United", "EV": "ExpressJet"}.items()
    },
    xlabel="minutes late",
    ylabel="share of January's flights that had left",
)

# %% [markdown]
# ## Two margins
#
# Relative frequency has a blind spot: `the` is a frequent neighbour of every word, merely by being
# frequent. A better question is how much *more* often $b$ occurs beside $a$ than it does anywhere.
# The logarithm of that ratio is the **pointwise mutual information**,
#
# $$\mathrm{PMI}(a, b) = \log_2 \frac{f(b \mid a)}{n(b) / N}
# = \log_2 \frac{n(a, b) \, N}{n(a) \, n(b)},$$
#
# where $N$ is the number of all pairs, and $n(b)$ is the total of column $b$. (Each pair is
# counted in both orders, so that is also the total of row $b$.) PMI is 0 for words that meet only
# as often as chance would have it, and goes up by 1 for each doubling.
#
# Now a cell needs three totals: its row's, its column's and the whole table's. One shuffle can
# bring together rows or columns, but not both, so this takes more than one job. The grand total is
# a single number, which the driver can carry from one job to the next.
#
# ### Exercise 4: `pmi` (stretch)
#
# Write a function that takes a list of `(line number, sentence)` and a number `least`, 1 or more,
# and runs jobs on them. It returns what its last call of `run` returned, which holds
# `((a, b), PMI)` for the pairs with $n(a, b) \ge$ `least`. Rarer pairs still count in all the
# totals.
#
# One job's result can be the next one's input. A task can also add to a counter with
# `count(name, n)`, and your function can read it from `result.counters` before it builds the next
# job. (The input may have no pairs at all, and a counter that was never touched is absent.)
#
# The sentences `"New York"`, `"new york"`, `"new car"` and `"the car"` have $N = 8$. With `least=2`
# they give `("new", "york")` and `("york", "new")`, both with $\log_2 (2 \cdot 8 / (3 \cdot 2))$,
# or 1.415.
#
# *Budget:* at most three jobs, though two are enough, and at most 20 items emitted between one key
# and the next. A job that makes only one total, such as $N$, is excused from the rule of 75%. The
# driver may handle totals, but jobs must count the pairs and work out the cells.


# %%
def pmi(sentences: list[tuple[int, str]], least: int) -> Result:
    ### BEGIN SOLUTION
    def emit(_: int, sentence: str) -> Pairs:
        found = words(sentence)
        for a in found:
            yield (a, ""), len(found) - 1
        for pair in permutations(found, 2):
            yield pair, 1

    def add(key: tuple, counts: Iterable[int]) -> Pairs:
        yield key, sum(counts)

    def by_row(key: tuple, reducers: int) -> int:
        return stable_hash(key[0]) % reducers

    @task
    def divide_by_row(groups: Groups) -> Pairs:
        for (a, b), counts in groups:
            n = sum(counts)
            if b == "":
                row_total = n
                count("pairs", n)
                yield (a, ""), n  # the table is symmetric, so this is also the total of column a
            elif n >= least:
                yield (b, a), n / row_total

    halfway = run(Job(emit, divide_by_row, combiner=add, partitioner=by_row), sentences)
    whole = halfway.counters.get("pairs")

    @task
    def divide_by_column(groups: Groups) -> Pairs:
        for (b, a), (value,) in groups:
            if a == "":
                column_total = value
            else:
                yield (a, b), log2(value * whole / column_total)

    return run(Job(lambda k, v: [(k, v)], divide_by_column, partitioner=by_row), halfway)
    ### END SOLUTION


# %%
check("pmi", pmi)

# %% [markdown]
# ## Inversion in Spark
#
# Spark offers the partitioner and the sort order in one transformation, and `mapPartitions` plays
# the part of `@task`. Here are the keys of our six departures, arranged. The partition function
# returns any whole number, and Spark takes the remainder.

# %%
departures = spark().sparkContext.parallelize(six, 2)
keyed = departures.flatMap(lambda record: emit_cell_and_margin(*record))
arranged = keyed.repartitionAndSortWithinPartitions(
    2, partitionFunc=lambda key: stable_hash(key[0]), keyfunc=margin_first
)
arranged.glom().collect()

# %% [markdown]
# Two things differ from the engine. Equal keys are adjacent but not grouped, and nothing has been
# combined: every single 1 crossed the network. Both are yours to put right. (If the rows are few,
# as airports are, it is simpler to collect the totals and broadcast them. Inversion is for when the
# totals are themselves too many.)
#
# ### Exercise 5: `spark_shares`
#
# Write a function from an RDD of `(a, b)` to an RDD of `((a, b), f(b | a))`, where each record is
# one observation. Both `a` and `b` may be any string, even an empty one. The records
# `("go", "on")`, `("go", "!")`, `("go", "on")` and `("go", "*")` give 0.25 for `("go", "!")` and
# `("go", "*")`, and 0.5 for `("go", "on")`.
#
# *Law:* in the result, all the cells of one `a` are in one partition, and each partition is sorted
# by key.
#
# *Budget:* at most two shuffles, which together carry at most 75 bytes for each distinct record of
# each input partition. The data stays off the driver, and no partition holds more than 75% of the
# result. Ask for as many partitions as the input has, which is `pairs.getNumPartitions()`.


# %%
def spark_shares(pairs: RDD) -> RDD:
    ### BEGIN SOLUTION
    def walk(cells: Iterable[tuple]) -> Pairs:
        for (a, b), n in cells:
            if b is None:
                marginal = n
            else:
                yield (a, b), n / marginal

    return (
        pairs.flatMap(lambda pair: [(pair, 1), ((pair[0], None), 1)])
        .reduceByKey(lambda m, n: m + n)
        .repartitionAndSortWithinPartitions(
            pairs.getNumPartitions(),
            partitionFunc=lambda key: stable_hash(key[0]),
            keyfunc=lambda key: (key[0], key[1] is not None, key[1]),
        )
        .mapPartitions(walk)
    )
    ### END SOLUTION


# %%
check("spark_shares", spark_shares)

# %% [markdown]
# ## Frequent company, and telling company
#
# Run your pairs job on the addresses of 2022 and 2023. Did every row find its marginal, and what
# did the marginals cost?

# %%
needs(relative_frequency_pairs=relative_frequency_pairs)

speeches = datasets.sentences(2022, 2023)
given = run(relative_frequency_pairs, speeches, maps=4, reducers=4)
row_sums, row_lengths = Counter(), Counter()
for (first, _), frequency in given:
    row_sums[first] += frequency
    row_lengths[first] += 1

draw.table(
    {
        "rows": len(row_sums),
        "rows that sum to 1": sum(abs(total - 1) < 1e-9 for total in row_sums.values()),
        "cells": len(given),
        "keys that reached the reducers": given.counters["reduce_input_groups"],
        "cells in the longest row": max(row_lengths.values()),
    },
    ["what", "how many"],
)

# %% [markdown]
# One more key for each row, under two in a hundred, has spared the reducers from holding rows of
# more than a thousand cells. Now set the two measures side by side.

# %%
needs(relative_frequency_pairs=relative_frequency_pairs, pmi=pmi)

asked = ["insulin", "ukraine", "tax", "police", "jobs"]


def favourites(scores: Iterable[tuple]) -> list[str]:
    ranked = sorted((-round(score, 9), a, b) for (a, b), score in scores if a in asked and a != b)
    return [", ".join([b for _, a, b in ranked if a == word][:4]) for word in asked]


draw.table(
    zip(asked, favourites(given), favourites(pmi(speeches, 3)), strict=True),
    ["word", "by relative frequency", "by PMI"],
)

# %% [markdown]
# The same counts, divided by one more total, stop describing English and start describing the
# subject.
#
# ## Predict, then run
#
# **1.** Suppose that the marker is `"*"`, with no `sort_key`, and that a tokenizer keeps
# punctuation. Which of `"on"`, `"!"`, `"'s"`, `"#1"` and `"42"` reach the reducer before their
# marginal?
#
# <details><summary>Answer</summary>
#
# `"!"`, `"#1"` and `"'s"`, which all sort before `"*"`. They would be divided by the previous row's
# total, with no error. And a real `"*"` in the text would be taken for the marginal. A marker must
# be something that the data cannot be.
#
# </details>

# %%
sorted(["*", "on", "!", "'s", "#1", "42"])

# %% [markdown]
# **2.** New York has three airports. How many of eight reducers have any work in `market_share`?
# And in `almost`, which hashes the whole key?
#
# <details><summary>Answer</summary>
#
# At most three, and here only two, since two airports hash to the same reducer. The wrong job
# spreads its keys over all eight. That is the price of the partitioner. Order inversion frees a
# row from having to fit in one machine's *memory*, but the row must still pass through one
# machine.
#
# </details>

# %%
routes = [(f["origin"], f["carrier"]) for f in january]
draw.loads(
    {
        "market_share": run(market_share, routes, maps=4, reducers=8),
        "almost": run(almost, routes, maps=4, reducers=8),
    }
)

# %% [markdown]
# ## Summary
#
# When the parts need their total, have the mappers emit their share of it under a key of its own.
# Partition by the row so that the two meet, sort the marginal to the front, and carry it in the
# reducer from key to key. Choose a marker that the data cannot imitate, and test with several
# reducers, since one reducer hides a missing partitioner. A second margin takes a second job, and a
# grand total fits in a counter.
#
# We have been building matrices for two lessons. In [lesson 10](10_sparse_matrices.ipynb) we
# multiply them.
