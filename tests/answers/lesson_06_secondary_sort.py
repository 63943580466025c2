from collections import defaultdict
from heapq import merge
from itertools import groupby

from course_lib import Job, stable_hash, task


def flip(source, targets):
    return [(target, source) for target in targets]


def flip_into_key(source, targets):
    return [((target, source), None) for target in targets]


def by_first(key, reducers):
    return stable_hash(key[0]) % reducers


@task
def gather(groups):
    for target, edges in groupby((key for key, _ in groups), lambda edge: edge[0]):
        yield target, [source for _, source in edges]


def by_currency_and_day(tag, item):
    yield (item[0], item[1], tag), item[2]


def rates_first(key):
    return key[0], key[1], key[2] != "rates"


@task
def convert(groups):
    for currency, history in groupby(groups, lambda group: group[0][0]):
        rate = None
        for (_, day, tag), numbers in history:
            for number in numbers:
                if tag == "rates":
                    rate = number
                else:
                    yield currency, (day, rate and number * rate)


def with_gaps(flights):
    for plane, own in groupby(flights, lambda flight: flight[0]):
        last = None
        for _, day in own:
            yield plane, (day, None if last is None else day - last)
            last = day


# %% reverse_graph right: sorted lists, merged by a combiner
def merge_lists(target, lists):
    yield target, list(merge(*lists))


reverse_graph = Job(lambda s, ts: [(t, [s]) for t in ts], merge_lists, combiner=merge_lists)

# %% reverse_graph right: a secondary sort
reverse_graph = Job(flip_into_key, gather, partitioner=by_first)

# %% reverse_graph wrong right unsorted: trusts the order of values
reverse_graph = Job(flip, lambda target, sources: [(target, list(sources))])

# %% reverse_graph wrong right sorted-as-text: sorts as text
reverse_graph = Job(flip, lambda target, sources: [(target, sorted(sources, key=str))])

# %% reverse_graph wrong right missing-keys: drops self-loops
reverse_graph = Job(lambda s, ts: [(t, s) for t in ts if t != s], lambda t, ss: [(t, sorted(ss))])


# %% reverse_graph wrong cheap over:busiest_share: one reducer for everything
reverse_graph = Job(flip, lambda t, sources: [(t, sorted(sources))], partitioner=lambda key, n: 0)

# %% reversed_edges right: the source in the key and in the value
reversed_edges = Job(
    lambda source, targets: [((target, source), source) for target in targets],
    lambda key, sources: [(key[0], source) for source in sources],
    partitioner=lambda key, n: key[0] % n,
)

# %% reversed_edges right: the edge as it is, and a sort key
reversed_edges = Job(
    lambda source, targets: [((source, target), None) for target in targets],
    lambda edge, _: [edge[::-1]],
    partitioner=lambda edge, n: stable_hash(edge[1]) % n,
    sort_key=lambda edge: (-edge[1], edge[0]),
)

# %% reversed_edges wrong lawful+cheap whole-key-partitioned: no partitioner
reversed_edges = Job(flip_into_key, lambda key, _: [key])

# %% reversed_edges wrong cheap over:largest_group: sorts in the reducer
reversed_edges = Job(flip, lambda target, sources: [(target, s) for s in sorted(sources)])

# %% reversed_edges wrong right wrong-order: sorts the keys as text
reversed_edges = Job(flip_into_key, lambda key, _: [key], partitioner=by_first, sort_key=str)

# %% reversed_edges wrong right bad-partition: no remainder
reversed_edges = Job(flip_into_key, lambda key, _: [key], partitioner=lambda key, n: key[0])


# %% reverse_graph_by_shuffle right: remembers the previous target
@task
def collect(groups):
    previous, sources = None, []
    for (target, source), _ in groups:
        if sources and target != previous:
            yield previous, sources
            sources = []
        previous = target
        sources.append(source)
    if sources:
        yield previous, sources


reverse_graph_by_shuffle = Job(flip_into_key, collect, partitioner=by_first)


# %% reverse_graph_by_shuffle right: a dict of lists for each reducer
@task
def collect(groups):
    sources = defaultdict(list)
    for (target, source), _ in groups:
        sources[target].append(source)
    return sources.items()


reverse_graph_by_shuffle = Job(flip_into_key, collect, partitioner=by_first)


# %% reverse_graph_by_shuffle wrong right last-not-flushed: forgets the last target
@task
def collect(groups):
    previous, sources = None, []
    for (target, source), _ in groups:
        if sources and target != previous:
            yield previous, sources
            sources = []
        previous = target
        sources.append(source)


reverse_graph_by_shuffle = Job(flip_into_key, collect, partitioner=by_first)


# %% reverse_graph_by_shuffle wrong right empty-list: flushes when there is nothing
@task
def collect(groups):
    previous, sources = None, []
    for (target, source), _ in groups:
        if sources and target != previous:
            yield previous, sources
            sources = []
        previous = target
        sources.append(source)
    yield previous, sources


reverse_graph_by_shuffle = Job(flip_into_key, collect, partitioner=by_first)

# %% reverse_graph_by_shuffle wrong lawful+cheap whole-key-partitioned: no partitioner
reverse_graph_by_shuffle = Job(flip_into_key, gather)

# %% reverse_graph_by_shuffle wrong cheap over:largest_group: sorts in the reducer
reverse_graph_by_shuffle = Job(flip, lambda target, sources: [(target, sorted(sources))])

# %% converted_payments right: a sort key puts rates first
converted_payments = Job(by_currency_and_day, convert, partitioner=by_first, sort_key=rates_first)


# %% converted_payments right: one group for each day
@task
def by_day(groups):
    rates = {}
    for (currency, day), values in groups:
        today = list(values)
        rates.update((currency, n) for tag, n in today if tag == "rates")
        for amount in (n for tag, n in today if tag == "payments"):
            yield currency, (day, amount * rates[currency] if currency in rates else None)


converted_payments = Job(lambda tag, i: [(i[:2], (tag, i[2]))], by_day, partitioner=by_first)

# %% converted_payments wrong right payment-before-rate: tags in alphabetical order
converted_payments = Job(by_currency_and_day, convert, partitioner=by_first)

# %% converted_payments wrong lawful+cheap reducers: no partitioner
converted_payments = Job(by_currency_and_day, convert, sort_key=rates_first)

# %% converted_payments wrong lawful+cheap builtin-hash: partitions by the built-in hash
converted_payments = Job(
    by_currency_and_day, convert, partitioner=lambda key, n: hash(key[0]) % n, sort_key=rates_first
)


# %% converted_payments wrong right state-leaks: keeps the rate for the next currency
@task
def leaky(groups):
    rate = None
    for (currency, day, tag), numbers in groups:
        for number in numbers:
            if tag == "rates":
                rate = number
            else:
                yield currency, (day, rate and number * rate)


converted_payments = Job(by_currency_and_day, leaky, partitioner=by_first, sort_key=rates_first)


# %% converted_payments wrong cheap over:largest_group: sorts each currency in the reducer
def sort_and_convert(currency, values):
    history = sorted(values, key=lambda value: rates_first(value[0]))
    return convert((key, [number]) for key, number in history)


converted_payments = Job(
    lambda tag, i: [(i[0], ((i[0], i[1], tag), i[2]))],
    sort_and_convert,
)


# %% spark_idle_days right: partitionBy, then a sort of each partition
def spark_idle_days(flights, partitions):
    return flights.partitionBy(partitions).mapPartitions(lambda part: with_gaps(sorted(part)))


# %% spark_idle_days right: the day first in the key, and a keyfunc
def spark_idle_days(flights, partitions):
    keyed = flights.keyBy(lambda flight: flight[::-1])
    arranged = keyed.repartitionAndSortWithinPartitions(
        partitions, lambda key: stable_hash(key[1]), keyfunc=lambda key: key[::-1]
    )
    return arranged.values().mapPartitions(with_gaps)


# %% spark_idle_days wrong right whole-key-partitioned: no partition function
def spark_idle_days(flights, partitions):
    arranged = flights.keyBy(tuple).repartitionAndSortWithinPartitions(partitions)
    return arranged.values().mapPartitions(with_gaps)


# %% spark_idle_days wrong right days-unsorted: leaves the day in the value
def spark_idle_days(flights, partitions):
    return flights.repartitionAndSortWithinPartitions(partitions).mapPartitions(with_gaps)


# %% spark_idle_days wrong cheap over:shuffles: groups, then partitions again
def spark_idle_days(flights, partitions):
    found = flights.groupByKey().flatMap(lambda g: with_gaps((g[0], d) for d in sorted(g[1])))
    return found.repartitionAndSortWithinPartitions(partitions)
