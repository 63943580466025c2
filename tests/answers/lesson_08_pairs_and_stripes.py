from collections import Counter, defaultdict
from itertools import combinations, permutations, product
from operator import add

from course_lib import Job, stable_hash, task, words


def add_values(key, values):
    yield key, sum(values)


def add_stripes(key, stripes):
    yield key, sum(map(Counter, stripes), Counter())


def emit_pairs(_, line):
    return [(pair, 1) for pair in permutations(words(line), 2)]


def emit_cells(_, line):
    return [(a, {b: 1}) for a, b in permutations(words(line), 2)]


def sentence_stripes(line):
    counts = Counter(words(line))
    for a, n in counts.items():
        if stripe := +Counter({b: n * (m - (a == b)) for b, m in counts.items()}):
            yield a, stripe


def best(row, k):
    return sorted(sorted(row.items()), key=lambda cell: -cell[1])[:k]


# %% cooccurrence_pairs right: permutations and a combiner
cooccurrence_pairs = Job(emit_pairs, add_values, combiner=add_values)


# %% cooccurrence_pairs right: half of the matrix, mirrored by the reducer
@task
def tally_half(records):
    pairs = (pair for _, line in records for pair in combinations(sorted(words(line)), 2))
    return Counter(pairs).items()


def mirror(pair, counts):
    n = sum(counts)
    return [(pair, 2 * n)] if pair[0] == pair[1] else [(pair, n), (pair[::-1], n)]


cooccurrence_pairs = Job(tally_half, mirror)

# %% cooccurrence_pairs wrong right self-pairs: pairs a position with itself
cooccurrence_pairs = Job(
    lambda _, line: [(pair, 1) for pair in product(words(line), repeat=2)], add_values
)

# %% cooccurrence_pairs wrong right equal-words: compares words, not positions
cooccurrence_pairs = Job(
    lambda _, line: [((a, b), 1) for a in words(line) for b in words(line) if a != b], add_values
)

# %% cooccurrence_pairs wrong right one-direction: combinations
cooccurrence_pairs = Job(
    lambda _, line: [(pair, 1) for pair in combinations(words(line), 2)], add_values
)

# %% cooccurrence_pairs wrong right bad-key: a list as key
cooccurrence_pairs = Job(
    lambda _, line: [([a, b], 1) for a, b in permutations(words(line), 2)], add_values
)

# %% cooccurrence_pairs wrong lawful+cheap combiner: counts values under a summing combiner
cooccurrence_pairs = Job(
    emit_pairs, lambda pair, ones: [(pair, len(list(ones)))], combiner=add_values
)

# %% cooccurrence_pairs wrong cheap over:shuffle_records: no combiner
cooccurrence_pairs = Job(emit_pairs, add_values)

# %% stripes right: one stripe for each distinct word of a sentence
stripes = Job(lambda _, line: sentence_stripes(line), add_stripes, combiner=add_stripes)

# %% stripes right: stripes of one cell, merged by the combiner
stripes = Job(emit_cells, add_stripes, combiner=add_stripes)


# %% stripes wrong right empty-stripe: a lone word gives an empty stripe
def mapper(_, line):
    found = words(line)
    return [(a, Counter(found[:i] + found[i + 1 :])) for i, a in enumerate(found)]


stripes = Job(mapper, add_stripes, combiner=add_stripes)


# %% stripes wrong right wrong-values: dict.update replaces counts
def merge(word, stripes):
    row = {}
    for stripe in stripes:
        row.update(stripe)
    yield word, row


stripes = Job(emit_cells, merge, combiner=merge)


# %% stripes wrong lawful+cheap combiner: adds one for each entry, whatever its count
def merge(word, stripes):
    yield word, Counter(b for stripe in stripes for b in stripe)


stripes = Job(emit_cells, merge, combiner=merge)

# %% stripes wrong right self-pairs: the whole sentence is the stripe
stripes = Job(
    lambda _, line: [(a, Counter(words(line))) for a in words(line)],
    add_stripes,
    combiner=add_stripes,
)

# %% stripes wrong cheap over:shuffle_records: no combiner
stripes = Job(lambda _, line: sentence_stripes(line), add_stripes)

# %% stripes wrong cheap over:shuffle_items: the combiner only joins lists
stripes = Job(
    lambda _, line: [(a, [b]) for a, b in permutations(words(line), 2)],
    add_stripes,
    combiner=lambda a, lists: [(a, [b for one in lists for b in one])],
)


# %% window_stripes right: compares positions
def window_stripes(width):
    def mapper(_, line):
        placed = list(enumerate(words(line)))
        for i, a in placed:
            if near := Counter(b for j, b in placed if 0 < abs(i - j) <= width):
                yield a, near

    return Job(mapper, add_stripes, combiner=add_stripes)


# %% window_stripes right: shifts the sentence, and merges in the mapper
def window_stripes(width):
    @task
    def mapper(records):
        rows = defaultdict(Counter)
        for _, line in records:
            for shift in range(1, width + 1):
                for a, b in zip(words(line), words(line)[shift:], strict=False):
                    rows[a][b] += 1
                    rows[b][a] += 1
        yield from rows.items()

    return Job(mapper, add_stripes)


# %% window_stripes wrong right negative-start: a slice with a negative start
def window_stripes(width):
    def mapper(_, line):
        found = words(line)
        for i, a in enumerate(found):
            if near := found[i - width : i] + found[i + 1 : i + width + 1]:
                yield a, Counter(near)

    return Job(mapper, add_stripes, combiner=add_stripes)


# %% window_stripes wrong right narrow-window: less than, for at most
def window_stripes(width):
    def mapper(_, line):
        for (i, a), (j, b) in permutations(enumerate(words(line)), 2):
            if abs(i - j) < width:
                yield a, {b: 1}

    return Job(mapper, add_stripes, combiner=add_stripes)


# %% window_stripes wrong right extra-keys: the window runs on into the next sentence
def window_stripes(width):
    @task
    def mapper(records):
        found = [word for _, line in records for word in words(line)]
        for (i, a), (j, b) in permutations(enumerate(found), 2):
            if abs(i - j) <= width:
                yield a, {b: 1}

    return Job(mapper, add_stripes, combiner=add_stripes)


# %% banded_stripes right: stripes of one cell
def banded_stripes(bands):
    def mapper(_, line):
        return [((a, stable_hash(b) % bands), {b: 1}) for a, b in permutations(words(line), 2)]

    return Job(mapper, add_stripes, combiner=add_stripes)


# %% banded_stripes right: cuts each sentence's stripes
def banded_stripes(bands):
    def mapper(_, line):
        for (a, stripe), band in product(sentence_stripes(line), range(bands)):
            if piece := {b: n for b, n in stripe.items() if stable_hash(b) % bands == band}:
                yield (a, band), piece

    return Job(mapper, add_stripes, combiner=add_stripes)


# %% banded_stripes wrong right wrong-keys: takes the band from a
def banded_stripes(bands):
    def mapper(_, line):
        return [((a, stable_hash(a) % bands), s) for a, s in sentence_stripes(line)]

    return Job(mapper, add_stripes, combiner=add_stripes)


# %% banded_stripes wrong right empty-stripe: emits every band
def banded_stripes(bands):
    def mapper(_, line):
        for (a, stripe), band in product(sentence_stripes(line), range(bands)):
            yield (a, band), {b: n for b, n in stripe.items() if stable_hash(b) % bands == band}

    return Job(mapper, add_stripes, combiner=add_stripes)


# %% banded_stripes wrong cheap over:largest_record: cuts whole rows in the reducer
def banded_stripes(bands):
    def cut(a, stripes):
        pieces = defaultdict(dict)
        for b, n in sum(stripes, Counter()).items():
            pieces[a, stable_hash(b) % bands][b] = n
        return pieces.items()

    return Job(lambda _, line: sentence_stripes(line), cut, combiner=add_stripes)


# %% spark_companions right: reduceByKey on Counters
def spark_companions(sentences, k):
    return sentences.flatMap(sentence_stripes).reduceByKey(add).mapValues(lambda row: best(row, k))


# %% spark_companions right: aggregateByKey on single neighbours
def note(row, b):
    row[b] += 1
    return row


def spark_companions(sentences, k):
    pairs = sentences.flatMap(lambda line: permutations(words(line), 2))
    return pairs.aggregateByKey(Counter(), note, add).mapValues(lambda row: best(row, k))


# %% spark_companions wrong right ties: ties fall in order of arrival
def spark_companions(sentences, k):
    rows = sentences.flatMap(sentence_stripes).reduceByKey(add)
    return rows.mapValues(lambda row: row.most_common(k))


# %% spark_companions wrong right wrong-values: a word is never its own companion
def spark_companions(sentences, k):
    rows = sentences.flatMap(sentence_stripes).reduceByKey(add)
    return rows.map(lambda r: (r[0], best(Counter({**r[1], r[0]: 0}) + Counter(), k)))


# %% spark_companions wrong cheap over:shuffles: pairs, and then a second shuffle
def spark_companions(sentences, k):
    counts = sentences.flatMap(lambda line: emit_pairs(0, line)).reduceByKey(add)
    rows = counts.map(lambda cell: (cell[0][0], (cell[0][1], cell[1]))).groupByKey()
    return rows.mapValues(lambda row: best(dict(row), k))


# %% spark_companions wrong cheap over:shuffle_bytes: groupByKey
def spark_companions(sentences, k):
    pairs = sentences.flatMap(lambda line: permutations(words(line), 2))
    return pairs.groupByKey().mapValues(lambda found: best(Counter(found), k))
