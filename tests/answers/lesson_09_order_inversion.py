from collections import Counter
from itertools import groupby, permutations
from math import inf, log2
from operator import add

from course_lib import Job, count, run, stable_hash, task, words


def add_values(key, values):
    yield key, sum(values)


def add_stripes(key, stripes):
    yield key, sum(map(Counter, stripes), Counter())


def emit_cells(_, line):
    return [(a, {b: 1}) for a, b in permutations(words(line), 2)]


def emit_pairs(_, line):
    return [(pair, 1) for pair in permutations(words(line), 2)]


def normalise(a, stripes):
    row = sum(map(Counter, stripes), Counter())
    yield a, {b: n / row.total() for b, n in row.items()}


def by_first(key, reducers):
    return stable_hash(key[0]) % reducers


def marked(marker):
    def mapper(_, line):
        for a, b in permutations(words(line), 2):
            yield from [((a, b), 1), ((a, marker), 1)]

    return mapper


def divided(marker):
    @task
    def reducer(groups):
        for (a, b), counts in groups:
            if b == marker:
                total = sum(counts)
            else:
                yield (a, b), sum(counts) / total

    return reducer


def running(marker):
    @task
    def reducer(groups):
        for (group, number), counts in groups:
            if number == marker:
                total, so_far = sum(counts), 0
            else:
                so_far += sum(counts)
                yield (group, number), so_far / total

    return reducer


def twice(marker):
    return lambda a, b: [((a, b), 1), ((a, marker), 1)]


def pmi_from(counts, least):
    totals = Counter()
    for (a, _), n in counts.items():
        totals[a] += n
    whole = totals.total()
    return lambda cell, n: (
        [(cell, log2(n * whole / totals[cell[0]] / totals[cell[1]]))] if n >= least else []
    )


def walk(cells, marker=None):
    for (a, b), n in cells:
        if b == marker:
            total = n
        else:
            yield (a, b), n / total


def none_first(key):
    return key[0], key[1] is not None, key[1]


# %% relative_frequency_stripes right: a combiner that only adds
relative_frequency_stripes = Job(emit_cells, normalise, combiner=add_stripes)


# %% relative_frequency_stripes right: rows built in the mapper
@task
def mapper(records):
    rows = {}
    for _, line in records:
        for a, b in permutations(words(line), 2):
            rows.setdefault(a, Counter())[b] += 1
    return rows.items()


relative_frequency_stripes = Job(mapper, normalise)

# %% relative_frequency_stripes wrong lawful+cheap combiner: the combiner divides too
relative_frequency_stripes = Job(emit_cells, normalise, combiner=normalise)


# %% relative_frequency_stripes wrong right second-walk: one walk for the total, one for the row
def reducer(a, stripes):
    total = sum(sum(stripe.values()) for stripe in stripes)
    yield a, {b: n / total for b, n in sum(map(Counter, stripes), Counter()).items()}


relative_frequency_stripes = Job(emit_cells, reducer, combiner=add_stripes)

# %% relative_frequency_stripes wrong cheap over:shuffle_records: no combiner
relative_frequency_stripes = Job(emit_cells, normalise)

# %% relative_frequency_pairs right: the empty string as marker, and no combiner
relative_frequency_pairs = Job(marked(""), divided(""), partitioner=by_first)

# %% relative_frequency_pairs right: a star as marker, which no word precedes
relative_frequency_pairs = Job(marked("*"), divided("*"), combiner=add_values, partitioner=by_first)


# %% relative_frequency_pairs right: tagged keys, and a reducer that returns a list
def mapper(_, line):
    found = words(line)
    yield from (((a, 0, ""), len(found) - 1) for a in found)
    yield from (((a, 1, b), 1) for a, b in permutations(found, 2))


@task
def reducer(groups):
    output = []
    for (a, tag, b), counts in groups:
        if tag:
            output.append(((a, b), sum(counts) / total))  # noqa: F821
        else:
            total = sum(counts)  # noqa: F841
    return output


relative_frequency_pairs = Job(mapper, reducer, combiner=add_values, partitioner=by_first)

# %% relative_frequency_pairs right: a plain reducer that keeps the total in a global
state = {}


def reducer(key, counts):
    if key[1] is None:
        state["total"] = sum(counts)
    else:
        yield key, sum(counts) / state["total"]


relative_frequency_pairs = Job(marked(None), reducer, partitioner=by_first, sort_key=none_first)

# %% relative_frequency_pairs wrong lawful+cheap reducers: partitions by the whole key
relative_frequency_pairs = Job(marked(""), divided(""), combiner=add_values)

# %% relative_frequency_pairs wrong lawful+cheap builtin-hash: partitions by the built-in hash
relative_frequency_pairs = Job(marked(""), divided(""), partitioner=lambda k, n: hash(k[0]) % n)

# %% relative_frequency_pairs wrong right incomparable-keys: None as marker, and no sort key
relative_frequency_pairs = Job(marked(None), divided(None), partitioner=by_first)

# %% relative_frequency_pairs wrong right marginal-late: a marker that sorts after the digits
relative_frequency_pairs = Job(marked("_"), divided("_"), partitioner=by_first)

# %% relative_frequency_pairs wrong right bad-partition: the hash is not reduced
relative_frequency_pairs = Job(marked(""), divided(""), partitioner=lambda k, n: stable_hash(k[0]))


# %% relative_frequency_pairs wrong right word-count-marginal: one for each occurrence
def mapper(_, line):
    return emit_pairs(_, line) + [((a, ""), 1) for a in words(line)]


relative_frequency_pairs = Job(mapper, divided(""), partitioner=by_first)


# %% relative_frequency_pairs wrong cheap over:items_emitted_at_once: stripes in disguise
def reducer(a, stripes):
    return [((a, b), f) for _, row in normalise(a, stripes) for b, f in row.items()]


relative_frequency_pairs = Job(emit_cells, reducer, combiner=add_stripes)


# %% relative_frequency_pairs wrong cheap over:items_emitted_at_once: buffers each row
@task
def reducer(groups):
    for _, cells in groupby(groups, lambda group: group[0][0]):
        row = {key: sum(counts) for key, counts in cells}
        yield from ((key, n / sum(row.values())) for key, n in row.items())


relative_frequency_pairs = Job(emit_pairs, reducer, partitioner=by_first)

# %% relative_frequency_pairs wrong cheap over:busiest_share: one reducer gets everything
relative_frequency_pairs = Job(marked(""), divided(""), partitioner=lambda key, n: 0)

# %% percentiles right: minus infinity as marker
percentiles = Job(twice(-inf), running(-inf), combiner=add_values, partitioner=by_first)

# %% percentiles right: None as marker, and a sort key
percentiles = Job(
    twice(None), running(None), combiner=add_values, partitioner=by_first, sort_key=none_first
)

# %% percentiles wrong right marginal-late: minus one as marker
percentiles = Job(twice(-1), running(-1), combiner=add_values, partitioner=by_first)

# %% percentiles wrong right wrong-values: sorts the numbers as text
percentiles = Job(
    twice("*"),
    running("*"),
    combiner=add_values,
    partitioner=by_first,
    sort_key=lambda key: (key[0], str(key[1])),
)


# %% percentiles wrong right strictly-below: divides before it adds
@task
def reducer(groups):
    for key, counts in groups:
        if key[1] == -inf:
            total, so_far = sum(counts), 0
        else:
            yield key, so_far / total
            so_far += sum(counts)


percentiles = Job(twice(-inf), reducer, combiner=add_values, partitioner=by_first)

# %% percentiles wrong lawful+cheap reducers: partitions by the whole key
percentiles = Job(twice(-inf), running(-inf), combiner=add_values)

# %% percentiles wrong cheap over:shuffle_records: no combiner
percentiles = Job(twice(-inf), running(-inf), partitioner=by_first)


# %% percentiles wrong cheap over:items_emitted_at_once: sorts in the reducer
def reducer(group, numbers):
    numbers = sorted(numbers)
    return {(group, x): n / len(numbers) for n, x in enumerate(numbers, 1)}.items()


percentiles = Job(lambda group, number: [(group, number)], reducer)


# %% pmi right: f(b given a), and then a join with each word's total
def pmi(records, least):
    @task
    def first(groups):
        for (a, b), counts in groups:
            n = sum(counts)
            if not b:
                total = n
                count("pairs", n)
                yield (a, ""), n
            elif n >= least:
                yield (b, a), n / total

    halfway = run(Job(marked(""), first, combiner=add_values, partitioner=by_first), records)
    whole = halfway.counters.get("pairs", 0)

    @task
    def second(groups):
        for (b, a), (value,) in groups:
            if not a:
                chance = value / whole
            else:
                yield (a, b), log2(value / chance)

    return run(Job(lambda key, value: [(key, value)], second, partitioner=by_first), halfway)


# %% pmi right: each word's total is broadcast
def pmi(records, least):
    counts = run(Job(emit_pairs, add_values, combiner=add_values), records)
    totals = run(Job(lambda cell, n: [((cell[0], ""), n)], add_values), counts)
    return run(Job(pmi_from(dict(totals), least)), counts)


# %% pmi right: a job of its own for N, with no combiner
def pmi(records, least):
    def pairs_in(_, line):
        yield "N", len(words(line)) * (len(words(line)) - 1)

    whole = dict(run(Job(pairs_in, add_values), records)).get("N")
    totals = dict(
        run(Job(lambda _, s: [(p[0], 1) for p, _ in emit_pairs(_, s)], add_values), records)
    )

    def finish(cell, ones):
        if (n := sum(ones)) >= least:
            yield cell, log2(n * whole / totals[cell[0]] / totals[cell[1]])

    return run(Job(emit_pairs, finish), records)


# %% pmi right: the driver turns each cell round, and a job reads the counts twice
def pmi(records, least):
    counts = run(Job(emit_pairs, add_values, combiner=add_values), records)
    turned = [((b, a), n) for (a, b), n in counts]
    doubled = run(Job(lambda cell, n: [((cell[0], ""), n)], add_values), [*counts, *turned])
    return run(Job(pmi_from({word: n / 2 for word, n in doubled}, least)), counts)


# %% pmi right: the driver numbers the words, and N comes back in a counter alone
def pmi(records, least):
    names = sorted({word for _, line in records for word in words(line)})
    ids = [(n, [names.index(word) for word in words(line)]) for n, line in records]
    totals = dict(run(Job(lambda _, s: [(a, len(s) - 1) for a in s], add_values), ids))

    def into_a_counter(_, sizes):
        count("N", sum(sizes))
        return []

    summing = Job(lambda _, s: [("N", len(s) * (len(s) - 1))], into_a_counter)
    whole = run(summing, ids).counters.get("N")

    def finish(cell, ones):
        a, b = cell
        if (n := sum(ones)) >= least:
            yield (names[a], names[b]), log2(n * whole / totals[a] / totals[b])

    return run(Job(lambda _, s: [(p, 1) for p in permutations(s, 2)], finish), ids)


# %% pmi wrong cheap over:driver_items: the last job only passes on the driver's work
def pmi(records, least):
    counts = dict(run(Job(emit_pairs, add_values), records))
    finish = pmi_from(counts, least)
    cells = [pair for cell, n in counts.items() for pair in finish(cell, n)]
    return run(Job(lambda cell, score: [(cell, score)]), cells)


# %% pmi wrong cheap over:cells_made_on_the_driver: the driver counts, and a job finishes
def pmi(records, least):
    counts = Counter(pair for _, line in records for pair in permutations(words(line), 2))
    return run(Job(pmi_from(counts, least)), counts.items())


# %% pmi wrong cheap over:cells_made_on_the_driver: the driver lists every pair
def pmi(records, least):
    ones = [one for record in records for one in emit_pairs(*record)]
    counts = run(Job(lambda *one: [one], add_values), ones)
    return run(Job(pmi_from(dict(counts), least)), counts)


# %% pmi wrong cheap over:cells_made_on_the_driver: the last job only takes a logarithm
def pmi(records, least):
    counts = dict(run(Job(emit_pairs, add_values), records))
    finish = pmi_from(counts, least)
    ratios = [(cell, 2**score) for pair in counts.items() for cell, score in finish(*pair)]
    return run(Job(lambda cell, ratio: [(cell, log2(ratio))]), ratios)


# %% pmi wrong cheap over:busiest_share: one reducer counts every pair
def pmi(records, least):
    counts = run(Job(emit_pairs, add_values), records, reducers=1)
    totals = run(Job(lambda cell, n: [((cell[0], ""), n)], add_values), counts)
    return run(Job(pmi_from(dict(totals), least)), counts)


# %% pmi wrong right filtered-too-soon: drops rare pairs before the totals
def pmi(records, least):
    counts = run(Job(emit_pairs, add_values), records)
    return run(Job(pmi_from({cell: n for cell, n in counts if n >= least}, least)), counts)


# %% pmi wrong lawful not-a-result: the driver does all but the counting
def pmi(records, least):
    counts = dict(run(Job(emit_pairs, add_values), records))
    finish = pmi_from(counts, least)
    return dict(pair for cell, n in counts.items() for pair in finish(cell, n))


# %% pmi wrong right no-job: runs no job
def pmi(records, least):
    counts = Counter(pair for _, line in records for pair in permutations(words(line), 2))
    finish = pmi_from(counts, least)
    return dict(pair for cell, n in counts.items() for pair in finish(cell, n))


# %% pmi wrong cheap over:items_emitted_at_once: whole rows, as stripes
def pmi(records, least):
    rows = run(Job(emit_cells, add_stripes, combiner=add_stripes), records)
    finish = pmi_from({(a, ""): row.total() for a, row in rows}, least)
    return run(Job(lambda a, row: [p for b, n in row.items() for p in finish((a, b), n)]), rows)


# %% spark_shares right: a tally in each partition, and a single shuffle
def spark_shares(pairs):
    def tally(records):
        return Counter(key for a, b in records for key in [(a, b), (a, None)]).items()

    def merged(cells):
        return walk((key, sum(n for _, n in same)) for key, same in groupby(cells, lambda c: c[0]))

    arranged = pairs.mapPartitions(tally).repartitionAndSortWithinPartitions(
        pairs.getNumPartitions(), lambda key: stable_hash(key[0]), keyfunc=none_first
    )
    return arranged.mapPartitions(merged)


# %% spark_shares right: reduceByKey, with the row choosing the partition
def spark_shares(pairs):
    counts = pairs.flatMap(lambda pair: twice(None)(*pair)).reduceByKey(
        add, pairs.getNumPartitions(), lambda key: stable_hash(key[0])
    )
    return counts.mapPartitions(lambda cells: walk(sorted(cells, key=lambda c: none_first(c[0]))))


# %% spark_shares wrong right marginal-late: a star as marker
def spark_shares(pairs):
    counts = pairs.flatMap(lambda pair: twice("*")(*pair)).reduceByKey(add)
    arranged = counts.repartitionAndSortWithinPartitions(1, lambda key: stable_hash(key[0]))
    return arranged.mapPartitions(lambda cells: walk(cells, "*"))


# %% spark_shares wrong lawful+cheap marginal-late: partitions by the whole key
def spark_shares(pairs):
    counts = pairs.flatMap(lambda pair: twice(None)(*pair)).reduceByKey(add)
    arranged = counts.repartitionAndSortWithinPartitions(
        pairs.getNumPartitions(), keyfunc=none_first
    )
    return arranged.mapPartitions(walk)


# %% spark_shares wrong cheap over:largest_partition_share: one partition gets everything
def spark_shares(pairs):
    counts = pairs.flatMap(lambda pair: twice(None)(*pair)).reduceByKey(add)
    return counts.repartitionAndSortWithinPartitions(1, keyfunc=none_first).mapPartitions(walk)


# %% spark_shares wrong lawful+cheap rows-scattered: groupByKey, and no order
def spark_shares(pairs):
    return pairs.groupByKey().flatMap(
        lambda row: [((row[0], b), n / len(row[1])) for b, n in Counter(row[1]).items()]
    )


# %% spark_shares wrong cheap over:shuffle_bytes: groupByKey, sorted afterwards
def spark_shares(pairs):
    cells = pairs.groupByKey().flatMap(
        lambda row: [((row[0], b), n / len(row[1])) for b, n in Counter(row[1]).items()]
    )
    return cells.mapPartitions(sorted)
