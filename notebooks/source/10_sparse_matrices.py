# %% [markdown]
# # 10. Sparse matrices
#
# Write the web as a table with a row and a column for every page, and put a 1 wherever the row's
# page links to the column's. Questions about links now become arithmetic. Multiply the table by a
# vector of ones, and you have counted each page's links. Multiply it by itself, and you have
# counted the ways to get from any page to any other in two clicks.
#
# The catch is that a billion pages make a table of $10^{18}$ cells, nearly all of them zero. In
# this lesson you will multiply matrices at a cost that depends only on the cells that are *not*
# zero. You will also find that two products of the very same numbers can differ ninefold in cost,
# and learn to tell which is which before running either.

# %% tags=["setup"]
from collections import Counter
from collections.abc import Iterable, Iterator

from pyspark import RDD

from autograder import check, needs
from course_lib import Job, datasets, draw, run, spark, tagged

Pairs = Iterator[tuple]
Place = tuple[int, int]  # (row, column), from zero
Matrix = dict[Place, float]  # a place that is absent holds 0
Entry = tuple[int, int, float]  # (row, column, value)

# %% [markdown]
# ## Mostly nothing
#
# A matrix is **sparse** when most of it is zero, and we store one by listing the rest. Here are two
# small ones, and their product as the textbook defines it: $C_{ij} = \sum_k A_{ik} B_{kj}$. For
# each cell of $C$, run along a row of $A$ and down a column of $B$.

# %%
A = {(0, 0): 10, (0, 2): 20, (1, 1): 30, (1, 2): 40, (2, 0): 50, (2, 1): 60, (2, 2): 70}
B = {(0, 0): -1, (1, 0): -2, (1, 1): -3, (2, 1): -4}


def textbook(a: Matrix, b: Matrix, rows: int, inner: int, columns: int) -> Matrix:
    return {
        (i, j): sum(a.get((i, k), 0) * b.get((k, j), 0) for k in range(inner))
        for i in range(rows)
        for j in range(columns)
    }


C = textbook(A, B, 3, 3, 2)
draw.matrices(
    {"A": A, "B": B, "C": C}, highlight={"A": [(1, None)], "B": [(None, 1)], "C": [(1, 1)]}
)

# %% [markdown]
# The marked cell is $0 \times 0 + 30 \times (-3) + 40 \times (-4) = -250$. One of its three
# multiplications was a waste of time. That hardly matters here, but look at a real matrix: the
# links between the 530 pages of Python's documentation, with the pages in alphabetical order.

# %%
L = dict(datasets.link_matrix())
names = list(datasets.link_graph())
draw.matrix(L, title="L: the row's page links to the column's")

# %% [markdown]
# The horizontal streaks are tables of contents and indexes, which link to everything. The vertical
# ones are pages that everything links to, such as the glossary. The rest is nearly blank. Let us
# try the textbook on just the first hundred pages, and see how much of its work was of any use.

# %%
corner = textbook(L, L, 100, 100, 100)
{"multiplications": 100**3, "of two non-zeros": sum(corner.values())}

# %% [markdown]
# Every useful product here is $1 \times 1$, so adding up the result counts them. More than 99
# multiplications in 100 were wasted. Ten times the pages would mean a thousand times the work, and
# more machines would only share out the waste. We need a method that never looks at a zero, and
# MapReduce gives us a good start: if the records are the non-zeros, no mapper is ever called on
# anything else.
#
# ## One entry at a time
#
# So turn the question round. Do not ask what a cell of the result needs. Ask, of the one entry that
# a mapper holds, *where does this end up?* To add up the columns of a matrix, for example, each
# entry ends up in the total of its own column.


# %%
def by_column(place: Place, value: float) -> Pairs:
    yield place[1], value


def column_total(column: int, values: Iterable[float]) -> Pairs:
    yield column, sum(values)


draw.flow(run(Job(by_column, column_total), A.items(), maps=2, reducers=2))

# %% [markdown]
# The job was never told the shape of the matrix, and the two zeros cost it nothing.
#
# Multiplying a matrix by a vector, $y_i = \sum_k A_{ik} x_k$, takes only a little more. A vector is
# far smaller than its matrix, so suppose for now that every task can have a copy, as the small
# table did in the broadcast join of [lesson 5](05_joins.ipynb). To hand it over, define the mapper
# inside a function that is given the vector.
#
# ### Exercise 1: `matrix_vector`
#
# Write a function that takes a vector, as a list with an element for each column, and returns a job
# that multiplies a matrix by it. The job's input is the matrix, as `((row, column), value)`, and
# its output is `(row, value)`. The matrix `[[1, 0, 2], [0, 3, 0]]` and the vector `[5, 6, 7]` give
# `(0, 19)` and `(1, 18)`.
#
# Throughout this lesson, entries come in any order and no place is given twice. Values may be
# negative or fractional, and a stray zero may be among them. Where a value of the result is zero,
# you may put it out or leave it out, as you please.
#
# *Budget:* at most one shuffled record for each row that a map task sees, and no reducer gets more
# than 75% of the shuffle.


# %%
def matrix_vector(vector: list[float]) -> Job:
    def multiply(place: Place, value: float) -> Pairs:
        ### BEGIN SOLUTION
        row, column = place
        yield row, value * vector[column]
        ### END SOLUTION

    ### BEGIN SOLUTION
    def add_row(row: int, terms: Iterable[float]) -> Pairs:
        yield row, sum(terms)

    return Job(multiply, add_row, combiner=add_row)
    ### END SOLUTION


# %%
check("matrix_vector", matrix_vector)

# %%
from autograder import hint

hint("matrix_vector")

# %% [markdown]
# A vector of ones makes $Lx$ the number of links on each page. Feed that result back in, and you
# have the number of two-click journeys that start there. Multiplying by one matrix again and again
# is the heart of PageRank, in [lesson 12](12_pagerank.ipynb).

# %%
needs(matrix_vector=matrix_vector)

journeys = [1] * len(names)
for _ in range(2):
    step = dict(run(matrix_vector(journeys), L.items()))
    journeys = [step.get(page, 0) for page in range(len(names))]
busiest = Counter(dict(zip(names, journeys, strict=True))).most_common(5)
draw.bars(dict(busiest), title="Two-click journeys that start at a page")

# %% [markdown]
# ## When the vector does not fit
#
# With a billion pages the vector takes eight gigabytes, and a copy for each task is too much to
# ask. Then the vector must be input too, and its elements must travel to meet the entries that want
# them. The broadcast join has to become a reduce-side join.
#
# But now there are two meetings to arrange. Numbers that are *multiplied* have one thing in common,
# and numbers that are *added* have another. A shuffle groups by one key, so we need two shuffles: a
# list of two jobs, in which the second reads what the first puts out.
#
# ### Exercise 2: `long_vector`
#
# Multiply a matrix by a vector, with a list of jobs. The input is `("A", (row, column, value))` and
# `("x", (index, value))`, mixed together. The vector is sparse too: an element that is absent is 0.
# The output is `(row, value)`. The matrix `[[1, 0, 2], [0, 3, 0]]` with `("x", (0, 5))` and
# `("x", (2, 7))` gives `(0, 19)`. You may hold one column of the matrix in memory.
#
# *Budget:* over the whole chain, at most two shuffled records for each input record. No reducer
# gets more than 75% of a shuffle.


# %%
### BEGIN SOLUTION
def by_index(name: str, item: tuple) -> Pairs:
    if name == "A":
        row, column, value = item
        yield column, ("A", row, value)
    else:
        index, value = item
        yield index, ("x", None, value)


def scale_column(_: int, items: Iterable[tuple]) -> Pairs:
    column, element = [], 0
    for name, row, value in items:
        if name == "A":
            column.append((row, value))
        else:
            element = value
    for row, value in column:
        yield row, value * element


def pass_term(row: int, term: float) -> Pairs:
    yield row, term


def add_terms(row: int, terms: Iterable[float]) -> Pairs:
    yield row, sum(terms)


long_vector = [Job(by_index, scale_column), Job(pass_term, add_terms, combiner=add_terms)]
### END SOLUTION

# %%
check("long_vector", long_vector)

# %% [markdown]
# ## A product, layer by layer
#
# The textbook builds $C$ one cell at a time, with $k$ in the innermost loop. Pull $k$ to the
# outside, and the same sum looks quite different. Fix $k = 2$, say. The only numbers involved are
# column 2 of $A$ and row 2 of $B$, and each of the former is multiplied by each of the latter. That
# makes a whole layer of $C$, known as an **outer product**.


# %%
def layer(k: int) -> Matrix:
    return {(i, j): A[i, k] * B[k, j] for i, j in C if (i, k) in A and (k, j) in B}


draw.matrices({"A": A, "B": B, "layer 2": layer(2)}, highlight={"A": [(None, 2)], "B": [(2, None)]})

# %% [markdown]
# There is one layer for each $k$, and $C$ is what you get by laying them on top of one another.

# %%
layers = {f"layer {k}": layer(k) for k in range(3)}
draw.matrices({**layers, "their sum": C}, dict.fromkeys(layers, (3, 2)))

# %% [markdown]
# Count the numbers in the layers: nine products, where the textbook made eighteen, and not one
# involves a zero. Better still, each entry of $A$ and of $B$ belongs to exactly one layer, so the
# layers can be made on different machines without copying anything.
#
# ### Exercise 3: `sparse_multiply`
#
# Multiply two sparse matrices, with a list of two jobs. The input is
# `("A" or "B", (row, column, value))`, and the output is `((row, column), value)` of $AB$. The
# matrices need not be square, and you are not told their shapes. The `A` and `B` above give `C`,
# starting with `((0, 0), -10)` and `((0, 1), -80)`. The check compares your result with SciPy's.
#
# *Budget:* over both jobs, at most two shuffled records for each input entry and for each product
# of two entries. No reducer gets more than 75% of a shuffle.


# %%
### BEGIN SOLUTION
def by_inner_index(name: str, entry: Entry) -> Pairs:
    row, column, value = entry
    if name == "A":
        yield column, ("A", row, value)
    else:
        yield row, ("B", column, value)


def outer_product(_: int, items: Iterable[tuple]) -> Pairs:
    sides = {"A": [], "B": []}
    for name, index, value in items:
        sides[name].append((index, value))
    for i, a in sides["A"]:
        for j, b in sides["B"]:
            yield (i, j), a * b


def pass_product(place: Place, product: float) -> Pairs:
    yield place, product


def add_layers(place: Place, products: Iterable[float]) -> Pairs:
    yield place, sum(products)


sparse_multiply = [
    Job(by_inner_index, outer_product),
    Job(pass_product, add_layers, combiner=add_layers),
]
### END SOLUTION

# %%
check("sparse_multiply", sparse_multiply)

# %% [markdown]
# Here are your two jobs at work on the example, with `tagged` marking each entry with the name of
# its matrix. Find the three layers in the output of the first job.


# %%
def entries(matrix: Matrix) -> list[Entry]:
    return [(row, column, value) for (row, column), value in matrix.items()]


# %%
needs(sparse_multiply=sparse_multiply)

draw.flow(run(sparse_multiply, tagged(A=entries(A), B=entries(B)), maps=2, reducers=2))

# %% [markdown]
# ## Asking the price first
#
# The first shuffle carries each entry once. The second carries the products, and how many there are
# is not at all obvious from the size of the input. Layer $k$ has one for each pairing of an entry
# in column $k$ of $A$ with an entry in row $k$ of $B$, so the total is
#
# $$\sum_k \text{(entries in column } k \text{ of } A) \times \text{(entries in row } k
# \text{ of } B).$$
#
# A database works out such a figure before it runs a join. So can we, with a job that is far
# cheaper than the multiplication.
#
# ### Exercise 4: `count_products`
#
# Write one job, with the same input as `sparse_multiply`. Its output is
# `(k, number of products in layer k)`, for each layer that has any. Every input record counts as an
# entry, even if its value is zero. Our `A` and `B` give `(0, 2)`, `(1, 4)` and `(2, 3)`.
#
# *Budget:* at most 6 shuffled items for each $k$ that a map task sees, where an item is one number
# or string in a key or a value. No reducer gets more than 75% of the shuffle. Take care: a map task
# may see column $k$ of $A$ and nothing of row $k$ of $B$.


# %%
### BEGIN SOLUTION
def mark_side(name: str, entry: Entry) -> Pairs:
    row, column, _ = entry
    yield (column, (1, 0)) if name == "A" else (row, (0, 1))


def both_totals(counts: Iterable[tuple[int, int]]) -> tuple[int, int]:
    in_a = in_b = 0
    for a, b in counts:
        in_a, in_b = in_a + a, in_b + b
    return in_a, in_b


def add_sides(k: int, counts: Iterable[tuple[int, int]]) -> Pairs:
    yield k, both_totals(counts)


def multiply_sides(k: int, counts: Iterable[tuple[int, int]]) -> Pairs:
    in_a, in_b = both_totals(counts)
    if in_a and in_b:
        yield k, in_a * in_b


count_products = Job(mark_side, multiply_sides, combiner=add_sides)
### END SOLUTION

# %%
check("count_products", count_products)

# %% [markdown]
# ## Spark has the join built in
#
# Recall that `left.join(right)`, on two RDDs of pairs, has a record
# `(key, (left value, right value))` for every way of matching a key on one side with the same key
# on the other. The tagging and the pairing are done for you, and all that is left is to choose the
# keys. Which pages link to each other in both directions, for instance? Those are the places that
# $L$ has in common with its mirror image.

# %%
sc = spark().sparkContext
links = sc.parallelize(entries(L), 2)
forward = links.map(lambda entry: ((entry[0], entry[1]), entry[2]))
backward = links.map(lambda entry: ((entry[1], entry[0]), entry[2]))
[(names[i], names[j]) for (i, j), _ in forward.join(backward).takeOrdered(3)]

# %% [markdown]
# ### Exercise 5: `spark_sparse_multiply`
#
# Write a function that takes two matrices, each an RDD of `(row, column, value)`, and returns their
# product as an RDD of `((row, column), value)`. Our `A` and `B` give `C` again, starting with
# `((0, 0), -10)` and `((0, 1), -80)`.
#
# *Budget:* the data stays on the cluster, and no task gets more than 75% of a shuffle. No stage has
# more tasks than the two inputs have partitions together, which rules out pairing everything with
# everything by `cartesian`. The shuffles carry at most 40 bytes for each input entry and 200 for
# each entry of the result. That is measured where each entry of the result is the sum of over a
# hundred products, so there is no room to shuffle them all.


# %%
def spark_sparse_multiply(a: RDD, b: RDD) -> RDD:
    ### BEGIN SOLUTION
    columns = a.map(lambda entry: (entry[1], (entry[0], entry[2])))
    rows = b.map(lambda entry: (entry[0], (entry[1], entry[2])))
    pairings = columns.join(rows).values()
    products = pairings.map(lambda p: ((p[0][0], p[1][0]), p[0][1] * p[1][1]))
    return products.reduceByKey(lambda x, y: x + y)
    ### END SOLUTION


# %%
check("spark_sparse_multiply", spark_sparse_multiply)

# %% [markdown]
# Spark shuffles twice, as you did, and cuts the work into **stages** at those two points. What it
# saves is the step between. Hadoop writes every product to its file system at the end of the first
# job, for the second to read back. In Spark the join, the multiplication and the first round of
# adding are one stage, so a product is added to a subtotal as soon as it is made.

# %%
needs(spark_sparse_multiply=spark_sparse_multiply)

from course_lib.stages import measure

draw.stages(measure(spark_sparse_multiply(links, links).count))

# %% [markdown]
# ## Two clicks away
#
# Now for the whole link matrix, on which the textbook would make $530^3$, or 149 million,
# multiplications.

# %%
needs(sparse_multiply=sparse_multiply)

squared = run(sparse_multiply, tagged(A=entries(L), B=entries(L)), maps=4, reducers=4)
print(f"{squared.counters['shuffle_records']:,} records shuffled")
draw.matrices({"L": L, "L × L": dict(squared)})

# %% [markdown]
# The product has about five times as many non-zeros as $L$. This is called **fill-in**, and it is
# why nobody computes a high power of a sparse matrix: a few more steps, and it is sparse no longer.
#
# Here is a more useful product. Let $L^T$ be the **transpose**, with rows and columns swapped. Then
# cell $(i, j)$ of $L^T L$ counts the pages that link to both $i$ and $j$, which is a fair sign that
# the two are about the same thing. The input is just as large as before. Ask the price anyway.


# %%
def transpose(matrix: Matrix) -> Matrix:
    return {(column, row): value for (row, column), value in matrix.items()}


# %%
needs(count_products=count_products)

price = {
    label: Counter(dict(run(count_products, tagged(A=entries(left), B=entries(L)))))
    for label, left in {"L × L": L, "Lᵀ × L": transpose(L)}.items()
}
draw.bars({label: layers.total() for label, layers in price.items()}, title="Products needed")

# %% [markdown]
# Nine times as many, from the same 10,437 ones. In $L \times L$, a page's layer is its in-links
# times its out-links, and hardly any page has a great many of both. In $L^T L$ it is the out-links
# *squared*.

# %%
needs(count_products=count_products)

dearest = {names[k]: products for k, products in price["Lᵀ × L"].most_common(6)}
draw.bars(dearest, title="The largest layers of Lᵀ × L")

# %% [markdown]
# The table of contents alone makes more products than the whole of $L \times L$, all in one call of
# one reducer. And they tell us nothing: that two pages are both in the table of contents is no sign
# of a common subject. So leave out the pages with more than 60 links.

# %%
needs(count_products=count_products)

out_links = Counter(row for row, _ in L)
modest = {place: 1 for place in L if out_links[place[0]] <= 60}
both = tagged(A=entries(transpose(modest)), B=entries(modest))
sum(products for _, products in run(count_products, both))

# %% [markdown]
# Dropping 38 pages has removed 94% of the products, and now we can afford to multiply. The raw
# counts would make every page look related to the glossary, since so many pages link to it. So we
# ask instead: of the pages that link to either of two pages, what share link to both?

# %%
needs(sparse_multiply=sparse_multiply, count_products=count_products)

shared = dict(run(sparse_multiply, both))


def related(name: str) -> str:
    i = names.index(name)
    row = {j: n for (first, j), n in shared.items() if first == i != j}
    share = {j: n / (shared[i, i] + shared[j, j] - n) for j, n in row.items()}
    return ", ".join(names[j] for j in sorted(share, key=lambda j: (-share[j], j))[:3])


topics = [f"library/{module}.html" for module in ("gzip", "math", "smtplib", "threading")]
draw.table({topic: related(topic) for topic in topics}, ["page", "its closest relations"])

# %% [markdown]
# No word of any page was read. The links alone know what belongs together.
#
# ## Predict, then run
#
# **1.** One matrix is a single column of 100 ones, and another a single row of 100 ones. How many
# products does column × row need? And row × column?
#
# <details><summary>Answer</summary>
#
# Column × row is one layer of 10,000 products, all made by one reducer. Row × column is 100 layers
# of one product each, which add up to a single cell. The input is 200 entries either way.
#
# </details>

# %%
needs(count_products=count_products)

tall = {(i, 0): 1 for i in range(100)}
for left, right in [(tall, transpose(tall)), (transpose(tall), tall)]:
    sizes = dict(run(count_products, tagged(A=entries(left), B=entries(right))))
    print({"layers": len(sizes), "products": sum(sizes.values())})

# %% [markdown]
# **2.** Multiply every row and column number in `A` and `B` by a million, so that the textbook
# would need over $10^{18}$ steps. How many more records do your jobs shuffle?
#
# <details><summary>Answer</summary>
#
# None. Row and column numbers are only names by which entries find each other. They could as well
# be URLs.
#
# </details>

# %%
needs(sparse_multiply=sparse_multiply)

for scale in (1, 1_000_000):
    a, b = ([(i * scale, j * scale, value) for i, j, value in entries(m)] for m in (A, B))
    print(run(sparse_multiply, tagged(A=a, B=b), maps=1, reducers=1).counters["shuffle_records"])

# %% [markdown]
# **3.** Two 20 × 20 matrices have no zeros at all. How many products are there for each entry of
# the input?
#
# <details><summary>Answer</summary>
#
# Ten: $20^3$ products from $2 \times 20^2$ entries. For a side of 10,000 it would be 5,000, and
# each of them is a record. With no zeros to skip, this method has nothing to offer.
#
# </details>

# %%
needs(count_products=count_products)

full = [(i, j, 1) for i in range(20) for j in range(20)]
sum(products for _, products in run(count_products, tagged(A=full, B=full))) / (2 * len(full))

# %% [markdown]
# ## Summary
#
# Make each non-zero a record, and the zeros cost nothing. A vector that fits in memory goes to
# every mapper, and one job is enough. Otherwise a matrix product is a join on the inner index
# followed by a sum for each cell, which takes two shuffles. Its cost is the number of products,
# which depends on how the entries are arranged as much as on how many there are, and a cheap job
# can count them in advance.
#
# Next, in [lesson 11](11_block_matrices.ipynb): what to do when there are no zeros.
