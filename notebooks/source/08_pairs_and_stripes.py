# %% [markdown]
# # 8. Pairs and stripes
#
# A program that has never seen a dictionary can discover that *Iraq* is like *Afghanistan*, and
# *million* like *billion*, because they keep the same company. All it needs is a **co-occurrence
# matrix**, with a row and a column for every word, in which cell $(a, b)$ counts how often $b$
# turns up near $a$. Shops that tell you what other customers bought compute the same thing.
#
# This is counting, and we can count. What is new is the number of things to be counted: a
# vocabulary of 100,000 words has ten billion cells. There are two classic ways to lay such a count
# out on a cluster. You will build both, race them, find the design that lies between them, and then
# ask the matrix what words mean.

# %% tags=["setup"]
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from pyspark import RDD

from autograder import check, needs
from course_lib import Job, datasets, draw, run, spark, stable_hash, words

Pairs = Iterator[tuple]
Stripe = dict[str, int]  # some of one row of the matrix: {column: count}

# %% [markdown]
# ## A record for each cell
#
# Take a matrix that is small enough to see whole: which *letter* follows which? In "banana" and
# "bandana", `a` is followed four times by `n`, and `n` three times by `a` and once by `d`.
#
# The direct design is called **pairs**. It is word count with a cell for a key: the mapper emits
# `((a, b), 1)` for each observation, and the reducer adds up. Adding is safe in a combiner, as
# [lesson 7](07_local_aggregation.ipynb) showed, so we use one.

# %%
from itertools import pairwise

fruit = [(1, "banana"), (2, "bandana")]


def emit_letter_pairs(_: int, line: str) -> Pairs:
    for word in words(line):
        for a, b in pairwise(word):
            yield (a, b), 1


def add_counts(cell: tuple, counts: Iterable[int]) -> Pairs:
    yield cell, sum(counts)


letter_pairs = Job(emit_letter_pairs, add_counts, combiner=add_counts)
draw.flow(run(letter_pairs, fruit, maps=2, reducers=2))

# %% [markdown]
# Here is the same job on the most recent State of the Union addresses. A cell that was never
# observed is never emitted, so the empty parts of the matrix cost nothing. Row `q` has a single
# cell, and you can guess which.

# %%
from string import ascii_lowercase

recent = datasets.sentences(since=2022)
followers = run(letter_pairs, recent, maps=4, reducers=2)
letters = list(ascii_lowercase)
draw.matrix(
    {(a, b): n for (a, b), n in followers if a in letters and b in letters},
    row_labels=letters,
    column_labels=letters,
    title="How often the column's letter follows the row's",
)

# %% [markdown]
# ### Exercise 1: `cooccurrence_pairs`
#
# Now for words, where "near" means "in the same sentence". The input is `(line number, sentence)`,
# to be split by `words`. The output is `((a, b), count)`, counting every ordered pair of different
# *positions* in a sentence. We call $b$ a *neighbour* of $a$. A word can be its own neighbour, but
# only if it occurs twice. The sentence `"A cat, a hat"` has four positions, each with three
# neighbours, which makes twelve pairs:
#
# | | a | cat | hat |
# |---|---|---|---|
# | **a** | 2 | 2 | 2 |
# | **cat** | 2 | | 1 |
# | **hat** | 2 | 1 | |
#
# *Budget:* one shuffled record for each distinct pair of each map task. In all five exercises, no
# reducer may get more than 75% of the shuffle.


# %%
def emit_word_pairs(_: int, sentence: str) -> Pairs:
    ### BEGIN SOLUTION
    found = words(sentence)
    for i, a in enumerate(found):
        for j, b in enumerate(found):
            if i != j:
                yield (a, b), 1
    ### END SOLUTION


def total_of_cell(cell: tuple, counts: Iterable[int]) -> Pairs:
    ### BEGIN SOLUTION
    yield cell, sum(counts)
    ### END SOLUTION


cooccurrence_pairs = Job(emit_word_pairs, total_of_cell, combiner=total_of_cell)

# %%
check("cooccurrence_pairs", cooccurrence_pairs)

# %%
from autograder import hint

hint("cooccurrence_pairs")

# %% [markdown]
# It is right, and it has a combiner. Is it cheap? Compare it with the letters, on 500 sentences.

# %%
needs(cooccurrence_pairs=cooccurrence_pairs)


def savings(job: Job) -> dict[str, int]:
    counters = run(job, recent[:500], maps=4, reducers=2).counters
    return {"emitted": counters["map_output_records"], "shuffled": counters["shuffle_records"]}


draw.bars(
    {"letters": savings(letter_pairs), "words": savings(cooccurrence_pairs)},
    title="Records before and after the combiner",
)

# %% [markdown]
# A sentence of 20 words makes 380 records, so the mapper's output is many times the size of its
# input. Worse, the combiner that removes nearly all the letter pairs leaves most of the word pairs.
# It can merge only equal keys, and there are so many possible pairs of words that a task seldom
# meets the same one twice. Each of those records must be hashed, sorted, sent and merged.
#
# ## A record for each row
#
# Pairs of words are rare, but single words are not. So make the key the *row*, and let the value be
# a **stripe**: a dict that holds some counts from that row. Stripes are added cell by cell,
#
# ```
#   n → {a: 2}
# + n → {a: 1, d: 1}
# = n → {a: 3, d: 1}
# ```
#
# and since their sum is another stripe, the reducer can again be the combiner. A `Counter` suits
# this well, because its `update` adds to the counts, where a plain dict's would overwrite them.


# %%
def emit_letter_stripes(_: int, line: str) -> Pairs:
    rows = defaultdict(Counter)
    for word in words(line):
        for a, b in pairwise(word):
            rows[a][b] += 1
    yield from rows.items()


def add_stripes(letter: str, pieces: Iterable[Stripe]) -> Pairs:
    row = Counter()
    for piece in pieces:
        row.update(piece)
    yield letter, row


letter_stripes = Job(emit_letter_stripes, add_stripes, combiner=add_stripes)
draw.flow(run(letter_stripes, fruit, maps=2, reducers=2))

# %% [markdown]
# It is the same matrix, cut another way. A row now always ends up whole, in one call of one
# reducer. With pairs, each of its cells goes wherever its own hash sends it.
#
# ### Exercise 2: `stripes`
#
# Count the same word pairs as in exercise 1, by stripes, in a job with a combiner. The input is
# `(line number, sentence)` and the output is `(a, {b: count})`. The sentence `"A cat, a hat"` gives
# the three rows of the table above, one of which is `("cat", {"a": 2, "hat": 1})`. A stripe holds
# no zeros, and the output has no empty stripes: `"Hello!"` gives nothing.
#
# *Budget:* a map task may shuffle two records for each distinct word that it meets, and four items
# (single strings or numbers) for each distinct pair. That leaves room to spare, provided that the
# combiner really adds stripes up.


# %%
### BEGIN SOLUTION
def emit_neighbours(_: int, sentence: str) -> Pairs:
    found = words(sentence)
    for i, a in enumerate(found):
        others = found[:i] + found[i + 1 :]
        if others:
            yield a, Counter(others)


def sum_row(word: str, parts: Iterable[Stripe]) -> Pairs:
    total = Counter()
    for part in parts:
        total.update(part)
    yield word, total


stripes = Job(emit_neighbours, sum_row, combiner=sum_row)
### END SOLUTION

# %%
check("stripes", stripes)

# %% [markdown]
# ## The race
#
# Run your two jobs on more and more sentences. Before comparing their costs, we make sure that they
# computed the same matrix.

# %%
needs(cooccurrence_pairs=cooccurrence_pairs, stripes=stripes)

race = {"pairs": {}, "stripes": {}}
for size in (100, 200, 400, 800, 1600):
    by_cell = run(cooccurrence_pairs, recent[:size], maps=4, reducers=2)
    by_row = run(stripes, recent[:size], maps=4, reducers=2)
    assert dict(by_cell) == {(a, b): n for a, row in by_row for b, n in row.items()}
    race["pairs"][size], race["stripes"][size] = by_cell.counters, by_row.counters


def growth(counter: str) -> dict:
    return {name: {n: runs[n][counter] for n in runs} for name, runs in race.items()}


draw.curves(
    growth("shuffle_records"), logx=True, logy=True, xlabel="sentences", ylabel="records shuffled"
)

# %% [markdown]
# Stripes shuffle dozens of times fewer records, and the gap widens as the corpus grows, for new
# pairs keep coming long after new words have become scarce. But a stripe is a much bigger record.
# Weigh the shuffle instead of counting it, and the lead is only about two to one.

# %%
needs(cooccurrence_pairs=cooccurrence_pairs, stripes=stripes)

draw.curves(growth("shuffle_bytes"), xlabel="sentences", ylabel="bytes shuffled")

# %% [markdown]
# Both designs must send every distinct cell of every task. Stripes save only the repeating of the
# row's word, and the wrapping around each record. Their greater gain is that the framework has far
# fewer keys to sort and merge.
#
# Jimmy Lin and Chris Dyer ran this race on Hadoop, with 2.27 million news articles, for their book
# *Data-Intensive Text Processing with MapReduce*. Pairs took 3,758 seconds and stripes 666. After
# combining, pairs had 1.1 billion records left, and stripes 28.8 million. Yet *before* combining,
# the stripes were the bulkier, at 48.1 GB against 31.2. Stripes do not always emit less. They win
# because they give the combiner something to do.
#
# Lin and Dyer's "near" was narrower than ours: within two words. Such a **window** makes the work
# grow with the length of a sentence and not with its square, and it says more about how a word is
# used.
#
# ### Exercise 3: `window_stripes`
#
# Write a function that takes a `width`, 1 or more, and returns a job like `stripes`, which counts
# only positions that are at most `width` apart in the same sentence. With `width=1`, the sentence
# `"to be or not to be"` gives four stripes, among them `("to", {"be": 2, "not": 1})` and
# `("be", {"to": 2, "or": 1})`. Again there are no empty stripes.
#
# *Budget:* two shuffled records for each distinct word of each map task.


# %%
def window_stripes(width: int) -> Job:
    ### BEGIN SOLUTION
    def mapper(_: int, sentence: str) -> Pairs:
        found = words(sentence)
        for i, a in enumerate(found):
            near = found[max(0, i - width) : i] + found[i + 1 : i + 1 + width]
            if near:
                yield a, Counter(near)

    def merge(word: str, parts: Iterable[Stripe]) -> Pairs:
        total = Counter()
        for part in parts:
            total.update(part)
        yield word, total

    return Job(mapper, merge, combiner=merge)
    ### END SOLUTION


# %%
check("window_stripes", window_stripes)

# %% [markdown]
# ## The row that does not fit
#
# Why would anyone use pairs? Because a pairs reducer holds one number, whatever the corpus, and a
# stripes reducer holds a row. Most rows are short. These are not:

# %%
needs(cooccurrence_pairs=cooccurrence_pairs, stripes=stripes)

lengths = Counter({a: len(row) for a, row in by_row})
draw.bars(
    {"(the whole vocabulary)": len(lengths), **dict(lengths.most_common(4))},
    title="Entries in the longest rows, for 1,600 sentences",
)

# %% [markdown]
# The row of `the` holds most of the vocabulary, and grows with it. With the web's vocabulary, or a
# shop's hundred million products, one row can exhaust a machine's memory, and the job fails however
# many machines there are.
#
# We need not choose between a cell and a whole row. Cut the columns into **bands**, and let a
# record be one band of one row. A hash of the column's word will do the cutting, as it needs no
# list of the vocabulary. With one band this is stripes, and with very many it is pairs.
#
# ### Exercise 4: `banded_stripes` (stretch)
#
# Write a function that takes `bands`, 1 or more, and returns a job that counts by sentence, as in
# exercise 2. Its output is `((a, band), {b: count})`, where a neighbour `b` belongs to the band
# `stable_hash(b) % bands`, with no empty stripes. With `bands=2`, `cat` is in band 0, and `a` and
# `hat` are in band 1. So the first row of `"A cat, a hat"` becomes `(("a", 0), {"cat": 2})` and
# `(("a", 1), {"a": 2, "hat": 2})`.
#
# *Budget:* `bands` shuffled records for each distinct word of each map task, and no shuffled record
# holds more than one band of a row.


# %%
def banded_stripes(bands: int) -> Job:
    ### BEGIN SOLUTION
    def mapper(_: int, sentence: str) -> Pairs:
        found = words(sentence)
        for i, a in enumerate(found):
            cut = defaultdict(Counter)
            for b in found[:i] + found[i + 1 :]:
                cut[a, stable_hash(b) % bands][b] += 1
            yield from cut.items()

    def merge(key: tuple, parts: Iterable[Stripe]) -> Pairs:
        total = Counter()
        for part in parts:
            total.update(part)
        yield key, total

    return Job(mapper, merge, combiner=merge)
    ### END SOLUTION


# %%
check("banded_stripes", banded_stripes)

# %% [markdown]
# The number of bands is a dial that trades memory for records. Turn it up, and the longest stripe
# shrinks while the shuffle grows towards that of pairs.

# %%
needs(banded_stripes=banded_stripes)

dial = {n: run(banded_stripes(n), recent[:200], maps=4, reducers=2) for n in (1, 4, 16, 64, 256)}
draw.curves(
    {
        "records shuffled": {n: found.counters["shuffle_records"] for n, found in dial.items()},
        "longest stripe": {n: max(len(stripe) for _, stripe in found) for n, found in dial.items()},
    },
    logx=True,
    logy=True,
    xlabel="bands",
)

# %% [markdown]
# ## Stripes in Spark
#
# In Spark, either design is a `flatMap` and a `reduceByKey`, which combines without being asked.
# Take care over the merge. `a + b` on two Counters copies both, so adding a small stripe to a long
# row costs the length of the row, every time. It is much cheaper to add into the first and return
# it, which is safe as long as each stripe is a fresh object that nothing else uses.
#
# The designs differ when you want something from each *row*, such as a letter's commonest follower.
# Stripes have the row in hand. Pairs must shuffle again to gather it.

# %%
from operator import add

from course_lib.stages import measure


def absorb(row: Counter, piece: Counter) -> Counter:
    row.update(piece)
    return row


numbered = spark().sparkContext.parallelize(recent, 2)
cell_counts = numbered.flatMap(lambda record: emit_letter_pairs(*record)).reduceByKey(add)
from_pairs = cell_counts.map(lambda c: (c[0][0], (c[1], c[0][1]))).reduceByKey(max)
letter_rows = numbered.flatMap(lambda record: emit_letter_stripes(*record)).reduceByKey(absorb)
from_stripes = letter_rows.mapValues(lambda row: max((n, b) for b, n in row.items()))

draw.stages({"pairs": measure(from_pairs), "stripes": measure(from_stripes)})

# %% [markdown]
# ### Exercise 5: `spark_companions`
#
# Write a function that takes an RDD of sentences (plain strings, with no line numbers) and `k`, 1
# or more. It returns an RDD of `(a, list of (b, count))`, with the `k` commonest neighbours of
# `a`, or all of them if there are fewer. Count by sentence, as in exercise 2. The largest count
# comes first, and of two words with equal counts, the one that `sorted` would put first. A word
# with no neighbours is left out. With `k=2`, the sentences `"A cat, a hat"` and `"cat nap"` give,
# among others, `("cat", [("a", 2), ("hat", 1)])` and `("nap", [("cat", 1)])`.
#
# *Budget:* one shuffle, of at most 40 bytes for each distinct pair of each partition, and the data
# stays off the driver.


# %%
def spark_companions(sentences: RDD, k: int) -> RDD:
    ### BEGIN SOLUTION
    def stripes_of(sentence: str) -> Pairs:
        found = words(sentence)
        for i, a in enumerate(found):
            if len(found) > 1:
                yield a, Counter(found[:i] + found[i + 1 :])

    def merge(total: Counter, part: Counter) -> Counter:
        total.update(part)
        return total

    def commonest(total: Counter) -> list:
        return sorted(total.items(), key=lambda cell: (-cell[1], cell[0]))[:k]

    return sentences.flatMap(stripes_of).reduceByKey(merge).mapValues(commonest)
    ### END SOLUTION


# %%
check("spark_companions", spark_companions)

# %% [markdown]
# ## The company that words keep
#
# Now for the promise with which we began. Run your `window_stripes` over every address since 1993.
# A row is a profile of how its word is used, and two words are alike if their rows point the same
# way. We measure that by the cosine of the angle between the rows, after taking square roots so
# that `the` does not drown out every other neighbour.

# %%
needs(window_stripes=window_stripes)

profiles = run(window_stripes(2), datasets.sentences(since=1993), maps=4, reducers=4)
directions = {
    a: {b: (n / weight) ** 0.5 for b, n in row.items()}
    for a, row in profiles
    if (weight := sum(row.values())) >= 100
}


def alike(word: str) -> str:
    def cosine(other: str) -> float:
        return sum(x * directions[other].get(b, 0) for b, x in directions[word].items())

    return ", ".join(sorted(sorted(directions.keys() - {word}), key=cosine, reverse=True)[:4])


asked = ["iraq", "million", "must", "children", "economy"]
draw.table(
    [(word, alike(word)) for word in asked],
    ["word", "used most like"],
    title=f"{sum(len(row) for _, row in profiles):,} cells, "
    f"from {profiles.counters['shuffle_records']:,} shuffled records",
)

# %% [markdown]
# Nobody told the program what a country or a number is. (`000` and `ll` are what `words` makes of
# "5,000" and "we'll".) Try `alike` on other words: it knows those in `directions`, the common ones.
#
# ## Predict, then run
#
# **1.** The cluster declines to run the combiner. For the letters, which design now shuffles more
# records, and which more bytes?
#
# <details><summary>Answer</summary>
#
# Pairs shuffle more records, and stripes more bytes, as Lin and Dyer found. A small stripe is a
# heavy object, which spends more on its wrapping than on its counts. (Our engine sharpens the
# contrast, since it writes a key only once for a run of values.)
#
# </details>

# %%
for design, job in {"pairs": letter_pairs, "stripes": letter_stripes}.items():
    raw = run(job, recent[:500], maps=4, reducers=2, combiner_passes=0).counters
    print(f"{design}: {raw['shuffle_records']:,} records, {raw['shuffle_bytes']:,} bytes")

# %% [markdown]
# **2.** Someone forgets to split the text into sentences, and passes 40 sentences as one line. The
# words are the same. Roughly how many times more pairs does exercise 1 count?
#
# <details><summary>Answer</summary>
#
# More than twenty times. The count grows with the square of a line's length. If the sentences were
# equally long, the one line would have about $40^2$ times the pairs of each, or 40 times their
# total; as it is, a few long sentences had many pairs already. A window would hardly notice.
#
# </details>

# %%
sizes = [len(words(sentence)) for _, sentence in recent[:40]]
sum(sizes) * (sum(sizes) - 1) / sum(n * (n - 1) for n in sizes)

# %% [markdown]
# ## Summary
#
# To count in a huge table, choose how much of it one record carries. Pairs carry a cell: they are
# simple and need no memory, but they flood the shuffle with keys that a combiner can seldom merge.
# Stripes carry a row: far fewer keys and better combining, for heavier records and a row that has
# to fit in memory. Bands lie anywhere in between.
#
# Raw counts mostly tell us that `the` is common. [Lesson 9](09_order_inversion.ipynb) turns them
# into frequencies, which is easy with stripes and looks impossible with pairs.
