from functools import cache
from operator import add, or_


def tidy(targets):
    return sorted(set(targets))


def shares(joined):
    targets, rank = joined
    return [(target, rank / len(targets)) for target in targets]


def damped(total):
    return 0.15 + 0.85 * total


def by_map(pairs, function):
    return pairs.map(lambda pair: (pair[0], function(pair[1])))


def by_map_values(pairs, function):
    return pairs.mapValues(function)


def iterate(links, iterations, revalue=by_map_values, partitions=None):
    ranks = revalue(links, lambda _: 1.0)
    for _ in range(iterations):
        sent = links.join(ranks).values().flatMap(shares)
        ranks = revalue(sent.reduceByKey(add, partitions), damped)
    return ranks


def iterate_here(edges, iterations):
    edges = set(edges)
    links = {page: [t for s, t in edges if s == page] for page, _ in edges}
    ranks = dict.fromkeys(links, 1.0)
    for _ in range(iterations):
        sent = [share for page in links for share in shares((links[page], ranks[page]))]
        ranks = {page: damped(sum(s for t, s in sent if t == page)) for page in links}
    return list(ranks.items())


def planned(lines, keeps=("mapValues",), merge=or_):
    """For each name: its partitions, its partitioner, and the shuffles behind it."""
    made = {}
    for name, call, inputs, wanted in lines:
        size, partitioner, behind = made[inputs[0]] if inputs else (wanted, None, set())
        if call == "join":
            other = made[inputs[1]]
            behind = merge(behind, other[2])
            if partitioner is None or partitioner != other[1]:
                size, partitioner = size + other[0], None
        if call in ("join", "reduceByKey"):
            size = wanted or size
            partitioner, behind = size, behind if partitioner == size else behind | {name}
        elif call not in keeps:
            partitioner = None
        made[name] = size, partitioner, behind
    return made


def of_last(made):
    size, _, behind = list(made.values())[-1]
    return len(behind) + 1, size


def counts(edges, end, partitions):
    return edges.map(lambda edge: (edge[end], 1)).reduceByKey(add, partitions)


def zeros(both):
    return both[0] or 0, both[1] or 0


def every_page(edges):
    return edges.flatMap(lambda e: [(e[0], {e[1]}), (e[1], set())]).reduceByKey(or_).cache()


def converge(edges, alpha, tolerance, join="leftOuterJoin", spread=1, revalue=by_map_values):
    links = every_page(edges)
    size = links.count()
    ranks = revalue(links, lambda _: 1 / size)
    while True:
        joined = links.join(ranks).values()
        lost = spread * joined.filter(lambda both: not both[0]).values().sum()
        base = (alpha + (1 - alpha) * lost) / size
        got = getattr(links, join)(joined.flatMap(shares).reduceByKey(add))
        old, ranks = ranks, revalue(got, lambda b: base + (1 - alpha) * (b[1] or 0)).cache()
        if old.join(ranks).values().map(lambda both: abs(both[0] - both[1])).sum() < tolerance:
            return ranks


# %% spark_adjacency right: grouped, then tidied
spark_adjacency = lambda edges, partitions: edges.groupByKey(partitions).mapValues(tidy)


# %% spark_adjacency right: partitioned first, then sets are merged in place
def spark_adjacency(edges, partitions):
    placed = edges.partitionBy(partitions)
    return placed.mapValues(lambda target: {target}).reduceByKey(or_).mapValues(sorted)


# %% spark_adjacency wrong right wrong-values: keeps repeats
spark_adjacency = lambda edges, partitions: edges.groupByKey(partitions).mapValues(sorted)

# %% spark_adjacency wrong lawful no-partitioner: ends with map
spark_adjacency = lambda edges, partitions: by_map(edges.groupByKey(partitions), tidy)

# %% spark_adjacency wrong lawful partition-count: ignores the number
spark_adjacency = lambda edges, partitions: edges.groupByKey().mapValues(tidy)

# %% spark_adjacency wrong cheap over:shuffles: distinct first
spark_adjacency = lambda edges, n: edges.distinct().groupByKey(n).mapValues(sorted)

# %% count_stages right: down the lines
count_stages = lambda lines: of_last(planned(lines))


# %% count_stages right: back from the last line
def count_stages(lines):
    program, shuffles = {name: rest for name, *rest in lines}, set()

    @cache
    def layout(name):
        call, inputs, wanted = program[name]
        if call == "read":
            return wanted, False
        sides = [layout(one) for one in inputs]
        together = sides[0][1] and sides[0] == sides[-1]
        size = sides[0][0] if together else sum(n for n, _ in sides)
        if call.startswith("map"):
            return size, together and call != "map"
        if not together or (wanted or size) != size:
            shuffles.add(name)
        return wanted or size, True

    size, _ = layout(lines[-1][0])
    return 1 + len(shuffles), size


# %% count_stages wrong right wrong-values: map keeps the partitioner
count_stages = lambda lines: of_last(planned(lines, keeps=("map", "mapValues")))


# %% count_stages wrong right wrong-values: counts a shared shuffle twice
def count_stages(lines):
    return of_last(planned(lines, merge=lambda a, b: a | {(name,) for name in b}))


# %% count_stages wrong right wrong-values: counts shuffles that nothing needs
def count_stages(lines):
    made = planned(lines)
    return 1 + len(set().union(*(behind for *_, behind in made.values()))), of_last(made)[1]


# %% spark_pagerank_copartitioned right: distinct, groupByKey and mapValues
def spark_pagerank_copartitioned(edges, iterations):
    return iterate(edges.distinct().groupByKey().cache(), iterations)


# %% spark_pagerank_copartitioned right: its own number of partitions, and no cache
def spark_pagerank_copartitioned(edges, iterations):
    return iterate(edges.groupByKey(2).mapValues(set), iterations, partitions=2)


# %% spark_pagerank_copartitioned right: no join, as the graph is passed along
def spark_pagerank_copartitioned(edges, iterations):
    def send(record):
        return [(record[0], (record[1][0], 0)), *((t, ([], s)) for t, s in shares(record[1]))]

    pages = edges.groupByKey().mapValues(lambda targets: (tidy(targets), 1))
    for _ in range(iterations):
        pages = pages.flatMap(send).reduceByKey(lambda a, b: (a[0] + b[0], a[1] + b[1]))
        pages = by_map(pages, lambda value: (value[0], damped(value[1])))
    return pages.mapValues(lambda value: value[1])


# %% spark_pagerank_copartitioned wrong cheap over:stages: map drops the partitioner
def spark_pagerank_copartitioned(edges, iterations):
    return iterate(edges.distinct().groupByKey().cache(), iterations, by_map)


# %% spark_pagerank_copartitioned wrong cheap over:stages: only suits two partitions
def spark_pagerank_copartitioned(edges, iterations):
    return iterate(edges.distinct().groupByKey(), iterations, partitions=2)


# %% spark_pagerank_copartitioned wrong right repeated-links: keeps repeats
spark_pagerank_copartitioned = lambda edges, iterations: iterate(edges.groupByKey(), iterations)


# %% spark_pagerank_copartitioned wrong right wrong-values: damps inside reduceByKey
def spark_pagerank_copartitioned(edges, iterations):
    links = edges.groupByKey().mapValues(set)
    ranks = links.mapValues(lambda _: 1.0)
    for _ in range(iterations):
        ranks = links.join(ranks).values().flatMap(shares).reduceByKey(lambda a, b: damped(a + b))
    return ranks


# %% spark_pagerank_copartitioned wrong cheap over:driver_items: collect, then parallelize
def spark_pagerank_copartitioned(edges, iterations):
    return edges.context.parallelize(iterate_here(edges.collect(), iterations))


# %% spark_pagerank_copartitioned wrong cheap over:busiest_share: one task does it all
def spark_pagerank_copartitioned(edges, iterations):
    return edges.coalesce(1).mapPartitions(lambda whole: iterate_here(whole, iterations))


# %% spark_degrees right: a free outer join
spark_degrees = lambda es, n: counts(es, 1, n).fullOuterJoin(counts(es, 0, n)).mapValues(zeros)


# %% spark_degrees right: one shuffle of pairs
def spark_degrees(edges, partitions):
    ends = edges.flatMap(lambda edge: [(edge[0], (0, 1)), (edge[1], (1, 0))])
    return ends.reduceByKey(lambda a, b: (a[0] + b[0], a[1] + b[1]), partitions)


# %% spark_degrees wrong right pages-vanish: an inner join
spark_degrees = lambda edges, n: counts(edges, 1, n).join(counts(edges, 0, n))

# %% spark_degrees wrong right wrong-values: leaves None
spark_degrees = lambda edges, n: counts(edges, 1, n).fullOuterJoin(counts(edges, 0, n))


# %% spark_degrees wrong cheap over:shuffles: only the join is told the number
def spark_degrees(edges, n):
    return counts(edges, 1, None).fullOuterJoin(counts(edges, 0, None), n).mapValues(zeros)


# %% spark_degrees wrong cheap over:shuffle_bytes: cogroup
def spark_degrees(edges, n):
    grouped = edges.map(lambda edge: edge[::-1]).cogroup(edges, n)
    return grouped.mapValues(lambda both: (len(both[0]), len(both[1])))


# %% spark_pagerank_converged right: co-partitioned joins
spark_pagerank_converged = converge


# %% spark_pagerank_converged right: one RDD of state, checkpointed, and one action a step
def spark_pagerank_converged(edges, alpha, tolerance):
    links = every_page(edges)
    size = links.count()
    state = links.mapValues(lambda targets: (targets, 1 / size, tolerance))

    def advance(state, lost):
        def update(both):
            ((targets, old, _),), got = both
            new = (alpha + (1 - alpha) * lost) / size + (1 - alpha) * sum(got)
            return targets, new, abs(new - old)

        sent = state.values().flatMap(lambda value: shares(value[:2])).reduceByKey(add)
        return state.cogroup(sent).mapValues(update)

    while True:
        totals = state.values().map(lambda value: (0 if value[0] else value[1], value[2]))
        lost, change = totals.fold((0, 0), lambda a, b: (a[0] + b[0], a[1] + b[1]))
        if change < tolerance:
            return state.mapValues(lambda value: value[1])
        state = advance(state, lost)
        state.cache().localCheckpoint()


# %% spark_pagerank_converged wrong right pages-vanish: an inner join
spark_pagerank_converged = lambda edges, alpha, tol: converge(edges, alpha, tol, join="join")

# %% spark_pagerank_converged wrong right dangling-lost: drops the dangling rank
spark_pagerank_converged = lambda edges, alpha, tol: converge(edges, alpha, tol, spread=0)

# %% spark_pagerank_converged wrong right wrong-step: always one step
spark_pagerank_converged = lambda edges, alpha, _: converge(edges, alpha, 3)


# %% spark_pagerank_converged wrong cheap over:shuffles: forgets the partitioner in each step
def spark_pagerank_converged(edges, alpha, tolerance):
    size = edges.getNumPartitions()
    return converge(edges, alpha, tolerance, revalue=lambda r, f: by_map(r, f).partitionBy(size))


# %% spark_pagerank_converged wrong right never-stops: no change is under a tolerance of zero
spark_pagerank_converged = lambda edges, alpha, _: converge(edges, alpha, 0)
