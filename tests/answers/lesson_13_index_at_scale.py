from collections import Counter
from itertools import groupby, islice, pairwise
from operator import add

from course_lib import Job, stable_hash, task, words


def add_values(key, values):
    yield key, sum(values)


def votes(_, text):
    return [(term, 1) for term in set(words(text))]


def over(most):
    return lambda term, counts: [(term, n)] if (n := sum(counts)) > most else []


def by_url(tag, item):
    yield (item[1], (tag, item[0])) if tag == "pages" else (item[0], (tag, item[1]))


def compound(number, text):
    return [((term, number), n) for term, n in Counter(words(text)).items()]


def by_term(key, reducers):
    return stable_hash(key[0]) % reducers


@task
def gather(groups):
    for term, found in groupby(groups, lambda group: group[0][0]):
        yield term, [(int(key[1]), sum(values)) for key, values in found]


def gaps(ids):
    return [b - a for a, b in pairwise([0, *ids])]


def numbered(texts):
    return texts.zipWithIndex().flatMap(lambda pair: compound(pair[1], pair[0]))


def term_hash(key):
    return stable_hash(key[0])


# %% stop_words right: a summing combiner
def stop_words(most):
    return Job(votes, over(most), combiner=add_values)


# %% stop_words right: a tally in the mapper
def stop_words(most):
    tally = task(lambda docs: Counter(t for _, text in docs for t in set(words(text))).items())
    return Job(tally, over(most))


# %% stop_words wrong right occurrences: counts every occurrence
def stop_words(most):
    return Job(lambda _, text: [(t, 1) for t in words(text)], over(most), combiner=add_values)


# %% stop_words wrong lawful+cheap combiner: the combiner filters a partial total
def stop_words(most):
    return Job(votes, over(most), combiner=over(most))


# %% stop_words wrong lawful+cheap combiner: counts values under a summing combiner
def stop_words(most):
    return Job(votes, lambda t, ones: over(most)(t, (1 for _ in ones)), combiner=add_values)


# %% stop_words wrong right extra-keys: keeps a term at the limit
def stop_words(most):
    return Job(votes, over(most - 1), combiner=add_values)


# %% stop_words wrong cheap over:shuffle_records: no combiner
def stop_words(most):
    return Job(votes, over(most))


# %% page_table right: a dict by tag
def join(url, values):
    found = dict(values)
    return [(found["pages"], (url, found.get("ranks", 0.0)))] if "pages" in found else []


page_table = Job(by_url, join)


# %% page_table right: the rank is sorted before its page
@task
def stream(groups):
    ranked = None, 0
    for (url, is_page), values in groups:
        if is_page:
            yield next(values), (url, ranked[1] if ranked[0] == url else 0)
        else:
            ranked = url, next(values)


page_table = Job(
    lambda tag, item: [((url, tag == "pages"), v) for url, (_, v) in by_url(tag, item)],
    stream,
    partitioner=by_term,
)


# %% page_table right: an id is told from a rank by its type
def join(url, values):
    found = {type(value): value for _, value in values}
    return [(found[int], [url, found.get(float, 0)])] if int in found else []


page_table = Job(by_url, join)


# %% page_table wrong right missing-keys: an inner join
def join(url, values):
    found = dict(values)
    return [(found["pages"], (url, found["ranks"]))] if len(found) == 2 else []


page_table = Job(by_url, join)


# %% page_table wrong right missing-keys: takes id 0 for no page
def join(url, values):
    found = dict(values)
    return [(found["pages"], (url, found.get("ranks", 0.0)))] if found.get("pages") else []


page_table = Job(by_url, join)


# %% page_table wrong right wrong-values: expects the rank first
def join(url, values):
    rank = 0.0
    for tag, value in values:
        if tag == "ranks":
            rank = value
        else:
            yield value, (url, rank)


page_table = Job(by_url, join)

# %% by_initial right: by character code
by_initial = Job(
    votes, add_values, partitioner=lambda t, _: ord(t[0]) - 97 if "a" <= t[0] <= "z" else 26
)

# %% by_initial right: by a table, counting distinct ids
homes = {letter: n for n, letter in enumerate("abcdefghijklmnopqrstuvwxyz")}
by_initial = Job(
    lambda number, text: [(term, number) for term in words(text)],
    lambda term, numbers: [(term, len(set(numbers)))],
    partitioner=lambda term, n: homes.get(term[0], n - 1),
)

# %% by_initial wrong right wrong-part: no partitioner
by_initial = Job(votes, add_values)

# %% by_initial wrong right bad-partition: trusts isalpha
by_initial = Job(
    votes, add_values, partitioner=lambda t, _: ord(t[0]) - 97 if t[0].isalpha() else 26
)

# %% by_initial wrong right wrong-part: compares the whole term with z
by_initial = Job(
    votes, add_values, partitioner=lambda t, _: ord(t[0]) - 97 if "a" <= t <= "z" else 26
)

# %% postings right: groupby
postings = Job(compound, gather, partitioner=by_term)

# %% postings right: ones under a combiner, parted by first letter
postings = Job(
    lambda number, text: [((term, number), 1) for term in words(text)],
    gather,
    combiner=add_values,
    partitioner=lambda key, n: ord(key[0][0]) % n,
)


# %% postings right: the previous term is remembered, and all is in the key
@task
def remember(groups):
    previous, found = None, []
    for (term, number, n), _ in groups:
        if found and term != previous:
            yield previous, found
            found.clear()
        previous = term
        found.append((number, n))
    if found:
        yield previous, found


postings = Job(
    lambda number, text: [((*key, n), None) for key, n in compound(number, text)],
    remember,
    partitioner=by_term,
)

# %% postings wrong cheap over:largest_group: sorts in the reducer
postings = Job(
    lambda number, text: [(term, (number, n)) for (term, _), n in compound(number, text)],
    lambda term, found: [(term, sorted(found))],
)

# %% postings wrong right wrong-values: trusts the order of values
postings = Job(
    lambda number, text: [(term, (number, n)) for (term, _), n in compound(number, text)],
    lambda term, found: [(term, list(found))],
)

# %% postings wrong lawful+cheap scattered-term: partitions the whole key
postings = Job(compound, gather)

# %% postings wrong lawful+cheap scattered-term: partitions by the built-in hash
postings = Job(compound, gather, partitioner=lambda key, n: hash(key[0]) % n)

# %% postings wrong cheap over:busiest_share: one reducer for all terms
postings = Job(compound, gather, partitioner=lambda key, n: 0)

# %% postings wrong right ids-as-text: ids as text
postings = Job(lambda number, text: compound(str(number), text), gather, partitioner=by_term)


# %% postings wrong right last-term: never flushes the last term
@task
def forget(groups):
    previous, found = None, []
    for (term, number), values in groups:
        if found and term != previous:
            yield previous, found
            found = []
        previous = term
        found.append((number, sum(values)))


postings = Job(compound, forget, partitioner=by_term)


# %% postings wrong right empty-partition: always flushes at the end
@task
def always(groups):
    previous, found = None, []
    for (term, number), values in groups:
        if found and term != previous:
            yield previous, found
            found = []
        previous = term
        found.append((number, sum(values)))
    yield previous, found


postings = Job(compound, always, partitioner=by_term)


# %% gap_runs right: islice
def gap_runs(size):
    @task
    def runs(groups):
        for term, keys in groupby((key for key, _ in groups), lambda key: key[0]):
            while ids := [number for _, number in islice(keys, size)]:
                yield term, gaps(ids)

    return Job(compound, runs, partitioner=by_term)


# %% gap_runs right: a run is put out when the next begins
def gap_runs(size):
    @task
    def runs(groups):
        previous, ids = None, []
        for (term, number), _ in groups:
            if ids and (term != previous or len(ids) == size):
                yield previous, gaps(ids)
                ids = []
            previous = term
            ids.append(number)
        if ids:
            yield previous, gaps(ids)

    return Job(compound, runs, partitioner=by_term)


# %% gap_runs wrong cheap over:groups_read_between_outputs: gathers the list, then cuts it
def gap_runs(size):
    @task
    def runs(groups):
        for term, found in gather(groups):
            for start in range(0, len(found), size):
                yield term, gaps([number for number, _ in found[start : start + size]])

    return Job(compound, runs, partitioner=by_term)


# %% gap_runs wrong right wrong-values: later runs begin with a gap
def gap_runs(size):
    @task
    def runs(groups):
        for term, found in gather(groups):
            steps = gaps([number for number, _ in found])
            yield from ((term, steps[n : n + size]) for n in range(0, len(steps), size))

    return Job(compound, runs, partitioner=by_term)


# %% gap_runs wrong right missing-keys: drops a short last run
def gap_runs(size):
    @task
    def runs(groups):
        for term, keys in groupby((key for key, _ in groups), lambda key: key[0]):
            while len(ids := [number for _, number in islice(keys, size)]) == size:
                yield term, gaps(ids)

    return Job(compound, runs, partitioner=by_term)


# %% spark_postings right: the shuffle sorts
def spark_postings(texts, partitions):
    return numbered(texts).repartitionAndSortWithinPartitions(partitions, term_hash)


# %% spark_postings right: ones, reduced by term, then sorted in each partition
def spark_postings(texts, partitions):
    ones = texts.zipWithIndex().flatMap(lambda p: [((term, p[1]), 1) for term in words(p[0])])
    return ones.reduceByKey(add, partitions, term_hash).mapPartitions(sorted)


# %% spark_postings wrong lawful scattered-term: partitions the whole key
def spark_postings(texts, partitions):
    return numbered(texts).repartitionAndSortWithinPartitions(partitions)


# %% spark_postings wrong lawful partition-count: always four partitions
def spark_postings(texts, partitions):
    return numbered(texts).repartitionAndSortWithinPartitions(4, term_hash)


# %% spark_postings wrong lawful unsorted-partition: partitions without sorting
def spark_postings(texts, partitions):
    return numbered(texts).partitionBy(partitions, term_hash)


# %% spark_postings wrong lawful+cheap partitioning: ids that depend on the partitions
def spark_postings(texts, partitions):
    pairs = texts.zipWithUniqueId().flatMap(lambda pair: compound(pair[1], pair[0]))
    return pairs.repartitionAndSortWithinPartitions(partitions, term_hash)


# %% spark_postings wrong cheap over:driver_items: numbers the texts on the driver
def spark_postings(texts, partitions):
    pairs = texts.context.parallelize(enumerate(texts.collect())).flatMap(lambda p: compound(*p))
    return pairs.repartitionAndSortWithinPartitions(partitions, term_hash)
