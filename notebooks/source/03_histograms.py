# %% [markdown]
# # 3. Histograms
#
# A university wants to know how many students are on each course. A government wants to know how
# many citizens are in each of its schemes. A traveller wants to know how late the planes usually
# are. All three want a **histogram**: put every record in a bucket, and say how full the buckets
# are. It turns a table too large to look at into a picture that fits on a page.
#
# The reducer for this is one line, and you have written it before. The craft is all in the key. In
# this lesson you will take the shuffle apart to see what it does with a key, make keys for numbers,
# and learn why counting *different* things is so much harder than counting things.

# %% tags=["setup"]
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from pyspark import RDD

from autograder import check, hint, needs
from course_lib import Job, datasets, draw, run, spark, stable_hash

Pairs = Iterator[tuple]  # (key, value) pairs


def add_up(key: object, counts: Iterable[int]) -> Pairs:
    """The reducer of every histogram. Use it in your answers."""
    yield key, sum(counts)


# %% [markdown]
# ## The register
#
# Each time that a student signs up for a course, the registry adds a record of
# `(student number, course)`.

# %%
register = [
    (2482, "SE256"),
    (6427, "SE252"),
    (1635, "E0 259"),
    (1635, "SE256"),
    (2482, "E0 259"),
    (9051, "SE256"),
]

# %% [markdown]
# The same records hold two histograms. To see how many courses each student takes, make the student
# the bucket, and drop a 1 into it for each record.


# %%
def one_for_student(student: int, course: str) -> Pairs:
    yield student, 1


workloads = Job(one_for_student, add_up)
dict(run(workloads, register))

# %% [markdown]
# ### Exercise 1: `enrolments`
#
# Make the other one. The input is `(student number, course)`, and the output is
# `(course, number of records)`. A record that comes twice counts twice. The register above gives
# `("SE256", 3)`, `("SE252", 1)` and `("E0 259", 2)`.
#
# *Budget:* at most one shuffled record for each record of the input, and no reducer gets more than
# 75% of the shuffle.


# %%
def one_for_course(student: int, course: str) -> Pairs:
    ### BEGIN SOLUTION
    yield course, 1
    ### END SOLUTION


enrolments = Job(one_for_course, add_up)

# %%
check("enrolments", enrolments)

# %%
hint("enrolments")

# %% [markdown]
# ## Inside the shuffle
#
# So far the shuffle has been a promise: equal keys will meet. It keeps that promise in two steps,
# and both will matter for the rest of the course.
#
# First it **partitions**. With `R` reducers, numbered from 0, a key goes to the reducer
# `stable_hash(key) % R`. Every map task can do that sum for itself.

# %%
draw.table(
    [
        (c, stable_hash(c), stable_hash(c) % 2, stable_hash(c) % 3)
        for c in ("SE256", "SE252", "E0 259")
    ],
    ["key", "hash", "reducer, of 2", "reducer, of 3"],
)

# %% [markdown]
# Then it **sorts**. Each map task sorts its pairs for each reducer by key, and the reducer merges
# the sorted runs that it receives. Equal keys are now neighbours, so it can read off one group
# after another. A dictionary would group them too, but a dictionary must fit in memory, and merging
# sorted files needs only the next record of each.

# %%
needs(enrolments=enrolments)

draw.flow(run(enrolments, register, maps=2, reducers=2))

# %% [markdown]
# Reducer 0 owns two courses, as the table said it would. It deals with E0 259 first, although SE256
# came first in the register. The surest way to understand all this is to build it.
#
# ### Exercise 2: `shuffle_by_hand`
#
# Write a plain function, with no `Job` in it. It takes a list of `(key, value)` pairs and a number
# of reducers, and returns one list for each reducer, even for one that gets nothing. A reducer's
# list has a `(key, list of its values)` for each key that `stable_hash` sends to it, in ascending
# order of key.
#
# The keys can be compared with each other, but the values may be of any mixture of types. You may
# list a key's values in any order. The data is small, so here you are allowed a dictionary.
#
# The hash of a small positive integer is the integer itself. So the pairs
# `[(10, "a"), (3, "b"), (4, "c"), (10, "d")]`, with 2 reducers, give
# `[[(4, ["c"]), (10, ["a", "d"])], [(3, ["b"])]]`.


# %%
def shuffle_by_hand(pairs: list[tuple], reducers: int) -> list[list[tuple]]:
    ### BEGIN SOLUTION
    parts = [defaultdict(list) for _ in range(reducers)]
    for key, value in pairs:
        parts[stable_hash(key) % reducers][key].append(value)
    return [sorted(part.items()) for part in parts]
    ### END SOLUTION


# %%
check("shuffle_by_hand", shuffle_by_hand)

# %% [markdown]
# ## Buckets for numbers
#
# Courses come with their buckets ready made. Measurements do not. Take the distances flown from New
# York in January, and use each distance as its own key.

# %%
january = datasets.flights(month=1)
miles = [(number, flight["distance"]) for number, flight in january]


def one_for_value(_: int, value: int) -> Pairs:
    yield value, 1


draw.histogram(dict(run(Job(one_for_value, add_up), miles)), xlabel="miles", ylabel="flights")

# %% [markdown]
# That is a barcode, with a spike for each route. Had the distances been measured to the inch, every
# flight would have had a bucket to itself. We need **bins**, ranges of values that share a key. It
# is tempting to give each bin a readable name.


# %%
def one_for_label(_: int, distance: int) -> Pairs:
    for limit in (250, 500, 1000, 2000, 5000):
        if distance < limit:
            yield f"under {limit}", 1
            break


draw.bars(dict(run(Job(one_for_label, add_up), miles, reducers=1)), title="Flights, by miles")

# %% [markdown]
# The counts are right and the order is nonsense. The shuffle sorted the keys, as it always does,
# and as text `"1000"` comes before `"250"`. Let the key be a number, and leave labels to whoever
# draws the picture.
#
# Notice too that the edges of the bins were fixed before the job ran. A plotting library would look
# at the smallest and the largest value first, but a map task sees only its own split, and tasks
# that chose their own edges would be counting different things. Bins of a given width need no such
# look: a value's bin follows from the value alone.
#
# ### Exercise 3: `bin_counts`
#
# Write a function from a width, a positive integer, to a job. The job's input is
# `(row number, value)`, where a value is an integer of either sign, or `None`, which is skipped.
# Bins start at the multiples of the width, and a value that lies on an edge belongs to the bin
# that starts there. Output `(start, count)` for each bin that is not empty. Each reducer's output
# must be in ascending order.
#
# With a width of 10, the values 3, 10, -4, `None`, 19 and 0 give `(-10, 1)`, `(0, 2)` and
# `(10, 2)`.
#
# *Budget:* at most one shuffled record for each record of the input. With a width of 7 and values
# that are well spread, none of four reducers gets more than 75% of the shuffle.


# %%
def bin_counts(width: int) -> Job:
    ### BEGIN SOLUTION
    def one_for_bin(_: int, value: int | None) -> Pairs:
        if value is not None:
            yield value // width * width, 1

    return Job(one_for_bin, add_up)
    ### END SOLUTION


# %%
check("bin_counts", bin_counts)

# %% [markdown]
# ## Counts that do not add up
#
# A nervous student presses the button three times, and the register has three records. To get the
# true size of a class we must count *different* students. The airports have the same problem: a
# plane that leaves every day is still one plane. How many planes left each airport in January?

# %%
visits = [(flight["tailnum"], flight["origin"]) for _, flight in january if flight["tailnum"]]


def plane_by_airport(plane: str, airport: str) -> Pairs:
    yield airport, plane


def count_different(airport: str, planes: Iterable[str]) -> Pairs:
    yield airport, len(set(planes))


fleets = dict(run(Job(plane_by_airport, count_different), visits))
fleets

# %% [markdown]
# Now add them up, and compare the sum with the number of planes that left the city.

# %%
sum(fleets.values()), len({plane for plane, _ in visits})

# %% [markdown]
# Many planes use more than one airport, and the sum counts them at each. Ordinary counts can be
# taken in pieces and added. **Distinct counts** cannot, so whoever counts has to know *which* ones
# were seen and not merely how many. That is the `set` in our reducer, and it is the job's weak
# point. `sum` needs room for one number however long the stream is, but a set grows with its group.
# A thousand planes are no trouble. The billion visitors of a web site, in the memory of one
# reducer, are.
#
# There is something in MapReduce that can find equal things among billions, without holding them in
# memory. You built one in exercise 2. But a job has only one shuffle, and ours is already busy
# gathering airports.
#
# ## Two jobs in a row
#
# So use two jobs. A list of jobs is a **chain**: the pairs that one job outputs are the records
# that the next one reads. Here is a chain for another question, a histogram of a histogram. How
# many students take one course, and how many take two? The first job finds each student's workload,
# and the second makes that *count* the key.


# %%
def one_for_workload(student: int, courses: int) -> Pairs:
    yield courses, 1


draw.flow(run([workloads, Job(one_for_workload, add_up)], register, maps=2, reducers=2))

# %% [markdown]
# Each job answers the question "which records have to meet?" once. When a problem has two answers
# to it, it needs two jobs.
#
# ### Exercise 4: `class_sizes`
#
# The input is `(student number, course)`, with repeats. Output
# `(course, number of different students)`, with no reducer keeping a course's students in memory.
# Bind `class_sizes` to a list of jobs. The records `(1, "SE256")`, `(2, "SE256")`, `(1, "SE256")`
# and `(1, "SE252")` give `("SE256", 2)` and `("SE252", 1)`.
#
# *Budget:* the check cannot look into a reducer's memory, so it measures the groups that reach
# one. It counts *items*, single numbers or strings, so a set of ten students is ten items. On a
# register in which every record comes eight times, no group may hold more than twice as many items
# as the largest class has students.


# %%
### BEGIN SOLUTION
def record_as_key(student: int, course: str) -> Pairs:
    yield (student, course), None


def once(record: tuple[int, str], _: Iterable[None]) -> Pairs:
    yield record


def one_for_class(_: int, course: str) -> Pairs:
    yield course, 1


class_sizes = [Job(record_as_key, once), Job(one_for_class, add_up)]
### END SOLUTION

# %%
check("class_sizes", class_sizes)

# %% [markdown]
# Planes and airports have the shape of students and courses, so we can set your chain against the
# job with the set.

# %%
needs(class_sizes=class_sizes)

ways = {"a set in the reducer": Job(plane_by_airport, count_different), "your chain": class_sizes}
runs = {name: run(way, visits, maps=4, reducers=4) for name, way in ways.items()}
draw.table(
    [(name, dict(r)["JFK"], r.counters["shuffle_records"]) for name, r in runs.items()],
    ["design", "planes at JFK", "records shuffled"],
)

# %% [markdown]
# The chain shuffles *more*, and on a cluster it also writes its half-way result to disk and reads
# it back. It is not the faster design. It is the one that still finishes when the set does not fit.
# When you know that the groups are small, use the set.
#
# ## Chains in Spark
#
# Spark needs no list of jobs: each transformation that needs a shuffle simply adds a stage. Here is
# the histogram of a histogram again, for planes: how many made one departure, how many two, and so
# on.

# %%
from course_lib.stages import measure

sc = spark().sparkContext
departures = sc.parallelize(visits, 4).mapValues(lambda _: 1).reduceByKey(lambda a, b: a + b)
spread = departures.map(lambda pair: (pair[1], 1)).reduceByKey(lambda a, b: a + b)
draw.stages(measure(spread))

# %% [markdown]
# Two shuffles make three stages. The middle one does the work of the first job's reducer and of the
# second job's mapper in one pass, so the half-way result is never stored. That saving, repeated
# down a long chain, is much of the reason that Spark replaced Hadoop's MapReduce. (The
# coloured tags can wait until [lesson 15](15_spark_joins.ipynb).)
#
# Spark also has short cuts, such as `countByValue`, `countByKey` and `histogram`. They are
# *actions*: they return the whole histogram to the driver. That suits three airports, but not a
# bucket for every visitor.

# %%
dict(sc.parallelize(visits, 4).values().countByValue())

# %% [markdown]
# ### Exercise 5: `spark_class_sizes`
#
# Solve exercise 4 in Spark: a function from an RDD of `(student number, course)`, with repeats, to
# an RDD of `(course, number of different students)`. The example is the same. One of the
# transformations that you saw in [lesson 2](02_filtering.ipynb) is a whole job of your chain.
#
# *Budget:* repeats that lie in the same partition must not cross the network, so the shuffles
# together carry at most 80 bytes for each distinct record of each partition. The data stays on the
# cluster, and no task gets more than 75% of a shuffle.


# %%
def spark_class_sizes(records: RDD) -> RDD:
    ### BEGIN SOLUTION
    return records.distinct().map(lambda record: (record[1], 1)).reduceByKey(lambda a, b: a + b)
    ### END SOLUTION


# %%
check("spark_class_sizes", spark_class_sizes)

# %% [markdown]
# ## How late is a plane?
#
# The average flight from New York in 2013 left between twelve and thirteen minutes late. Before you
# run the next cell, picture the histogram. It uses your job on the whole year, and draws the bins
# up to three hours.

# %%
needs(bin_counts=bin_counts)

delays = [(number, flight["dep_delay"]) for number, flight in datasets.flights()]
binned = run(bin_counts(5), delays, maps=4, reducers=4)
draw.histogram({start: n for start, n in binned if start < 180}, xlabel="minutes late")

# %% [markdown]
# The tallest bar is to the *left* of zero. The average describes hardly any flight. There is a
# crowd that leaves a little early, and a long thin tail that leaves very late.
#
# A histogram can also answer questions that seem to need the data sorted. With bins one minute wide
# nothing is lost, and there are so few that we can walk through them here, to find the delay that
# half of the flights stay within, or nine in ten.

# %%
needs(bin_counts=bin_counts)

from itertools import accumulate

by_minute = run(bin_counts(1), delays, maps=4, reducers=4)
minutes, counts = zip(*sorted(by_minute), strict=True)
so_far = dict(zip(minutes, accumulate(counts), strict=True))

print(f"{by_minute.counters['shuffle_records']:,} records shuffled into {len(minutes)} bins")
print(f"mean delay: {sum(m * n for m, n in by_minute) / sum(counts):.1f} minutes")
for share in (0.5, 0.9, 0.99):
    within = next(m for m in minutes if so_far[m] >= share * sum(counts))
    print(f"{share:.0%} of flights have a delay of at most {within} minutes")

# %% [markdown]
# The median flight leaves two minutes early, and we found that exactly without ever putting the
# flights in order.
#
# Last, the airlines. Do more flights mean more planes? Your two answers about the register can
# tell, with planes for students and airlines for courses.

# %%
needs(enrolments=enrolments, class_sizes=class_sizes)

flown = [(flight["tailnum"], flight["carrier"]) for _, flight in january if flight["tailnum"]]
trips, aircraft = (dict(run(job, flown, maps=4, reducers=4)) for job in (enrolments, class_sizes))
airline = {row["carrier"]: row["name"] for _, row in datasets.airlines()}
busiest = [carrier for carrier, _ in Counter(trips).most_common(9)]
draw.table(
    [(airline[c], trips[c], aircraft[c], round(trips[c] / aircraft[c])) for c in busiest],
    ["airline", "flights in January", "planes", "flights per plane"],
)

# %% [markdown]
# Hardly. JetBlue, whose home is New York, flies almost as often as United with a third of the
# planes. Southwest's planes are only passing through.
#
# ## Predict, then run
#
# **1.** We count January's distances in bins 100 miles wide, with four reducers. There are some
# two dozen bins. How evenly are the reducers loaded?
#
# <details><summary>Answer</summary>
#
# One reducer gets everything. An integer is its own hash, every key is a multiple of 100, and every
# multiple of 100 leaves 0 when divided by 4. Hadoop and Spark hash integers in the same way. Keys
# with a regular step need care: use the bin's *number* as the key, or a number of reducers that has
# no factor in common with the step.
#
# </details>


# %%
def one_for_hundred(_: int, distance: int) -> Pairs:
    yield round(distance, -2), 1


draw.loads({f"{n} reducers": run(Job(one_for_hundred, add_up), miles, reducers=n) for n in (4, 7)})

# %% [markdown]
# **2.** We make the bins ten times as wide, so there are far fewer. What happens to
# `shuffle_records`?
#
# <details><summary>Answer</summary>
#
# Nothing. The mapper still sends a 1 for every flight; only the number of groups falls. It is
# absurd to send thousands of ones where their sum would do, and
# [lesson 4](04_inverted_index.ipynb) brings the first remedy.
#
# </details>


# %%
def one_for_thousand(_: int, distance: int) -> Pairs:
    yield round(distance, -3), 1


for mapper in (one_for_hundred, one_for_thousand):
    cost = run(Job(mapper, add_up), miles).counters
    print(cost["reduce_input_groups"], "groups,", cost["shuffle_records"], "records shuffled")

# %% [markdown]
# **3.** To get rid of the set, a friend has each map task count the different planes in its own
# split, and adds up those counts. Is the result too high or too low, and do more machines help?
#
# <details><summary>Answer</summary>
#
# It is too high, and more machines make it worse: a plane is counted once in every split where it
# appears. With one task it is exactly right, which is how such a bug gets through a test on a
# laptop.
#
# </details>

# %%
{n: sum(len({plane for plane, _ in visits[m::n]}) for m in range(n)) for n in (1, 2, 10, 100)}

# %% [markdown]
# ## Summary
#
# A histogram is a choice of key and a sum. The shuffle partitions keys by their hash and sorts them
# within each reducer, so a key's type decides its order, and its pattern decides the load. Bins
# must follow from the value alone. Distinct counts cannot be added: either one reducer remembers
# all that it has seen, or a shuffle removes the repeats and a second job counts what is left.
#
# In [lesson 4](04_inverted_index.ipynb) the buckets keep their contents, and become an index.
