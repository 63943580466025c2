# %% [markdown]
# # 5. Joins
#
# How many seats left New York in January 2013? One file lists the flights, and names the aeroplane
# of each by its tail number. Another lists the aeroplanes, and how many seats each has. Neither
# file knows the answer. We need their **join**: every pair of a flight and an aeroplane that have
# the same tail number.
#
# A database would follow an index from one table into the other. A map task has no index, and sees
# a few rows of a single file. In this lesson you will write the two joins that work all the same,
# learn when each is the cheaper, and find out why the simplest answer to our question is badly
# wrong.

# %% tags=["setup"]
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

from pyspark import RDD

from autograder import check, hint, needs
from course_lib import Job, datasets, draw, run, spark, tagged

Pairs = Iterator[tuple]
Row = dict  # one row of a table, by column name

# %% [markdown]
# ## Two tables, one input
#
# Here is an airport with two aeroplanes and three flights. By hand, `N1` offered 2 × 50 seats and
# `N4` offered 180.

# %%
fleet = [{"tailnum": "N1", "seats": 50}, {"tailnum": "N4", "seats": 180}]
timetable = [
    {"tailnum": "N1", "miles": 200},
    {"tailnum": "N4", "miles": 900},
    {"tailnum": "N1", "miles": 300},
]

# %% [markdown]
# A job has only one input, so `tagged` strings tables together. The key of each record is the name
# of the table that it came from.

# %%
list(tagged(planes=fleet, flights=timetable))

# %% [markdown]
# An aeroplane has to meet its flights, so the tail number is the key, and the shuffle does the
# finding that an index would have done. The aeroplanes come first in the input, so it is tempting
# to let the reducer take its first value as the seats, and count the others as flights.


# %%
def emit_bare(table: str, row: Row) -> Pairs:
    yield row["tailnum"], row["seats"] if table == "planes" else row["miles"]


def trust_the_order(tailnum: str, values: Iterable[int]) -> Pairs:
    seats, *trips = values
    yield tailnum, seats * len(trips)


hopeful = Job(emit_bare, trust_the_order)
dict(run(hopeful, tagged(planes=fleet, flights=timetable)))

# %% [markdown]
# That is right, by luck. On a cluster the two files are read by different tasks, and whichever
# finishes first is first at the reducer. We can imitate a slow task by swapping the tables.

# %%
dict(run(hopeful, tagged(flights=timetable, planes=fleet)))

# %% [markdown]
# There is no error, and miles have been counted as seats. The shuffle keeps a record's key and its
# value, and forgets everything else: which file it was in, and what came before it.
#
# ## Say where you came from
#
# So the value has to carry a **tag** that says which kind of row it came from. The reducer reads
# the tags, and decides nothing until it has seen every value.


# %%
def emit_labelled(table: str, row: Row) -> Pairs:
    yield row["tailnum"], ("seats", row["seats"]) if table == "planes" else ("trips", 1)


def read_the_labels(tailnum: str, values: Iterable[tuple[str, int]]) -> Pairs:
    found = Counter()
    for label, number in values:
        found[label] += number
    yield tailnum, found["seats"] * found["trips"]


seats_offered = Job(emit_labelled, read_the_labels)
draw.flow(run(seats_offered, tagged(flights=timetable, planes=fleet), maps=2, reducers=2))

# %% [markdown]
# This is a **reduce-side join**. Notice that the miles no longer cross the shuffle: the reducer
# only counts flights, so the mapper sends no more of a flight than that.
#
# Your first two exercises are set in a shop, which knows its customers by their phone numbers.
# Asha has ordered nothing, Bruno three things and Chen one.

# %%
shop = tagged(
    customers=[
        {"phone": "101", "name": "Asha"},
        {"phone": "202", "name": "Bruno"},
        {"phone": "303", "name": "Chen"},
    ],
    orders=[
        {"phone": "202", "item": "tea", "price": 3},
        {"phone": "303", "item": "jam", "price": 4},
        {"phone": "202", "item": "rice", "price": 2},
        {"phone": "202", "item": "soap", "price": 1},
    ],
)

# %% [markdown]
# ### Exercise 1: `never_ordered`
#
# Find the customers who have never ordered. As in `shop`, the input records are
# `("customers", row)` and `("orders", row)`. Every row has a `"phone"`, which is text; rely on no
# other column. Output `(phone, customer row)` for each customer row whose phone is on no order. The
# shop gives `("101", {"phone": "101", "name": "Asha"})`. Real tables are untidy: two customers may
# share a phone, an order may have a phone that belongs to no customer, and a row that is in the
# input twice counts twice.
#
# *Budget:* a customer's row has to travel, but an order's details should stay behind. The check
# counts **items**: every number, string or `None` in a key or a value, including the keys of a
# dict. You may shuffle 5 items for each input row, and 2 more for each column of a customer's row.
# No reducer gets more than 75% of the shuffle.


# %%
def emit_for_phone(table: str, row: Row) -> Pairs:
    ### BEGIN SOLUTION
    yield row["phone"], (table, row if table == "customers" else None)
    ### END SOLUTION


def keep_idle(phone: str, values: Iterable[tuple]) -> Pairs:
    ### BEGIN SOLUTION
    idle = []
    for table, row in values:
        if table == "orders":
            return
        idle.append(row)
    for row in idle:
        yield phone, row
    ### END SOLUTION


never_ordered = Job(emit_for_phone, keep_idle)

# %%
check("never_ordered", never_ordered)

# %%
hint("never_ordered")

# %% [markdown]
# ## What a reducer may find
#
# The join itself keeps the rows whole, and outputs each matching pair. What that means for one
# phone depends on how many rows it has in each table.
#
# | Case | Customers | Orders | Rows of the join |
# |---|---|---|---|
# | No match | some | none | none |
# | No match | none | some | none |
# | One to one | 1 | 1 | 1 |
# | One to many | 1 | $n$ | $n$, each with the same customer |
# | Many to many | $m$ | $n$ | $m \times n$, the **cross product** |
#
# You could write a branch for each case. Look for a way that needs none.
#
# ### Exercise 2: `reduce_side_join`
#
# The input is as before. Output `(phone, (customer row, order row))` for every customer row and
# order row that have the same phone. Repeated rows count as often as they occur. The shop gives
# four records: three for Bruno, and
# `("303", ({"phone": "303", "name": "Chen"}, {"phone": "303", "item": "jam", "price": 4}))`.
#
# *Budget:* at most two shuffled records for each input row (one is enough), and no reducer gets
# more than 75% of the shuffle.


# %%
### BEGIN SOLUTION
def tag_by_phone(table: str, row: Row) -> Pairs:
    yield row["phone"], (table, row)


def pair_up(phone: str, values: Iterable[tuple[str, Row]]) -> Pairs:
    rows = defaultdict(list)
    for table, row in values:
        rows[table].append(row)
    for pair in product(rows["customers"], rows["orders"]):
        yield phone, pair


reduce_side_join = Job(tag_by_phone, pair_up)
### END SOLUTION

# %%
check("reduce_side_join", reduce_side_join)

# %%
needs(reduce_side_join=reduce_side_join)

sales = run(reduce_side_join, shop, maps=2, reducers=2)
draw.table([buyer | bought for _, (buyer, bought) in sales])

# %% [markdown]
# ## The rows that nobody misses
#
# Asha is not in that table. An **inner** join, which is what you wrote, drops a row that has no
# partner and says nothing. An **outer** join keeps the row, and puts `None` in the partner's
# place. A *left* outer join does so for the first table, a *right* one for the second, and a
# *full* one for both.
#
# Real tables have a second kind of gap. Some cancelled flights were never given an aeroplane, and
# their tail number is `None`. Two unknown values are not known to be equal, so a database lets such
# a row match nothing, not even another like it.
#
# Python sets two traps here. It holds that `None == None`, so those rows would be paired. And it
# refuses to sort `None` among strings, so a shuffle that has both as keys stops with an error.
#
# ### Exercise 3: `outer_join`
#
# Write a function that takes the name of a column, and returns a job for the full outer join on
# that column. The job reads `("left", row)` and `("right", row)`. A row's value in the column is
# either text that is not empty, or `None`, which matches nothing. Output
# `(value, (left row, right row))` for each match. A row without a match comes out once, with `None`
# in its partner's place.
#
# With the column `"id"`, left rows for `x` and `y`, and right rows for `y` and `z`, the output is
# `("x", (row, None))`, `("y", (row, row))` and `("z", (None, row))`. A left row whose `"id"` is
# `None` would add `(None, (row, None))`.
#
# *Budget:* as in exercise 2.


# %%
def outer_join(column: str) -> Job:
    ### BEGIN SOLUTION
    def tag_by_value(side: str, row: Row) -> Pairs:
        # Unknown values get one key for each side, so that they never meet.
        key = (side,) if row[column] is None else ("known", row[column])
        yield key, (side, row)

    def pair_or_pad(_: tuple, values: Iterable[tuple[str, Row]]) -> Pairs:
        rows = defaultdict(list)
        for side, row in values:
            rows[side].append(row)
        for left, right in product(rows["left"] or [None], rows["right"] or [None]):
            yield (left or right)[column], (left, right)

    return Job(tag_by_value, pair_or_pad)
    ### END SOLUTION


# %%
check("outer_join", outer_join)

# %% [markdown]
# ## Move the small table instead
#
# A reduce-side join sends both tables across the network, however lopsided they are. That seems a
# poor way to attach 16 airline names to a third of a million flights.
#
# In [lesson 1](01_word_count.ipynb) it was a nuisance that every task gets its own copy of the
# variables that its functions use. Now it is just what we want. If one table fits in memory, hand
# it to every mapper, and the large table need not move at all. Here a set of tail numbers picks
# out the flights of the big aeroplanes.

# %%
big = {plane["tailnum"] for plane in fleet if plane["seats"] > 100}


def keep_big(number: int, flight: Row) -> Pairs:
    if flight["tailnum"] in big:
        yield number, flight


draw.flow(run(Job(keep_big), enumerate(timetable), maps=2))

# %% [markdown]
# There is no reducer and no shuffle. A join that is made in this way is a **map-side** or
# **broadcast join**. Hadoop delivers the small table through its *distributed cache*.
#
# ### Exercise 4: `broadcast_join`
#
# Write a function that takes the small table, as a list of rows, and the name of a column, and
# returns a job for the inner join. The job reads the large table as `(row number, row)`, and
# outputs `(value, (row, row of the small table))` for each match. Values are as in exercise 3:
# they may repeat in both tables, and `None` matches nothing. Rows for `x` and `y`, with a small
# table for `y` and `z`, give only `("y", (row, small row))`.
#
# *Budget:* nothing is shuffled. The check does not time your job, but you will soon run it on real
# data, and a mapper that searches the whole list for every row will keep you waiting.


# %%
def broadcast_join(small: list[Row], column: str) -> Job:
    ### BEGIN SOLUTION
    index = defaultdict(list)
    for row in small:
        if row[column] is not None:
            index[row[column]].append(row)

    def look_up(_: int, row: Row) -> Pairs:
        for other in index.get(row[column], []):
            yield row[column], (row, other)

    return Job(look_up)
    ### END SOLUTION


# %%
check("broadcast_join", broadcast_join)

# %% [markdown]
# ## Joins that are written for you
#
# Spark has `join`, `leftOuterJoin`, `rightOuterJoin` and `fullOuterJoin`, for RDDs of pairs. Inside
# PySpark they are the job that you wrote: tag both sides, group by key, and pair up. They compare
# keys as Python does, so here `None` does match `None`.

# %%
sc = spark().sparkContext
sizes = sc.parallelize([("N1", 50), ("N4", 180), ("N7", 20)], 2)
legs = sc.parallelize([("N1", 200), ("N4", 900), ("N1", 300)], 2)
sorted(sizes.leftOuterJoin(legs).collect())

# %% [markdown]
# An RDD's `join` never notices that one side is small. You must say so, with `sc.broadcast`, which
# sends a value once to each machine, where all of its tasks can read it. Here are January's flights
# with their airlines' names, both ways.

# %%
from course_lib.stages import measure

january = datasets.flights(month=1)
airlines = {airline["carrier"]: airline["name"] for _, airline in datasets.airlines()}
routes = sc.parallelize([(flight["carrier"], flight["dest"]) for _, flight in january], 4)

shared = sc.broadcast(airlines)
by_join = routes.join(sc.parallelize(airlines.items(), 1))
by_broadcast = routes.map(lambda route: (route[0], (route[1], shared.value[route[0]])))
draw.stages({"join": measure(by_join), "broadcast": measure(by_broadcast)})

# %% [markdown]
# Each box is a **stage**, a run of work that needs no shuffle. The join has two, and the broadcast
# one. When neither table is small enough to broadcast, one saving is left: make the tables as small
# as you can *before* they are joined.
#
# ### Exercise 5: `spark_spending`
#
# How much has each customer spent? You get two RDDs of rows: customers, with `"phone"` and
# `"name"`, and orders, with `"phone"` and a whole-number `"price"`. Return an RDD with one
# `(name, total)` for each customer row, where the total is over all orders with that phone. The
# shop gives `("Asha", 0)`, `("Bruno", 6)` and `("Chen", 4)`. Neither names nor phones are unique.
#
# *Budget:* the shuffle should grow with the customers, and not with their orders. The check gives a
# customer about a hundred orders, spread over 4 partitions, and allows 100 shuffled bytes for each
# customer in each partition. Neither table would fit on one machine, so do not `collect` or
# broadcast. No task gets more than 75% of the shuffle.


# %%
def spark_spending(customers: RDD, orders: RDD) -> RDD:
    ### BEGIN SOLUTION
    names = customers.map(lambda row: (row["phone"], row["name"]))
    totals = orders.map(lambda row: (row["phone"], row["price"])).reduceByKey(lambda a, b: a + b)
    return names.leftOuterJoin(totals).values().mapValues(lambda total: total or 0)
    ### END SOLUTION


# %%
check("spark_spending", spark_spending)

# %% [markdown]
# ## January's seats
#
# Now for our question. The register of aeroplanes is small, so broadcast it.

# %%
needs(broadcast_join=broadcast_join)

register = [plane for _, plane in datasets.planes()]
inner = run(broadcast_join(register, "tailnum"), january, maps=4)
print(f"{sum(plane['seats'] for _, (_, plane) in inner):,} seats on {len(inner):,} flights")

# %% [markdown]
# Three million seats is a plausible number, and it would go into a report unchallenged. But
# January had 27,004 flights. One in six has gone missing, and your outer join can say which.

# %%
needs(outer_join=outer_join)

both = tagged(left=[flight for _, flight in january], right=[p for _, p in datasets.planes()])
outer = run(outer_join("tailnum"), both, maps=4, reducers=4)
flown = Counter(flight["carrier"] for _, flight in january)
lost = Counter(flight["carrier"] for _, (flight, plane) in outer if plane is None)
draw.bars(
    {airlines[code]: round(100 * lost[code] / n) for code, n in flown.most_common(8)},
    title="Flights that the inner join drops, for the eight largest airlines",
    xlabel="per cent of the airline's flights",
)

# %% [markdown]
# The loss is far from even. Most of American's flights and nearly all of Envoy's have a tail number
# that the register does not list, so any comparison of airlines that rests on the inner join is
# worthless. And the honest answer to our question is *at least* three million seats, for these two
# files cannot say how many the other flights had. Count the rows that go into a join, and the rows
# that come out.
#
# And the cost? The broadcast join shuffles nothing, but it is not free, for each map task is sent
# the whole register. The reduce-side join moves each row once, however many tasks there are.

# %%
needs(outer_join=outer_join, broadcast_join=broadcast_join)

import pickle

one_copy = len(pickle.dumps(register))
draw.curves(
    {
        "reduce-side: both tables, once": dict.fromkeys((1, 40), outer.counters["shuffle_bytes"]),
        "broadcast: the register, to each task": {n: n * one_copy for n in (1, 40)},
    },
    xlabel="map tasks",
    ylabel="bytes moved",
)

# %% [markdown]
# Broadcasting wins while all the copies of the small table weigh less than the two tables together.
# With a year of flights the flat line would be about ten times as high. The harder limit is memory:
# a table that does not fit in one task cannot be broadcast at any price.
#
# ## Predict, then run
#
# **1.** Fifty customers would not give a phone number, and the clerk typed `"000"` for each of them
# and for their 200 orders. How many records does the join shuffle, and how many does it output?
#
# <details><summary>Answer</summary>
#
# It shuffles 250 and outputs 50 × 200 = 10,000, all from one reducer. Only 200 of them pair an
# order with the person who placed it. A join can be far larger than its input, and a placeholder in
# the key column is the usual cause.
#
# </details>

# %%
needs(reduce_side_join=reduce_side_join)

shy = tagged(customers=[{"phone": "000"}] * 50, orders=[{"phone": "000"}] * 200)
blown_up = run(reduce_side_join, shy)
blown_up.counters["shuffle_records"], len(blown_up)

# %% [markdown]
# **2.** A broadcast join can easily keep the large table's unmatched rows. Can it also report the
# *small* table's? Go back to the little airport, where both aeroplanes flew. Give the first two
# flights of `timetable` to one map task and the third to another, and let each task report the
# aeroplanes that it did not see fly. What comes out?
#
# <details><summary>Answer</summary>
#
# `N4`, wrongly, from the second task, whose one flight is by `N1`. A task knows only that a row has
# no partner *in its own split*. To know that it has none anywhere, the tasks' findings must be
# brought together, and that takes a shuffle.
#
# </details>

# %%
splits = timetable[:2], timetable[2:]
[{plane["tailnum"] for plane in fleet} - {leg["tailnum"] for leg in split} for split in splits]

# %% [markdown]
# ## Summary
#
# A reduce-side join makes the join column the key, and tags each value with its table, because the
# order of values means nothing. It works for tables of any size, and moves both. A broadcast join
# copies a small table to every mapper, and shuffles nothing. An inner join of either kind loses
# unmatched rows in silence, and a repeated key multiplies them.
#
# Your reducers had to hold a whole group in memory, only because they could not know what would
# come first. [Lesson 6](06_secondary_sort.ipynb) puts that order under your control.
