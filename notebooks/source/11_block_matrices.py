# %% [markdown]
# # 11. Block matrices
#
# Describe each State of the Union address by a list of numbers, and one matrix product will compare
# every address with every other. The same product trains neural networks and recommends films. But
# these matrices are **dense**: there are no zeros to skip, and the method of
# [lesson 10](10_sparse_matrices.ipynb) makes a record out of every single multiplication.
#
# This lesson is about a choice that the earlier ones did not offer. There is a whole family of
# correct jobs, with a dial that runs from "tiny reducers, enormous shuffle" to "tiny shuffle,
# enormous reducers". You will build the dial, predict its readings to the last record, and then
# beat it by doing something that sounds wasteful: shuffling twice.

# %% tags=["setup"]
from collections import Counter
from collections.abc import Iterable, Iterator
from math import ceil

import numpy as np
from pyspark import RDD

from autograder import check, needs
from course_lib import Job, datasets, draw, run, spark, tagged, words

Pairs = Iterator[tuple]
Place = tuple[int, int]  # (row, column), from zero
Entry = tuple[int, int, float]  # (row, column, value)
Shape = tuple[int, int, int]  # (m, n, p): A is m × n, B is n × p, and their product is m × p

# %% [markdown]
# ## Everything is needed everywhere
#
# Here is a product small enough to check by eye. Each cell is $C_{ij} = \sum_k A_{ik} B_{kj}$, so
# it needs a whole row of $A$ and a whole column of $B$. Seen from the other side, one entry of $A$
# is needed by a whole row of $C$.


# %%
def cells(array: np.ndarray) -> dict[Place, float]:
    return {place: value.item() for place, value in np.ndenumerate(array)}


def entries(array: np.ndarray) -> list[Entry]:
    return [(row, column, value) for (row, column), value in cells(array).items()]


A = np.array([[1, 2, 1], [3, 1, 2], [2, 2, 1], [1, 3, 3], [2, 1, 1]])
B = np.array([[1, 2, 3, 1], [2, 1, 1, 3], [1, 1, 2, 2]])
trio = {"A": cells(A), "B": cells(B), "C": cells(A @ B)}
draw.matrices(trio, highlight={"A": [(1, None)], "B": [(None, 2)], "C": [(1, 2)]})

# %% [markdown]
# NumPy's `@` did that in no time, so the obvious job collects both matrices under one key and lets
# NumPy get on with it.


# %%
def to_one_place(name: str, entry: Entry) -> Pairs:
    yield "everything", (name, entry)


def call_numpy(_: str, items: Iterable[tuple]) -> Pairs:
    found = {"A": np.zeros((40, 40)), "B": np.zeros((40, 40))}
    for name, (row, column, value) in items:
        found[name][row, column] = value
    yield from cells(found["A"] @ found["B"]).items()


square = entries(np.ones((40, 40)))
draw.loads(run(Job(to_one_place, call_numpy), tagged(A=square, B=square), reducers=8))

# %% [markdown]
# No job could shuffle less: each entry travels once. But seven of the eight reducers are idle, and
# the other must hold both matrices. With a side of 100,000 that is 160 gigabytes.
#
# To use a second reducer in this job, we must give it some cells of $C$ to compute, and it will
# need entries that the first one needs too. So the mapper has to send *copies*.
#
# Two numbers describe any such plan. The **reducer size** is the most values that one key receives,
# and it decides how much memory a machine needs. The **replication rate** is how many records the
# mapper emits for each one that it reads, and it decides the traffic.
#
# ## Copies, and how to need fewer
#
# The trade between the two is easiest to see on a simpler problem. Some towns lie along a road, and
# we want the distance between every two of them. Every town must meet every other.
#
# Cut the list of towns into **bands** of `size` towns, and have one key for each pair of bands. A
# town is sent to every key that involves its band. The reducer can then measure all the distances
# between one band and the other.


# %%
def all_distances(towns: int, size: int) -> Job:
    def to_meetings(town: int, mile: int) -> Pairs:
        band = town // size
        for other in range(ceil(towns / size)):
            yield (min(band, other), max(band, other)), (town, mile)

    def measure_between(bands: Place, present: Iterable[tuple]) -> Pairs:
        miles = dict(present)
        for a in miles:
            for b in miles:
                if a < b and (a // size, b // size) == bands:
                    yield (a, b), abs(miles[a] - miles[b])

    return Job(to_meetings, measure_between)


road = [(0, 0), (1, 7), (2, 12), (3, 30)]
draw.flow(run(all_distances(4, size=2), road, maps=2, reducers=3))

# %% [markdown]
# Each town was sent twice, and all six distances came out once. Now take 120 towns and turn the
# dial.

# %%
long_road = [(town, town**2) for town in range(120)]
runs = {size: run(all_distances(120, size), long_road) for size in (1, 2, 10, 30, 60)}
draw.table(
    [(s, 2 * s, r.counters["shuffle_records"] // 120, len(r)) for s, r in runs.items()],
    ["band size", "reducer size", "replication rate", "distances found"],
)

# %% [markdown]
# The answer never changes, and nor does the product of the two costs. Double a reducer's input and
# it can make *four* times as many pairs, so each copy does twice the work and half as many are
# needed. What we spend on memory, we save on traffic.
#
# For matrices, bands of rows and bands of columns cut the matrix into **blocks**. Sides are seldom
# a multiple of the size, so the last band is usually narrower, and the blocks along two edges are
# **ragged**.

# %%
draw.matrix(cells(A), block=2, title="A in blocks of size 2")

# %% [markdown]
# ### Exercise 1: `to_blocks`
#
# Write a function that takes a matrix's shape `(rows, columns)` and a size, and returns a job that
# cuts the matrix into blocks. The input is `((row, column), value)`, in any order. The output is
# `((block row, block column), block)`, where a block is a list of its rows, each a list of values.
# Ragged blocks are not padded. An entry that is missing from the input is 0, and a block that has
# no entry at all is left out.
#
# In size 2, `[[1, 2, 3], [4, 5, 6], [7, 8, 9]]` gives `((0, 0), [[1, 2], [4, 5]])`,
# `((0, 1), [[3], [6]])`, `((1, 0), [[7, 8]])` and `((1, 1), [[9]])`.
#
# *Budget:* at most one shuffled record for each entry. Here and in every exercise below, no reducer
# gets more than 75% of a shuffle.


# %%
def to_blocks(shape: tuple[int, int], size: int) -> Job:
    def by_block(place: Place, value: float) -> Pairs:
        ### BEGIN SOLUTION
        (top, i), (left, j) = divmod(place[0], size), divmod(place[1], size)
        yield (top, left), (i, j, value)
        ### END SOLUTION

    def assemble(key: Place, items: Iterable[tuple]) -> Pairs:
        ### BEGIN SOLUTION
        height = min(size, shape[0] - key[0] * size)
        width = min(size, shape[1] - key[1] * size)
        block = [[0] * width for _ in range(height)]
        for i, j, value in items:
            block[i][j] = value
        yield key, block
        ### END SOLUTION

    return Job(by_block, assemble)


# %%
check("to_blocks", to_blocks)

# %%
from autograder import hint

hint("to_blocks")

# %% [markdown]
# ## The product in one pass
#
# Start at the far end of the dial from `call_numpy`, with the smallest reducers that can finish a
# cell by themselves: one key for each cell of $C$. The mapper must send each entry to every cell
# that needs it. It cannot do that without knowing how many there are, so, unlike the sparse job,
# this one has to be told the shape.
#
# ### Exercise 2: `cell_multiply`
#
# Write a function that takes `shape`, which is `(m, n, p)`, and returns *one* job that multiplies
# an $m \times n$ matrix by an $n \times p$ matrix. The input is
# `("A" or "B", (row, column, value))`, in any order, and a missing entry is 0. The output is
# `((row, column), value)`, once for each cell of the product, though a zero may be left out.
#
# For example, `[[10, 0, 20], [0, 30, 40], [50, 60, 70]]` times `[[-1, 0], [-2, -3], [0, -4]]` has
# the shape `(3, 3, 2)` and gives the six cells of `[[-10, -80], [-60, -250], [-170, -460]]`.
#
# *Budget:* at most $2mnp$ shuffled records, and at most $2n$ entries in any one key's group.
#
# Packing many entries into one record would not make them lighter, so this check and the next two
# also count **items**, that is, single numbers and strings. They allow 8 items for each record in
# the budget, and 5 for each entry that a group may hold. The record `((0, 1), ("A", 0, 2, 20))` has
# 6 items, of which the 4 in its value count towards its group, so plain tuples fit with room to
# spare.


# %%
def cell_multiply(shape: Shape) -> Job:
    ### BEGIN SOLUTION
    m, _, p = shape

    def to_cells(name: str, entry: Entry) -> Pairs:
        row, column, value = entry
        if name == "A":
            for j in range(p):
                yield (row, j), ("A", column, value)
        else:
            for i in range(m):
                yield (i, column), ("B", row, value)

    def dot(place: Place, items: Iterable[tuple]) -> Pairs:
        lines = {"A": {}, "B": {}}
        for name, k, value in items:
            lines[name][k] = value
        yield place, sum(a * lines["B"].get(k, 0) for k, a in lines["A"].items())

    return Job(to_cells, dot)
    ### END SOLUTION


# %%
check("cell_multiply", cell_multiply)

# %%
needs(cell_multiply=cell_multiply)

by_cell = run(cell_multiply((40, 40, 40)), tagged(A=square, B=square), maps=4, reducers=8)
draw.loads(by_cell)

# %% [markdown]
# This is the $40 \times 40$ product again. Now all eight reducers are busy, but read the numbers.
# The 3,200 entries have become 128,000 records: two for every multiplication, each fetched across a
# network to be used once and thrown away.
#
# ## Neighbours share
#
# Two cells in the same row of $C$ need the very same row of $A$. Let the two share a key, and that
# row is sent once. Better, have one key for a whole square block of $C$. With $s$ rows of $A$ and
# $s$ columns of $B$, one call of the reducer can finish $s^2$ cells.

# %%
draw.matrices(
    trio,
    block={"A": (2, 3), "B": (3, 2), "C": 2},
    highlight={
        "A": [(2, None), (3, None)],
        "B": [(None, 0), (None, 1)],
        "C": [(2, 0), (2, 1), (3, 0), (3, 1)],
    },
    title="Two rows and two columns make four cells",
)

# %% [markdown]
# An entry of $A$ is now needed once for each band of columns, of which there are
# $\lceil p/s \rceil$ (that is, $p/s$ rounded up), and an entry of $B$ once for each band of rows.
# So the shuffle carries
#
# $$mn \lceil p/s \rceil + np \lceil m/s \rceil$$
#
# records, and the reducer size is $2ns$. At $s = 1$ this is your last job, and when $s$ covers the
# whole matrix it is `call_numpy`.
#
# ### Exercise 3: `block_multiply`
#
# Write a function that takes `shape` and `size` and returns one job, with the same input, output
# and example as `cell_multiply`. The size $s$ is 1 or more. It need not divide any side, and may
# exceed them all. Mind the ragged blocks: a place beyond the edge of $C$ is not a cell, even if you
# would put a zero there.
#
# *Budget:* the shuffle is no larger than the formula says, and no group holds more than $2ns$
# entries.


# %%
def block_multiply(shape: Shape, size: int) -> Job:
    ### BEGIN SOLUTION
    m, _, p = shape

    def to_blocks_of_c(name: str, entry: Entry) -> Pairs:
        row, column, value = entry
        if name == "A":
            for band in range(ceil(p / size)):
                yield (row // size, band), ("A", row, column, value)
        else:
            for band in range(ceil(m / size)):
                yield (band, column // size), ("B", column, row, value)

    def multiply_bands(_: Place, items: Iterable[tuple]) -> Pairs:
        lines = {"A": {}, "B": {}}
        for name, line, k, value in items:
            lines[name].setdefault(line, {})[k] = value
        for i, row in lines["A"].items():
            for j, column in lines["B"].items():
                yield (i, j), sum(a * column.get(k, 0) for k, a in row.items())

    return Job(to_blocks_of_c, multiply_bands)
    ### END SOLUTION


# %%
check("block_multiply", block_multiply)

# %% [markdown]
# ## Cutting the third way
#
# There is a weakness left. A reducer holds rows and columns of full length, so the longer they are,
# the fewer fit, and if $n$ is large enough not even one does.
#
# The way out is a pleasant fact: blocks multiply just as numbers do. Cut $k$ into bands as well.
# Then block $(I, J)$ of $C$ is the sum, over the bands $K$, of block $(I, K)$ of $A$ times block
# $(K, J)$ of $B$.

# %%
first, second = A[2:4, :2] @ B[:2, :2], A[2:4, 2:] @ B[2:, :2]
draw.matrices(
    {"from band 0": cells(first), "from band 1": cells(second), "sum": cells(first + second)},
    title="The marked block of C again, in two instalments",
)

# %% [markdown]
# Picture all $mnp$ multiplications as a box, with $i$, $j$ and $k$ along its three edges.
# `block_multiply` cut the box into long thin sticks, and now we cut it into cubes. A reducer that
# does one cube needs just two blocks, $2s^2$ entries, whatever $n$ is. The price is that it cannot
# finish any cell. It leaves a subtotal for each, and a second job must add those up.
#
# ### Exercise 4: `cube_multiply`
#
# Write a function that takes `shape` and `size` and returns a list of two jobs, with the same
# input, output and example again.
#
# *Budget:* the two shuffles together carry at most
# $mn \lceil p/s \rceil + np \lceil m/s \rceil + mp \lceil n/s \rceil$ records: the same copies as
# before, and then the subtotals. No group of either job holds more than $2s^2$ entries. That is
# measured where $k$ has only three bands, so the second job may add up single cells, or whole
# blocks if each travels as one record.


# %%
def cube_multiply(shape: Shape, size: int) -> list[Job]:
    ### BEGIN SOLUTION
    m, _, p = shape

    def to_cubes(name: str, entry: Entry) -> Pairs:
        row, column, value = entry
        if name == "A":
            for band in range(ceil(p / size)):
                yield (row // size, column // size, band), ("A", row, column, value)
        else:
            for band in range(ceil(m / size)):
                yield (band, row // size, column // size), ("B", column, row, value)

    def multiply_blocks(_: tuple, items: Iterable[tuple]) -> Pairs:
        lines = {"A": {}, "B": {}}
        for name, line, k, value in items:
            lines[name].setdefault(line, {})[k] = value
        for i, row in lines["A"].items():
            for j, column in lines["B"].items():
                yield (i, j), sum(a * column.get(k, 0) for k, a in row.items())

    def pass_subtotal(place: Place, subtotal: float) -> Pairs:
        yield place, subtotal

    def add_subtotals(place: Place, subtotals: Iterable[float]) -> Pairs:
        yield place, sum(subtotals)

    return [Job(to_cubes, multiply_blocks), Job(pass_subtotal, add_subtotals)]
    ### END SOLUTION


# %%
check("cube_multiply", cube_multiply)

# %% [markdown]
# ## In Spark, the block is the record
#
# So far each number has travelled alone, with a key, a tag and two indices for luggage. Real
# systems, such as Spark's own `BlockMatrix`, store a matrix the way that `to_blocks` leaves it and
# never take a block apart. One key then serves for many numbers, and the arithmetic is done by
# NumPy and not by a Python loop. Here is a matrix added to itself, both ways.

# %%
from course_lib.stages import measure

sc = spark().sparkContext
noise = np.random.default_rng(0).random((120, 120))
corners = [(top, left) for top in range(0, 120, 30) for left in range(0, 120, 30)]
forms = {
    "entry by entry": list(cells(noise).items()),
    "in blocks of 30": [((t // 30, u // 30), noise[t : t + 30, u : u + 30]) for t, u in corners],
}


def doubled(matrix: RDD) -> RDD:
    return matrix.join(matrix).mapValues(lambda pair: pair[0] + pair[1])


draw.bars(
    {form: measure(doubled(sc.parallelize(m, 2)).count).shuffle_bytes for form, m in forms.items()},
    title="Bytes shuffled to add two matrices",
)

# %% [markdown]
# The code is the same for numbers and for blocks, because arrays add as numbers do. With blocks,
# little is shuffled but the eight bytes of each number.
#
# ### Exercise 5: `spark_block_multiply`
#
# Write a function that takes two RDDs of `((block row, block column), block)` and returns their
# product in the same form. An input block is a list of rows, which `np.array` accepts. An output
# block may be a list of rows or an array. You are not told the shape. Blocks may be ragged, but
# they always fit together. A missing block is all zeros: put out block $(I, J)$ exactly when, for
# some $K$, $A$ has a block $(I, K)$ and $B$ has a block $(K, J)$.
#
# If $A$ is `((0, 0), [[1, 2]])` and `((0, 1), [[3]])`, and $B$ is `((0, 0), [[4], [5]])` and
# `((1, 0), [[6]])`, the product is `((0, 0), [[32]])`.
#
# *Budget:* the data stays on the cluster, and no stage has more tasks than the two inputs have
# partitions together. The shuffles carry at most 16 bytes for each number of the inputs, which
# leaves no room for copies, and 128 for each number of the product, however many instalments it
# has.


# %%
def spark_block_multiply(a: RDD, b: RDD) -> RDD:
    ### BEGIN SOLUTION
    left = a.map(lambda block: (block[0][1], (block[0][0], np.array(block[1]))))
    right = b.map(lambda block: (block[0][0], (block[0][1], np.array(block[1]))))
    pairings = left.join(right).values()
    instalments = pairings.map(lambda p: ((p[0][0], p[1][0]), p[0][1] @ p[1][1]))
    return instalments.reduceByKey(np.add)
    ### END SOLUTION


# %%
check("spark_block_multiply", spark_block_multiply)

# %% [markdown]
# A join makes no copies in the shuffle, so where did they go? One key of the join holds a whole
# band of $A$ and a whole band of $B$, and the task pairs their blocks in memory. It is one more
# point on the same trade: less traffic, for a larger group.
#
# ## Who sounds like whom
#
# Take every fifth address, and the 60 commonest words. For each address and word, note how far the
# word's frequency there is above or below its average. That gives a dense $50 \times 60$ matrix.
# Scale each row to length 1 and multiply by the transpose, and cell $(i, j)$ is near 1 if two
# addresses favour the same words, and negative if one favours what the other avoids.

# %%
tallies = {name: Counter(words(text)) for name, text in datasets.speeches()[::5]}
common = [word for word, _ in sum(tallies.values(), Counter()).most_common(60)]
style = np.array([[tally[word] / tally.total() for word in common] for tally in tallies.values()])
style = (style - style.mean(axis=0)) / style.std(axis=0)
style /= np.linalg.norm(style, axis=1, keepdims=True)
both = tagged(A=entries(style), B=entries(style.T))

# %%
needs(block_multiply=block_multiply)

alike = dict(run(block_multiply((50, 60, 50), 10), both))
years = [name[:4] for name in tallies]
draw.matrix(alike, block=10, row_labels=years, column_labels=years, title="One key for each block")

# %% [markdown]
# Most of these words are like *the*, *which* and *we*, and say nothing about politics. Yet they
# split history in two, in the first half of the twentieth century. That is when the address turned
# from a report, written to be read by a clerk, into a speech.
#
# Now turn the dial on this product, for both designs, and plot what the engine counted against the
# reducer size.


# %%
def shuffled(job: Job | list[Job]) -> int:
    return run(job, both, maps=4, reducers=4).counters["shuffle_records"]


# %%
needs(block_multiply=block_multiply, cube_multiply=cube_multiply)

sticks = {2 * 60 * s: shuffled(block_multiply((50, 60, 50), s)) for s in (2, 5, 10, 25, 50)}
cubes = {2 * s * s: shuffled(cube_multiply((50, 60, 50), s)) for s in (5, 10, 17, 30, 50)}
draw.curves(
    {"one job (sticks)": sticks, "two jobs (cubes)": cubes},
    logx=True,
    logy=True,
    xlabel="reducer size, in entries",
    ylabel="records shuffled",
)

# %% [markdown]
# The line for one job is straight: twice the memory, half the traffic, as with the towns. The
# surprise is the other line. When memory is short, two shuffles move *less* than one.

# %%
needs(block_multiply=block_multiply, cube_multiply=cube_multiply)

draw.table(
    [
        ("one job", 5, 600, 2 * 3000 * ceil(50 / 5), sticks[600]),
        ("two jobs", 17, 578, 2 * 3000 * ceil(50 / 17) + 2500 * ceil(60 / 17), cubes[578]),
    ],
    ["design", "size", "reducer size", "formula", "measured"],
    title="Records shuffled, with room for 600 entries",
)

# %% [markdown]
# The reason is geometry. A reducer is sent two faces of its piece of the box, and does the
# multiplications inside. For faces of the same area, a cube has far more inside than a stick. With
# square matrices of side $n$ and room for $q$ entries, one job moves $4n^4/q$ records and two jobs
# about $4n^3/\sqrt{q}$. The gap widens as the matrices grow. Only when a reducer can hold a good
# part of the input does the single job win.
#
# ## Predict, then run
#
# **1.** On the $50 \times 60 \times 50$ product, which of the sizes 24, 25 and 49 shuffles least in
# one job?
#
# <details><summary>Answer</summary>
#
# 25 and 49 tie. Only the *number* of bands counts, and both make two, so 49 needs twice the memory
# for nothing. Size 24 leaves a third band of two lines, which costs as many copies as a full one.
#
# </details>

# %%
needs(block_multiply=block_multiply)

{size: shuffled(block_multiply((50, 60, 50), size)) for size in (24, 25, 49)}

# %% [markdown]
# **2.** Size 25 makes for a small shuffle. How many of 16 reducers does it keep busy?
#
# <details><summary>Answer</summary>
#
# Four at most, as there are only four keys, and fewer if two of them hash to the same reducer.
# Large blocks cost parallelism as well as memory.
#
# </details>

# %%
needs(block_multiply=block_multiply)

draw.loads(run(block_multiply((50, 60, 50), 25), both, reducers=16))

# %% [markdown]
# **3.** The copies are made in the mapper, and combiners shrink what mappers emit. Could a combiner
# rescue `cell_multiply`?
#
# <details><summary>Answer</summary>
#
# Hardly. A combiner merges values of one key, and the copies of an entry all have *different* keys.
# Within one key, nothing can be multiplied unless an entry of $A$ and its partner in $B$ happen to
# be in the same split. Below, each of two map tasks reads just one of the matrices.
#
# </details>

# %%
needs(cell_multiply=cell_multiply)

pair = tagged(A=entries(A[:2, :2]), B=entries(B[:2, :2]))
draw.flow(run(cell_multiply((2, 2, 2)), pair, maps=2, reducers=2))

# %% [markdown]
# ## Summary
#
# When many outputs need the same input, the mapper must copy it, and the size of a reducer decides
# how often. Grouping outputs into blocks lets them share the copies: blocks of size $s$ divide the
# shuffle by $s$ and multiply the reducer size by $s$. Cutting the inner index too costs a second
# job and, when memory is short, saves more than it costs. Choose the largest blocks that fit in
# memory and still leave a key for every machine, and send them whole.
#
# Next, in [lesson 12](12_pagerank.ipynb): one matrix, applied over and over, ranks the web.
