# %% [markdown]
# # 12. PageRank
#
# A search for "string" matches hundreds of pages of the Python documentation. Which should come
# first? A page's own words are a poor guide, as its author chose them. The links *to* it are
# better, as other people chose those. PageRank turns the links into one number for each page.
#
# It is also our first computation that no fixed chain of jobs can finish, for the rank of a page
# is defined by the ranks of other pages. You will write a job whose output is its own input, find
# two ways in which it goes wrong on a real web, and decide when to stop running it.

# %% tags=["setup"]
from collections.abc import Iterable, Iterator

from pyspark import RDD

from autograder import check, hint, needs
from course_lib import Job, count, datasets, draw, run, spark

Graph = dict[str, list[str]]  # every page, with the distinct pages that it links to
Ranks = dict[str, float]
Page = tuple[float, list[str]]  # a page's rank, and its targets
Pairs = Iterator[tuple]


def distance(a: Ranks, b: Ranks) -> float:
    """The L1 distance between two rankings of the same pages."""
    return sum(abs(a[page] - b[page]) for page in a)


# %% [markdown]
# ## A surfer with no purpose
#
# Here is a web of five pages. The first idea is to count each link as a vote.

# %%
from collections import Counter

five = {"1": ["2", "4"], "2": ["3", "5"], "3": ["4"], "4": ["5"], "5": ["1", "2", "3"]}
votes = Counter(target for targets in five.values() for target in targets)
votes

# %% [markdown]
# Four pages tie. Yet a link from a page that everybody reads should be worth more than one from a
# page that nobody does, and a page's only link more than one of its hundred. That sounds circular,
# but there is a simple way to act it out. Let a **random surfer** click one link after another,
# each chosen at random from the page that she is on. A page's **rank** is the share of her time
# that she spends there.

# %%
import random


def surf(graph: Graph, clicks: int) -> Ranks:
    chance, page, visits = random.Random(0), min(graph), Counter()
    for _ in range(clicks):
        page = chance.choice(graph[page])
        visits[page] += 1
    return {page: visits[page] / clicks for page in graph}


draw.graphs(five, {"share of links": {p: votes[p] / 9 for p in five}, "time": surf(five, 100_000)})

# %% [markdown]
# The tie is broken: page 5 has twice the rank of page 2. But the method is hopeless. Each click
# waits for the one before it, and on a real web would take her to another machine. She is also slow
# to make up her mind. The exact ranks here are 4, 6, 7, 9 and 12 thirty-eighths. To see how far off
# she is, our function `distance` takes her error on each page, without its sign, and adds them up.
# This is known as the *L1 distance*.

# %%
exact = {page: n / 38 for page, n in zip(five, (4, 6, 7, 9, 12), strict=True)}
draw.table(
    {n: distance(surf(five, n), exact) for n in (100, 10_000, 1_000_000)}, ["clicks", "distance"]
)

# %% [markdown]
# A million clicks buy about three decimal places, for five pages. So replace her with a crowd,
# spread evenly over the pages, and let everybody click at once. A crowd needs no dice: a page with
# two links sends exactly half of its surfers down each. We will call what crosses a link a
# **share**.
#
# Try it by hand. Every page starts with 1/5. Page 4 is sent half of page 1's rank and all of page
# 3's, so after one click it has 1/10 + 1/5 = 3/10. Each page works out its shares alone, and each
# page adds up what it is sent. That is a mapper and a reducer.
#
# ## A job that can be run only once
#
# There is a catch, and it is easier to see in a simpler problem: how many clicks does it take to
# get from page 1 to each page? A record holds a page, the fewest clicks known so far, and the
# page's targets. Every page that has been reached offers its targets one click more, and every page
# takes its best offer.

# %%
from math import inf

unexplored = [(page, (0 if page == "1" else inf, targets)) for page, targets in five.items()]


def make_offers(page: str, value: tuple) -> Pairs:
    clicks, targets = value
    if clicks < inf:
        for target in targets:
            yield target, clicks + 1


def take_best(page: str, offers: Iterable[int]) -> Pairs:
    yield page, min(offers)


dict(run(Job(make_offers, take_best), unexplored))

# %% [markdown]
# Pages 2 and 4 are indeed one click away, but we can go no further. The second round needs the
# links of pages 2 and 4, and they are gone. So are the three pages that had no offer. A reducer
# knows nothing but what the shuffle brings it, and nobody sent it the graph.
#
# ## Pass the graph along
#
# The cure is for each page to send one more message, to *itself*, with all that it wants to
# remember. A reducer then meets two kinds of value, in no promised order, and must tell them
# apart. Here they carry tags. It puts out a record of the very shape that the mapper reads.


# %%
def offer_and_remember(page: str, value: tuple) -> Pairs:
    yield page, ("me", value)
    for target, clicks in make_offers(page, value):
        yield target, ("offer", clicks)


def rebuild(page: str, messages: Iterable[tuple]) -> Pairs:
    best = inf
    for tag, content in messages:
        if tag == "me":
            clicks, targets = content
        else:
            best = min(best, content)
    count("improved", int(best < clicks))
    yield page, (min(best, clicks), targets)


explore = Job(offer_and_remember, rebuild)
draw.flow(run(explore, unexplored, maps=2, reducers=2))

# %% [markdown]
# The right-hand side now looks like the left, so the job can be fed its own output. The ordinary
# program that does the feeding is called the **driver**. It runs on one machine, so it should do
# little: start a job, look at a total or two, and decide whether to go round again.

# %%
explored = run(explore, unexplored)
while explored.counters["improved"]:
    explored = run(explore, explored)

{page: clicks for page, (clicks, _) in sorted(explored)}

# %% [markdown]
# ### Exercise 1: `follow_links`
#
# Move the crowd by one click. The input is `(page, (rank, targets))`. Pages are strings, ranks are
# floats, and the targets are a list of distinct pages, all of which have records. A page may link
# to itself, and for now every page has at least one target. The output is
# `(page, (new rank, the same targets))` for *every* page, where the new rank is the sum of the
# shares that the page is sent.
#
# `("a", (0.5, ["b", "c"]))`, `("b", (0.25, ["c"]))` and `("c", (0.25, ["b"]))` give `a` the rank 0,
# and `b` and `c` 0.5 each.
#
# *Budget:* one shuffled record for each link and one for each page, and no reducer gets more than
# 75% of the shuffle.


# %%
def send_shares(page: str, value: Page) -> Pairs:
    ### BEGIN SOLUTION
    rank, targets = value
    yield page, targets
    for target in targets:
        yield target, rank / len(targets)
    ### END SOLUTION


def gather_shares(page: str, messages: Iterable) -> Pairs:
    ### BEGIN SOLUTION
    received = 0.0
    for message in messages:
        if isinstance(message, list):
            targets = message
        else:
            received += message
    yield page, (received, targets)
    ### END SOLUTION


follow_links = Job(send_shares, gather_shares)

# %%
check("follow_links", follow_links)

# %%
hint("follow_links")

# %% [markdown]
# Now watch the crowd. `crowd` is a driver for your job, which keeps the ranks after every click.

# %%
needs(follow_links=follow_links)


def evenly(graph: Graph) -> dict[str, Page]:
    return {page: (1 / len(graph), targets) for page, targets in graph.items()}


def ranks_of(pages: dict[str, Page]) -> Ranks:
    return {page: rank for page, (rank, _) in sorted(pages.items())}


def crowd(graph: Graph, clicks: int) -> list[Ranks]:
    history = [evenly(graph)]
    for _ in range(clicks):
        history.append(dict(run(follow_links, history[-1].items())))
    return [ranks_of(pages) for pages in history]


after = crowd(five, 30)
draw.graphs(five, {"1 click": after[1], "2 clicks": after[2], "30 clicks": after[30]})

# %% [markdown]
# The first two steps can be checked by hand, and there is page 4's 3/10. Thirty steps of the crowd
# come far closer to the exact ranks than a million clicks of one surfer.

# %%
needs(follow_links=follow_links)

from fractions import Fraction

for n in (1, 2):
    print(f"step {n}:", *(Fraction(rank).limit_denominator(100) for rank in after[n].values()))
print(f"distance after step 30: {distance(after[30], exact):.1e}")

# %% [markdown]
# ## Traps and dead ends
#
# Our five pages were chosen kindly. Let page 3 add a single link, to a pair of pages that link only
# to each other.

# %%
trapped = {**five, "3": ["4", "x"], "x": ["y"], "y": ["x"]}

# %%
needs(follow_links=follow_links)

caught = crowd(trapped, 60)
draw.graphs(trapped, {"start": caught[0], "60 clicks": caught[60]}, highlight=["x", "y"])

# %% [markdown]
# Surfers walk in and never walk out, until the **trap** holds everyone. Worse still is a
# **dangling** page, which has no links at all. It sends no shares, so its surfers simply cease to
# exist. To count them, take the real links between the 530 pages of the Python documentation, and
# give each dangling page one link, to a page called `nowhere`.

# %%
docs = datasets.link_graph()
leaky = {page: targets or ["nowhere"] for page, targets in {**docs, "nowhere": []}.items()}

# %%
needs(follow_links=follow_links)

draw.curves(
    {"lost": [ranks["nowhere"] for ranks in crowd(leaky, 20)]},
    start=0,
    xlabel="clicks",
    ylabel="share of the crowd",
    title=f"{sum(not targets for targets in docs.values())} dangling pages drain the web",
)

# %% [markdown]
# Nearly a tenth of the crowd is gone after twenty clicks, and the line is still climbing.
#
# A real surfer gets bored, and that mends both faults. At each step, with a small probability
# $\alpha$, she ignores the links and **jumps** to any of the $N$ pages at random. No trap can hold
# her now. And from a dangling page, having nothing to click, she always jumps. Write $P(m)$ for the
# rank of page $m$, $C(m)$ for its number of links, and $D$ for the total rank of the dangling
# pages. After one step, page $n$ has the rank
#
# $$P'(n) = \frac{\alpha}{N} + (1 - \alpha)\left(\frac{D}{N} + \sum_{m \to n}
# \frac{P(m)}{C(m)}\right)$$
#
# Read it from the right. The sum, over the pages $m$ that link to $n$, is what your job already
# computes. $D/N$ is this page's part of the surfers who had nothing to click, and $\alpha/N$ its
# part of those who got bored. Together they make sure that ranks which add up to 1 before a step
# add up to 1 after it, which is the first thing to test in any PageRank program. The usual $\alpha$
# is 0.15.
#
# But $N$ and $D$ are facts about the whole graph, and no reducer can see the whole graph. The
# driver has to find them first, and build them into the job. A mapper or reducer that is defined
# inside the driver can use the driver's variables, and each task gets a copy of them. (On a
# cluster, the previous step would total $D$ in a counter. Here the driver may add it up itself.)
#
# ### Exercise 2: `pagerank_step`
#
# Write a driver that does one whole step, by calling `run` once or more. It takes a dict from page
# to `(rank, targets)`, whose `.items()` are the records of exercise 1, and `alpha`. There is at
# least one page, the ranks sum to 1, and now a list of targets may be empty. It returns a dict of
# the same shape, with the new ranks.
#
# With `alpha` 0.15, `{"a": (0.5, ["b"]), "b": (0.5, [])}` gives `a` the rank 0.2875 and `b` 0.7125.
#
# *Budget:* one shuffled record for each link and four for each page, over all your jobs. Jobs must
# send the shares along the links and add them up: the driver may handle a few numbers for each
# page, but not one for each link. No reducer gets more than 75% of a shuffle, except in a job that
# only makes a total such as $D$. Leave `maps` and `reducers` for the check to choose.


# %%
def pagerank_step(pages: dict[str, Page], alpha: float) -> dict[str, Page]:
    ### BEGIN SOLUTION
    size = len(pages)
    dangling = sum(rank for rank, targets in pages.values() if not targets)

    def send(page: str, value: Page) -> Pairs:
        rank, targets = value
        yield page, (0.0, targets)
        for target in targets:
            yield target, (rank / len(targets), [])

    def update(page: str, messages: Iterable[Page]) -> Pairs:
        received, targets = 0.0, []
        for share, links in messages:
            received += share
            targets += links
        yield page, (alpha / size + (1 - alpha) * (dangling / size + received), targets)

    return dict(run(Job(send, update), pages.items()))
    ### END SOLUTION


# %%
check("pagerank_step", pagerank_step)

# %% [markdown]
# ## When to stop
#
# Our search from page 1 stopped improving after two rounds. Ranks never quite stop: they only come
# closer to their limit. It is often said that 30 steps are enough, and we can test that against
# the library networkx, which solves the problem on one machine. Two of its habits need care. Its
# `alpha` is our $1 - \alpha$, also called the *damping*. And its default tolerance is too loose
# for a referee.

# %%
import networkx


def referee(graph: Graph, alpha: float) -> Ranks:
    return networkx.pagerank(networkx.DiGraph(graph), alpha=1 - alpha, tol=1e-15, max_iter=10_000)


# %%
needs(follow_links=follow_links, pagerank_step=pagerank_step)


def errors(graph: Graph, alpha: float, steps: int) -> list[float]:
    truth, pages, found = referee(graph, alpha), evenly(graph), []
    for _ in range(steps):
        pages = pagerank_step(pages, alpha)
        found.append(distance(ranks_of(pages), truth))
    return found


draw.curves(
    {
        "documentation, α = 0.15": errors(docs, 0.15, 30),
        "trap, α = 0.15": errors(trapped, 0.15, 100),
        "trap, α = 0.02": errors(trapped, 0.02, 100),
    },
    logy=True,
    xlabel="step",
    ylabel="distance from networkx",
)

# %% [markdown]
# On this scale a straight line means that each step cuts the error by the same factor, and the
# factor depends on the graph and on $\alpha$. Thirty steps bring the documentation to within about
# a millionth. With a trap and a rare jump, a hundred steps leave seven pages thousands of times
# further off than that. No number suits every graph.
#
# The driver cannot see the error, as it does not know the answer. It can see the **change**: the
# distance between the ranks before a step and after it. That is enough. Surfers who jump forget
# where they were, so each change is at most $1 - \alpha$ times the one before. Once a change is
# under some tolerance $t$, all the changes still to come add up to less than
# $t\,(1 + (1 - \alpha) + (1 - \alpha)^2 + \dots) = t / \alpha$.
#
# ### Exercise 3: `pagerank`
#
# Write the whole algorithm. `graph` is a dict from every page (there is at least one) to its
# distinct targets, and `0 < alpha < 1`. Start with equal ranks, and take steps with `run` until one
# changes the ranks by a `distance` of less than `tolerance`. The driver may work out the dangling
# rank and the change. Return a dict from page to rank, which must be within `tolerance / alpha` of
# networkx. Copy what you need from exercise 2, so that this answer stands by itself.
#
# `pagerank({"a": ["b"], "b": []}, 0.15, 0.001)` gives about 0.351 for `a` and 0.649 for `b`.
#
# *Laws:* every step runs at least one job and at most six. The steps end when the ranks have
# settled, and not after a fixed number: the check has graphs that need one step, and a graph that
# needs hundreds. *Budget:* as in exercise 2, but with no limit on the number of records.


# %%
def pagerank(graph: Graph, alpha: float, tolerance: float) -> Ranks:
    ### BEGIN SOLUTION
    def send(page: str, value: Page) -> Pairs:
        rank, targets = value
        yield page, (0.0, targets)
        for target in targets:
            yield target, (rank / len(targets), [])

    def step(base: float) -> Job:
        def update(page: str, messages: Iterable[Page]) -> Pairs:
            received, targets = 0.0, []
            for share, links in messages:
                received += share
                targets += links
            yield page, (base + (1 - alpha) * received, targets)

        return Job(send, update)

    ranks = dict.fromkeys(graph, 1 / len(graph))
    pages = [(page, (ranks[page], targets)) for page, targets in graph.items()]
    while True:
        dangling = sum(ranks[page] for page in graph if not graph[page])
        pages = run(step((alpha + (1 - alpha) * dangling) / len(graph)), pages)
        before, ranks = ranks, {page: rank for page, (rank, _) in pages}
        if distance(before, ranks) < tolerance:
            return ranks
    ### END SOLUTION


# %%
check("pagerank", pagerank)

# %% [markdown]
# ### Exercise 4: `personalised_pagerank`
#
# A stretch. Our surfer has no tastes, so she ranks pages in the same way for everybody. Give her
# some: `favourites` is a dict from one or more pages to positive weights, which need not sum to 1.
# Whenever she jumps, from boredom *or* from a dangling page, she lands on a favourite, with a
# probability in proportion to its weight. Rank then measures closeness to the favourites, which is
# a way to recommend pages, films or friends.
#
# The ranks settle to the same values from any start, so begin with equal ranks or with the crowd on
# the favourites, as you prefer. Every page must be in the result, even one that she can never
# reach. The stopping rule, laws and budget are those of exercise 3.
#
# With the graph `{"a": ["b"], "b": [], "c": ["a"]}`, the favourites `{"a": 1}` and `alpha` 0.5, the
# ranks are about 2/3 for `a`, 1/3 for `b` and 0 for `c`.


# %%
def personalised_pagerank(graph: Graph, favourites: dict, alpha: float, tolerance: float) -> Ranks:
    ### BEGIN SOLUTION
    landing = {page: weight / sum(favourites.values()) for page, weight in favourites.items()}

    def send(page: str, value: Page) -> Pairs:
        rank, targets = value
        yield page, (0.0, targets)
        for target in targets:
            yield target, (rank / len(targets), [])

    def step(jumping: float) -> Job:
        def update(page: str, messages: Iterable[Page]) -> Pairs:
            received, targets = 0.0, []
            for share, links in messages:
                received += share
                targets += links
            yield page, (jumping * landing.get(page, 0) + (1 - alpha) * received, targets)

        return Job(send, update)

    ranks = {page: landing.get(page, 0.0) for page in graph}
    pages = [(page, (ranks[page], targets)) for page, targets in graph.items()]
    while True:
        dangling = sum(ranks[page] for page in graph if not graph[page])
        pages = run(step(alpha + (1 - alpha) * dangling), pages)
        before, ranks = ranks, {page: rank for page, (rank, _) in pages}
        if distance(before, ranks) < tolerance:
            return ranks
    ### END SOLUTION


# %%
check("personalised_pagerank", personalised_pagerank)

# %% [markdown]
# ## In Spark, the graph can stay behind
#
# We passed the graph along because a job's output is all that survives it. An RDD is still there
# after it has been used, so in Spark a step need only produce the new ranks. Totals are easier too.
# An action such as `count` or `sum` brings one number to the driver, and any function that mentions
# that number carries it back out to the tasks. Here that finds the pages with more links than the
# average.

# %%
sc = spark().sparkContext
lengths = sc.parallelize(five.items()).mapValues(len)
average = lengths.values().sum() / lengths.count()
lengths.filter(lambda pair: pair[1] > average).collect()

# %% [markdown]
# Beware, though, that the message from a page to itself had a second use. It made sure that every
# page reached a reducer, even a page that nobody links to. `reduceByKey` is no different: it makes
# a record only for the keys that it is sent.
#
# ### Exercise 5: `spark_pagerank_step`
#
# Write one step as a function of an RDD of `(page, (rank, targets))` and `alpha`, with the pages as
# in exercise 2. Return an RDD of `(page, new rank)`, for every page. With `alpha` 0.15,
# `("a", (0.5, ["b"]))` and `("b", (0.5, []))` give `("a", 0.2875)` and `("b", 0.7125)`.
#
# *Budget:* at most 80 shuffled bytes for each page from each partition, however many links there
# are. That leaves no room for the lists of targets, or for one share per link. Only totals come to
# the driver, and no task gets more than 75% of the shuffle.


# %%
def spark_pagerank_step(pages: RDD, alpha: float) -> RDD:
    ### BEGIN SOLUTION
    def shares(record: tuple[str, Page]) -> Pairs:
        page, (rank, targets) = record
        yield page, 0.0
        for target in targets:
            yield target, rank / len(targets)

    dangling = pages.values().filter(lambda value: not value[1]).keys().sum()
    base = (alpha + (1 - alpha) * dangling) / pages.count()
    received = pages.flatMap(shares).reduceByKey(lambda a, b: a + b)
    return received.mapValues(lambda total: base + (1 - alpha) * total)
    ### END SOLUTION


# %%
check("spark_pagerank_step", spark_pagerank_step)

# %% [markdown]
# To take a second step, these ranks must meet their links again. That is a join, and
# [lesson 15](15_spark_joins.ipynb) is about making it free.
#
# ## The most important page in Python
#
# Make a guess before you run this. It draws the twenty best pages by your own `pagerank`, with the
# links between them.

# %%
needs(pagerank=pagerank)

ranking = pagerank(docs, 0.15, 1e-6)
draw.graph(docs, ranking, top=20)

# %% [markdown]
# The winner is the list of built-in exceptions: whatever a page describes can go wrong. The
# stopping rule has kept its promise, too.

# %%
needs(pagerank=pagerank)

print(f"{distance(ranking, referee(docs, 0.15)):.1e} from networkx; promised {1e-6 / 0.15:.1e}")

# %% [markdown]
# Did the surfer tell us anything that counting links would not? Here are the pages of that top
# twenty which have the fewest in-links.

# %%
needs(pagerank=pagerank)

in_links = Counter(target for targets in docs.values() for target in targets)
rows = [
    (page, in_links[page], 1 + sum(n > in_links[page] for n in in_links.values()), place)
    for place, (page, _) in enumerate(Counter(ranking).most_common(20), 1)
]
rows.sort(key=lambda row: row[1])
draw.table(rows[:4], ["page", "in-links", "place by in-links", "place by rank"])

# %% [markdown]
# Counting would have put them lower, though not by much on so orderly a site. They owe the
# difference to *which* pages link to them, and to how few other links those pages have.
#
# Now for the bill. Here is what one click shuffles on this graph, beside the size of the only thing
# that it changes.

# %%
needs(follow_links=follow_links)

click = run(follow_links, evenly(leaky).items(), maps=4, reducers=4)
resend = Job(lambda page, value: [(page, value)], lambda page, values: [])
parts = {"the links alone": leaky, "the ranks alone": ranks_of(evenly(leaky))}
sizes = {name: run(resend, part.items(), maps=4, reducers=4) for name, part in parts.items()}
draw.bars(
    {name: ran.counters["shuffle_bytes"] for name, ran in {"one click": click, **sizes}.items()},
    title="Bytes shuffled",
)

# %% [markdown]
# A large part of the shuffle is the graph, which never changes, and we pay for it at every step. On
# Hadoop each step also writes it to disk and reads it back. Programs like this one are the reason
# that Spark was invented.
#
# Last, a reader whose one favourite is the page on threads. These are the other pages that gain
# the most from her taste. Nothing here has read a word of them.

# %%
needs(pagerank=pagerank, personalised_pagerank=personalised_pagerank)

hers = personalised_pagerank(docs, {"library/threading.html": 1}, 0.15, 1e-4)
gains = Counter({page: hers[page] / ranking[page] for page in docs})
draw.bars(dict(gains.most_common(9)[1:]), xlabel="times the ordinary rank")

# %% [markdown]
# ## Predict, then run
#
# **1.** Six pages of the documentation have no in-links. Is their rank zero, $\alpha / N$, or
# something else? The cell divides each by $\alpha / N$.
#
# <details><summary>Answer</summary>
#
# A little more than $\alpha / N$, and the same for all six. They get no shares, but they get their
# part of the jumps, and that includes the jumps from dangling pages.
#
# </details>

# %%
known = datasets.page_ranks()
linked_to = {target for _, target in datasets.links()}
[round(rank / (0.15 / len(known)), 3) for page, rank in known.items() if page not in linked_to]

# %% [markdown]
# **2.** A spammer adds a page to the documentation, and 100 more that exist only to link to it. It
# links back to them, and no honest page links to any of them. Where does it come among the 631?
#
# <details><summary>Answer</summary>
#
# First. Every page is given some rank by the jumps, and the farm is a trap that keeps passing its
# income through one page. A defence is to jump only to pages that you trust, as in exercise 4:
# then the farm gets nothing.
#
# </details>

# %%
farm = {f"fake {n}": ["spam"] for n in range(100)}
spammed = referee({**docs, **farm, "spam": list(farm)}, 0.15)
Counter(spammed).most_common(3)

# %% [markdown]
# **3.** What do the ranks of the trapped web become as $\alpha$ nears 1? Since a large $\alpha$
# settles in fewer steps, why not use one?
#
# <details><summary>Answer</summary>
#
# They all near $1/N$. A surfer who nearly always jumps learns almost nothing about the links. The
# usual 0.15 is a compromise between listening to the graph and being caught by it.
#
# </details>

# %%
draw.graphs(trapped, {f"α = {alpha}": referee(trapped, alpha) for alpha in (0.15, 0.9)})

# %% [markdown]
# ## Summary
#
# A graph algorithm in MapReduce is a round of messages along the links, repeated by a driver. Each
# page also writes to itself, which carries the graph into the next round and keeps the pages that
# nobody else writes to. PageRank's messages are shares of rank. The jump frees the rank in traps,
# the dangling rank is handed out again, and so the total stays at 1. The driver stops when the
# change is small, and not after a number of steps that worked on some other graph.
#
# Next, in [lesson 13](13_index_at_scale.ipynb), these ranks go into the index of a search engine.
