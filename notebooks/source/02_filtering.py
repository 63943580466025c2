# %% [markdown]
# # 2. Filtering
#
# When did presidents stop talking about railroads? Which flights left New York an hour late? Can we
# have a twentieth of the data, to try an idea on a laptop? Much of what a cluster does all day is
# of this kind: it reads a great deal, and throws nearly all of it away.
#
# These are the cheapest jobs there are, provided that the throwing away is done in the right place.
# By the end of this lesson you will have searched, trimmed and sampled real data without sending a
# record from one task to another, and you will have seen a perfectly fair sample give an answer
# that is wrong by a factor of fifteen.

# %% tags=["setup"]
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from pyspark import RDD

from autograder import check, hint, needs
from course_lib import Job, count, datasets, draw, run, spark, stable_hash, words

Pairs = Iterator[tuple]  # (key, value) pairs
Flight = dict  # one row of a table, by column name

# %% [markdown]
# ## Three places to say no
#
# Presidents mostly tell Congress things, but now and then they ask. Let us find the questions. In
# these six sentences they are numbers 2 and 5.

# %%
speech = [
    (1, "Times are hard."),
    (2, "Who will pay?"),
    (3, "Not you."),
    (4, "We must build."),
    (5, "Why wait?"),
    (6, "Thank you."),
]

# %% [markdown]
# In [lesson 1](01_word_count.ipynb) the mapper chose a key and the reducer made the decisions. A
# job written by that habit passes every sentence on, and lets the reducer pick.


# %%
def pass_on(number: int, text: str) -> Pairs:
    yield number, text


def pick_questions(number: int, texts: Iterable[str]) -> Pairs:
    for text in texts:
        if text.endswith("?"):
            yield number, text


in_reducer = Job(pass_on, pick_questions)
draw.flow(run(in_reducer, speech, maps=2, reducers=2))

# %% [markdown]
# The answer is right, but look at the groups: each holds one value. The shuffle exists to bring
# records together, and it has brought nothing together. Four sentences crossed the network only to
# be dropped on arrival. A mapper can drop a record just as well, by yielding nothing, which leaves
# the reducer to hand on whatever it gets.


# %%
def keep_questions(number: int, text: str) -> Pairs:
    if text.endswith("?"):
        yield number, text


def identity(number: int, texts: Iterable[str]) -> Pairs:
    for text in texts:
        yield number, text


in_mapper = Job(keep_questions, identity)

# %% [markdown]
# And a reducer that does nothing need not exist. A job without one is **map-only**: each map task
# writes its own part of the output, in the order of its input, and there is no shuffle at all.

# %%
map_only = Job(keep_questions)
draw.flow(run(map_only, speech, maps=2))

# %% [markdown]
# Here are the three designs on every sentence since 1790.

# %%
sentences = datasets.sentences()
designs = {"test in the reducer": in_reducer, "test in the mapper": in_mapper, "map-only": map_only}
results = {name: run(job, sentences, maps=4, reducers=2) for name, job in designs.items()}
draw.table(
    [(name, len(r), r.counters["shuffle_bytes"]) for name, r in results.items()],
    ["design", "questions found", "bytes shuffled"],
)

# %% [markdown]
# All three find the same questions. The first shuffles the whole text to do it, the second less
# than a hundredth of it, and the third nothing. A map-only job is also the one kind that scales
# perfectly. No task waits for another, so twice the machines can finish in half the time. It is
# possible whenever *the fate of a record depends on that record alone*.
#
# ## Fewer rows, fewer columns
#
# Keeping some of the records is called **selection**. Keeping some of the fields of each is
# **projection**. In SQL they are the `WHERE` and the `SELECT`, and one mapper can do both. Our
# table is of the flights that left New York in 2013.

# %%
flights = datasets.flights()
draw.table([flight for _, flight in flights[836:840]], title=f"4 of {len(flights):,} flights")

# %% [markdown]
# Each flight is a dictionary, with the names of the columns as its keys. `tailnum` names the
# aircraft, and `dep_delay` is in minutes. Real tables have holes: a flight that was cancelled has
# a delay of `None`. A filter that drops such rows in silence can lose half of the data without
# anyone noticing, so it is good manners to count them.
#
# ### Exercise 1: `long_delays`
#
# The input is `(row number, flight)`. For each flight that left 60 minutes late or more, output
# `(row number, (carrier, dest, dep_delay))`. Count the cancelled flights in a counter named
# `cancelled`. If rows 1, 2 and 3 have the delays 75, -3 and `None`, and the first is UA's flight to
# ORD, the output is `(1, ("UA", "ORD", 75))` and `cancelled` is 1.
#
# *Budget:* nothing is shuffled.


# %%
def keep_long_delays(number: int, flight: Flight) -> Pairs:
    ### BEGIN SOLUTION
    delay = flight["dep_delay"]
    if delay is None:
        count("cancelled")
    elif delay >= 60:
        yield number, (flight["carrier"], flight["dest"], delay)
    ### END SOLUTION


long_delays = Job(keep_long_delays)

# %%
check("long_delays", long_delays)

# %%
hint("long_delays")

# %% [markdown]
# ## A job with a parameter
#
# Nobody wants to write a new mapper for each search. But the engine calls a mapper with a key and a
# value, and there is no third argument for what we are looking for. Hadoop puts such settings in a
# configuration that it sends to every task. In Python we can write a function that *makes* the job.


# %%
def first_words(n: int) -> Job:
    def shorten(number: int, text: str) -> Pairs:
        yield number, words(text)[:n]

    return Job(shorten)


dict(run(first_words(2), speech))

# %% [markdown]
# The inner function remembers `n`, and each task gets a copy of both. Tasks cannot send anything
# back through a variable, but they can read whatever it held when the job started.
#
# ### Exercise 2: `grep`
#
# The Unix program `grep` prints the lines that match a regular expression, and a distributed `grep`
# was one of the first uses of MapReduce. Write a function from a pattern, given as a string, to a
# job. The job's input is `(line number, text)`. It outputs, once and unchanged, each record whose
# text holds a match anywhere, by the rules of Python's
# [`re`](https://docs.python.org/3/library/re.html) module. Capitals matter.
#
# Of the lines `"Rails and roads"`, `"the railroad"` and `"by rail, by rail"`, the job
# `grep(r"rail\b|road$")` keeps the second and the third.
#
# *Budget:* nothing is shuffled.


# %%
def grep(pattern: str) -> Job:
    ### BEGIN SOLUTION
    compiled = re.compile(pattern)

    def keep_matches(number: int, text: str) -> Pairs:
        if compiled.search(text):
            yield number, text

    return Job(keep_matches)
    ### END SOLUTION


# %%
check("grep", grep)

# %% [markdown]
# ## A sample that stays put
#
# Sampling is filtering by luck. To keep about a quarter of the records, throw dice for each one.
# Here are two runs of the same job on the numbers 0 to 39.

# %%
import random


def keep_lucky(number: int, value: object) -> Pairs:
    if random.random() < 0.25:
        yield number, value


def kept(job: Job, maps: int) -> str:
    """A mark for each of 40 records: # if the job keeps it."""
    chosen = dict(run(job, [(n, None) for n in range(40)], maps=maps))
    return "".join("#" if n in chosen else "." for n in range(40))


print(kept(Job(keep_lucky), maps=1), kept(Job(keep_lucky), maps=1), sep="\n")

# %% [markdown]
# They differ, so a bug that shows in today's sample may be gone from tomorrow's. On a cluster it is
# worse than a nuisance. When a machine dies its tasks are run again, and the whole design rests on
# the second attempt giving what the first did. The usual cure is to seed the dice. Watch what that
# does as the number of map tasks changes.

# %%
dice = random.Random(3)


def keep_seeded(number: int, value: object) -> Pairs:
    if dice.random() < 0.25:
        yield number, value


for maps in (1, 2, 4):
    print(kept(Job(keep_seeded), maps), f"maps={maps}")

# %% [markdown]
# The last row is one pattern, four times over. Each task has its own copy of the dice, and every
# copy throws the same numbers. Whether a record is chosen now depends on how far it lies from the
# start of its split, which is for the cluster to decide.
#
# The luck has to come from the record itself. A hash turns any value into a number that looks
# random and never changes, so let it give each value a lottery **ticket** from 0 to 99. We use
# `stable_hash`, because Python's own `hash` of a string is different in every process. The hash of
# a small integer is just that integer, which is not very random, so we turn the value into text
# first.


# %% tags=["setup"]
def ticket(value: object) -> int:
    return stable_hash(str(value)) % 100


# %%
def keep_quarter(number: int, value: object) -> Pairs:
    if ticket(number) < 25:
        yield number, value


for maps in (1, 2, 4):
    print(kept(Job(keep_quarter), maps), f"maps={maps}")

# %% [markdown]
# That is a repeatable sample, and it is fair: every row has the same chance. So let us put it to
# work. How many times in the year did the average plane leave New York? We ask all the flights, and
# then 5% of them.


# %%
def flights_per_plane(records: Iterable[tuple[int, Flight]]) -> float:
    planes = Counter(flight["tailnum"] for _, flight in records if flight["tailnum"])
    return round(planes.total() / len(planes), 1)


some_rows = [(number, flight) for number, flight in flights if ticket(number) < 5]
flights_per_plane(flights), flights_per_plane(some_rows)

# %% [markdown]
# The sample is out by a factor of fifteen, and multiplying by twenty would not mend it either. It
# has most of the planes, and a few scraps of each one's year. A question about planes needs a
# sample of *planes*, each with all of its flights. That sounds like work for a shuffle, since a
# plane's flights are scattered over every split. It is not.
#
# ### Exercise 3: `sample_by`
#
# Write a function from a column's name and a whole percentage, 0 to 100, to a job. The job's input
# is `(row number, flight)`. Output, unchanged, each record whose value in that column holds a
# winning `ticket`. The lowest `percent` of the hundred tickets win, so none of them at 0 and all
# of them at 100. A record whose value is `None` is always left out.
#
# The ticket of `"N4"` is 45 and that of `"N1"` is 74. So of four flights by N4, N1, `None` and N4,
# the job `sample_by("tailnum", 50)` keeps the first and the last.
#
# *Budget:* nothing is shuffled.


# %%
def sample_by(column: str, percent: int) -> Job:
    ### BEGIN SOLUTION
    def keep_chosen(number: int, flight: Flight) -> Pairs:
        if flight[column] is not None and ticket(flight[column]) < percent:
            yield number, flight

    return Job(keep_chosen)
    ### END SOLUTION


# %%
check("sample_by", sample_by)

# %% [markdown]
# Tasks that never speak to each other have agreed on which planes to keep. Here is the difference,
# for the planes of Hawaiian Airlines, with their flights in each month up to August. Both samples
# are set to 40%.

# %%
needs(sample_by=sample_by)

hawaiian = [(n, f) for n, f in flights if f["carrier"] == "HA" and f["month"] <= 8]
samples = {
    "Sampled by row": [(number, flight) for number, flight in hawaiian if ticket(number) < 40],
    "Sampled by plane": run(sample_by("tailnum", 40), hawaiian, maps=4),
}
draw.matrices(
    {name: Counter((f["tailnum"], f["month"] - 1) for _, f in s) for name, s in samples.items()},
    row_labels=sorted({flight["tailnum"] for _, flight in hawaiian}),
    column_labels=list("JFMAMJJA"),
)

# %% [markdown]
# The first has a little of everything. The second has whole rows or empty ones, and on the full
# table it comes close to the truth.

# %%
needs(sample_by=sample_by)

some_planes = run(sample_by("tailnum", 5), flights, maps=4)
answers = {"all flights": flights, "5% of rows": some_rows, "5% of planes": some_planes}
draw.bars({name: flights_per_plane(s) for name, s in answers.items()}, title="Flights per plane")

# %% [markdown]
# ## More out than in
#
# Map-only does not have to mean smaller. A mapper may yield several records for one, with the same
# key if it likes, since nothing will group them. Scholars once spent decades compiling
# *concordances*, which list every use of a word with the words around it.
#
# ### Exercise 4: `concordance`
#
# Write a function from a lower-case word and a width of 1 or more to a job. The job's input is
# `(line number, text)`, split by `words`. For *each* occurrence of the word, output
# `(line number, (before, after))`. Here `before` is the `width` words that lead up to it, joined
# by single spaces, and `after` is the `width` words that follow it. Near either end of the line
# there will be fewer.
#
# On `(7, "To be, or not to be")`, the job `concordance("be", 2)` gives `(7, ("to", "or not"))` and
# `(7, ("not to", ""))`.
#
# *Budget:* nothing is shuffled.


# %%
### BEGIN SOLUTION
def concordance(word: str, width: int) -> Job:
    def emit_contexts(number: int, text: str) -> Pairs:
        found = words(text)
        for at, other in enumerate(found):
            if other == word:
                before, after = found[max(0, at - width) : at], found[at + 1 : at + 1 + width]
                yield number, (" ".join(before), " ".join(after))

    return Job(emit_contexts)


### END SOLUTION

# %%
check("concordance", concordance)

# %% [markdown]
# ## One stage in Spark
#
# Spark spells selection `filter` and projection `map`. Both are **narrow** transformations: each
# partition of the result comes from one partition of the input. Spark fuses any run of them into
# one **stage**, in which a record goes through all the steps with nothing stored in between. Only a
# shuffle starts a new stage. `measure` runs an RDD and reports what Spark did.

# %%
from course_lib.stages import measure

sc = spark().sparkContext
texts = sc.parallelize([text for _, text in sentences], 4)
short_questions = (
    texts.filter(lambda text: text.endswith("?")).map(str.lower).filter(lambda q: len(q) < 12)
)
draw.stages(
    {"narrow steps": measure(short_questions), "with distinct": measure(short_questions.distinct())}
)

# %% [markdown]
# So you can write small, clear steps and pay for one pass. But `distinct`, which looks like one
# more filter, has cost a shuffle: whether a record is a repeat does not depend on that record
# alone. The same goes for `subtract`, which takes the records of one RDD out of another. Spark has
# a `sample` too, which seeds its dice for each partition, so its choice changes with the
# partitioning.
#
# Most Spark programs begin with a narrow stage that turns raw text into records. `textFile` gives
# the lines of a file, or of a whole folder of files.

# %%
raw = sc.textFile(datasets.path("flights"))
raw.take(3)

# %% [markdown]
# ### Exercise 5: `spark_parse_delays`
#
# Write a function from an RDD of such lines to an RDD of `(origin, dep_delay)`, with one record
# for each flight that left, and the delay as an `int`. The first line above is the *header*, which
# names the columns. The lines may come from many files, so it may turn up anywhere, any number of
# times or never. Skip it, skip empty lines, and skip the flights whose `dep_delay` cell is empty.
# No cell holds a comma.
#
# The header followed by the lines `"1,2,UA,N14228,EWR,IAH,-4,1400"` and
# `"1,2,UA,N14228,LGA,IAH,,1400"` gives one record, `("EWR", -4)`.
#
# *Budget:* no shuffle, and the data stays on the cluster, so no `collect`.


# %%
def spark_parse_delays(lines: RDD) -> RDD:
    ### BEGIN SOLUTION
    return (
        lines.filter(lambda line: line and not line.startswith("month"))
        .map(lambda line: line.split(","))
        .filter(lambda cells: cells[6])
        .map(lambda cells: (cells[4], int(cells[6])))
    )
    ### END SOLUTION


# %%
check("spark_parse_delays", spark_parse_delays)

# %%
needs(spark_parse_delays=spark_parse_delays)

parsing = measure(spark_parse_delays(raw).count)
{"flights that left": parsing.value, "tasks": parsing.tasks, "shuffles": parsing.shuffles}

# %% [markdown]
# No shuffle, but only one task! Our file is compressed with gzip, which can be read only from its
# beginning, so Spark cannot split it. A job that could use a thousand machines uses one. Large data
# sets are kept as many files, or in formats that can be split, for this reason.
#
# ## The rise and fall of the railroad
#
# Now for the first question. Your `grep` finds the paragraphs on each of four subjects. There are
# few enough of those to count by decade here in the notebook.

# %%
needs(grep=grep)

dated = [(name, line) for name, text in datasets.speeches() for line in text.splitlines()]
decade = [int(name[:3]) * 10 for name, _ in dated]
paragraphs = [(number, line) for number, (_, line) in enumerate(dated)]
in_decade = Counter(decade)

subjects = [r"[Ss]lave", r"[Rr]ail(road|way)", r"[Aa]tomic|[Nn]uclear", r"[Tt]erroris"]
searches = {subject: run(grep(subject), paragraphs, maps=8) for subject in subjects}
hits = {subject: Counter(decade[n] for n, _ in result) for subject, result in searches.items()}
draw.curves(
    {s: {d: 100 * hits[s][d] / in_decade[d] for d in in_decade} for s in subjects},
    xlabel="decade",
    ylabel="% of paragraphs",
)

# %% [markdown]
# Each worry has its age, and that of the railroads ends in the 1930s. Here is what the searches
# cost.

# %%
needs(grep=grep)

draw.table(
    [
        (s, r.counters["map_input_records"], len(r), r.counters["shuffle_records"])
        for s, r in searches.items()
    ],
    ["pattern", "read", "kept", "shuffled"],
)

# %% [markdown]
# The last column is as good as can be. The column `read` is not: every search reads everything,
# however little it finds. [Lesson 4](04_inverted_index.ipynb) does something about that.
#
# Finally, your concordance, on the first uses of the word "computer".

# %%
needs(concordance=concordance)

uses = run(concordance("computer", 5), datasets.speeches(since=1945), maps=4)
draw.table(
    [(name, before, "computer", after) for name, (before, after) in uses],
    ["address", "before", "word", "after"],
    limit=6,
)

# %% [markdown]
# ## Predict, then run
#
# **1.** We run the map-only job on the six sentences with six map tasks and two reducers. How many
# parts does the output have?
#
# <details><summary>Answer</summary>
#
# Six, and four are empty. There are no reducers, whatever we ask for, and each map task writes a
# part. A strict filter over ten thousand splits leaves ten thousand tiny files, which is the one
# good reason to pay for an identity reducer: it gathers them into a few.
#
# </details>

# %%
run(map_only, speech, maps=6, reducers=2).parts

# %% [markdown]
# **2.** We draw a 5% sample of rows by ticket, and a 20% sample. With dice, a fifth of the smaller
# sample would also be in the larger. How much of it is here?
#
# <details><summary>Answer</summary>
#
# All of it, since a ticket under 5 is under 20. You can enlarge a sample without losing a record
# that you have studied. For two samples that must *not* overlap, as for training and testing a
# model, use two ranges of tickets.
#
# </details>

# %%
small, large = ({n for n in range(10_000) if ticket(n) < percent} for percent in (5, 20))
len(small), len(large), len(small & large)

# %% [markdown]
# **3.** A filter is meant to keep just the first question, and remembers whether it has seen one.
# What does it output with two map tasks?
#
# <details><summary>Answer</summary>
#
# Both questions, since each is the first that its task sees. "The first", "the ten longest" and
# "without repeats" all sound like filters, but each compares a record with others, so no map-only
# job can do them.
#
# </details>

# %%
asked = []


def keep_first_question(number: int, text: str) -> Pairs:
    if text.endswith("?") and not asked:
        asked.append(number)
        yield number, text


list(run(Job(keep_first_question), speech, maps=2))

# %% [markdown]
# ## Summary
#
# When each record can be judged alone, leave out the reducer, and the shuffle goes with it. When a
# job does need a shuffle, select and project in the mapper all the same, so that less crosses it. A
# parameter reaches the tasks inside the function that uses it. To sample, hash the thing that you
# want a sample *of*: the choice is then the same on every machine and in every run. In Spark, such
# steps are narrow, and any number of them make one stage.
#
# [Lesson 3](03_histograms.ipynb) brings the shuffle back, and opens it up.
