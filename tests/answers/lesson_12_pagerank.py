import json
from collections import Counter
from functools import partial
from operator import add

import networkx

from course_lib import Job, count, run, tagged, task


def send(page, value):
    rank, targets = value
    yield page, targets
    for target in targets:
        yield target, rank / len(targets)


def send_shares(page, value):
    return list(send(page, value))[1:]


def receive(page, messages, base=0.0, scale=1.0):
    messages = list(messages)
    (targets,) = [m for m in messages if isinstance(m, list)]
    yield page, (base + scale * sum(m for m in messages if not isinstance(m, list)), targets)


def merge(page, messages):
    messages = list(messages)
    yield from ((page, m) for m in messages if isinstance(m, list))
    if shares := [m for m in messages if not isinstance(m, list)]:
        yield page, sum(shares)


def add_values(key, values):
    yield key, sum(values)


def stranded(pages):
    return sum(rank for rank, targets in pages.values() if not targets)


def step(pages, alpha, spread=1):
    base = (alpha + spread * (1 - alpha) * stranded(pages)) / len(pages)
    return dict(run(Job(send, partial(receive, base=base, scale=1 - alpha)), pages.items()))


def gaps(old, new):
    return [abs(old[page][0] - new[page][0]) for page in new]


def iterate(graph, advance, tolerance, norm=sum, most=10**6):
    pages = {page: (1 / len(graph), targets) for page, targets in graph.items()}
    for _ in range(most):
        old, pages = pages, advance(pages)
        if norm(gaps(old, pages)) < tolerance:
            break
    return {page: rank for page, (rank, _) in pages.items()}


def finished(pages, alpha, got):
    base = (alpha + (1 - alpha) * stranded(pages)) / len(pages)
    return {page: (base + (1 - alpha) * got.get(page, 0), ts) for page, (_, ts) in pages.items()}


def shares_here(pages):
    return [share for record in pages.items() for share in send_shares(*record)]


def step_by_sums(pages, alpha):
    summing = Job(lambda page, share: [(page, share)], add_values)
    return finished(pages, alpha, dict(run(summing, shares_here(pages))))


def step_by_matrix(pages, alpha):
    matrix = [((t, page), 1 / len(ts)) for page, (_, ts) in pages.items() for t in ts]
    multiply = Job(lambda at, weight: [(at[0], weight * pages[at[1]][0])], add_values)
    return finished(pages, alpha, dict(run(multiply, matrix)))


def added_here(shares):
    got = Counter()
    for page, share in shares:
        got[page] += share
    return got


def step_here(pages, alpha):
    return finished(pages, alpha, added_here(shares_here(pages)))


def step_to_all(pages, alpha):
    names = list(pages)

    def send_to_all(page, value):
        yield page, value[1]
        yield from send_shares(page, (value[0], value[1] or names))

    reducer = partial(receive, base=alpha / len(pages), scale=1 - alpha)
    return dict(run(Job(send_to_all, reducer), pages.items()))


def step_home(pages, alpha, chances, dangling_chances):
    lost = stranded(pages)

    def land(page, messages):
        base = alpha * chances.get(page, 0) + (1 - alpha) * lost * dangling_chances.get(page, 0)
        return receive(page, messages, base, 1 - alpha)

    return dict(run(Job(send, land, combiner=merge), pages.items()))


def scaled(weights):
    return {page: weight / sum(weights.values()) for page, weight in weights.items()}


def spark_base(pages, alpha):
    lost = pages.values().filter(lambda value: not value[1]).keys().sum()
    return (alpha + (1 - alpha) * lost) / pages.count()


def with_zero(record):
    return [(record[0], 0.0), *send_shares(*record)]


# %% follow_links right: told apart by type, with a combiner
follow_links = Job(send, receive, combiner=merge)


# %% follow_links right: one shape for both messages
def send_alike(page, value):
    return [(page, (0, value[1])), *((t, (share, [])) for t, share in send_shares(page, value))]


def add_alike(page, messages):
    shares, lists = zip(*messages, strict=True)
    yield page, (sum(shares), max(lists))


follow_links = Job(send_alike, add_alike, combiner=add_alike)

# %% follow_links wrong right pages-vanish: yields only pages that received something
follow_links = Job(send, lambda page, ms: [out for out in receive(page, ms) if out[1][0]])

# %% follow_links wrong right wrong-values: does not divide the rank
follow_links = Job(lambda page, v: [(page, v[1]), *((t, v[0]) for t in v[1])], receive)

# %% follow_links wrong right wrong-values: does not pass the graph along
follow_links = Job(lambda *record: with_zero(record), lambda page, ms: [(page, (sum(ms), []))])


# %% follow_links wrong right second-walk: walks the messages twice
def receive_twice(page, messages):
    targets = [m for m in messages if isinstance(m, list)]
    yield page, (sum(m for m in messages if isinstance(m, float)), targets[0])


follow_links = Job(send, receive_twice)

# %% follow_links wrong lawful+cheap combiner-type: the reducer serves as combiner
follow_links = Job(send, receive, combiner=receive)


# %% follow_links wrong cheap over:shuffle_records: sends the targets along with every share
def send_often(page, value):
    for message in send_shares(page, value):
        yield from (message, (page, value[1]))


def receive_any(page, messages):
    messages = list(messages)
    targets = next(m for m in messages if isinstance(m, list))
    yield page, (sum(m for m in messages if isinstance(m, float)), targets)


follow_links = Job(send_often, receive_any)

# %% pagerank_step right: the driver totals the dangling rank
pagerank_step = step


# %% pagerank_step right: a second job hands out whatever went missing
def pagerank_step(pages, alpha):
    moved = run(Job(send, partial(receive, scale=1 - alpha)), pages.items())
    each = (1 - sum(rank for _, (rank, _) in moved)) / len(pages)
    return dict(run(Job(lambda page, value: [(page, (value[0] + each, value[1]))]), moved))


# %% pagerank_step right: a matrix of links times the broadcast ranks
pagerank_step = step_by_matrix


# %% pagerank_step right: one job makes the shares, and a second adds them up
def pagerank_step(pages, alpha):
    shares = list(run(Job(send_shares), pages.items()))
    return finished(pages, alpha, dict(run(Job(lambda *share: [share], add_values), shares)))


# %% pagerank_step wrong right dangling-lost: drops the dangling rank
pagerank_step = partial(step, spread=0)

# %% pagerank_step wrong right alpha-swapped: takes alpha as the damping
pagerank_step = lambda pages, alpha: step(pages, 1 - alpha)


# %% pagerank_step wrong right pages-vanish: sends shares only
def pagerank_step(pages, alpha):
    base = (alpha + (1 - alpha) * stranded(pages)) / len(pages)
    got = run(Job(send_shares, add_values), pages.items())
    return {page: (base + (1 - alpha) * total, pages[page][1]) for page, total in got}


# %% pagerank_step wrong right no-job: runs no job
pagerank_step = step_here

# %% pagerank_step wrong cheap over:shuffle_records: a dangling page writes to every page
pagerank_step = step_to_all

# %% pagerank_step wrong cheap over:shares_made_on_the_driver: the job only adds up
pagerank_step = step_by_sums


# %% pagerank_step wrong cheap over:steps_done_on_the_driver: the driver adds up the shares
def pagerank_step(pages, alpha):
    return finished(pages, alpha, added_here(run(Job(send_shares), pages.items())))


# %% pagerank right: one job for each step
pagerank = lambda graph, alpha, tolerance: iterate(graph, partial(step, alpha=alpha), tolerance)


# %% pagerank right: five jobs for each step, with totals under one key
def pagerank(graph, alpha, tolerance):
    size = len(graph)
    pages = [(page, (1 / size, targets)) for page, targets in graph.items()]
    while True:
        totals = Job(lambda _, value: [("lost", 0 if value[1] else value[0])], add_values)
        base = (alpha + (1 - alpha) * dict(run(totals, pages))["lost"]) / size
        jump = Job(lambda page, value: [(page, (base + (1 - alpha) * value[0], value[1]))])
        new = run([Job(send, receive), jump], pages)
        signed = Job(lambda tag, r: [(r[0], r[1][0] * (1 if tag == "new" else -1))], add_values)
        change = Job(lambda _, gap: [("change", abs(gap))], add_values)
        if dict(run([signed, change], tagged(new=new, old=pages)))["change"] < tolerance:
            return {page: rank for page, (rank, _) in pages}
        pages = new


# %% pagerank right: a map-only job pulls from broadcast ranks
def pagerank(graph, alpha, tolerance):
    turn = Job(lambda page, ts: [(t, (page, len(ts))) for t in ts], lambda t, s: [(t, list(s))])
    sources = run(turn, graph.items())
    ranks = dict.fromkeys(graph, 1 / len(graph))
    while True:
        got = dict(run(Job(lambda page, ss: [(page, sum(ranks[s] / n for s, n in ss))]), sources))
        base = (1 - (1 - alpha) * sum(got.values())) / len(graph)
        old, ranks = ranks, {page: base + (1 - alpha) * got.get(page, 0) for page in graph}
        if sum(abs(old[page] - ranks[page]) for page in graph) < tolerance:
            return ranks


# %% pagerank right: in-mapper combining, and a counter for the dangling rank
@task
def tally(records):
    got = Counter()
    for page, (rank, targets) in records:
        count("lost", 0 if targets else rank)
        got.update(dict(with_zero((page, (rank, targets)))))
    return got.items()


def pagerank(graph, alpha, tolerance):
    def advance(pages):
        result = run(Job(tally, add_values), pages.items())
        base = (alpha + (1 - alpha) * result.counters["lost"]) / len(graph)
        return {page: (base + (1 - alpha) * got, graph[page]) for page, got in result}

    return iterate(graph, advance, tolerance)


# %% pagerank right: a dangling page writes to every page
def pagerank(graph, alpha, tolerance):
    return iterate(graph, partial(step_to_all, alpha=alpha), tolerance)


# %% pagerank right: a matrix of links times the broadcast ranks
def pagerank(graph, alpha, tolerance):
    return iterate(graph, partial(step_by_matrix, alpha=alpha), tolerance)


# %% pagerank right: a join of the links with the ranks, and then a sum
def pagerank(graph, alpha, tolerance):
    links = [(page, target) for page, targets in graph.items() for target in targets]

    def divide(page, values):
        values = list(values)
        (rank,) = [x for tag, x in values if tag == "ranks"]
        return [(x, rank / (len(values) - 1)) for tag, x in values if tag == "links"]

    join = Job(lambda tag, pair: [(pair[0], (tag, pair[1]))], divide)

    def advance(pages):
        both = tagged(links=links, ranks=[(page, rank) for page, (rank, _) in pages.items()])
        got = run([join, Job(lambda *share: [share], add_values)], both)
        return finished(pages, alpha, dict(got))

    return iterate(graph, advance, tolerance)


# %% pagerank right: the driver divides each rank once, and the values travel as text
def pagerank(graph, alpha, tolerance):
    def fan_out(_, text):
        share, targets = json.loads(text)
        return [(target, share) for target in targets]

    def advance(pages):
        texts = [(p, json.dumps([rank / len(ts), ts])) for p, (rank, ts) in pages.items() if ts]
        got = run(Job(fan_out, lambda page, shares: [(page, repr(sum(shares)))]), texts)
        return finished(pages, alpha, {page: float(text) for page, text in got})

    return iterate(graph, advance, tolerance)


# %% pagerank wrong right dangling-lost: drops the dangling rank
def pagerank(graph, alpha, tolerance):
    return iterate(graph, partial(step, alpha=alpha, spread=0), tolerance)


# %% pagerank wrong right pages-vanish: keeps only pages with in-links
def pagerank(graph, alpha, tolerance):
    def advance(pages):
        base = (alpha + (1 - alpha) * stranded(pages)) / len(graph)
        got = run(Job(send_shares, add_values), pages.items())
        return {page: (base + (1 - alpha) * total, graph[page]) for page, total in got}

    return iterate(graph, advance, tolerance)


# %% pagerank wrong right stops-early: always 20 steps
pagerank = lambda graph, alpha, tolerance: iterate(graph, partial(step, alpha=alpha), 0, most=20)

# %% pagerank wrong right stops-late: always 100 steps
pagerank = lambda graph, alpha, tolerance: iterate(graph, partial(step, alpha=alpha), 0, most=100)


# %% pagerank wrong right stops-early: gives up after 200 steps
def pagerank(graph, alpha, tolerance):
    return iterate(graph, partial(step, alpha=alpha), tolerance, most=200)


# %% pagerank wrong right stops-early: watches the largest change, not the sum
pagerank = lambda graph, alpha, tol: iterate(graph, partial(step, alpha=alpha), tol, norm=max)

# %% pagerank wrong right too-few-jobs: calls networkx
pagerank = lambda graph, alpha, _: networkx.pagerank(networkx.DiGraph(graph), 1 - alpha, tol=1e-12)


# %% pagerank wrong right too-few-jobs: one job reads the graph, and the driver iterates
def pagerank(graph, alpha, tolerance):
    graph = dict(run(Job(lambda *record: [record]), graph.items()))
    return iterate(graph, partial(step_here, alpha=alpha), tolerance)


# %% pagerank wrong right no-job: runs the jobs and ignores them
def pagerank(graph, alpha, tolerance):
    return iterate(graph, lambda pages: [step(pages, alpha), step_here(pages, alpha)][1], tolerance)


# %% pagerank wrong cheap over:steps_done_on_the_driver: the jobs copy the driver's work
def pagerank(graph, alpha, tolerance):
    copy = Job(lambda *record: [record], lambda page, values: [(page, *values)])
    return iterate(graph, lambda pages: dict(run(copy, step_here(pages, alpha).items())), tolerance)


# %% pagerank wrong cheap over:shares_made_on_the_driver: the jobs only add up
def pagerank(graph, alpha, tolerance):
    return iterate(graph, partial(step_by_sums, alpha=alpha), tolerance)


# %% pagerank wrong cheap over:shares_made_on_the_driver: the driver gathers each page's shares
def pagerank(graph, alpha, tolerance):
    def advance(pages):
        sent = {page: [] for page in graph}
        for page, share in shares_here(pages):
            sent[page].append(share)
        return finished(pages, alpha, dict(run(Job(add_values), sent.items())))

    return iterate(graph, advance, tolerance)


# %% pagerank wrong cheap over:steps_done_on_the_driver: the jobs only total the dangling rank
def pagerank(graph, alpha, tolerance):
    totals = Job(lambda _, value: [("lost", 0 if value[1] else value[0])], add_values)

    def advance(pages):
        base = (alpha + (1 - alpha) * dict(run(totals, pages.items()))["lost"]) / len(graph)
        got = added_here(shares_here(pages))
        return {page: (base + (1 - alpha) * got[page], graph[page]) for page in graph}

    return iterate(graph, advance, tolerance)


# %% pagerank wrong cheap over:steps_done_on_the_driver: the jobs only add the jump
def pagerank(graph, alpha, tolerance):
    def advance(pages):
        base = (alpha + (1 - alpha) * stranded(pages)) / len(graph)
        got = added_here(shares_here(pages))
        jump = Job(lambda page, value: [(page, (base + (1 - alpha) * value[0], value[1]))])
        return dict(run(jump, [(page, (got[page], graph[page])) for page in graph]))

    return iterate(graph, advance, tolerance)


# %% pagerank wrong cheap over:steps_done_on_the_driver: the driver adds up the shares
def pagerank(graph, alpha, tolerance):
    def advance(pages):
        sending = Job(lambda page, _: send_shares(page, pages[page]))
        return finished(pages, alpha, added_here(run(sending, graph.items())))

    return iterate(graph, advance, tolerance)


# %% pagerank wrong cheap over:busiest_share: one reducer does each step
def pagerank(graph, alpha, tolerance):
    job = Job(lambda *record: [(0, record)], lambda _, rs: step_here(dict(rs), alpha).items())
    return iterate(graph, lambda pages: dict(run(job, pages.items())), tolerance)


# %% personalised_pagerank right: starts uniform, and the reducer knows the favourites
def personalised_pagerank(graph, favourites, alpha, tolerance):
    chances = scaled(favourites)
    return iterate(graph, lambda pages: step_home(pages, alpha, chances, chances), tolerance)


# %% personalised_pagerank right: starts at the favourites, and sends jumps as shares
def personalised_pagerank(graph, favourites, alpha, tolerance):
    chances = scaled(favourites)
    pages = {page: (chances.get(page, 0.0), targets) for page, targets in graph.items()}

    def move(page, value):
        rank, targets = value
        yield from send(page, ((1 - alpha) * rank, targets))
        yield from ((p, rank * chance * (alpha if targets else 1)) for p, chance in chances.items())

    while True:
        old, pages = pages, dict(run(Job(move, receive, combiner=merge), pages.items()))
        if sum(gaps(old, pages)) < tolerance:
            return {page: rank for page, (rank, _) in pages.items()}


# %% personalised_pagerank right: starts at the favourites, with six jobs for each step
def personalised_pagerank(graph, favourites, alpha, tolerance):
    chances = scaled(favourites)
    pages = {page: (chances.get(page, 0.0), targets) for page, targets in graph.items()}
    while True:
        copied = dict(run([Job(lambda *record: [record])] * 5, pages.items()))
        old, pages = pages, step_home(copied, alpha, chances, chances)
        if sum(gaps(old, pages)) < tolerance:
            return {page: rank for page, (rank, _) in pages.items()}


# %% personalised_pagerank wrong right wrong-values: spreads the dangling rank over all pages
def personalised_pagerank(graph, favourites, alpha, tolerance):
    chances, even = scaled(favourites), dict.fromkeys(graph, 1 / len(graph))
    return iterate(graph, lambda pages: step_home(pages, alpha, chances, even), tolerance)


# %% personalised_pagerank wrong right wrong-values: ignores the weights
def personalised_pagerank(graph, favourites, alpha, tolerance):
    chances = dict.fromkeys(favourites, 1 / len(favourites))
    return iterate(graph, lambda pages: step_home(pages, alpha, chances, chances), tolerance)


# %% personalised_pagerank wrong right dangling-lost: drops the dangling rank
def personalised_pagerank(graph, favourites, alpha, tolerance):
    return iterate(graph, lambda pages: step_home(pages, alpha, scaled(favourites), {}), tolerance)


# %% personalised_pagerank wrong right pages-vanish: leaves out pages of rank 0
def personalised_pagerank(graph, favourites, alpha, tolerance):
    chances = scaled(favourites)
    ranks = iterate(graph, lambda pages: step_home(pages, alpha, chances, chances), tolerance)
    return {page: rank for page, rank in ranks.items() if rank}


# %% personalised_pagerank wrong cheap over:shares_made_on_the_driver: the jobs only add up
def personalised_pagerank(graph, favourites, alpha, tolerance):
    chances = scaled(favourites)

    def advance(pages):
        got = dict(run(Job(lambda *share: [share], add_values), shares_here(pages)))
        jumping = alpha + (1 - alpha) * stranded(pages)
        ranks = {p: jumping * chances.get(p, 0) + (1 - alpha) * got.get(p, 0) for p in graph}
        return {page: (ranks[page], graph[page]) for page in graph}

    return iterate(graph, advance, tolerance)


# %% spark_pagerank_step right: an outer join keeps every page
def spark_pagerank_step(pages, alpha):
    base = spark_base(pages, alpha)
    got = pages.flatMap(lambda record: send_shares(*record)).reduceByKey(add)
    joined = pages.mapValues(lambda _: None).leftOuterJoin(got)
    return joined.mapValues(lambda both: base + (1 - alpha) * (both[1] or 0))


# %% spark_pagerank_step right: the base is one more share
def spark_pagerank_step(pages, alpha):
    base = spark_base(pages, alpha)
    shares = pages.flatMap(lambda record: send_shares(*record)).mapValues(lambda s: (1 - alpha) * s)
    return shares.union(pages.mapValues(lambda _: base)).foldByKey(0, add)


# %% spark_pagerank_step wrong right pages-vanish: sends shares only
def spark_pagerank_step(pages, alpha):
    base = spark_base(pages, alpha)
    got = pages.flatMap(lambda record: send_shares(*record)).reduceByKey(add)
    return got.mapValues(lambda total: base + (1 - alpha) * total)


# %% spark_pagerank_step wrong right dangling-lost: drops the dangling rank
def spark_pagerank_step(pages, alpha):
    base = alpha / pages.count()
    return pages.flatMap(with_zero).reduceByKey(add).mapValues(lambda s: base + (1 - alpha) * s)


# %% spark_pagerank_step wrong cheap over:shuffle_bytes: groupByKey
def spark_pagerank_step(pages, alpha):
    base = spark_base(pages, alpha)
    return pages.flatMap(with_zero).groupByKey().mapValues(lambda s: base + (1 - alpha) * sum(s))


# %% spark_pagerank_step wrong cheap over:driver_items: collect, then parallelize
def spark_pagerank_step(pages, alpha):
    new = step_here(pages.collectAsMap(), alpha)
    return pages.context.parallelize([(page, rank) for page, (rank, _) in new.items()])
