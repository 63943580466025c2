# %% [markdown]
# # 13. An index at scale
#
# An inverted index lists, for each word, the pages on which it occurs. We built one in
# [lesson 4](04_inverted_index.ipynb) in half a dozen lines, and it was right. Point those lines at
# a crawl of the web, though, and they will run for hours and then die, on the word *the*.
#
# This lesson is the engineering between the toy and the real thing. You will shrink the index, cut
# it into files that a search can find its way about, and rebuild its reducer so that no list, of
# any length, has to fit in memory. There is a surprise at the end: once the lists are in order, the
# longest of them are the easiest to compress.

# %% tags=["setup"]
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from string import ascii_lowercase

from pyspark import RDD

from autograder import check, hint, needs
from course_lib import Job, count, datasets, draw, run, spark, stable_hash, tagged, task, words

Pairs = Iterator[tuple]
Groups = Iterator[tuple]  # what a @task reducer reads: (key, values), in order of key

# %% [markdown]
# ## What the simple index costs
#
# Take two documents: number 9 says "Long years", and number 10 says "long long ago". We want this
# index of them:
#
# | term | postings |
# |---|---|
# | ago | (10, 1) |
# | long | (9, 1), (10, 2) |
# | years | (9, 1) |
#
# A **term** is a word that is indexed. A **posting** names a document and gives the **term
# frequency**, how often the term occurs there, which a search will need for ranking. Each **posting
# list** is sorted, so that a search can intersect two of them in one pass through both.
#
# Crawlers store pages in WARC files, one HTTP response after another. Ours holds the documentation
# of Python. `read.pages` goes through the file and strips the HTML from each page, leaving its text
# and its links.

# %%
from course_lib import read

pages = list(read.pages(datasets.path("pages")))
len(pages), pages[300]

# %% [markdown]
# The simple mapper emits `(word, url)` for every word of every page. Let us run it on a fifth of
# the pages, with a reducer that only reports how much it was asked to hold and sort.


# %%
def every_occurrence(url: str, page: read.Page) -> Pairs:
    for word in words(page.text):
        count("characters_emitted", len(word) + len(url))
        yield word, url


def group_size(word: str, urls: Iterable[str]) -> Pairs:
    yield word, sum(1 for _ in urls)


simple = run(Job(every_occurrence, group_size), pages[::5], maps=4, reducers=4)
text_size = sum(len(page.text) for _, page in pages[::5])
print(f"{simple.counters['characters_emitted'] / text_size:.1f} characters out for each one read")
draw.bars(dict(Counter(dict(simple)).most_common(5)), title="Values in the largest groups")

# %% [markdown]
# The mapper's output is many times the size of the text, because a five-letter word drags a
# fifty-letter address behind it. And one reducer call gets thousands of URLs, from about a hundred
# pages. We take the waste first, and the large groups afterwards.
#
# ## Saying less
#
# Three savings suggest themselves. Give each page a number, its **id**, and send that in place of
# the URL. Send a term once for each page, since the mapper has the whole page and can count the
# repeats by itself. And leave out the **stop words**, which are on so many pages that they are no
# help in choosing between them.

# %%
documents = [(number, page.text) for number, (_, page) in enumerate(pages)]

# %% [markdown]
# Nobody needs to write the list of stop words by hand. The number of documents that contain a term
# is its **document frequency**, and a job can find the terms for which that is too high.
#
# ### Exercise 1: `stop_words`
#
# Write a function from a number `most` to a job. The input is `(document id, text)`; in this
# lesson, ids are always distinct integers, in any order. The output is `(term, document frequency)`
# for the terms that occur in *more than* `most` documents. With `most=1`, the two documents above
# give just `("long", 2)`.
#
# *Budget:* at most one shuffled record for each distinct term of each map task, and no reducer gets
# more than 75% of the shuffle.


# %%
def stop_words(most: int) -> Job:
    def vote(_: int, text: str) -> Pairs:
        ### BEGIN SOLUTION
        for term in set(words(text)):
            yield term, 1
        ### END SOLUTION

    ### BEGIN SOLUTION
    def add_votes(term: str, votes: Iterable[int]) -> Pairs:
        yield term, sum(votes)

    def keep_common(term: str, votes: Iterable[int]) -> Pairs:
        frequency = sum(votes)
        if frequency > most:
            yield term, frequency

    return Job(vote, keep_common, combiner=add_votes)
    ### END SOLUTION


# %%
check("stop_words", stop_words)

# %% [markdown]
# Call a term a stop word if it is on more than half of the pages. Here is what each saving is
# worth, if the mapper's records are written out as text.

# %%
needs(stop_words=stop_words)

stop = dict(run(stop_words(len(pages) // 2), documents))
print(len(stop), "stop words, such as:", *sorted(stop)[::8])

written = Counter()
for number, (url, page) in enumerate(pages):
    for term, n in Counter(words(page.text)).items():
        written["a URL for each occurrence"] += n * len(f"{term} {url}\n")
        written["an id for each occurrence"] += n * len(f"{term} {number}\n")
        written["one posting for each page"] += len(f"{term} {number} {n}\n")
        written["without stop words"] += len(f"{term} {number} {n}\n") * (term not in stop)
draw.bars(written, title="Characters that the mappers emit")

# %% [markdown]
# The first two savings are large and lose nothing. The third is modest, and it is not free: nobody
# can now search for `if`, `for` or `with`, in the documentation of a programming language. We
# shall keep the stop words, and find another way to cope with their long lists.
#
# Ids mean nothing to a person, so the index needs a companion, a **page table** that leads from
# each id back to its URL. That is also the place for anything else that is known about a page, such
# as its PageRank from [lesson 12](12_pagerank.ipynb). There it is stored once, and not in every
# posting.
#
# ### Exercise 2: `page_table`
#
# The input is `("pages", (id, url))` and `("ranks", (url, rank))`, mixed together, with at most one
# of each for a URL. A rank is a float. Write a job that outputs `(id, (url, rank))` for every page.
# A page too new to have a rank gets 0.0, and the rank of a page that has gone is dropped. The pages
# `(0, "a.org")` and `(1, "b.org")` with the ranks `("a.org", 0.75)` and `("c.org", 0.25)` give
# `(0, ("a.org", 0.75))` and `(1, ("b.org", 0.0))`.
#
# *Budget:* at most one shuffled record for each input record, and no reducer gets more than 75% of
# the shuffle.


# %%
### BEGIN SOLUTION
def by_url(source: str, item: tuple) -> Pairs:
    if source == "pages":
        number, url = item
        yield url, ("id", number)
    else:
        url, rank = item
        yield url, ("rank", rank)


def describe_page(url: str, facts: Iterable[tuple]) -> Pairs:
    known = dict(facts)
    if "id" in known:
        yield known["id"], (url, known.get("rank", 0.0))


page_table = Job(by_url, describe_page)
### END SOLUTION

# %%
check("page_table", page_table)

# %%
needs(page_table=page_table)

names = [datasets.page_name(url) for url, _ in pages]
table = run(page_table, tagged(pages=list(enumerate(names)), ranks=datasets.page_ranks().items()))
best = sorted(table, key=lambda row: -row[1][1])
draw.table([(number, *facts) for number, facts in best], ["id", "page", "PageRank"], limit=4)

# %% [markdown]
# ## One volume for each letter
#
# Each reducer writes one file, so the partitioner decides the layout of the index on disk. A
# printed encyclopaedia suggests a layout: one volume for each letter. Whoever wants *heap* opens
# the file for *h*, and leaves the others on the shelf.
#
# A partitioner is a function `(key, number of reducers)` that returns a reducer's number, and you
# pass it to `Job` as `partitioner=`.
#
# ### Exercise 3: `by_initial`
#
# Write a job that builds the index's dictionary. The input is `(document id, text)`, and the output
# is `(term, document frequency)` for every term. The job always runs with 27 reducers. Terms that
# begin with `a` go in part 0, and so on to `z` in part 25. All others, such as `42` and `été`, go
# in part 26. Our two documents give `("ago", 1)` in part 0, `("long", 2)` in part 11 and
# `("years", 1)` in part 24.


# %%
### BEGIN SOLUTION
def once_per_document(_: int, text: str) -> Pairs:
    for term in set(words(text)):
        yield term, 1


def count_documents(term: str, ones: Iterable[int]) -> Pairs:
    yield term, sum(ones)


def volume(term: str, _: int) -> int:
    return ascii_lowercase.index(term[0]) if term[0] in ascii_lowercase else 26


by_initial = Job(once_per_document, count_documents, partitioner=volume)
### END SOLUTION

# %%
check("by_initial", by_initial)

# %% [markdown]
# A term has as many postings as its document frequency, so your dictionary tells us how large each
# volume of the full index would be. Compare that with hashing the same terms to as many files.

# %%
needs(by_initial=by_initial)

dictionary = run(by_initial, documents, reducers=27)
lettered, hashed = [sum(n for _, n in part) for part in dictionary.parts], [0] * 27
for term, n in dictionary:
    hashed[stable_hash(term) % 27] += n
draw.loads({"by first letter": lettered, "by hash of the term": hashed})

# %% [markdown]
# The volume for *s* (reducer 18) is more than forty times as thick as the one for *z* (25), and a
# job is not done until its slowest reducer is. Nor could a 28th machine help. Hashing is far more
# even, and a search can still work out which file holds a term. What the letters give, and a hash
# cannot, is that terms with a common prefix lie together. [Lesson 16](16_skew_and_sorting.ipynb)
# gets both at once.
#
# ## The list that does not fit
#
# Now for the large groups. Take a small crawl, of 17 million pages with a thousand distinct terms
# on each, and suppose that there are 50,000 terms in all. How long is a posting list? The average
# is easy. For the longest, assume that the commonest term is on the same share of the pages as it
# is here.

# %%
needs(stop_words=stop_words)

crawled, share = 17_000_000, max(stop.values()) / len(pages)
lengths = {
    "average list": crawled * 1000 // 50_000,
    "longest list": round(crawled * share),
    "longest, on 100 times the pages": round(100 * crawled * share),
}
rows = [(name, n, round(n * 100 / 1e9, 2)) for name, n in lengths.items()]
draw.table(rows, ["", "postings", "gigabytes, at 100 bytes each in Python"])

# %% [markdown]
# The average is harmless, but it is beside the point, for the job fails if *one* reducer does.
# And `sorted(values)` cannot put out its first posting until it holds the last.
#
# Yet there is a sorter at hand that works on disk and copes with any amount of data: the shuffle.
# It sorts only keys. So move the thing to be sorted out of the value and into the key. This is
# **value-to-key conversion**, which you met in [lesson 6](06_secondary_sort.ipynb). Here it is on
# another problem. From a jumbled log of the years in which pages were edited, find each page's
# first and last edit, without holding its history.

# %%
edits = [("os", 2019), ("re", 2021), ("os", 2008), ("re", 2010), ("os", 2014), ("gc", 2016)]


def year_into_key(page: str, year: int) -> Pairs:
    yield (page, year), None


def by_page(key: tuple[str, int], reducers: int) -> int:
    return stable_hash(key[0]) % reducers


@task
def first_and_last(groups: Groups) -> Pairs:
    for page, history in groupby(groups, key=lambda group: group[0][0]):
        years = (year for (_, year), _ in history)
        first = last = next(years)
        for year in years:
            last = year
        yield page, (first, last)


draw.flow(run(Job(year_into_key, first_and_last, partitioner=by_page), edits, maps=2, reducers=2))

# %% [markdown]
# Three pieces work together. The **key** holds the year, so the shuffle sorts by it. The
# **partitioner** ignores the year, so one page's keys all reach the same reducer. And since a page
# is now spread over several groups, the reducer is a **`@task`**, which reads all of its groups in
# one call. It must notice where one page ends and the next begins. Here `itertools.groupby` does
# that: it cuts a stream wherever the given function's value changes.
#
# ### Exercise 4: `postings`
#
# Write a job that builds the index. The input is `(document id, text)`. The output is
# `(term, [(document id, frequency), ...])`, once for each term, with the list in order of id, as in
# the table at the top of this lesson. A reducer that is sent nothing puts out nothing.
#
# *Budget:* every group holds exactly one value, so there is nothing for the reducer to sort. At
# most one record is shuffled for each posting, and it holds at most 8 numbers and strings. No
# reducer gets more than 75% of the shuffle.


# %%
### BEGIN SOLUTION
def emit_postings(number: int, text: str) -> Pairs:
    for term, frequency in Counter(words(text)).items():
        yield (term, number), frequency


def by_term(key: tuple[str, int], reducers: int) -> int:
    return stable_hash(key[0]) % reducers


@task
def gather_lists(groups: Groups) -> Pairs:
    for term, found in groupby(groups, key=lambda group: group[0][0]):
        yield term, [(number, next(values)) for (_, number), values in found]


postings = Job(emit_postings, gather_lists, partitioner=by_term)
### END SOLUTION

# %%
check("postings", postings)

# %% [markdown]
# <!-- notebook only -->
# If you are stuck, each run of the next cell gives one more hint.

# %%
hint("postings")

# %% [markdown]
# ## Never the whole list
#
# Look at what that did and did not achieve. Your reducer no longer sorts, but it still *collects*
# each list before yielding it. What has changed is that it need not. The postings arrive in their
# final order, so they can leave as soon as they come, a short **run** at a time.
#
# Order has a second gift. In a sorted list we can store each id as the **gap** from the one before:
# 1000, 1003, 1004 becomes 1000, 3, 1. Small numbers take fewer digits, and the longer a list is,
# the smaller its gaps are. The lists that worried us most are the ones that shrink best.
#
# ### Exercise 5: `gap_runs`
#
# Write a function from `size`, which is 1 or more, to a job on `(document id, text)`. Cut each
# term's sorted ids into runs of `size`, of which only the last may be shorter. For each run output
# `(term, [first id, gap, gap, ...])`, so that it can be read without the runs before it. There are
# no frequencies this time. If `x` is in the documents 3, 9, 10, 20 and 24, then size 3 gives
# `("x", [3, 6, 1])` and `("x", [20, 4])`.
#
# *Budget:* as for `postings`. Also, a reducer must not save up more than one run: it reads at most
# `size + 1` groups between one output and the next.


# %%
def gap_runs(size: int) -> Job:
    ### BEGIN SOLUTION
    def emit_keys(number: int, text: str) -> Pairs:
        for term in set(words(text)):
            yield (term, number), None

    @task
    def stream_runs(groups: Groups) -> Pairs:
        for term, found in groupby(groups, key=lambda group: group[0][0]):
            gaps, previous = [], 0
            for (_, number), _ in found:
                gaps.append(number - previous)
                previous = number
                if len(gaps) == size:
                    yield term, gaps
                    gaps, previous = [], 0
            if gaps:
                yield term, gaps

    return Job(emit_keys, stream_runs, partitioner=lambda key, n: stable_hash(key[0]) % n)
    ### END SOLUTION


# %%
check("gap_runs", gap_runs)

# %% [markdown]
# ## Numbering pages in Spark
#
# We gave out the ids with `enumerate`, on one machine. On a cluster, a task does not know how many
# records lie in the splits before its own. Spark's `zipWithIndex` finds out: it runs a small job
# that counts each partition, and then tells every task where to start.

# %%
sc = spark().sparkContext
sc.parallelize(["a.org", "b.org", "c.org", "d.org", "e.org"], 2).zipWithIndex().glom().collect()

# %% [markdown]
# The numbering carries on from the first partition into the second. The rest you know from lesson
# 6: Spark's shuffle does not sort unless you ask it to. The request is
# `pairs.repartitionAndSortWithinPartitions(partitions, f)`, where `f` turns a key into a whole
# number, and Spark takes the remainder itself.
#
# ### Exercise 6: `spark_postings`
#
# Write a function from an RDD of texts and a number of partitions to an RDD of
# `((term, id), frequency)`. A text's id is its position in the RDD, from 0. Leave the postings as a
# stream, ready to be written out: the result has the given number of partitions, each is sorted by
# key, and no term lies in more than one. The texts `"long long ago"` and `"Long"` give
# `(("ago", 0), 1)`, `(("long", 0), 2)` and `(("long", 1), 1)`.
#
# *Budget:* one shuffle, of which no task gets more than 75%. The data stays on the cluster: do not
# collect the texts to number them.


# %%
def spark_postings(texts: RDD, partitions: int) -> RDD:
    ### BEGIN SOLUTION
    def postings_of(pair: tuple[str, int]) -> Pairs:
        text, number = pair
        for term, frequency in Counter(words(text)).items():
            yield (term, number), frequency

    pairs = texts.zipWithIndex().flatMap(postings_of)
    return pairs.repartitionAndSortWithinPartitions(partitions, lambda key: stable_hash(key[0]))
    ### END SOLUTION


# %%
check("spark_postings", spark_postings)

# %% [markdown]
# ## The index of the documentation
#
# Run your job on all the pages, and look at its counters. There are as many groups as there are
# shuffled records: one value in each.

# %%
needs(postings=postings)

indexed = run(postings, documents, maps=4, reducers=4)
index = dict(indexed)
print("walrus:", index["walrus"])
draw.flow(indexed)

# %% [markdown]
# And what are the gaps worth? Count the binary digits of every number stored, first for the ids and
# then for your runs, for rare terms and for common ones.

# %%
needs(postings=postings, gap_runs=gap_runs)


def bits_each(lists: list[tuple[str, list[int]]], lengths: range) -> float:
    numbers = [n for term, found in lists if len(index[term]) in lengths for n in found]
    return round(sum(max(1, n.bit_length()) for n in numbers) / len(numbers), 1)


as_ids = [(term, [number for number, _ in found]) for term, found in index.items()]
as_gaps = list(run(gap_runs(128), documents, maps=4, reducers=4))
kinds = {"on 1 to 9 pages": range(1, 10), "10 to 99": range(10, 100), "more": range(100, 999)}
bits = {
    "ids": {kind: bits_each(as_ids, lengths) for kind, lengths in kinds.items()},
    "gaps": {kind: bits_each(as_gaps, lengths) for kind, lengths in kinds.items()},
}
draw.bars(bits, title="Binary digits for each posting")

# %% [markdown]
# An id takes about eight digits whatever the term. A gap takes nearly as many for a rare term, and
# fewer than two for a common one. A real code must also mark where each number ends, which costs a
# little more. But the trend holds, and grows with the crawl: ids get longer, while the gaps of a
# common term stay as they are. That is why search engines can afford to keep their stop words.
#
# ## Predict, then run
#
# **1.** Run the job on the edits without its partitioner. With one reducer, and with three, is
# there an error?
#
# <details><summary>Answer</summary>
#
# Never an error, which is the danger. With one reducer the answer is right. With three, the default
# partitioner hashes the year too, so a page's history is scattered, and each reducer reports on the
# piece that it saw.
#
# </details>

# %%
[sorted(run(Job(year_into_key, first_and_last), edits, reducers=n)) for n in (1, 3)]

# %% [markdown]
# **2.** Of the 26,611 terms, what share is on one page only? And what share of the *postings* is
# theirs?
#
# <details><summary>Answer</summary>
#
# Over two fifths of the terms, and under a twentieth of the postings. Most lists are tiny, and most
# postings are in long lists. A test on typical terms would never have found the problem of this
# lesson.
#
# </details>

# %%
needs(postings=postings)

lonely = sum(len(found) == 1 for found in index.values())
print(
    f"{lonely / len(index):.0%} of terms, {lonely / sum(map(len, index.values())):.0%} of postings"
)

# %% [markdown]
# **3.** Without `groupby`, a reducer can remember the previous page and report on it when the page
# changes. This one counts the edits of our three pages that way. How many pages does it report with
# one reducer? And with two?
#
# <details><summary>Answer</summary>
#
# Two, and then one. Nothing follows a reducer's last page, so it is never reported, and every
# reducer that has any keys loses one. The cure is one more `yield` after the loop, guarded so that
# a reducer without keys does not report a page called `None`.
#
# </details>


# %%
@task
def count_edits(groups: Groups) -> Pairs:
    previous, so_far = None, 0
    for (page, _), same_year in groups:
        if page != previous and previous is not None:
            yield previous, so_far
            so_far = 0
        previous, so_far = page, so_far + len(list(same_year))


[list(run(Job(year_into_key, count_edits, partitioner=by_page), edits, reducers=n)) for n in (1, 2)]

# %% [markdown]
# ## Summary
#
# Send ids for URLs and one posting for each page, and keep what is known about a page in a table of
# its own. The partitioner lays out the files, and first letters lay them out unevenly. Size a job
# by its largest group and never by its average. When that group is too large to sort, move the
# value into the key, partition on the rest of the key, and let a `@task` reducer stream the result
# out.
#
# Next, in [lesson 14](14_search.ipynb): asking the index a question.
