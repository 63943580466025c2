from collections import Counter
from operator import add

from course_lib import Job, task


def add_values(key, values):
    yield key, sum(values)


def unchanged(key, value):
    yield key, value


def by_inner(name, entry):
    i, j, value = entry
    yield (j, ("A", i, value)) if name == "A" else (i, ("B", j, value))


def sides(values):
    values = list(values)
    return ([(n, v) for tag, n, v in values if tag == name] for name in "AB")


def cross(_, values):
    column, row = sides(values)
    return [((i, j), a * b) for i, a in column for j, b in row]


def by_index(name, entry):
    yield (entry[1], (entry[0], entry[2])) if name == "A" else (entry[0], (None, entry[1]))


def scale(_, values):
    column = dict(values)
    x = column.pop(None, 0)
    return [(i, a * x) for i, a in column.items()]


def tally_sides(name, entry):
    yield (entry[1], (1, 0)) if name == "A" else (entry[0], (0, 1))


def add_pairs(k, pairs):
    yield k, tuple(map(sum, zip(*pairs, strict=True)))


def multiply_counts(k, pairs):
    a, b = map(sum, zip(*pairs, strict=True))
    return [(k, a * b)] if a * b else []


def products(a, b):
    pairs = a.keyBy(lambda e: e[1]).join(b.keyBy(lambda e: e[0])).values()
    return pairs.map(lambda p: ((p[0][0], p[1][1]), p[0][2] * p[1][2]))


summing = Job(unchanged, add_values, combiner=add_values)


# %% matrix_vector right: a combiner
def matrix_vector(x):
    return Job(lambda at, v: [(at[0], v * x[at[1]])], add_values, combiner=add_values)


# %% matrix_vector right: sums in the mapper, and drops zeros
def matrix_vector(x):
    @task
    def subtotals(records):
        sums = Counter()
        for (i, k), value in records:
            sums[i] += value * x[k]
        yield from sums.items()

    return Job(subtotals, lambda i, parts: [(i, s)] if (s := sum(parts)) else [])


# %% matrix_vector wrong cheap over:shuffle_records: no combiner
def matrix_vector(x):
    return Job(lambda at, v: [(at[0], v * x[at[1]])], add_values)


# %% matrix_vector wrong right wrong-index: multiplies by the transpose
def matrix_vector(x):
    return Job(lambda at, v: [(at[1], v * x[at[0]])], add_values, combiner=add_values)


# %% matrix_vector wrong lawful+cheap combiner-type: the combiner multiplies
def matrix_vector(x):
    def dot(i, entries):
        yield i, sum(v * x[k] for k, v in entries)

    return Job(lambda at, v: [(at[0], (at[1], v))], dot, combiner=dot)


# %% matrix_vector wrong right missing-keys: never flushes the last row
def matrix_vector(x):
    @task
    def subtotals(records):
        row, total = None, 0
        for (i, k), value in records:
            if row not in (None, i):
                yield row, total
                total = 0
            row, total = i, total + value * x[k]

    return Job(subtotals, add_values)


# %% long_vector right: a column as a dict
long_vector = [Job(by_index, scale), summing]


# %% long_vector right: the element of x is sorted first
def element_first(name, entry):
    yield ((entry[1], 1), (entry[0], entry[2])) if name == "A" else ((entry[0], 0), entry[1])


@task
def stream(groups):
    held = None, 0
    for (k, side), values in groups:
        if side == 0:
            held = k, next(values)
        elif held[0] == k:
            yield from ((i, a * held[1]) for i, a in values)


long_vector = [Job(element_first, stream, partitioner=lambda key, n: key[0] % n), summing]

# %% long_vector wrong right repeated-keys: never adds the products
long_vector = Job(by_index, scale)


# %% long_vector wrong right extra-keys: takes a missing element as 1
def scale_or_keep(_, values):
    column = dict(values)
    x = column.pop(None, 1)
    return [(i, a * x) for i, a in column.items()]


long_vector = [Job(by_index, scale_or_keep), summing]


# %% long_vector wrong right wrong-values: expects the element of x first
def scale_in_order(_, values):
    x = 0
    for i, value in values:
        if i is None:
            x = value
        else:
            yield i, value * x


long_vector = [Job(by_index, scale_in_order), summing]


# %% long_vector wrong cheap over:busiest_share: one reducer joins everything
long_vector = [Job(by_index, scale, partitioner=lambda k, n: 0), summing]

# %% sparse_multiply right: no combiner, zeros kept
sparse_multiply = [Job(by_inner, cross), Job(unchanged, add_values)]


# %% sparse_multiply right: rows as stripes, zeros dropped
def stripes(_, values):
    column, row = sides(values)
    return [(i, {j: a * b for j, b in row}) for i, a in column]


def add_stripes(i, found):
    total = Counter()
    for stripe in found:
        total.update(stripe)
    return [((i, j), value) for j, value in total.items() if value]


sparse_multiply = [Job(by_inner, stripes), Job(unchanged, add_stripes)]

# %% sparse_multiply right: the second mapper multiplies
sparse_multiply = [
    Job(by_inner, lambda k, values: [(k, list(values))]),
    Job(cross, add_values, combiner=add_values),
]

# %% sparse_multiply wrong right wrong-index: joins column with column
sparse_multiply = [Job(lambda name, e: [(e[1], (name, e[0], e[2]))], cross), summing]


# %% sparse_multiply wrong right second-walk: walks the values once for each matrix
def twice(_, values):
    column = [(i, a) for name, i, a in values if name == "A"]
    return [((i, j), a * b) for name, j, b in values if name == "B" for i, a in column]


sparse_multiply = [Job(by_inner, twice), summing]


# %% sparse_multiply wrong right missing-keys: expects A before B
def in_order(_, values):
    column = []
    for name, n, value in values:
        if name == "A":
            column.append((n, value))
        else:
            yield from (((i, n), a * value) for i, a in column)


sparse_multiply = [Job(by_inner, in_order), summing]

# %% sparse_multiply wrong right missing-keys: keeps only positive sums
sparse_multiply = [
    Job(by_inner, cross),
    Job(unchanged, lambda at, parts: [(at, s)] if (s := sum(parts)) > 0 else []),
]


# %% sparse_multiply wrong cheap over:shuffle_records: multiplies the zeros too
def padded(_, values):
    column, row = map(dict, sides(values))
    rows, columns = range(max(column, default=-1) + 1), range(max(row, default=-1) + 1)
    return [((i, j), column.get(i, 0) * row.get(j, 0)) for i in rows for j in columns]


sparse_multiply = [Job(by_inner, padded), summing]


# %% sparse_multiply wrong cheap over:busiest_share: one key for both matrices
def all_at_once(_, records):
    records = list(records)
    a, b = ([entry for tag, entry in records if tag == name] for name in "AB")
    return [((i, j), x * y) for i, k, x in a for row, j, y in b if k == row]


sparse_multiply = [Job(lambda name, entry: [(0, (name, entry))], all_at_once), summing]

# %% count_products right: pairs of counts
count_products = Job(tally_sides, multiply_counts, combiner=add_pairs)


# %% count_products right: tagged counts from a tally in the mapper
@task
def tally(records):
    seen = Counter((name, e[1] if name == "A" else e[0]) for name, e in records)
    return [(k, (name, n)) for (name, k), n in seen.items()]


def finish(k, counts):
    total = Counter()
    for name, n in counts:
        total[name] += n
    return [(k, total["A"] * total["B"])] * (len(total) == 2)


count_products = Job(tally, finish)

# %% count_products wrong cheap over:shuffle_items: no combiner
count_products = Job(tally_sides, multiply_counts)

# %% count_products wrong lawful+cheap combiner-type: the reducer as combiner
count_products = Job(tally_sides, multiply_counts, combiner=multiply_counts)


# %% count_products wrong lawful+cheap combiner: the combiner drops a k with one side
def both_sides(k, pairs):
    return [(k, counts) for _, counts in add_pairs(k, pairs) if all(counts)]


count_products = Job(tally_sides, multiply_counts, combiner=both_sides)

# %% count_products wrong right extra-keys: reports zeros
count_products = Job(
    tally_sides, lambda k, ps: [(k, a * b) for _, (a, b) in add_pairs(k, ps)], combiner=add_pairs
)


# %% spark_sparse_multiply right: keyBy and foldByKey
def spark_sparse_multiply(a, b):
    return products(a, b).foldByKey(0, add).filter(lambda cell: cell[1])


# %% spark_sparse_multiply right: cogroup
def spark_sparse_multiply(a, b):
    groups = a.keyBy(lambda e: e[1]).cogroup(b.keyBy(lambda e: e[0])).values()
    found = groups.flatMap(lambda g: [((i, j), x * y) for i, _, x in g[0] for _, j, y in g[1]])
    return found.reduceByKey(add)


# %% spark_sparse_multiply wrong cheap over:shuffle_bytes: groupByKey
def spark_sparse_multiply(a, b):
    return products(a, b).groupByKey().mapValues(sum)


# %% spark_sparse_multiply wrong cheap over:driver_items: collects B
def spark_sparse_multiply(a, b):
    right = b.collect()
    found = a.flatMap(lambda e: [((e[0], j), e[2] * y) for k, j, y in right if k == e[1]])
    return found.reduceByKey(add)


# %% spark_sparse_multiply wrong right wrong-values: averages two at a time
def spark_sparse_multiply(a, b):
    return products(a, b).reduceByKey(lambda x, y: (x + y) / 2)
