from collections import Counter
from itertools import product
from math import ceil
from operator import add

import numpy as np

from course_lib import Job


def add_values(key, values):
    yield key, sum(values)


def by_block(size):
    return lambda at, v: [((at[0] // size, at[1] // size), (at[0] % size, at[1] % size, v))]


def multiply(_, items):
    items = list(items)
    a, b = ([entry for tag, entry in items if tag == name] for name in "AB")
    total = Counter()
    for (i, k, x), (row, j, y) in product(a, b):
        if k == row:
            total[i, j] += x * y
    return total.items()


def to_bands(size, down, across, inner=lambda k: ()):
    def mapper(name, entry):
        i, j, _ = entry
        if name == "A":
            return [((i // size, n, *inner(j)), (name, entry)) for n in range(across)]
        return [((n, j // size, *inner(i)), (name, entry)) for n in range(down)]

    return mapper


def blocks_mapper(shape, size, **options):
    return to_bands(size, ceil(shape[0] / size), ceil(shape[2] / size), **options)


def by_inner(name, entry):
    yield entry[1] if name == "A" else entry[0], (name, entry)


def pairs_of(a, b):
    joined = a.keyBy(lambda block: block[0][1]).join(b.keyBy(lambda block: block[0][0])).values()
    return joined.map(lambda p: ((p[0][0][0], p[1][0][1]), (np.array(p[0][1]), np.array(p[1][1]))))


summing = Job(lambda key, value: [(key, value)], add_values)


# %% to_blocks right: looks each place up in a dict
def to_blocks(shape, size):
    def assemble(key, items):
        found = dict(items)
        rows, columns = (range(shape[n])[key[n] * size :][:size] for n in (0, 1))
        yield key, [[found.get((i, j), 0) for j in columns] for i in rows]

    return Job(lambda at, v: [((at[0] // size, at[1] // size), (at, v))], assemble)


# %% to_blocks right: fills an array and trims it
def to_blocks(shape, size):
    def assemble(key, items):
        block = np.zeros((size, size))
        for i, j, value in items:
            block[i, j] = value
        yield key, block[: shape[0] - key[0] * size, : shape[1] - key[1] * size]

    return Job(by_block(size), assemble)


# %% to_blocks wrong right padded: pads the edges
def to_blocks(shape, size):
    def assemble(key, items):
        found = {(i, j): v for i, j, v in items}
        yield key, [[found.get((i, j), 0) for j in range(size)] for i in range(size)]

    return Job(by_block(size), assemble)


# %% to_blocks wrong right wrong-values: every row is the same list
def to_blocks(shape, size):
    def assemble(key, items):
        height, width = (min(size, shape[n] - key[n] * size) for n in (0, 1))
        block = [[0] * width] * height
        for i, j, value in items:
            block[i][j] = value
        yield key, block

    return Job(by_block(size), assemble)


# %% to_blocks wrong right wrong-values: takes the values in the order of arrival
def to_blocks(shape, size):
    def assemble(key, items):
        height, width = (min(size, shape[n] - key[n] * size) for n in (0, 1))
        values = (value for _, _, value in items)
        yield key, [[next(values, 0) for _ in range(width)] for _ in range(height)]

    return Job(by_block(size), assemble)


# %% cell_multiply right: whole entries travel
def cell_multiply(shape):
    return Job(blocks_mapper(shape, 1), multiply)


# %% cell_multiply right: no tags, and partners found by k
def cell_multiply(shape):
    def spread(name, entry):
        i, j, value = entry
        if name == "A":
            return [((i, n), (j, value)) for n in range(shape[2])]
        return [((n, j), (i, value)) for n in range(shape[0])]

    def dot(place, items):
        waiting, total = {}, 0
        for k, value in items:
            total += waiting.get(k, 0) * value
            waiting[k] = value
        return [(place, total)] if total else []

    return Job(spread, dot)


# %% cell_multiply wrong right missing-keys: swaps m and p
def cell_multiply(shape):
    return Job(to_bands(1, shape[2], shape[0]), multiply)


# %% cell_multiply wrong right extra-keys: pairs the values in the order of arrival
def cell_multiply(shape):
    def dot(place, items):
        items = list(items)
        a, b = ([entry[2] for tag, entry in items if tag == name] for name in "AB")
        yield place, sum(x * y for x, y in zip(a, b, strict=False))

    return Job(blocks_mapper(shape, 1), dot)


# %% cell_multiply wrong cheap over:jobs: the two jobs for sparse matrices
def cell_multiply(shape):
    return [Job(by_inner, multiply), summing]


# %% cell_multiply wrong cheap over:largest_group: one key for everything
def cell_multiply(shape):
    return Job(lambda name, entry: [(0, (name, entry))], multiply)


# %% block_multiply right: sums in a Counter
def block_multiply(shape, size):
    return Job(blocks_mapper(shape, size), multiply)


# %% block_multiply right: NumPy on padded bands, with the corner as key
def block_multiply(shape, size):
    m, n, p = shape

    def spread(name, entry):
        i, j, value = entry
        if name == "A":
            return [((i - i % size, left), (0, i % size, j, value)) for left in range(0, p, size)]
        return [((top, j - j % size), (1, j % size, i, value)) for top in range(0, m, size)]

    def block(corner, items):
        bands = np.zeros((2, size, n))
        for side, line, k, value in items:
            bands[side, line, k] = value
        for (i, j), value in np.ndenumerate(bands[0] @ bands[1].T):
            if value:
                yield (corner[0] + i, corner[1] + j), value

    return Job(spread, block)


# %% block_multiply wrong right missing-keys: loses the ragged band
def block_multiply(shape, size):
    return Job(to_bands(size, shape[0] // size, shape[2] // size), multiply)


# %% block_multiply wrong cheap over:shuffle_records: one band too many
def block_multiply(shape, size):
    return Job(to_bands(size, shape[0] // size + 1, shape[2] // size + 1), multiply)


# %% block_multiply wrong cheap over:shuffle_records: ignores the size
def block_multiply(shape, size):
    return Job(blocks_mapper(shape, 1), multiply)


# %% block_multiply wrong cheap over:shuffle_records: hides the copies in lists
def block_multiply(shape, size):
    return Job(
        lambda name, entry: [(k, [v]) for k, v in blocks_mapper(shape, 1)(name, entry)],
        lambda key, lists: multiply(key, (item for found in lists for item in found)),
        combiner=lambda key, lists: [(key, [item for found in lists for item in found])],
    )


# %% block_multiply wrong cheap over:largest_group: one big block
def block_multiply(shape, size):
    return Job(blocks_mapper(shape, max(shape)), multiply)


# %% block_multiply wrong cheap over:largest_group: blocks one wider than the size
def block_multiply(shape, size):
    return Job(blocks_mapper(shape, size + 1), multiply)


# %% block_multiply wrong right extra-keys: puts out the padding of ragged blocks
def block_multiply(shape, size):
    def whole_block(key, items):
        found = dict(multiply(key, items))
        places = product(*(range(band * size, (band + 1) * size) for band in key))
        return [(place, found.get(place, 0)) for place in places]

    return Job(blocks_mapper(shape, size), whole_block)


# %% block_multiply wrong right repeated-keys: puts out zeros for the cells of other blocks
def block_multiply(shape, size):
    def whole_matrix(key, items):
        found = dict(multiply(key, items))
        return [(at, found.get(at, 0)) for at in product(range(shape[0]), range(shape[2]))]

    return Job(blocks_mapper(shape, size), whole_matrix)


# %% cube_multiply right: subtotals cell by cell
def cube_multiply(shape, size):
    return [Job(blocks_mapper(shape, size, inner=lambda k: [k // size]), multiply), summing]


# %% cube_multiply right: subtotals as whole blocks
def cube_multiply(shape, size):
    def add_blocks(_, blocks):
        total = Counter()
        for block in blocks:
            total.update(block)
        return total.items()

    mapper = blocks_mapper(shape, size, inner=lambda k: [k // size])
    return [
        Job(mapper, lambda key, items: [(key[:2], dict(multiply(key, items)))]),
        Job(lambda key, block: [(key, block)], add_blocks),
    ]


# %% cube_multiply wrong right repeated-keys: never adds the subtotals
def cube_multiply(shape, size):
    return Job(blocks_mapper(shape, size, inner=lambda k: [k // size]), multiply)


# %% cube_multiply wrong cheap over:largest_group: whole bands, as before
def cube_multiply(shape, size):
    return Job(blocks_mapper(shape, size), multiply)


# %% cube_multiply wrong cheap over:largest_group: the two jobs for sparse matrices
def cube_multiply(shape, size):
    return [Job(by_inner, multiply), summing]


# %% cube_multiply wrong cheap over:shuffle_records: slices of one k
def cube_multiply(shape, size):
    return [Job(blocks_mapper(shape, size, inner=lambda k: [k]), multiply), summing]


# %% spark_block_multiply right: arrays throughout
def spark_block_multiply(a, b):
    return pairs_of(a, b).mapValues(lambda pair: pair[0] @ pair[1]).reduceByKey(add)


# %% spark_block_multiply right: cogroup, and lists throughout
def spark_block_multiply(a, b):
    groups = a.keyBy(lambda block: block[0][1]).cogroup(b.keyBy(lambda block: block[0][0]))
    partial = groups.values().flatMap(
        lambda g: [((i, j), np.dot(x, y).tolist()) for ((i, _), x), ((_, j), y) in product(*g)]
    )
    return partial.reduceByKey(lambda x, y: np.add(x, y).tolist())


# %% spark_block_multiply wrong right wrong-values: adds lists, which joins them
def spark_block_multiply(a, b):
    return pairs_of(a, b).mapValues(lambda pair: (pair[0] @ pair[1]).tolist()).reduceByKey(add)


# %% spark_block_multiply wrong cheap over:shuffle_bytes: groupByKey
def spark_block_multiply(a, b):
    return pairs_of(a, b).mapValues(lambda pair: pair[0] @ pair[1]).groupByKey().mapValues(sum)


# %% spark_block_multiply wrong cheap over:most_tasks: cartesian
def spark_block_multiply(a, b):
    pairs = a.cartesian(b).filter(lambda p: p[0][0][1] == p[1][0][0])
    return pairs.map(lambda p: ((p[0][0][0], p[1][0][1]), np.dot(p[0][1], p[1][1]))).reduceByKey(
        add
    )


# %% spark_block_multiply wrong cheap over:driver_items: collects B
def spark_block_multiply(a, b):
    right = b.collect()
    return a.flatMap(
        lambda x: [((x[0][0], j), np.dot(x[1], y)) for (k, j), y in right if k == x[0][1]]
    ).reduceByKey(add)
