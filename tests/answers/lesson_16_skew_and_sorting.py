from bisect import bisect_left, bisect_right
from collections import Counter
from heapq import nlargest, nsmallest
from itertools import product

from course_lib import Job, stable_hash, task


def add_up(key, counts):
    yield key, sum(counts)


def above(threshold):
    return lambda key, counts: [(key, n)] if (n := sum(counts)) > threshold else []


def pair_up(key, values):
    values = list(values)
    names = [x for tag, x in values if tag == "airlines"]
    return [(key[0], two) for two in product(names, (x for t, x in values if t == "flights"))]


def merit(pair):
    return -pair[1], pair[0]


def placed(k):
    return lambda _, pairs: enumerate(nsmallest(k, pairs, merit), 1)


def same(key, value):
    yield key, value


def each(key, values):
    return ((key, value) for value in values)


# %% hot_keys right: a summing combiner
def hot_keys(threshold):
    return Job(lambda key, _: [(key, 1)], above(threshold), combiner=add_up)


# %% hot_keys right: a tally for each task
def hot_keys(threshold):
    return Job(task(lambda records: Counter(key for key, _ in records).items()), above(threshold))


# %% hot_keys wrong lawful+cheap combiner: the combiner filters
def hot_keys(threshold):
    return Job(lambda key, _: [(key, 1)], above(threshold), combiner=above(threshold))


# %% hot_keys wrong cheap over:largest_group_items: no combiner
def hot_keys(threshold):
    return Job(lambda key, _: [(key, 1)], above(threshold))


# %% hot_keys wrong right at-threshold: at least, for more than
def hot_keys(threshold):
    return Job(lambda key, _: [(key, 1)], above(threshold - 1), combiner=add_up)


# %% salted_join right: flights dealt in turn
def salted_join(hot, salts):
    @task
    def deal(records):
        dealt = Counter()
        for tag, (carrier, x) in records:
            ways = salts if carrier in hot else 1
            dealt[carrier] += 1
            for salt in range(ways) if tag == "airlines" else [dealt[carrier] % ways]:
                yield (carrier, salt), (tag, x)

    return Job(deal, pair_up)


# %% salted_join right: a hashed salt, which the partitioner adds
def salted_join(hot, salts):
    def salt(tag, item):
        ways = salts if item[0] in hot else 1
        chosen = range(ways) if tag == "airlines" else [stable_hash(str(item[1])) % ways]
        return [((item[0], n), (tag, item[1])) for n in chosen]

    return Job(salt, pair_up, partitioner=lambda key, n: (stable_hash(key[0]) + key[1]) % n)


# %% salted_join wrong right partner-not-copied: the airline goes to one salt only
def salted_join(hot, salts):
    def salt(tag, item):
        salted = tag == "flights" and item[0] in hot
        yield (item[0], item[1] % salts if salted else 0), (tag, item[1])

    return Job(salt, pair_up)


# %% salted_join wrong cheap over:largest_load: no salt
def salted_join(hot, salts):
    return Job(lambda tag, item: [((item[0],), (tag, item[1]))], pair_up)


# %% salted_join wrong cheap over:shuffle_records: salts every carrier
def salted_join(hot, salts):
    def salt(tag, item):
        chosen = range(salts) if tag == "airlines" else [item[1] % salts]
        return [((item[0], n), (tag, item[1])) for n in chosen]

    return Job(salt, pair_up)


# %% salted_join wrong lawful ignores-salts: always 32 salts
def salted_join(hot, salts):
    def salt(tag, item):
        ways = 32 if item[0] in hot else 1
        chosen = range(ways) if tag == "airlines" else [item[1] % ways]
        return [((item[0], n), (tag, item[1])) for n in chosen]

    return Job(salt, pair_up)


# %% salted_join wrong right salt-in-output: leaves the salt on
def salted_join(hot, salts):
    def salt(tag, item):
        chosen = range(salts) if tag == "airlines" else [item[1] % salts]
        return [((item[0], n), (tag, item[1])) for n in chosen]

    return Job(salt, lambda key, values: pair_up([key], values))


# %% top_k right: a combiner keeps the best
def top_k(k):
    def keep(key, pairs):
        return each(key, nsmallest(k, pairs, merit))

    return Job(lambda name, score: [("all", (name, score))], placed(k), combiner=keep)


# %% top_k right: the shuffle sorts the finalists
def top_k(k):
    @task
    def first(groups):
        finalists = (pair for _, pairs in groups for pair in pairs)
        return zip(range(1, k + 1), finalists, strict=False)

    local = task(lambda records: [(merit(pair), pair) for pair in nsmallest(k, records, merit)])
    return Job(local, first, partitioner=lambda key, n: 0)


# %% top_k wrong cheap over:shuffle_items: sends everything to one key
def top_k(k):
    return Job(lambda name, score: [(0, (name, score))], placed(k))


# %% top_k wrong right ties: names descend
def top_k(k):
    local = task(lambda records: each(0, nlargest(k, records, lambda pair: pair[::-1])))
    return Job(local, placed(k))


# %% top_k wrong lawful+cheap splits: the winners of the tasks never meet
def top_k(k):
    return Job(task(lambda records: placed(k)(None, records)))


# %% total_sort right: split points
def total_sort(sample):
    ranked = sorted(sample)

    def by_range(key, reducers):
        points = [ranked[len(ranked) * n // reducers] for n in range(1, reducers) if ranked]
        return bisect_right(points, key)

    return Job(same, each, partitioner=by_range)


# %% total_sort right: the share of the sample that is below the key
def total_sort(sample):
    def by_share(key, reducers):
        return sum(other <= key for other in sample) * reducers // (len(sample) + 1)

    return Job(same, each, partitioner=by_share)


# %% total_sort wrong lawful+cheap parts-overlap: the default partitioner
def total_sort(sample):
    return Job(same, each)


# %% total_sort wrong cheap over:largest_load: one reducer
def total_sort(sample):
    return Job(same, each, partitioner=lambda key, n: 0)


# %% total_sort wrong cheap over:largest_load: every sampled key is a split point
def total_sort(sample):
    ranked = sorted(sample)
    return Job(same, each, partitioner=lambda key, n: min(bisect_left(ranked, key), n - 1))


# %% total_sort wrong right bad-partition: a key above the whole sample
def total_sort(sample):
    ranked, size = sorted(sample), max(1, len(sample))
    return Job(same, each, partitioner=lambda key, n: bisect_left(ranked, key) * n // size)


# %% total_sort wrong right missing-records: one record for each key
def total_sort(sample):
    return Job(same, lambda key, values: [(key, next(values))], partitioner=lambda key, n: 0)


# %% spark_even_sort right: ties broken by position in the partition
def spark_even_sort(pairs, partitions):
    numbered = pairs.mapPartitions(lambda part: (((p[0], n), p) for n, p in enumerate(part)))
    return numbered.sortByKey(numPartitions=partitions).values()


# %% spark_even_sort right: ties broken by index
def spark_even_sort(pairs, partitions):
    return pairs.zipWithIndex().sortBy(lambda x: (x[0][0], x[1]), True, partitions).keys()


# %% spark_even_sort right: cuts of its own, from a sample that is just within the budget
def spark_even_sort(pairs, partitions):
    keyed = pairs.zipWithUniqueId().map(lambda x: ((x[0][0], x[1]), x[0]))
    sample = sorted(keyed.keys().takeSample(False, 290, 1))
    cuts = [sample[len(sample) * n // partitions] for n in range(1, partitions) if sample]
    place = lambda key: sum(cut <= key for cut in cuts)
    return keyed.repartitionAndSortWithinPartitions(partitions, place).values()


# %% spark_even_sort wrong cheap over:driver_items: takes everything as its sample
def spark_even_sort(pairs, partitions):
    pairs.takeSample(False, 10**6, 1)
    return pairs.zipWithIndex().sortBy(lambda x: (x[0][0], x[1]), True, partitions).keys()


# %% spark_even_sort wrong cheap over:largest_partition: a plain sortByKey
def spark_even_sort(pairs, partitions):
    return pairs.sortByKey(numPartitions=partitions)


# %% spark_even_sort wrong right parts-overlap: sorts within hashed partitions
def spark_even_sort(pairs, partitions):
    return pairs.repartitionAndSortWithinPartitions(partitions)


# %% spark_even_sort wrong cheap over:driver_items: sorts on the driver
def spark_even_sort(pairs, partitions):
    return pairs.context.parallelize(sorted(pairs.collect(), key=lambda p: p[0]), partitions)
