from collections import Counter, defaultdict
from itertools import groupby
from operator import add

from course_lib import Job, stable_hash, task


def add_values(key, values):
    yield key, sum(values)


def count_values(key, values):
    yield key, len(list(values))


def one_for_course(student, course):
    yield course, 1


def binned(start, reducer=add_values, **options):
    return Job(lambda _, v: [] if v is None else [(start(v), 1)], reducer, **options)


def grouped(pairs):
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return list(groups.items())


def shared_out(groups, reducers, choose=stable_hash):
    return [[g for g in groups if choose(g[0]) % reducers == n] for n in range(reducers)]


without_repeats = Job(lambda s, c: [((s, c), None)], lambda record, _: [record])

# %% enrolments right: ones, with a combiner
enrolments = Job(one_for_course, add_values, combiner=add_values)

# %% enrolments right: students, counted
enrolments = Job(lambda student, course: [(course, student)], count_values)

# %% enrolments wrong right wrong-key: keeps the key of the input
enrolments = Job(lambda student, course: [(student, 1)], add_values)

# %% enrolments wrong right drops-repeats: counts a set
enrolments = Job(lambda s, course: [(course, s)], lambda course, ss: [(course, len(set(ss)))])

# %% enrolments wrong right adds-students: adds up student numbers
enrolments = Job(lambda student, course: [(course, student)], add_values)

# %% enrolments wrong lawful+cheap combiner: counts values under a summing combiner
enrolments = Job(one_for_course, count_values, combiner=add_values)

# %% enrolments wrong lawful+cheap builtin-hash: partitions by the built-in hash
enrolments = Job(one_for_course, add_values, partitioner=lambda course, n: hash(course) % n)

# %% enrolments wrong cheap over:busiest_share: sends everything to one key
enrolments = Job(lambda _, course: [(0, course)], lambda _, courses: Counter(courses).items())


# %% shuffle_by_hand right: groups, sorts and then partitions
def shuffle_by_hand(pairs, reducers):
    return shared_out(sorted(grouped(pairs)), reducers)


# %% shuffle_by_hand right: partitions, sorts and then groups, last value first
def shuffle_by_hand(pairs, reducers):
    parts = [sorted(part, key=lambda p: p[0]) for part in shared_out(pairs[::-1], reducers)]
    return [[(k, [v for _, v in run]) for k, run in groupby(p, lambda p: p[0])] for p in parts]


# %% shuffle_by_hand wrong right wrong-order: sorts numbers as text
def shuffle_by_hand(pairs, reducers):
    return shared_out(sorted(grouped(pairs), key=str), reducers)


# %% shuffle_by_hand wrong right wrong-parts: leaves out idle reducers
def shuffle_by_hand(pairs, reducers):
    return [part for part in shared_out(sorted(grouped(pairs)), reducers) if part]


# %% shuffle_by_hand wrong right wrong-reducer: uses the built-in hash
def shuffle_by_hand(pairs, reducers):
    return shared_out(sorted(grouped(pairs)), reducers, hash)


# %% shuffle_by_hand wrong right sorts-values: sorts whole pairs
def shuffle_by_hand(pairs, reducers):
    return shared_out(grouped(sorted(pairs)), reducers)


# %% shuffle_by_hand wrong right not-grouped: does not group
def shuffle_by_hand(pairs, reducers):
    return shared_out([(key, [v]) for key, vs in sorted(grouped(pairs)) for v in vs], reducers)


# %% shuffle_by_hand wrong right wrong-values: keeps the last value only
def shuffle_by_hand(pairs, reducers):
    return shared_out(sorted({key: [value] for key, value in pairs}.items()), reducers)


# %% bin_counts right: the start as key, with a combiner
def bin_counts(width):
    return binned(lambda value: value - value % width, combiner=add_values)


# %% bin_counts right: the number of the bin as key
def bin_counts(width):
    return binned(lambda value: value // width, lambda n, ones: [(n * width, sum(ones))])


# %% bin_counts wrong right rounds-to-zero: truncates
def bin_counts(width):
    return binned(lambda value: int(value / width) * width)


# %% bin_counts wrong right drops-zero: takes zero for missing
def bin_counts(width):
    return Job(lambda _, value: [(value // width * width, 1)] if value else [], add_values)


# %% bin_counts wrong right incomparable-keys: gives None a bin
def bin_counts(width):
    return Job(lambda _, value: [(value and value // width * width, 1)], add_values)


# %% bin_counts wrong right repeated-keys: bins in the reducer
def bin_counts(width):
    return binned(lambda value: value, lambda value, ones: [(value // width * width, sum(ones))])


# %% bin_counts wrong lawful bins-out-of-order: shuffles the start as text
def bin_counts(width):
    return binned(lambda v: str(v // width * width), lambda key, ones: [(int(key), sum(ones))])


# %% bin_counts wrong cheap over:busiest_share: sends everything to one reducer
def bin_counts(width):
    return binned(lambda value: value // width * width, partitioner=lambda key, n: 0)


# %% class_sizes right: each student's courses, then a count
class_sizes = [
    Job(lambda s, course: [(s, course)], lambda s, courses: [(s, c) for c in set(courses)]),
    Job(lambda s, course: [(course, s)], count_values),
]


# %% class_sizes right: one job, with sorted students
@task
def count_students(groups):
    for course, students in groupby(groups, lambda group: group[0][0]):
        yield course, sum(1 for _ in students)


class_sizes = Job(
    lambda student, course: [((course, student), None)],
    count_students,
    partitioner=lambda key, n: stable_hash(key[0]) % n,
)


# %% class_sizes wrong lawful+cheap reducers: partitions by the whole record
@task
def count_students(groups):
    yield from Counter(course for (course, _), _ in groups).items()


class_sizes = Job(lambda student, course: [((course, student), None)], count_students)


# %% class_sizes wrong right missing-keys: never yields the last course
@task
def count_students(groups):
    last, students = None, 0
    for (course, _), _ in groups:
        if last not in (None, course):
            yield last, students
            students = 0
        last, students = course, students + 1


class_sizes = Job(lambda student, course: [((course, student), None)], count_students)

# %% class_sizes wrong right counts-repeats: counts records
class_sizes = Job(one_for_course, add_values)

# %% class_sizes wrong right one-course-each: drops repeats of the student
class_sizes = [
    Job(lambda s, course: [(s, course)], lambda s, courses: [(s, min(courses))]),
    Job(one_for_course, add_values),
]

# %% class_sizes wrong lawful+cheap counts-repeats: remembers records in a global
seen = set()


def emit_new(student, course):
    if (student, course) not in seen:
        seen.add((student, course))
        yield course, 1


class_sizes = Job(emit_new, add_values)

# %% class_sizes wrong lawful+cheap combiner: counts values under a summing combiner
class_sizes = [without_repeats, Job(one_for_course, count_values, combiner=add_values)]

# %% class_sizes wrong cheap over:largest_group_items: a set in the reducer
class_sizes = Job(lambda s, course: [(course, s)], lambda course, ss: [(course, len(set(ss)))])

# %% class_sizes wrong cheap over:largest_group_items: sets, merged by a combiner
class_sizes = Job(
    lambda student, course: [(course, {student})],
    lambda course, sets: [(course, len(set().union(*sets)))],
    combiner=lambda course, sets: [(course, set().union(*sets))],
)


# %% spark_class_sizes right: distinct, then grouped
def spark_class_sizes(records):
    return records.distinct().groupBy(lambda record: record[1]).mapValues(len)


# %% spark_class_sizes right: records as keys
def spark_class_sizes(records):
    once = records.map(lambda record: (record, 1)).reduceByKey(max)
    return once.map(lambda pair: (pair[0][1], 1)).foldByKey(0, add)


# %% spark_class_sizes wrong right counts-repeats: counts records
def spark_class_sizes(records):
    return records.map(lambda record: (record[1], 1)).reduceByKey(add)


# %% spark_class_sizes wrong lawful+cheap counts-repeats: drops repeats within each partition
def spark_class_sizes(records):
    return records.mapPartitions(set).map(lambda record: (record[1], 1)).reduceByKey(add)


# %% spark_class_sizes wrong lawful partitioning: adds one for each merge
def spark_class_sizes(records):
    return records.distinct().map(lambda record: (record[1], 1)).reduceByKey(lambda n, _: n + 1)


# %% spark_class_sizes wrong cheap over:shuffle_bytes: groupByKey, then a set
def spark_class_sizes(records):
    return records.map(lambda r: (r[1], r[0])).groupByKey().mapValues(lambda ss: len(set(ss)))


# %% spark_class_sizes wrong cheap over:driver_items: counts on the driver
def spark_class_sizes(records):
    sizes = Counter(course for _, course in records.distinct().collect())
    return records.context.parallelize(list(sizes.items()))
