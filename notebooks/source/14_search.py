# %% [markdown]
# # 14. Search
#
# Somebody types *heap queue* into a box. Of all the pages that we have crawled, which contain both
# words, and which of those should come first? The last two lessons made the ingredients: a rank for
# every page, and an index from terms to pages. In this one you put them together, and the last cell
# is a search engine for Python's documentation that runs on a job of yours.
#
# You will also catch PageRank giving a thoroughly bad answer, and see why no real search engine
# answers its queries with MapReduce, even if it built its index that way.

# %% tags=["setup"]
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from heapq import nlargest
from math import log
from timeit import timeit

from pyspark import RDD

from autograder import check, hint, needs
from course_lib import Job, count, datasets, draw, read, run, spark, task, words

Pairs = Iterator[tuple]
Postings = list[tuple[int, int]]  # (page id, frequency), in order of id
Index = list[tuple[str, Postings]]  # each term once
Table = dict[int, tuple[str, float]]  # from a page's id to its (url, rank)

# %% [markdown]
# ## Four pages
#
# Here is the index of a very small web, with its page table. Every exercise below takes its example
# from these two.

# %%
menu = [
    ("eggs", [(2, 1), (9, 3), (10, 1)]),
    ("ham", [(2, 2), (5, 1)]),
    ("spam", [(5, 4), (9, 1), (10, 2)]),
]
cafes = {2: ("d.org", 0.4), 5: ("c.org", 0.1), 9: ("b.org", 0.2), 10: ("a.org", 0.3)}

draw.matrix(
    {(term, f"page {number}"): n for term, found in menu for number, n in found},
    column_labels=[f"page {number}" for number in cafes],
    highlight=[("eggs", None), ("spam", None)],
    title="How often each term is on each page",
)

# %% [markdown]
# A query picks some rows, here for *spam eggs*. A page **matches** if its column is filled in all
# of them, as those of 9 and 10 are. Page 10 has the higher rank, so the answer is `a.org` and then
# `b.org`. The best-ranked page of all, `d.org`, has no spam and is out.
#
# Do we need an index for that? [Lesson 2](02_filtering.ipynb) would simply read the pages.

# %%
pages = datasets.pages()


def read_everything(url: str, page: read.Page) -> Pairs:
    found = words(page.text)
    count("words_read", len(found))
    if {"heap", "queue"} <= set(found):
        yield url, page.title


scan = run(Job(read_everything), pages)
len(scan), scan.counters["words_read"]

# %% [markdown]
# Eleven pages, for the price of reading 1.6 million words, and the next query pays it all again.
# The index has done that reading once and for all. So that this lesson can stand alone, we make the
# index and the page table of [lesson 13](13_index_at_scale.ipynb) in plain Python, and file the
# terms by their first character, in **volumes**, as its reducers would have.

# %%
lists = defaultdict(list)
for number, (_, page) in enumerate(pages):
    for term, frequency in Counter(words(page.text)).items():
        lists[term].append((number, frequency))

volumes = defaultdict(list)
for term in sorted(lists):
    volumes[term[0]].append((term, lists[term]))

directory = dict(enumerate(datasets.page_ranks().items()))
len(lists["heap"]), len(lists["queue"]), directory[300]

# %% [markdown]
# All that the query needs is in those two short lists.
#
# ## The query goes to the data
#
# The index is large and lies on many machines, and the query is a few bytes. So the index is the
# job's *input*, and the query is a *parameter*, of which every map task gets a copy. Here is that
# arrangement at work on a neighbouring problem: suggesting how a half-typed word might end, with
# the commonest ending first.


# %%
def completions(prefix: str) -> Job:
    def candidates(term: str, found: Postings) -> Pairs:
        if term.startswith(prefix):
            yield (len(found), term), None

    def suggest(key: tuple[int, str], _: Iterable[None]) -> Pairs:
        yield key[1], key[0]

    return Job(candidates, suggest, sort_key=lambda key: (-key[0], key[1]))


run(completions("heap"), volumes["h"], reducers=1)

# %% [markdown]
# Only one volume had to be opened. Notice too that no line of that job sorts anything: what we want
# to sort by is in the key, and `sort_key` tells the shuffle which way round. We shall need that
# soon.
#
# ### Exercise 1: `look_up`
#
# Write a function from a query to a *map-only* job. The input is the index,
# `(term, [(id, frequency), ...])`. The output is `(id, term)` for each posting of each term of the
# query. On `menu`, the query `"Ham, toast"` gives `(2, "ham")` and `(5, "ham")`.
#
# A query is a string, just as somebody typed it. In this and every exercise, its terms are the
# *distinct* words that `words` finds in it. It may repeat a word, have a word that is on no page,
# or have no words at all.


# %%
def look_up(query: str) -> Job:
    ### BEGIN SOLUTION
    terms = set(words(query))

    def emit_hits(term: str, found: Postings) -> Pairs:
        if term in terms:
            for number, _ in found:
                yield number, term

    return Job(emit_hits)
    ### END SOLUTION


# %%
check("look_up", look_up)

# %%
needs(look_up=look_up)

draw.flow(run(look_up("spam eggs"), menu, maps=3))

# %% [markdown]
# ## AND is a shuffle
#
# Call each of those records a **hit**. The task that holds *eggs* knows that page 9 has eggs, and
# the task that holds *spam* knows that it has spam. Neither can say that it matches. The index is
# arranged by rows of our picture, and a match is a fact about a column, so the hits must be
# regrouped. That is what a shuffle is for.
#
# ### Exercise 2: `match_all`
#
# Write a function from a query to a job on the index. For each page that has *every* term of the
# query, output `(id, total frequency of those terms on the page)`. The query `"spam eggs"` gives
# `(9, 4)` and `(10, 3)`, and so does `"spam Spam, eggs"`. The query `"spam toast"` gives nothing,
# and nor does a query without words.
#
# *Budget:* at most one shuffled record for each posting of the query's terms, and no reducer gets
# more than 75% of the shuffle.


# %%
def match_all(query: str) -> Job:
    ### BEGIN SOLUTION
    terms = set(words(query))

    def by_page(term: str, found: Postings) -> Pairs:
        if term in terms:
            yield from found

    def keep_complete(number: int, values: Iterable[int]) -> Pairs:
        frequencies = list(values)
        if len(frequencies) == len(terms):
            yield number, sum(frequencies)

    return Job(by_page, keep_complete)
    ### END SOLUTION


# %%
check("match_all", match_all)

# %% [markdown]
# ## Best first
#
# Nobody wants ids, in the order of the crawl. They want addresses, with the best at the top. The
# page table has one short row for each page, so let every task have a copy, as in a map-side join.
# A mapper then knows the rank of every page that it finds, and the order can be had for nothing, as
# it was for the completions: the shuffle that brings a page's hits together is going to sort its
# keys anyway.
#
# ### Exercise 3: `ranked_search`
#
# Write a function from a query and a page table to a job on the index. It runs with one reducer, so
# that the output is one sorted list. Output `(url, rank)` for each page that matches, from the
# highest rank to the lowest. Among equal ranks, the lower id comes first. Every id of the index is
# in the table. With `cafes`, `"spam eggs"` gives `("a.org", 0.3)` and then `("b.org", 0.2)`.
#
# *Budget:* at most two shuffled records for each posting of the query's terms. The shuffle does the
# sorting: the reducer never saves up results, and puts out at most two before it reads another
# group.


# %%
def ranked_search(query: str, table: Table) -> Job:
    ### BEGIN SOLUTION
    terms = set(words(query))

    def by_rank(term: str, found: Postings) -> Pairs:
        if term in terms:
            for number, _ in found:
                yield (table[number][1], number), term

    def name_page(key: tuple[float, int], present: Iterable[str]) -> Pairs:
        if set(present) == terms:
            yield table[key[1]]

    return Job(by_rank, name_page, sort_key=lambda key: (-key[0], key[1]))
    ### END SOLUTION


# %%
check("ranked_search", ranked_search)

# %% [markdown]
# <!-- notebook only -->
# The hard part is choosing the key. Each run of the next cell gives one more hint about it.

# %%
hint("ranked_search")

# %% [markdown]
# Here is the whole search in one picture. See how the groups reach the reducer already in order,
# and how those with a single value go no further.

# %%
needs(ranked_search=ranked_search)

draw.flow(run(ranked_search("spam eggs", cafes), menu, maps=3, reducers=1))

# %% [markdown]
# ## Important is not the same as relevant
#
# Time to try the real pages. We open only the volumes that can hold a term of the query.


# %%
def volumes_for(query: str) -> Index:
    initials = sorted({term[0] for term in words(query)})
    return [record for initial in initials for record in volumes[initial]]


questions = ["heap queue", "regular expression", "sort stable key", "random shuffle"]

# %%
needs(ranked_search=ranked_search)

by_pagerank = {q: run(ranked_search(q, directory), volumes_for(q), reducers=1) for q in questions}
draw.table(
    [(q, len(found), *[url for url, _ in found][:2]) for q, found in by_pagerank.items()],
    ["query", "matches", "first", "second"],
)

# %% [markdown]
# The first is a success, and the rest are an embarrassment. The page on built-in functions,
# `functions.html`, is long enough to mention nearly everything, and everybody links to it. PageRank
# was computed before the query was known, so it says how important a page is, and nothing of what
# it is *about*.
#
# The index knows more. A page that uses a term forty times is more likely to be about it than a
# page that uses it once, if not forty times as likely. And a rare term says more than a common one.
# The **tf-idf** score puts those two thoughts together. If a term occurs $f$ times on a page, and
# is on $d$ pages out of $N$, its weight there is
#
# $$(1 + \ln f) \times \ln (N / d),$$
#
# and a page's score is the sum of the weights of the query's terms.
#
# This spoils our trick. A score is not known until a page's hits have met, which is after the
# shuffle, so the shuffle cannot sort by it. But hardly anybody reads past the first ten results,
# and the best ten of all must each be among the best ten of their own reducer. So each reducer can
# keep a short list, and the notebook can merge those few lists at the end. As a bonus, the job is
# no longer tied to a single reducer.
#
# ### Exercise 4: `best_matches`
#
# Write a function of the index, a query, the number of pages $N$ (`page_count`) and a number `k` of
# 1 or more. It calls `run` itself, and returns a list of the `k` best `(id, score)` among the pages
# that match, highest first. If fewer match, it returns them all. Equal scores may come in either
# order.
#
# Suppose that `menu` is the index of $N = 6$ pages, two of them blank. *Eggs* and *spam* are each
# on three, so $\ln (N / d)$ is $\ln 2$ for both. Then `"spam eggs"` with `k=1` gives
# `[(9, 2.1478...)]`, which is $(1 + \ln 3) \ln 2 + (1 + \ln 1) \ln 2$.
#
# *Budget:* one job, with at most one shuffled record for each posting of the query's terms. The job
# weighs the postings and works out the scores, and your function only merges what comes back. Leave
# the number of reducers to the engine. None of them gets more than 75% of the shuffle, and each
# puts out at most `k` results. You may find `nlargest(k, items, key=...)` useful.


# %%
def best_matches(index: Index, query: str, page_count: int, k: int) -> list[tuple[int, float]]:
    ### BEGIN SOLUTION
    terms = set(words(query))

    def weigh(term: str, found: Postings) -> Pairs:
        if term in terms:
            rarity = log(page_count / len(found))
            for number, frequency in found:
                yield number, (1 + log(frequency)) * rarity

    @task
    def shortlist(groups: Iterator[tuple]) -> Pairs:
        weighed = ((number, list(weights)) for number, weights in groups)
        scored = ((number, sum(ws)) for number, ws in weighed if len(ws) == len(terms))
        yield from nlargest(k, scored, key=lambda pair: pair[1])

    return nlargest(k, run(Job(weigh, shortlist), index), key=lambda pair: pair[1])
    ### END SOLUTION


# %%
check("best_matches", best_matches)

# %%
needs(best_matches=best_matches)

by_score = {q: best_matches(volumes_for(q), q, len(pages), 2) for q in questions}
draw.table(
    [(q, *(directory[number][0] for number, _ in found)) for q, found in by_score.items()],
    ["query", "first", "second"],
)

# %% [markdown]
# Much better. But a score that comes from a page's own words is in the hands of its author, who can
# repeat them a thousand times. Links from other people are harder to forge, and that is why real
# search engines use both kinds of evidence.
#
# ## When the table is large too
#
# With billions of pages, the page table cannot be copied to every task. In Spark it can stay an
# RDD, to be joined with the few ids that match. Spark also has the short lists of your last
# exercise built in. The action `takeOrdered(k, key)` finds the `k` smallest records of each
# partition and merges them on the driver, with no shuffle. Here are the pages with the highest
# ranks.

# %%
sc = spark().sparkContext
table_rdd = sc.parallelize(list(directory.items()), 2)
table_rdd.takeOrdered(3, key=lambda row: -row[1][1])

# %% [markdown]
# ### Exercise 5: `spark_search`
#
# Write a function of an RDD of the index, an RDD of `(id, (url, rank))`, a query and `k`. It
# returns a *list*: the first `k` results that `ranked_search` would give, in the same order. With
# `menu`, `cafes`, `"spam eggs"` and `k=5`, that is `[("a.org", 0.3), ("b.org", 0.2)]`.
#
# *Budget:* neither the table nor all the matches may come to the driver, which sees at most 500
# numbers and strings when `k` is 3. For a query of two terms, the shuffles carry at most 120 bytes
# for each page of the table, however many other terms the index has.


# %%
def spark_search(index: RDD, table: RDD, query: str, k: int) -> list[tuple[str, float]]:
    ### BEGIN SOLUTION
    terms = set(words(query))
    hits = index.filter(lambda record: record[0] in terms).flatMap(lambda record: record[1])
    present = hits.mapValues(lambda _: 1).reduceByKey(lambda a, b: a + b)
    matches = present.filter(lambda pair: pair[1] == len(terms))
    described = matches.join(table).mapValues(lambda pair: pair[1])
    return [page for _, page in described.takeOrdered(k, key=lambda row: (-row[1][1], row[0]))]
    ### END SOLUTION


# %%
check("spark_search", spark_search)

# %% [markdown]
# ## Why nobody does it this way
#
# Let us time one query four ways. The last is no job at all. It keeps the lists in a dictionary in
# memory, goes straight to the two that it needs, and intersects them.

# %%
needs(ranked_search=ranked_search, spark_search=spark_search)

index_rdd = sc.parallelize(volumes_for("heap queue"), 2)
job = ranked_search("heap queue", directory)
ways = {
    "reading every page": lambda: run(Job(read_everything), pages),
    "Spark, on two volumes": lambda: spark_search(index_rdd, table_rdd, "heap queue", 10),
    "your job, on two volumes": lambda: run(job, volumes_for("heap queue"), reducers=1),
    "a dictionary in memory": lambda: dict(lists["heap"]).keys() & dict(lists["queue"]).keys(),
}
draw.bars(
    {way: 1000 * timeit(search, number=1) for way, search in ways.items()},
    title="Milliseconds for one query",
    log=True,
)

# %% [markdown]
# The scale is logarithmic. Your job beats the scan easily, but it still reads every term of two
# volumes to use two of them, and it starts tasks and sorts a shuffle for eleven results. Spark
# spends nearly all of its time setting up stages. On a Hadoop cluster, merely launching a job takes
# many seconds.
#
# **MapReduce is no way to serve interactive queries.** It is made for reading everything once. A
# search engine uses it to *build* the index, and then loads the parts into servers that are always
# running and can jump to a term. The logic that you wrote carries over: send the query to every
# part, intersect, keep the best few of each, and merge. And as a job it is still the right tool for
# a batch, such as trying a new ranking on a million of yesterday's queries.
#
# ## Predict, then run
#
# **1.** *walrus* is on seven pages. If we search for *the walrus*, do we get more results or fewer?
# Does the job shuffle more or less?
#
# <details><summary>Answer</summary>
#
# A further term can never add a result, and here it takes one away. But the shuffle grows about
# seventyfold, for it carries every posting of *the*. A server would begin with the shortest list
# and look only for those seven ids in the other. Our map tasks cannot, as they do not talk to each
# other.
#
# </details>

# %%
needs(match_all=match_all)

for query in ("walrus", "the walrus"):
    result = run(match_all(query), volumes_for(query))
    print(f"{query}: {len(result)} results, {result.counters['shuffle_records']} shuffled")

# %% [markdown]
# **2.** Run `ranked_search` with two reducers. Are the same pages found? Is the first one still the
# best?
#
# <details><summary>Answer</summary>
#
# The same pages are found, since each page's hits still share a key. But there are now two sorted
# lists, one after the other, and the best page may be at the head of either.
#
# </details>

# %%
needs(ranked_search=ranked_search)

halves = run(ranked_search("heap queue", directory), volumes_for("heap queue"), reducers=2)
[[round(1000 * rank, 1) for _, rank in part] for part in halves.parts]

# %% [markdown]
# **3.** Do *list comprehension* and *comprehension list* find the same pages?
#
# <details><summary>Answer</summary>
#
# Yes. The index knows that a term is on a page, and not where, so it cannot tell a phrase from two
# words that are far apart. To search for phrases, each posting must also list the term's positions.
#
# </details>

# %%
needs(match_all=match_all)

for query in ("list comprehension", "comprehension list"):
    print(*sorted(dict(run(match_all(query), volumes_for(query)))))

# %% [markdown]
# ## Summary
#
# The index is the input and the query is a parameter. Mappers pick out the query's lists, and the
# shuffle turns hits by term into hits by page, where AND is a count of distinct terms. An order
# that is known before the shuffle can go into the key and costs nothing. One that is known only
# afterwards calls for a short list from each reducer and a last merge. Build an index with
# MapReduce, and serve it with something else.
#
# Next, in [lesson 15](15_spark_joins.ipynb): what Spark's joins really cost. But first, your
# reward.
#
# ## Your search engine
#
# For 530 pages, a job for each query is quick enough, so here is your `ranked_search` on the real
# index. See whether you can make `search` better: rank with `best_matches`, or with a blend of its
# score and the PageRank.

# %% [markdown]
# <!-- notebook only -->
# Type a query in the box and press **Enter**. Try *walrus*, or *spam eggs*.

# %%
needs(ranked_search=ranked_search)

titles = {datasets.page_name(url): page.title.split(" — Python 3")[0] for url, page in pages}


def search(query: str) -> list[tuple[str, str, float]]:
    found = run(ranked_search(query, directory), volumes_for(query), reducers=1)
    return [(titles[name], datasets.SITE + name, rank) for name, rank in found]


draw.search_box(search, "heap queue", ["page", "address", "PageRank"])
