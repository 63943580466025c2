# %% [markdown]
# # 6. Secondary sort
#
# A web page knows which pages it links to. It has no idea which pages link to *it*, and that is
# the more interesting list. To find it we must turn every edge of the graph round, and we should
# like each page's list in order, so that it can be searched and merged with others.
#
# The shuffle is a superb sorting machine, which copes with far more data than fits in memory. But
# it sorts keys, and what we want sorted are values. In this lesson you will get it to sort them
# anyway. On the way you will take over three decisions that the engine has so far made for you:
# where a key goes, when it arrives, and what a reducer remembers.

# %% tags=["setup"]
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from pyspark import RDD

from autograder import check, hint, needs
from course_lib import Job, datasets, draw, run, spark, stable_hash, task

Pairs = Iterator[tuple]
Groups = Iterable[tuple[tuple, Iterable]]  # (key, values), one after another

# %% [markdown]
# ## Who links here?
#
# A graph is stored as **adjacency lists**: one record for each node, with the nodes that it points
# to. This one has three nodes and four edges. Node 2 points nowhere, and has no record.

# %%
tiny = [(3, [1, 2]), (1, [2, 3])]
draw.graph(dict(tiny))

# %% [markdown]
# ### Exercise 1: `reverse_graph`
#
# The input is `(node, list of distinct targets)`, with at most one record for a node. Nodes are
# integers. A node may link to itself, and its list may be empty. For each node that has in-links,
# output `(node, sorted list of the nodes that link to it)`. The graph above gives `(1, [3])`,
# `(2, [1, 3])` and `(3, [1])`. Do it in the plainest way, and sort in the reducer.
#
# *Budget:* at most one shuffled record for each edge and each node, and no reducer gets more than
# 75% of the shuffle.


# %%
def flip(source: int, targets: list[int]) -> Pairs:
    ### BEGIN SOLUTION
    for target in targets:
        yield target, source
    ### END SOLUTION


def sort_sources(target: int, sources: Iterable[int]) -> Pairs:
    ### BEGIN SOLUTION
    yield target, sorted(sources)
    ### END SOLUTION


reverse_graph = Job(flip, sort_sources)

# %%
check("reverse_graph", reverse_graph)

# %%
hint("reverse_graph")

# %% [markdown]
# Each reducer puts its nodes out in order, for free, because they are keys. The sources you had to
# sort yourself, and for a small graph that is the thing to do. But a sort cannot give its first
# result until it has read its last value, so the reducer holds a whole group in memory. How large
# does a group get? Let us crawl Python's documentation in a random order, and keep an eye on the
# page with the most in-links.

# %%
from random import Random

site = datasets.link_graph()
crawl = Random(0).sample(list(site), len(site))
tallies = {n: Counter(t for page in crawl[:n] for t in site[page]) for n in range(30, 531, 50)}
draw.curves(
    {
        "largest group": {n: max(tally.values()) for n, tally in tallies.items()},
        "average group": {n: tally.total() / len(tally) for n, tally in tallies.items()},
    },
    xlabel="pages crawled",
    ylabel="values",
)

# %% [markdown]
# The average group is harmless. The largest grows in step with the crawl, since about half of all
# pages link to one favourite. The web has its favourites too, and billions of pages. Extra machines
# are no help, because a group is never divided. One day the job runs out of memory, on one key.
#
# ## Put the value in the key
#
# We will work out the cure on another problem. A bank has the day and the amount of each payment
# into or out of an account, in no particular order. It wants statements: each account's entries by
# day, with a running balance.

# %%
entries = [
    ("ann", (9, -30)),
    ("bob", (4, 20)),
    ("ann", (2, 100)),
    ("ann", (10, -50)),
    ("bob", (1, 5)),
    ("ann", (5, 10)),
]

# %% [markdown]
# If the shuffle sorts only keys, then the day must go into the key. Tuples sort by their first
# item, and then by their second, so the **compound key** `(account, day)` gives the order that we
# want. This move is called **value-to-key conversion**, and its effect a **secondary sort**.


# %%
def day_into_key(account: str, entry: tuple[int, int]) -> Pairs:
    day, amount = entry
    yield (account, day), amount


def net_amount(key: tuple, amounts: Iterable[int]) -> Pairs:
    yield key, sum(amounts)


list(run(Job(day_into_key, net_amount), entries, reducers=1))

# %% [markdown]
# The entries are in order, and we sorted nothing. Now try it with two reducers.

# %%
run(Job(day_into_key, net_amount), entries, reducers=2).parts

# %% [markdown]
# Ann's statement has been torn in two. To the shuffle, `("ann", 2)` and `("ann", 9)` are simply
# different keys, and it has no reason to keep them together.
#
# ## Where a key goes
#
# The function that chooses a key's reducer is the **partitioner**. It gets the key and the number
# of reducers, and returns a number from 0 up to one less than that. The default hashes the whole
# key. Ours will look at the account and ignore the day.


# %%
def by_account(key: tuple, reducers: int) -> int:
    account, _ = key
    return stable_hash(account) % reducers


in_order = Job(day_into_key, net_amount, partitioner=by_account)
draw.flow(run(in_order, entries, maps=2, reducers=2))

# %% [markdown]
# The key now does two jobs. *Part* of it chooses the reducer, and *all* of it sets the order there.
#
# Why `stable_hash`? Python's own `hash` of a string is different each time that Python starts. Two
# map tasks would disagree about where `"ann"` belongs, and the statement would be torn again.
#
# ### Exercise 2: `reversed_edges`
#
# The input is a graph, as before. Output one pair `(target, source)` for each edge. All the pairs
# of one target must be side by side in one reducer's output, in ascending order of source. With one
# reducer, the tiny graph could give `(1, 3)`, `(2, 1)`, `(2, 3)`, `(3, 1)`.
#
# *Budget:* that of exercise 1, and no group has more than one value. However popular a page is,
# your reducer then has nothing to store.


# %%
def edge_into_key(source: int, targets: list[int]) -> Pairs:
    ### BEGIN SOLUTION
    for target in targets:
        yield (target, source), None
    ### END SOLUTION


def place_edge(key: tuple, reducers: int) -> int:
    ### BEGIN SOLUTION
    return stable_hash(key[0]) % reducers
    ### END SOLUTION


def emit_edge(key: tuple, values: Iterable) -> Pairs:
    ### BEGIN SOLUTION
    target, source = key
    yield target, source
    ### END SOLUTION


reversed_edges = Job(edge_into_key, emit_edge, partitioner=place_edge)

# %%
check("reversed_edges", reversed_edges)

# %% [markdown]
# ## What a reducer remembers
#
# We still owe the bank its balances, and we have made them harder to get. The reducer is now called
# once for each *day* of an account, and each call starts afresh.
#
# Mark a reducer with `@task`, and it is called only once for each reduce task. Its one argument is
# the stream of all that task's `(key, values)` groups, in sorted order. You write the loop, so your
# local variables last from one key to the next.


# %%
@task
def running_balance(groups: Groups) -> Pairs:
    current, balance = None, 0
    for (account, day), amounts in groups:
        if account != current:  # one task serves many accounts
            current, balance = account, 0
        balance += sum(amounts)
        yield account, (day, balance)


statements = Job(day_into_key, running_balance, partitioner=by_account)
run(statements, entries, reducers=2)

# %% [markdown]
# This reducer holds one name and one number, even for an account with a billion entries.
#
# The code above the loop runs before the task's first group, and any code below it runs after the
# last. Hadoop calls those two moments `setup` and `cleanup`. Both happen even in a task that is
# sent no keys.
#
# A mapper can be a `@task` too, and then gets the stream of its `(key, value)` records;
# [lesson 7](07_local_aggregation.ipynb) makes good use of that.
#
# ### Exercise 3: `reverse_graph_by_shuffle`
#
# Produce the output of exercise 1, `(node, sorted list of sources)`, without sorting anything
# yourself. The bank's reducer could yield at every key. Yours has to wait until a list is complete,
# so think about how it will know. Write all of the functions in this cell, since each answer is
# graded alone.
#
# *Budget:* as in exercise 2, with one value in each group.


# %%
### BEGIN SOLUTION
def key_by_edge(source: int, targets: list[int]) -> Pairs:
    for target in targets:
        yield (target, source), None


def by_target(key: tuple, reducers: int) -> int:
    return stable_hash(key[0]) % reducers


@task
def gather_sources(groups: Groups) -> Pairs:
    for target, edges in groupby((key for key, _ in groups), key=lambda edge: edge[0]):
        yield target, [source for _, source in edges]


reverse_graph_by_shuffle = Job(key_by_edge, gather_sources, partitioner=by_target)
### END SOLUTION

# %%
check("reverse_graph_by_shuffle", reverse_graph_by_shuffle)

# %% [markdown]
# You may object that the list is back in memory. It is, but only because we asked for it as a
# single record. It grows at its end and is never rearranged, so a real system can compress it or
# write it out as it goes. [Lesson 13](13_index_at_scale.ipynb) builds a search index that way.
#
# ## When a key arrives
#
# Python's order for tuples is not always the one that you need. A job's `sort_key` is a function
# of the key, like the `key=` of `sorted`, and each reducer's keys arrive in the order of its
# results. Here is each account with its newest entry first.


# %%
def newest_first(key: tuple) -> tuple:
    account, day = key
    return account, -day


backwards = Job(day_into_key, net_amount, partitioner=by_account, sort_key=newest_first)
list(run(backwards, entries, reducers=1))

# %% [markdown]
# A sort key changes only the order. It never makes two keys into one group, and it has no say in
# which reducer gets them. (Hadoop has a further setting, the *grouping comparator*, that passes a
# run of neighbouring keys to one call of the reducer. Here a `@task` does that work.)
#
# With the order in your hands you can make a join that [lesson 5](05_joins.ipynb) could not: one
# that matches each row to whichever row of the other table was *in force* at the time. Databases
# call it an *as-of* join.
#
# ### Exercise 4: `converted_payments`
#
# The input has exchange rates, `("rates", (currency, day, rate))`, and payments,
# `("payments", (currency, day, amount))`. A rate is positive, and holds from the start of its day
# until that currency's next rate. A currency has at most one rate in a day, and any number of
# payments. For each payment, output `(currency, (day, amount * rate))`, or
# `(currency, (day, None))` if the currency has no rate yet. The output may be in any order.
#
# If `"EUR"` gets the rate 3 on day 2 and the rate 4 on day 9, then payments of 10 on days 1, 5 and
# 9 give `("EUR", (1, None))`, `("EUR", (5, 30))` and `("EUR", (9, 40))`.
#
# *Budget:* no group is larger than one currency's records of one day. At most one record is
# shuffled for each input record, and no reducer gets more than 75% of the shuffle.


# %%
### BEGIN SOLUTION
def key_by_date(table: str, item: tuple) -> Pairs:
    currency, day, number = item
    yield (currency, day, table), number


def by_currency(key: tuple, reducers: int) -> int:
    return stable_hash(key[0]) % reducers


def rates_first(key: tuple) -> tuple:
    currency, day, table = key
    return currency, day, table != "rates"


@task
def convert(groups: Groups) -> Pairs:
    for currency, history in groupby(groups, key=lambda group: group[0][0]):
        rate = None
        for (_, day, table), numbers in history:
            for number in numbers:
                if table == "rates":
                    rate = number
                else:
                    yield currency, (day, None if rate is None else number * rate)


converted_payments = Job(key_by_date, convert, partitioner=by_currency, sort_key=rates_first)
### END SOLUTION

# %%
check("converted_payments", converted_payments)

# %% [markdown]
# ## Spark sorts on request
#
# Spark's shuffle promises no order at all, which saves time when none is needed. To get the shuffle
# of MapReduce, ask for it by its full name, `repartitionAndSortWithinPartitions`. Its first
# argument is the number of partitions. The second plays the partitioner, except that it is given
# only the key, and may return any integer: Spark takes the remainder. A further argument,
# `keyfunc`, would play the sort key. Below, `glom` shows each partition as a list.

# %%
sc = spark().sparkContext
dated = sc.parallelize([((account, day), amount) for account, (day, amount) in entries], 2)
arranged = dated.repartitionAndSortWithinPartitions(2, lambda key: stable_hash(key[0]))
arranged.glom().collect()

# %% [markdown]
# That sort spills to disk when it must, which a `sorted` of your own after `groupByKey` cannot do.
# Nothing has been grouped: a partition is a plain stream of pairs, and equal keys are merely
# neighbours. The counterpart of `@task` is `mapPartitions`, which calls a function once for each
# partition, with that stream.


# %%
def count_entries(pairs: Iterable[tuple]) -> Iterator[int]:
    yield sum(1 for _ in pairs)


arranged.mapPartitions(count_entries).collect()

# %% [markdown]
# ### Exercise 5: `spark_idle_days`
#
# How long do aeroplanes stay away? You get an RDD with a `(tail number, day)` for each flight, and
# a number of partitions. Return an RDD with a `(tail number, (day, gap))` for each flight, where
# the gap is the number of days since that aeroplane's previous flight: `None` for its first, and 0
# for a further flight on the same day. The flights `("N1", 9)`, `("N2", 4)`, `("N1", 2)` and
# `("N1", 10)` give `N1` the values `(2, None)`, `(9, 7)` and `(10, 1)`, and `N2` `(4, None)`.
#
# The result must have the given number of partitions. All of an aeroplane's records are in one of
# them, and each partition is sorted by tail number and then by day.
#
# *Budget:* one shuffle, no `collect`, and no task gets more than 75% of the shuffle. Aim to
# remember only the previous flight as you walk a partition. The check cannot see into a task's
# memory, so that part is up to you.


# %%
def spark_idle_days(flights: RDD, partitions: int) -> RDD:
    ### BEGIN SOLUTION
    def with_gaps(in_sequence: Iterable[tuple[str, int]]) -> Pairs:
        for tailnum, own in groupby(in_sequence, key=lambda flight: flight[0]):
            previous = None
            for _, day in own:
                yield tailnum, (day, None if previous is None else day - previous)
                previous = day

    keyed = flights.map(lambda flight: (flight, None))
    ordered = keyed.repartitionAndSortWithinPartitions(partitions, lambda key: stable_hash(key[0]))
    return ordered.keys().mapPartitions(with_gaps)
    ### END SOLUTION


# %%
check("spark_idle_days", spark_idle_days)

# %% [markdown]
# ## Ten thousand links, turned round
#
# Number the pages of the documentation, and your job will tell us what its authors point to most.

# %%
needs(reverse_graph_by_shuffle=reverse_graph_by_shuffle)

titles = list(site)
page_id = {title: n for n, title in enumerate(titles)}
web = [(page_id[page], [page_id[t] for t in targets]) for page, targets in site.items()]

by_shuffle = run(reverse_graph_by_shuffle, web, maps=4, reducers=4)
cited = Counter({titles[node]: len(sources) for node, sources in by_shuffle})
draw.bars(dict(cited.most_common(8)), title="Pages with the most in-links")

# %% [markdown]
# The favourite is the page on exceptions. What did the secondary sort cost, next to your first job?

# %%
needs(reverse_graph=reverse_graph, reverse_graph_by_shuffle=reverse_graph_by_shuffle)

by_reducer = run(reverse_graph, web, maps=4, reducers=4)
draw.table(
    [
        (name, by_reducer.counters[name], by_shuffle.counters[name])
        for name in ("shuffle_records", "reduce_input_groups", "shuffle_bytes")
    ],
    ["counter", "sorted in the reducer", "sorted by the shuffle"],
)

# %% [markdown]
# The same number of records cross the shuffle, but each is now a group of its own, where the
# largest group had 275 values. There are twenty times as many keys to sort, and more bytes to send,
# since a target is written out again for every edge. A secondary sort is no way to make a job
# cheaper. It is a way to make sure that the job finishes.
#
# ## Predict, then run
#
# **1.** Take the partitioner out of the bank's job, and run it with one reducer and then with two.
# Ann's last balance should be 30. Does either run raise an error?
#
# <details><summary>Answer</summary>
#
# Neither does. With one reducer every balance is right, which is why this mistake survives testing.
# With two, each reducer starts Ann from zero and adds up the days that it happens to get.
#
# </details>

# %%
careless = Job(day_into_key, running_balance)
[sorted(v for k, v in run(careless, entries, reducers=n) if k == "ann") for n in (1, 2)]

# %% [markdown]
# **2.** Keep the partitioner, but sort by the day alone. Each account's entries still arrive in
# order of day. Are the balances right, with one reducer?
#
# <details><summary>Answer</summary>
#
# No. Bob's entries now come between Ann's, and the reducer starts again from zero at each change of
# account. The partitioner brings an account's keys to one reducer; only the sort order makes them
# neighbours. Whatever you partition by should lead the sort key.
#
# </details>

# %%
by_day = Job(day_into_key, running_balance, partitioner=by_account, sort_key=lambda key: key[1])
list(run(by_day, entries, reducers=1))

# %% [markdown]
# **3.** Hadoop programs often pack a compound key into a string. In what order do Ann's days, 2, 5,
# 9 and 10, arrive under keys such as `"ann:9"`?
#
# <details><summary>Answer</summary>
#
# Day 10 comes first, because text is compared character by character and `"1"` is less than `"2"`.
# Keep numbers as numbers, or pad them with zeros to one width.
#
# </details>

# %%
as_text = Job(lambda account, entry: [(f"{account}:{entry[0]}", entry[1])], net_amount)
[key for key, _ in run(as_text, entries, reducers=1)]

# %% [markdown]
# ## Summary
#
# To have values sorted, move them into the key. Then repair what that breaks: a `partitioner` that
# looks only at the original key keeps its records on one reducer, a `sort_key` sets their order if
# the natural one will not do, and a `@task` reducer carries state from key to key. Groups stay
# small however large the data. The same pieces mend the join of lesson 5: if a customer is sure to
# arrive before the orders, no order need be stored. In Spark the same pieces are
# `repartitionAndSortWithinPartitions` and `mapPartitions`.
#
# So far we have accepted that whatever a mapper emits must cross the network.
# [Lesson 7](07_local_aggregation.ipynb) stops accepting it.
