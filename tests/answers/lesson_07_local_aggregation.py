from collections import Counter, namedtuple
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import groupby
from operator import add
from statistics import pvariance, variance

from course_lib import Job, task


def unchanged(key, value):
    yield key, value


def add_values(key, values):
    yield key, sum(values)


def add_columns(key, rows):
    yield key, tuple(map(sum, zip(*rows, strict=True)))


def emit_route(_, flight):
    yield (flight["origin"], flight["dest"]), 1


def at_least(least):
    return lambda key, counts: [(key, n) for n in [sum(counts)] if n >= least]


def average(key, values):
    values = list(values)
    yield key, sum(values) / len(values)


def with_one(key, number):
    yield key, (number, 1)


def divide(key, rows):
    total, n = map(sum, zip(*rows, strict=True))
    yield key, total / n


# %% busy_routes right: a summing combiner
def busy_routes(least):
    return Job(emit_route, at_least(least), combiner=add_values)


# %% busy_routes right: a tally in the mapper
@task
def tally(records):
    return Counter((flight["origin"], flight["dest"]) for _, flight in records).items()


def busy_routes(least):
    return Job(tally, at_least(least))


# %% busy_routes wrong lawful+cheap combiner: the combiner filters on a partial total
def busy_routes(least):
    return Job(emit_route, at_least(least), combiner=at_least(least))


# %% busy_routes wrong lawful+cheap combiner: the reducer counts values
def busy_routes(least):
    def keep(route, ones):
        return [(route, n) for n in [len(list(ones))] if n >= least]

    return Job(emit_route, keep, combiner=add_values)


# %% busy_routes wrong lawful+cheap combiner-key: the combiner keeps only the origin
def busy_routes(least):
    return Job(emit_route, at_least(least), combiner=lambda route, ns: [(route[:1], sum(ns))])


# %% busy_routes wrong right missing-keys: more than, for at least
def busy_routes(least):
    return Job(emit_route, at_least(least + 1), combiner=add_values)


# %% busy_routes wrong cheap over:shuffle_records: no combiner
def busy_routes(least):
    return Job(emit_route, at_least(least))


# %% mean_by_key right: sum and count
mean_by_key = Job(with_one, divide, combiner=add_columns)


# %% mean_by_key right: a weighted mean in a dict
def merge(key, parts):
    mean = n = 0
    for part in parts:
        n += part["n"]
        mean += (part["mean"] - mean) * part["n"] / n
    yield key, {"mean": mean, "n": n}


mean_by_key = Job(
    lambda key, number: [(key, {"mean": number, "n": 1})],
    lambda key, parts: [(key, merged["mean"]) for _, merged in merge(key, parts)],
    combiner=merge,
)


# %% mean_by_key right: accepts numbers and pairs alike
def as_pairs(values):
    return (value if isinstance(value, tuple) else (value, 1) for value in values)


mean_by_key = Job(
    unchanged,
    lambda key, values: divide(key, as_pairs(values)),
    combiner=lambda key, values: add_columns(key, as_pairs(values)),
)

# %% mean_by_key wrong lawful+cheap combiner: a mean of means
mean_by_key = Job(unchanged, average, combiner=average)

# %% mean_by_key wrong lawful+cheap combiner-type: only the combiner makes pairs
mean_by_key = Job(
    unchanged, average, combiner=lambda key, values: add_columns(key, ((v, 1) for v in values))
)

# %% mean_by_key wrong right combiner-required: the reducer expects the combiner's pairs
mean_by_key = Job(
    unchanged, divide, combiner=lambda key, values: add_columns(key, ((v, 1) for v in values))
)


# %% mean_by_key wrong lawful combiner: the combiner counts its values, so cannot run twice
def merge(key, rows):
    rows = list(rows)
    yield key, (sum(total for total, _ in rows), len(rows))


mean_by_key = Job(with_one, divide, combiner=merge)

# %% mean_by_key wrong right second-walk: walks the values twice
mean_by_key = Job(
    with_one,
    lambda key, rows: [(key, sum(t for t, _ in rows) / sum(n for _, n in rows))],
    combiner=add_columns,
)

# %% mean_by_key wrong cheap over:shuffle_items: no combiner
mean_by_key = Job(unchanged, average)

# %% mean_by_key wrong cheap over:shuffle_items: the combiner only joins lists
mean_by_key = Job(
    lambda key, number: [(key, [number])],
    lambda key, lists: average(key, reduce(add, lists)),
    combiner=lambda key, lists: [(key, reduce(add, lists))],
)


# %% mean_by_key wrong cheap over:jobs_without_a_combiner: merges in the mapper alone
@task
def summarise(records):
    totals, counts = Counter(), Counter()
    for key, number in records:
        totals[key] += number
        counts[key] += 1
    return [(key, (totals[key], n)) for key, n in counts.items()]


mean_by_key = Job(summarise, divide)

# %% mean_by_key wrong cheap over:busiest_share: one reducer gets everything
mean_by_key = Job(with_one, divide, combiner=add_columns, partitioner=lambda key, n: 0)


# %% buffered_sum right: evicts the key that has waited longest
def buffered_sum(capacity):
    @task
    def mapper(records):
        held = {}
        for key, number in records:
            held[key] = held.pop(key, 0) + number
            if len(held) > capacity:
                oldest = next(iter(held))
                yield oldest, held.pop(oldest)
        yield from held.items()

    return Job(mapper, add_values)


# %% buffered_sum right: passes new keys through when full
def buffered_sum(capacity):
    @task
    def mapper(records):
        held = Counter()
        for key, number in records:
            if key in held or len(held) < capacity:
                held[key] += number
            else:
                yield key, number
        yield from held.items()

    return Job(mapper, add_values)


# %% buffered_sum right: empties the buffer to make room
def buffered_sum(capacity):
    @task
    def mapper(records):
        held = Counter()
        for key, number in records:
            if key not in held and len(held) == capacity:
                yield from held.items()
                held = Counter()
            held[key] += number
        yield from held.items()

    return Job(mapper, add_values)


# %% buffered_sum wrong right never-flushed: no flush at the end
def buffered_sum(capacity):
    @task
    def mapper(records):
        held = Counter()
        for key, number in records:
            held[key] += number
            if len(held) >= capacity:
                yield from held.items()
                held.clear()

    return Job(mapper, add_values)


# %% buffered_sum wrong right wrong-values: flushes without forgetting
def buffered_sum(capacity):
    @task
    def mapper(records):
        held = Counter()
        for key, number in records:
            held[key] += number
            if len(held) >= capacity:
                yield from held.items()
        yield from held.items()

    return Job(mapper, add_values)


# %% buffered_sum wrong lawful buffer-overflow: ignores the capacity
@task
def mapper(records):
    held = Counter()
    for key, number in records:
        held[key] += number
    yield from held.items()


def buffered_sum(capacity):
    return Job(mapper, add_values)


# %% buffered_sum wrong cheap over:map_output_records: leaves it to a combiner
def buffered_sum(capacity):
    return Job(unchanged, add_values, combiner=add_values)


# %% buffered_sum wrong cheap over:map_output_records: merges only neighbours
@task
def mapper(records):
    for key, same in groupby(records, lambda record: record[0]):
        yield key, sum(number for _, number in same)


def buffered_sum(capacity):
    return Job(mapper, add_values)


# %% variance_by_key right: exact sums of powers
def finish(key, rows):
    n, total, squares = map(sum, zip(*rows, strict=True))
    yield key, float(squares / n - (total / n) ** 2)


variance_by_key = Job(
    lambda key, x: [(key, (1, Fraction(x), Fraction(x) ** 2))], finish, combiner=add_columns
)


# %% variance_by_key right: merges all summaries at once
def merge(key, rows):
    rows = list(rows)
    count = sum(n for n, _, _ in rows)
    mean = sum(n * m for n, m, _ in rows) / count
    yield key, (count, mean, sum(s + n * (m - mean) ** 2 for n, m, s in rows))


variance_by_key = Job(
    lambda key, x: [(key, (1, x, 0))],
    lambda key, rows: [(key, s / n) for _, (n, _, s) in merge(key, rows)],
    combiner=merge,
)


# %% variance_by_key wrong right cancellation: sums of squares in floats
def finish(key, rows):
    n, total, squares = map(sum, zip(*rows, strict=True))
    yield key, squares / n - (total / n) ** 2


variance_by_key = Job(lambda key, x: [(key, (1, x, x * x))], finish, combiner=add_columns)

# %% variance_by_key wrong right sample-variance: divides by n - 1
variance_by_key = Job(
    unchanged, lambda key, xs: [(key, variance(xs) if len(xs := list(xs)) > 1 else 0)]
)


# %% variance_by_key wrong lawful+cheap combiner: forgets the spread inside each summary
def merge(key, rows):
    rows = list(rows)
    count = sum(n for n, _, _ in rows)
    mean = sum(n * m for n, m, _ in rows) / count
    yield key, (count, mean, sum(n * (m - mean) ** 2 for n, m, _ in rows))


variance_by_key = Job(
    lambda key, x: [(key, (1, x, 0))],
    lambda key, rows: [(key, s / n) for _, (n, _, s) in merge(key, rows)],
    combiner=merge,
)

# %% variance_by_key wrong cheap over:shuffle_items: every number goes to the reducer
variance_by_key = Job(unchanged, lambda key, xs: [(key, pvariance(list(xs)))])


# %% spark_mean_by_key right: reduceByKey on pairs
def spark_mean_by_key(pairs):
    summed = pairs.mapValues(lambda x: (x, 1)).reduceByKey(lambda a, b: tuple(map(add, a, b)))
    return summed.mapValues(lambda row: row[0] / row[1])


# %% spark_mean_by_key right: Spark's own StatCounter
def spark_mean_by_key(pairs):
    from pyspark.statcounter import StatCounter

    summed = pairs.aggregateByKey(StatCounter(), StatCounter.merge, StatCounter.mergeStats)
    return summed.mapValues(StatCounter.mean)


# %% spark_mean_by_key right: a dataclass of the notebook's own
@dataclass
class Summary:
    total: float
    count: int

    def __add__(self, other):
        return Summary(self.total + other.total, self.count + other.count)


def spark_mean_by_key(pairs):
    summed = pairs.mapValues(lambda x: Summary(x, 1)).reduceByKey(add)
    return summed.mapValues(lambda one: one.total / one.count)


# %% spark_mean_by_key wrong cheap over:shuffle_bytes: every number in a named tuple
Reading = namedtuple("Reading", "value")


def spark_mean_by_key(pairs):
    grouped = pairs.mapValues(Reading).groupByKey()
    return grouped.mapValues(lambda found: sum(one.value for one in found) / len(found))


# %% spark_mean_by_key wrong right not-associative: averages two at a time
def spark_mean_by_key(pairs):
    return pairs.reduceByKey(lambda a, b: (a + b) / 2)


# %% spark_mean_by_key wrong lawful+cheap partitioning: a merge counts as one number
def spark_mean_by_key(pairs):
    summed = pairs.aggregateByKey(
        (0, 0), lambda s, x: (s[0] + x, s[1] + 1), lambda s, t: (s[0] + t[0], s[1] + 1)
    )
    return summed.mapValues(lambda row: row[0] / row[1])


# %% spark_mean_by_key wrong cheap over:shuffle_bytes: groupByKey
def spark_mean_by_key(pairs):
    return pairs.groupByKey().mapValues(lambda xs: sum(xs) / len(xs))


# %% spark_mean_by_key wrong cheap over:driver_items: collect, then parallelize
def spark_mean_by_key(pairs):
    rows = pairs.groupByKey().mapValues(list).collect()
    return pairs.context.parallelize([(key, sum(xs) / len(xs)) for key, xs in rows])


# %% spark_mean_by_key wrong cheap over:driver_items: collects by way of a DataFrame
def spark_mean_by_key(pairs):
    rows = [] if pairs.isEmpty() else pairs.mapValues(float).toDF().collect()
    means = [mean for k in dict(rows) for mean in average(k, (x for key, x in rows if key == k))]
    return pairs.context.parallelize(means, 4)
