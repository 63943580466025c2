# %% [markdown]
# # 1. Word count
#
# Which words has a president of the United States said most often to Congress? The State of the
# Union addresses hold two million words, and a laptop counts them in a second. Now ask the same of
# the web. Reading a petabyte from one disk takes two months, so the text is spread over thousands
# of machines, each of which can see only its own share. No machine can keep the tally.
#
# MapReduce is a way to write such a computation as two small functions, and leave the machines to
# somebody else. In this lesson you will write your first jobs, watch every record move through
# them, and then write the same job for two real systems, Spark and mrjob.

# %% [markdown]
# <!-- notebook only -->
# Run each cell with **Shift+Enter**, starting with this one.

# %% tags=["setup"]
from collections import Counter
from collections.abc import Iterable, Iterator

from pyspark import RDD

from autograder import check, hint, needs
from course_lib import Job, count, datasets, draw, run, spark, words

Pairs = Iterator[tuple]  # what a mapper or a reducer yields: (key, value) pairs

# %% [markdown]
# ## A tally that will not split
#
# Here are four lines, few enough to count by hand. Each is a **record**, a pair of a key and a
# value. The key is the line's number, and we will have no use for it.

# %%
verse = [(1, "Sea shells,"), (2, "she sells"), (3, "by the sea,"), (4, "the big sea")]

# %% [markdown]
# The function `words` splits a text into lower-case words. On one machine, a `Counter` does the
# rest.


# %%
def tally(records: list[tuple[int, str]]) -> Counter:
    return Counter(word for _, line in records for word in words(line))


tally(verse)

# %% [markdown]
# Give half of the lines to each of two machines, and each finds something true and incomplete.

# %%
tally(verse[:2]), tally(verse[2:])

# %% [markdown]
# The obvious repair is to send every tally to one machine, which adds them up. For a verse that is
# fine. For the web it is not, because a tally has an entry for every distinct word, and new words
# never stop coming. Here is the real text, shared out between more and more machines, and the
# number of entries that the one adding machine would receive.

# %%
addresses = datasets.speech_lines(since=1961)
paragraphs = [set(words(line)) for _, line in addresses]

draw.bars(
    {
        f"{n} machines": sum(len(set().union(*paragraphs[m::n])) for m in range(n))
        for n in (2, 10, 100, 1000)
    },
    title="Entries sent to the one machine that adds up",
)

# %% [markdown]
# The more machines we buy, the more work lands on the last one. The adding has to be shared out as
# well, and there is a natural way to share it: by *key*. Let one machine add up everything about
# `sea`, and another everything about `the`. Neither needs to hear from the other.
#
# ## Map, shuffle, reduce
#
# That plan has three steps, and you write only the first and the last.
#
# The **mapper** is called once for each input record, and yields any number of `(key, value)`
# pairs. The **shuffle** brings all the values that have the same key to one place. The **reducer**
# is called once for each key, with those values, and yields the pairs of the output.
#
# Counting words is for you to write, so we will ask another question of the same kind. Each line
# of this log names a town and gives some of its temperatures. How hot has each town been?


# %%
weather = [(1, "Oslo 3 9"), (2, "Rome 18 24"), (3, "Lima 21"), (4, "Oslo 12 7"), (5, "Rome 16")]


def emit_readings(_: int, line: str) -> Pairs:
    town, *readings = line.split()
    for reading in readings:
        yield town, int(reading)


def keep_highest(town: str, degrees: Iterable[int]) -> Pairs:
    yield town, max(degrees)


hottest = Job(emit_readings, keep_highest)

# %% [markdown]
# A `Job` only describes the work. `run` does it, by sharing it out between **tasks**, each of
# which could be on a machine of its own. Here we ask for two map tasks and two reduce tasks. A
# reduce task is called a *reducer* too, like the function that it runs.

# %%
result = run(hottest, weather, maps=2, reducers=2)
draw.flow(result)

# %% [markdown]
# Follow Oslo from left to right. The input is cut into **splits**, one for each map task, and both
# tasks emit pairs for Oslo. Which reducer should get them? Each task turns the key into a number,
# its *hash*, and the number picks the reducer. The same key always has the same hash, so the tasks
# agree without a word between them. The reducer sorts what it is sent, and calls `keep_highest` on
# one **group** after another.
#
# Each reducer writes one **part** of the output, and `result.parts` lists them. Mostly we want
# them all together: a result is a collection of pairs, so `dict` accepts it.

# %%
dict(result)

# %% [markdown]
# Designing a job is mostly the answer to one question: *which records have to meet?* Whatever they
# have in common is the key. The value is what the reducer must know about each of them, and that
# may be very little.
#
# ### Exercise 1: `line_lengths`
#
# Count the lines of each length. The input is `(line number, text)`. The output is
# `(number of words, how many lines have that many)`, with words as `words` finds them. A line
# without words has length 0. The lines `"To be, or not"`, `"to be"` and `"that is"` give `(2, 2)`
# and `(4, 1)`.

# %% [markdown]
# <!-- notebook only -->
# Replace each `raise NotImplementedError()` with your code, run the cell, and then run the checks
# under it. Until you have answered, the first check shows what is wanted.


# %%
def emit_length(_: int, line: str) -> Pairs:
    ### BEGIN SOLUTION
    yield len(words(line)), 1
    ### END SOLUTION


def count_lines(length: int, values: Iterable[int]) -> Pairs:
    ### BEGIN SOLUTION
    yield length, sum(values)
    ### END SOLUTION


line_lengths = Job(emit_length, count_lines)

# %%
check("line_lengths", line_lengths)

# %% [markdown]
# A check has up to three parts. **Right** compares your output with a plain Python specification
# on many inputs. **Lawful** runs your job again in the many ways that a cluster might: with other
# splits, other numbers of reducers, and the values in other orders. **Cheap** measures what the
# job costs, and holds it to the *budget* that the exercise states, if it states one.
#
# When a part fails, it hunts for the smallest input that breaks your job and draws it.

# %% [markdown]
# <!-- notebook only -->
# The report ends with a line that you can paste into a new cell, to run that input again and see
# whatever your functions print. It is worth seeing all this once: put a mistake in your answer, and
# run the checks again.
#
# If you are stuck, ask for a hint. Each call gives one more.

# %%
hint("line_lengths")

# %% [markdown]
# ### Exercise 2: `word_count`
#
# Now the job that every course begins with. The input is `(line number, text)`, and the output is
# `(word, count)`. The lines `"To be, or not"` and `"to be"` give `("be", 2)`, `("not", 1)`,
# `("or", 1)` and `("to", 2)`. This time write both functions yourself, and put your job in place
# of the `None`.
#
# *Budget:* every pair that goes from a map task to a reducer is a *shuffled record*. Send at most
# one for each word of the input. The work must also be shared: with four reducers and plenty of
# different words, no reducer may get more than 75% of the shuffle.


# %%
### BEGIN SOLUTION
def emit_words(_: int, line: str) -> Pairs:
    for word in words(line):
        yield word, 1


def total(word: str, counts: Iterable[int]) -> Pairs:
    yield word, sum(counts)


word_count = Job(emit_words, total)
### END SOLUTION

# %%
check("word_count", word_count)

# %% [markdown]
# ## What a task cannot do
#
# Suppose that we also want to know how many lines of the log come from Oslo. The habit of a
# lifetime says to keep a list.

# %%
seen = []


def emit_and_remember(number: int, line: str) -> Pairs:
    if line.startswith("Oslo"):
        seen.append(number)
    yield from emit_readings(number, line)


run(Job(emit_and_remember, keep_highest), weather, maps=2)
seen

# %% [markdown]
# The list is empty. On a cluster each task runs on some other machine, with its own *copy* of your
# functions and of the variables that they use, and the copy is thrown away when the task ends. Our
# engine does the same on purpose, so that what works here works there.
#
# There are two ways out of a task. One is to yield. The other is a **counter**: a number that any
# task can add to, and that the engine totals for you.


# %%
def emit_and_count(number: int, line: str) -> Pairs:
    if line.startswith("Oslo"):
        count("lines_from_oslo")
    yield from emit_readings(number, line)


run(Job(emit_and_count, keep_highest), weather, maps=2).counters

# %% [markdown]
# The engine keeps the other counters itself. Watch `shuffle_records`: those records cross the
# network, and most of this course is about having fewer of them.
#
# A reducer has two limits of its own. Its values come **in no promised order**, since they arrive
# as the map tasks happen to finish. And they are a stream that can be **walked only once**, since a
# group may be larger than memory. If you need them twice, and know that they are few, put them in a
# list or a set.
#
# ### Exercise 3: `anagrams`
#
# Find the families of words that are spelled with the same letters. The input is
# `(line number, text)`. For each family of two or more *different* words, output the letters in
# sorted order, as a string, with the sorted list of the words. Also count the lines that hold no
# word, in a counter named `blank_lines`.
#
# The lines `"No tea on a"`, `""` and `"Eat, eat!"` give `("aet", ["eat", "tea"])` and
# `("no", ["no", "on"])`, and `blank_lines` is 1.


# %%
### BEGIN SOLUTION
def emit_by_letters(_: int, line: str) -> Pairs:
    found = words(line)
    if not found:
        count("blank_lines")
    for word in found:
        yield "".join(sorted(word)), word


def keep_families(letters: str, spellings: Iterable[str]) -> Pairs:
    family = sorted(set(spellings))
    if len(family) > 1:
        yield letters, family


anagrams = Job(emit_by_letters, keep_families)
### END SOLUTION

# %%
check("anagrams", anagrams)

# %% [markdown]
# ## The same idea in Spark
#
# Spark keeps the shuffle and drops the rule that a program is one mapper and one reducer. Its
# basic object is the **RDD**, a collection that is cut into **partitions** on many machines. You
# make one RDD from another with a **transformation**: `map` turns each record into one new record,
# and `flatMap` into any number of them.
#
# The way in is a *Spark context*, called `sc` by custom, which takes a few seconds to start. Its
# method `parallelize` makes an RDD from a list, here with two partitions. A mapper may give many
# pairs for one record, so it goes to `flatMap`.

# %%
sc = spark().sparkContext
log = sc.parallelize(weather, 2)
temperatures = log.flatMap(lambda record: emit_readings(*record))
temperatures

# %% [markdown]
# No records appear, because none have been computed. Transformations are **lazy**: they only add
# to a plan. Even a plan that cannot work is accepted without complaint, until an **action** asks
# for its result. The action `collect` runs a plan and brings every record back to the **driver**,
# the machine that runs your notebook.

# %%
doomed = log.map(lambda record: 1 / 0)  # no error, as nothing has run
temperatures.collect()

# %% [markdown]
# There are two ways to bring equal keys together. `groupByKey` is our shuffle exactly: it moves
# every value, and gives you each key with its group, which `mapValues` can then pass to a
# function. `reduceByKey` takes a function that merges *two* values into one, and applies it until
# one is left.


# %%
def by_grouping(pairs: RDD) -> RDD:
    return pairs.groupByKey().mapValues(max)


def by_reducing(pairs: RDD) -> RDD:
    return pairs.reduceByKey(lambda a, b: a if a > b else b)


by_grouping(temperatures).collect(), by_reducing(temperatures).collect()

# %% [markdown]
# The answers are the same, and the costs are not. Since `reduceByKey` knows how to merge, it does
# so inside each partition *before* the shuffle, and sends one value for each key. The course's
# function `measure` runs an action and asks Spark what it cost. Here is its answer for a log in
# which the same five lines come 50,000 times.

# %%
from course_lib.stages import measure

many = sc.parallelize(weather * 50_000, 4).flatMap(lambda record: emit_readings(*record))
draw.bars(
    {way.__name__: measure(way(many).collect).shuffle_bytes for way in (by_grouping, by_reducing)},
    title="Bytes shuffled to find the highest temperatures",
)

# %% [markdown]
# [Lesson 4](04_inverted_index.ipynb) teaches our engine the same trick.
#
# ### Exercise 4: `spark_word_count`
#
# Write a function from an RDD of lines of text (plain strings, without line numbers) to an RDD of
# `(word, count)`. Use transformations only: the check calls the action.
#
# *Budget:* add up before the shuffle, so that it carries at most 100 bytes for each distinct word
# of each partition. Real data would not fit on the driver, so keep it on the cluster: no
# `collect`. As before, no task gets more than 75% of the shuffle.


# %%
def spark_word_count(lines: RDD) -> RDD:
    ### BEGIN SOLUTION
    return lines.flatMap(words).map(lambda word: (word, 1)).reduceByKey(lambda a, b: a + b)
    ### END SOLUTION


# %%
check("spark_word_count", spark_word_count)

# %% [markdown]
# ## The same idea as a Hadoop script
#
# Hadoop, the open-source MapReduce, runs programs and not notebook cells. The library **mrjob**
# makes a Python file into such a program. The mapper and the reducer become methods of a class, and
# the mapper gets each line of the input files as `(None, line)`. The script is copied to other
# machines, so it must import all that it uses.
#
# ### Exercise 5: `mrjob_word_count`
#
# Complete the script, so that it outputs `(word, count)` as before. The first line of the cell
# saves the rest to a file. The check runs that file under mrjob's own runner.

# %%
# %%writefile mrjob_word_count.py
from collections.abc import Iterable, Iterator

from mrjob.job import MRJob

from course_lib import words


class WordCount(MRJob):
    def mapper(self, _: None, line: str) -> Iterator[tuple[str, int]]:
        ### BEGIN SOLUTION
        for word in words(line):
            yield word, 1
        ### END SOLUTION

    def reducer(self, word: str, counts: Iterable[int]) -> Iterator[tuple[str, int]]:
        ### BEGIN SOLUTION
        yield word, sum(counts)
        ### END SOLUTION


if __name__ == "__main__":
    WordCount.run()

# %%
check("mrjob_word_count", "mrjob_word_count.py")

# %% [markdown]
# In a terminal, `python mrjob_word_count.py book.txt` now counts the words of a file. With
# `-r hadoop`, mrjob sends the same script to a cluster.
#
# ## Two million words
#
# Back to the question, with your own job and every address since 1790.

# %% [markdown]
# <!-- notebook only -->
# The call to `needs` stops a cell politely if the answer that it builds on is not ready.

# %%
needs(word_count=word_count)

counted = run(word_count, datasets.speech_lines(), maps=8, reducers=4)
frequency = Counter(dict(counted))
draw.bars(dict(frequency.most_common(10)), title="The commonest words")

# %% [markdown]
# No surprises there. The surprise is how fast the counts fall. Rank the words from the commonest
# down, and plot count against rank with both axes logarithmic.

# %%
needs(word_count=word_count)

by_rank = dict(enumerate(sorted(frequency.values(), reverse=True), 1))
guess = {rank: by_rank[1] / rank for rank in (1, len(by_rank))}
draw.curves(
    {"the addresses": by_rank, "top count / rank": guess},
    logx=True,
    logy=True,
    xlabel="rank",
    ylabel="count",
)

# %% [markdown]
# For the first thousand words or so, the word of rank $r$ is about $1/r$ as common as the first.
# This is Zipf's law, and it matters to us because all of a key's values go to one reducer. The
# reducer that owns `the` has more to do than the others, however many there are.

# %%
needs(word_count=word_count)

draw.flow(counted)

# %% [markdown]
# Compare `shuffle_records` with `reduce_output_records`. We moved some two million records to get
# an answer that is less than a fiftieth of that size.
#
# And for pleasure, the largest families of anagrams that presidents have used since 1901:

# %%
needs(anagrams=anagrams)

families = sorted(run(anagrams, datasets.speech_lines(since=1901)), key=lambda pair: -len(pair[1]))
draw.table([" ".join(f) for letters, f in families if letters.isalpha()], ["family"], limit=5)

# %% [markdown]
# ## Predict, then run
#
# **1.** The log names three towns. What does `parts` hold if we ask for five reducers?
#
# <details><summary>Answer</summary>
#
# Five parts, of which at least two are empty. A key is never divided, so reducers beyond the number
# of keys have nothing to do. Two keys may also hash to the same reducer.
#
# </details>

# %%
run(hottest, weather, reducers=5).parts

# %% [markdown]
# **2.** Does `shuffle_records` change between one map task and four?
#
# <details><summary>Answer</summary>
#
# No. This mapper yields one pair for each reading, whichever task it runs in, and every pair is
# shuffled. More machines share the work; they do not shrink it.
#
# </details>

# %%
[run(hottest, weather, maps=n).counters["shuffle_records"] for n in (1, 4)]

# %% [markdown]
# **3.** Each reducer sorts its keys. Is the output of three reducers, read one after another, in
# alphabetical order?
#
# <details><summary>Answer</summary>
#
# No. Each part is sorted, but the hash scatters the keys between the parts.
# [Lesson 16](16_skew_and_sorting.ipynb) shows how to get one sorted whole.
#
# </details>

# %%
wider = [*weather, (6, "Accra 31"), (7, "Bern 8"), (8, "Kyiv 5"), (9, "Suva 29")]
[[town for town, _ in part] for part in run(hottest, wider, reducers=3).parts]

# %% [markdown]
# ## Summary
#
# A job is a mapper and a reducer with a shuffle between them, and choosing the key decides which
# records meet. Tasks share nothing: results leave a task by `yield` or by a counter. A reducer's
# values come once, in any order. Spark builds the same shuffle into lazy transformations, where
# `reduceByKey` moves far less than `groupByKey`.
#
# Next, in [lesson 2](02_filtering.ipynb): the jobs that need no shuffle at all.
