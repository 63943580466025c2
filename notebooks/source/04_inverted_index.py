# %% [markdown]
# # 4. The inverted index
#
# A search engine answers in a fraction of a second, from more text than it could read in a day. It
# can because it did the reading beforehand, and wrote down for every word the pages that hold it.
# That table is an **inverted index**, and building one for the web was among the jobs that
# MapReduce was invented for.
#
# In this lesson you will index the Python documentation. The first version takes six lines and
# floods the network. To mend it you will write a third kind of function, the *combiner*, and find
# out what a function may do when it cannot be sure that it will be called.

# %% tags=["setup"]
from collections import Counter
from collections.abc import Iterable, Iterator

from pyspark import RDD

from autograder import check, hint, needs
from course_lib import Job, datasets, draw, run, spark, words

Pairs = Iterator[tuple]  # (key, value) pairs
Url = str

# %% [markdown]
# ## Reading everything, every time
#
# Our web has 530 pages. They come as `(url, line)` records, so a page is many records with the same
# key. To save room, a URL here leaves out the name of the site.

# %%
web = [
    (datasets.page_name(url), line)
    for url, page in datasets.pages()
    for line in page.text.splitlines()
]
len(web), web[5002]

# %% [markdown]
# Which pages mention the walrus? [Lesson 2](02_filtering.ipynb) would filter.


# %%
def keep_walruses(url: Url, line: str) -> Pairs:
    if "walrus" in words(line):
        yield url, line


scan = run(Job(keep_walruses), web, maps=4)
sorted(dict(scan)), scan.counters["map_input_records"]

# %% [markdown]
# We read every line to find a handful of pages, and the next question will read them all again. The
# data is filed the wrong way round: it goes from a page to its words, and we want to go from a word
# to its pages.
#
# ## Turning a table round
#
# Here is the same trouble in a kitchen. A cookery book goes from a dish to its ingredients, and the
# cook, who has eggs, wants the opposite.

# %%
recipes = [
    ("toast", ["bread", "butter"]),
    ("pancake", ["egg", "flour", "milk"]),
    ("omelette", ["egg", "butter"]),
    ("custard", ["milk", "egg"]),
]
uses = {(dish, food): 1 for dish, foods in recipes for food in foods}
draw.matrices({"The book": uses, "Its index": {(food, dish): 1 for dish, food in uses}})

# %% [markdown]
# The two tables hold the same nine facts. The book stores them row by row, and the index is the
# book read column by column. On a cluster the rows are on different machines, so a column has to be
# gathered from all of them, which is just what a shuffle does. The mapper breaks a row into single
# facts, and yields each with *the value as the key*.


# %%
def by_food(dish: str, foods: list[str]) -> Pairs:
    for food in foods:
        yield food, dish


def gather(food: str, dishes: Iterable[str]) -> Pairs:
    yield food, list(dishes)


draw.flow(run(Job(by_food, gather), recipes, maps=2, reducers=2))

# %% [markdown]
# This is a histogram whose buckets keep their contents. It is not yet a good index, though. The
# foods are in order within each reducer, but the dishes are in whatever order they arrived, because
# the shuffle sorts keys and never values. And a recipe that named an egg twice would be listed
# twice. An index should be the same however the job was run: each list sorted, and without repeats.
#
# ### Exercise 1: `photos_by_tag`
#
# The input is `(photo number, list of tags)`. People are careless, so a tag may be given twice, and
# a photo may have several records. Output `(tag, sorted list of distinct photo numbers)`, leaving
# the tags as they are written. The records `(10, ["dog", "sea"])`, `(9, ["sea", "sea"])` and
# `(4, [])` give `("dog", [10])` and `("sea", [9, 10])`.


# %%
def by_tag(photo: int, tags: list[str]) -> Pairs:
    ### BEGIN SOLUTION
    for tag in tags:
        yield tag, photo
    ### END SOLUTION


def list_photos(tag: str, photos: Iterable[int]) -> Pairs:
    ### BEGIN SOLUTION
    yield tag, sorted(set(photos))
    ### END SOLUTION


photos_by_tag = Job(by_tag, list_photos)

# %%
check("photos_by_tag", photos_by_tag)

# %%
hint("photos_by_tag")

# %% [markdown]
# ### Exercise 2: `inverted_index`
#
# Now the web. The input is `(url, line)`. A page has many lines, and they need not come together.
# Output `(word, sorted list of distinct URLs)`, with words as `words` finds them. The records
# `("b.org", "To be, or not")`, `("a.org", "Be!")` and `("b.org", "to be")` give
# `("be", ["a.org", "b.org"])`, and `["b.org"]` for each of `not`, `or` and `to`.
#
# *Budget:* no reducer gets more than 75% of the shuffle.


# %%
### BEGIN SOLUTION
def by_word(url: Url, line: str) -> Pairs:
    for word in words(line):
        yield word, url


def list_urls(word: str, urls: Iterable[Url]) -> Pairs:
    yield word, sorted(set(urls))


inverted_index = Job(by_word, list_urls)
### END SOLUTION

# %%
check("inverted_index", inverted_index)

# %% [markdown]
# Each entry of such a list is called a **posting**. Let us index the tutorial, the how-to guides
# and the language reference, and compare the postings that we wanted with the records that we moved
# to get them.

# %%
guides = [record for record in web if record[0].startswith(("tutorial", "howto", "reference"))]

# %%
needs(inverted_index=inverted_index)

plain = run(inverted_index, guides, maps=4, reducers=4)
draw.bars(
    {
        "records shuffled": plain.counters["shuffle_records"],
        "postings in the index": sum(len(urls) for _, urls in plain),
    }
)

# %% [markdown]
# Most of the shuffle was repeats. A page says "the" hundreds of times, and we sent the news across
# the network again and again, for the reducer to throw away. The mapper cannot help much, since it
# sees one line at a time. We need something that sees all that a map task has yielded, before it
# leaves the machine.
#
# ## The combiner
#
# A **combiner** is written like a reducer, but runs inside the map task, on that task's own pairs.
# What it yields is shuffled in their place. Suppose that we want the first line on which each word
# of a poem occurs. The least of all the line numbers is the least of each task's least, so the
# reducer can serve as the combiner too.

# %%
poem = [(1, "row, row, row"), (2, "row on"), (3, "on and on"), (4, "and row")]


def by_line(number: int, line: str) -> Pairs:
    for word in words(line):
        yield word, number


def earliest(word: str, numbers: Iterable[int]) -> Pairs:
    yield word, min(numbers)


draw.flow(run(Job(by_line, earliest, combiner=earliest), poem, maps=2, reducers=2))

# %% [markdown]
# Ten pairs were yielded and five were shuffled. But there is a catch. A combiner is an *offer* to
# the cluster, which may run it once, or not at all, or again on its own output when a task's buffer
# fills up. The answer must be the same in every case.
#
# Say that we now want each word's *span*, its first line and its last. The argument
# `combiner_passes` lets us play the cluster.


# %%
def span(word: str, numbers: Iterable[int]) -> Pairs:
    seen = list(numbers)
    yield word, (min(seen), max(seen))


def try_passes(job: Job) -> None:
    for passes in (0, 1, 2):
        print(passes, "passes:", dict(run(job, poem, maps=2, combiner_passes=passes))["row"])


try_passes(Job(by_line, span, combiner=span))

# %% [markdown]
# Only the first is right. `span` takes numbers and yields pairs, so after one pass the reducer is
# handed pairs where it expects numbers. It has no way to know who made its values, and so **a
# combiner must yield the same shape as the mapper**, under the same key.
#
# The cure is to change the *mapper*. Let it yield a tiny answer of the final shape: a word seen
# once on line 3 has the span `(3, 3)`. From there on, every step merges spans into a span.


# %%
def tiny_spans(number: int, line: str) -> Pairs:
    for word in words(line):
        yield word, (number, number)


def merge_spans(word: str, spans: Iterable[tuple[int, int]]) -> Pairs:
    firsts, lasts = zip(*spans, strict=True)
    yield word, (min(firsts), max(lasts))


try_passes(Job(tiny_spans, merge_spans, combiner=merge_spans))

# %% [markdown]
# That is enough to go on with; [lesson 7](07_local_aggregation.ipynb) has the whole story. The
# checks play the cluster as well. **Right** runs your job with no combiner, **lawful** with any
# number of passes, and **cheap** with one.
#
# ### Exercise 3: `combined_index`
#
# Build the index of exercise 2 again, with the same input, output and example, but give the job a
# combiner that merges a word's URLs. Write all the functions in this cell, since each answer is
# graded by itself.
#
# *Budget:* a map task shuffles just one record for each distinct word in its split. Those records
# must not be swollen with repeats: counting every word and URL in them as an item, they hold at
# most three items for each distinct `(word, URL)` in the split. No reducer gets more than 75% of
# the shuffle.


# %%
### BEGIN SOLUTION
def tiny_lists(url: Url, line: str) -> Pairs:
    for word in set(words(line)):
        yield word, [url]


def merge_lists(word: str, lists: Iterable[list[Url]]) -> Pairs:
    yield word, sorted({url for urls in lists for url in urls})


combined_index = Job(tiny_lists, merge_lists, combiner=merge_lists)
### END SOLUTION

# %%
check("combined_index", combined_index)

# %% [markdown]
# How much does it save? That is not up to the combiner alone, for it can merge only what lands in
# one task. Here is the same text cut into more and more splits: first page by page, as we have it,
# and then with its lines dealt out at random.

# %%
needs(combined_index=combined_index)

import random

scattered = random.Random(0).sample(guides, len(guides))


def kilobytes(records: list[tuple[Url, str]], passes: int) -> dict[int, float]:
    def cost(maps: int) -> int:
        result = run(combined_index, records, maps=maps, reducers=1, combiner_passes=passes)
        return result.counters["shuffle_bytes"]

    return {maps: cost(maps) / 1000 for maps in (1, 4, 16, 64)}


draw.curves(
    {
        "combiner skipped": kilobytes(guides, passes=0),
        "combined, page by page": kilobytes(guides, passes=1),
        "combined, lines at random": kilobytes(scattered, passes=1),
    },
    logx=True,
    xlabel="map tasks",
    ylabel="kilobytes shuffled",
)

# %% [markdown]
# The job and its answer are the same at every point. With a few tasks, the combiner removes most of
# the traffic. More tasks shuffle more, since each must send its own record for every common word.
# Scatter the lines as well, and most of the saving is gone, since a page's repeats no longer meet
# before the shuffle. How the input is laid out is part of the design.
#
# ## Words that say nothing
#
# The longest lists are the least use: nobody searches for "the". Let us keep only the words that
# are on few pages. The reducer can easily drop a long list, but by then we have paid to move it.
# Can the combiner drop it sooner? Take care, for a combiner sees only a part of the truth, and the
# reducer knows only what it is told.
#
# ### Exercise 4: `rare_words`
#
# Write a function from a number `most`, 1 or more, to a job. Its input and output are those of the
# index, but it leaves out every word that is on more than `most` different pages. On the example of
# exercise 2, `rare_words(1)` keeps `not`, `or` and `to`, and drops `be`.
#
# *Budget:* a map task shuffles at most one record for each distinct word in its split, so you will
# need a combiner again. However common the word, that record holds no more than `2 * most + 4`
# items. No reducer gets more than 75% of the shuffle.


# %%
### BEGIN SOLUTION
def rare_words(most: int) -> Job:
    def emit(url: Url, line: str) -> Pairs:
        for word in set(words(line)):
            yield word, [url]

    def enough(word: str, lists: Iterable[list[Url]]) -> Pairs:
        # One URL too many is proof that the word is common.
        yield word, sorted({url for urls in lists for url in urls})[: most + 1]

    def keep_rare(word: str, lists: Iterable[list[Url]]) -> Pairs:
        urls = sorted({url for urls in lists for url in urls})
        if len(urls) <= most:
            yield word, urls

    return Job(emit, keep_rare, combiner=enough)


### END SOLUTION

# %%
check("rare_words", rare_words)

# %% [markdown]
# ## Spark's combiner is built in
#
# You have used a combiner before. `reduceByKey` applies its function inside each partition and
# then again after the shuffle, so that one function is both combiner and reducer. The rule about
# shapes is the same: it takes two values and must return one more of the same kind. Here are the
# spans once again, with a last step that puts each into words.

# %%
sc = spark().sparkContext
tiny = sc.parallelize(poem, 2).flatMap(lambda record: tiny_spans(*record))
spans = tiny.reduceByKey(lambda a, b: (min(a[0], b[0]), max(a[1], b[1])))
spans.mapValues(lambda ends: f"lines {ends[0]} to {ends[1]}").collect()

# %% [markdown]
# One difference catches people out. Our reducer is called for every key, but a function of two
# values is never called for a key that has only one. Any finishing touch belongs in `mapValues`.
#
# ### Exercise 5: `spark_inverted_index`
#
# Write a function from an RDD of `(url, line)` to an RDD of `(word, sorted list of distinct URLs)`.
# The example is that of exercise 2.
#
# *Budget:* one shuffle, so no `distinct` and no `sortByKey`. It carries at most 100 bytes for each
# distinct `(word, URL)` of each partition. The data stays on the cluster, and no task gets more
# than 75% of the shuffle.


# %%
def spark_inverted_index(pages: RDD) -> RDD:
    ### BEGIN SOLUTION
    return (
        pages.flatMap(lambda page: [(word, {page[0]}) for word in words(page[1])])
        .reduceByKey(lambda a, b: a | b)
        .mapValues(sorted)
    )
    ### END SOLUTION


# %%
check("spark_inverted_index", spark_inverted_index)

# %% [markdown]
# ## The whole manual
#
# Now index all 530 pages, with your combiner at work.

# %%
needs(combined_index=combined_index)

built = run(combined_index, web, maps=4, reducers=4)
index = dict(built)
draw.bars(
    {
        "pairs yielded by mappers": built.counters["map_output_records"],
        "records shuffled": built.counters["shuffle_records"],
        "words in the index": len(index),
    }
)

# %% [markdown]
# That cost more than a scan, but we pay it once. The walrus is now a single look-up, and a search
# for two words is the overlap of two lists.

# %%
needs(combined_index=combined_index)

print("walrus:", index["walrus"])
print("spam and parrot:", sorted(set(index["spam"]) & set(index["parrot"])))

# %% [markdown]
# What does the index look like as a whole? Here is the number of words that are on one page, on two
# pages, and so on.

# %%
needs(combined_index=combined_index)

lengths = Counter(len(urls) for urls in index.values())
longest = sorted(map(len, index.values()), reverse=True)
print(f"{lengths[1] / len(index):.0%} of the words are on one page only.")
share = sum(longest[: len(index) // 20]) / sum(longest)
print(f"The commonest 5% of the words have {share:.0%} of the postings.")
draw.curves({"words": lengths}, logx=True, logy=True, xlabel="pages in the list", ylabel="words")

# %% [markdown]
# The bump at five comes from the manual's own index pages, which repeat the name of every function.
# Most lists are tiny, and most of the index is in the few that are not. Our reducer sorts each list
# in memory, which is harmless when the longest has some 500 entries, and hopeless when it has
# billions. [Lesson 6](06_secondary_sort.ipynb) has the shuffle do that sorting, and
# [lesson 13](13_index_at_scale.ipynb) builds an index that could hold the web.
#
# Rare words have a use of their own: they say what a page is about. These are the commonest words
# of three pages, among those that your `rare_words` finds in at most five of the guides.

# %%
needs(rare_words=rare_words)

telling = {word for word, _ in run(rare_words(5), guides, maps=4, reducers=4) if word.isalpha()}


def keywords(page: Url) -> str:
    found = (word for url, line in guides if url == page for word in words(line))
    return ", ".join(w for w, _ in Counter(w for w in found if w in telling).most_common(6))


chosen = ["howto/sockets.html", "howto/unicode.html", "tutorial/floatingpoint.html"]
draw.table({page: keywords(page) for page in chosen}, ["page", "keywords"])

# %% [markdown]
# ## Predict, then run
#
# **1.** The job that finds each word's earliest line shuffled five of the poem's ten pairs. How
# many does it shuffle with one map task? And with four, one for each line?
#
# <details><summary>Answer</summary>
#
# Three and seven. One task sends one record for each of the three words. Four tasks can merge only
# the repeats inside a line. The reducer is still needed, since no combiner sees another task's
# pairs.
#
# </details>

# %%
first_lines = Job(by_line, earliest, combiner=earliest)
[run(first_lines, poem, maps=n).counters["shuffle_records"] for n in (1, 4)]

# %% [markdown]
# **2.** This reducer counts a word's occurrences by counting its values. It takes numbers and
# yields a number, so the shapes agree. Is it safe as a combiner?
#
# <details><summary>Answer</summary>
#
# No. After one pass the reducer counts *subtotals*, and finds that "row" occurs twice, once for
# each task. The right shape is not enough: a merged value must also *mean* the same as the values
# that it replaces. Ones and `sum` would do.
#
# </details>


# %%
def how_many(word: str, values: Iterable[int]) -> Pairs:
    yield word, len(list(values))


try_passes(Job(by_line, how_many, combiner=how_many))

# %% [markdown]
# **3.** We invert the cookery book, and then run the same job on the result. Do we get the book
# back? What if it had a recipe with no ingredients?
#
# <details><summary>Answer</summary>
#
# We get the same facts back, though the lists may be in another order. But the empty recipe is
# gone: it yields no pair, so no reducer ever hears of it. A key exists after a shuffle only if some
# mapper mentioned it, which will matter when pages without links go missing in
# [lesson 12](12_pagerank.ipynb).
#
# </details>

# %%
invert = Job(by_food, gather)
dict(run([invert, invert], [*recipes, ("fresh air", [])]))

# %% [markdown]
# ## Summary
#
# To invert a table, yield each value as a key, with its old key as the value. The reducer sorts
# each list and drops its repeats, because the shuffle does neither. A combiner does some of that
# merging before the network. It may run any number of times and sees only one task's pairs, so it
# must keep the mapper's shape and leave every final decision to the reducer.
#
# So far each job has read one table. [Lesson 5](05_joins.ipynb) brings two together.
