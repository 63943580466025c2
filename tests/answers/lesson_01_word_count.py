from collections import Counter
from operator import add

from course_lib import Job, count, task, words


def emit_ones(_, line):
    for word in words(line):
        yield word, 1


def add_values(key, values):
    yield key, sum(values)


# %% line_lengths right: ones, summed
line_lengths = Job(lambda _, line: [(len(words(line)), 1)], add_values)

# %% line_lengths right: line numbers, counted
line_lengths = Job(lambda n, line: [(len(words(line)), n)], lambda k, ns: [(k, len(list(ns)))])

# %% line_lengths wrong right tokenizer: splits on spaces
line_lengths = Job(lambda _, line: [(len(line.split()), 1)], add_values)

# %% line_lengths wrong right missing-keys: skips blank lines
line_lengths = Job(lambda _, line: [(len(words(line)), 1)] if line else [], add_values)

# %% line_lengths wrong right bare-pair: returns one bare pair
line_lengths = Job(lambda _, line: (len(words(line)), 1), add_values)

# %% line_lengths wrong right values-not-list: takes len of the stream
line_lengths = Job(lambda _, line: [(len(words(line)), 1)], lambda k, ones: [(k, len(ones))])

# %% word_count right: with a combiner
word_count = Job(emit_ones, add_values, combiner=add_values)


# %% word_count right: one tally for each task
@task
def tally_split(records):
    yield from Counter(word for _, line in records for word in words(line)).items()


word_count = Job(tally_split, add_values)

# %% word_count wrong right tokenizer: splits on spaces
word_count = Job(lambda _, line: [(word, 1) for word in line.split()], add_values)

# %% word_count wrong lawful+cheap combiner: counts values under a summing combiner
word_count = Job(emit_ones, lambda word, ones: [(word, len(list(ones)))], combiner=add_values)

# %% word_count wrong right bad-key: a list as key
word_count = Job(lambda _, line: [(words(line), 1)], add_values)

# %% word_count wrong right bare-value: yields the count alone
word_count = Job(emit_ones, lambda word, ones: [sum(ones)])

# %% word_count wrong cheap over:busiest_share: sends everything to one key
word_count = Job(
    lambda _, line: [("all", word) for word in words(line)], lambda _, ws: Counter(ws).items()
)

# %% word_count wrong lawful+cheap builtin-hash: partitions by the built-in hash
word_count = Job(emit_ones, add_values, partitioner=lambda word, n: hash(word) % n)

# %% word_count wrong lawful+cheap splits: keeps a running count in a global
so_far = Counter()


def emit_running(_, line):
    for word in words(line):
        so_far[word] += 1
        yield word, so_far[word]


word_count = Job(emit_running, lambda word, counts: [(word, max(counts))])


# %% anagrams right: sets, merged by a combiner
def emit_sets(_, line):
    count("blank_lines", int(not words(line)))
    return [("".join(sorted(word)), {word}) for word in words(line)]


def families(letters, sets):
    if len(family := set().union(*sets)) > 1:
        yield letters, sorted(family)


anagrams = Job(emit_sets, families, combiner=lambda k, sets: [(k, set().union(*sets))])


# %% anagrams right: a chain that first finds the distinct words
def emit_seen(_, line):
    if not words(line):
        count("blank_lines")
    return [(word, None) for word in words(line)]


def families(letters, spellings):
    family = sorted(spellings)
    return [(letters, family)] * (len(family) > 1)


anagrams = [
    Job(emit_seen, lambda word, _: [(word, None)]),
    Job(lambda word, _: [("".join(sorted(word)), word)], families),
]


# %% anagrams wrong right wrong-values: keeps repeats
def by_letters(_, line):
    count("blank_lines", int(not words(line)))
    return [("".join(sorted(word)), word) for word in words(line)]


def families(letters, spellings):
    family = sorted(spellings)
    return [(letters, family)] * (len(set(family)) > 1)


anagrams = Job(by_letters, families)


# %% anagrams wrong right second-walk: walks the values twice
def families(letters, spellings):
    if len(set(spellings)) > 1:
        yield letters, sorted(set(spellings))


anagrams = Job(lambda _, line: [("".join(sorted(w)), w) for w in words(line)], families)


# %% anagrams wrong lawful blank-counter: takes only empty lines as blank
def by_letters(_, line):
    count("blank_lines", int(line == ""))
    return [("".join(sorted(word)), word) for word in words(line)]


def families(letters, spellings):
    family = sorted(set(spellings))
    return [(letters, family)] * (len(family) > 1)


anagrams = Job(by_letters, families)


# %% spark_word_count right: a tally for each partition, then grouped
def spark_word_count(lines):
    tallies = lines.mapPartitions(lambda ts: Counter(w for t in ts for w in words(t)).items())
    return tallies.groupByKey().mapValues(sum)


# %% spark_word_count right: aggregateByKey
def spark_word_count(lines):
    return lines.flatMap(words).keyBy(str).aggregateByKey(0, lambda n, _: n + 1, add)


# %% spark_word_count right: sorted, commonest first
def spark_word_count(lines):
    totals = lines.flatMap(words).map(lambda word: (word, 1)).reduceByKey(add)
    return totals.sortBy(lambda pair: (-pair[1], pair[0]))


# %% spark_word_count wrong cheap over:shuffle_bytes: groupByKey
def spark_word_count(lines):
    return lines.flatMap(words).map(lambda word: (word, 1)).groupByKey().mapValues(sum)


# %% spark_word_count wrong cheap over:driver_items: collect, then parallelize
def spark_word_count(lines):
    return lines.context.parallelize(Counter(lines.flatMap(words).collect()).items())


# %% spark_word_count wrong lawful+cheap partitioning: adds one for each merge
def spark_word_count(lines):
    return lines.flatMap(words).map(lambda word: (word, 1)).reduceByKey(lambda n, _: n + 1)


# %% spark_word_count wrong cheap over:busiest_share: counts everything in one task
def spark_word_count(lines):
    return lines.flatMap(words).coalesce(1).mapPartitions(lambda found: Counter(found).items())


# %% spark_word_count wrong right form: returns a list
def spark_word_count(lines):
    return lines.flatMap(words).map(lambda word: (word, 1)).reduceByKey(add).collect()


# %% mrjob_word_count right: with a combiner
mrjob_word_count = """
from mrjob.job import MRJob
from course_lib import words

class Count(MRJob):
    def mapper(self, _, line):
        return ((word, 1) for word in words(line))

    def reducer(self, word, counts):
        yield word, sum(counts)

    combiner = reducer

if __name__ == "__main__":
    Count.run()
"""

# %% mrjob_word_count right: a tally flushed by mapper_final
mrjob_word_count = """
from collections import Counter
from mrjob.job import MRJob
from course_lib import words

class Count(MRJob):
    def mapper_init(self):
        self.tally = Counter()

    def mapper(self, _, line):
        self.tally.update(words(line))

    def mapper_final(self):
        yield from self.tally.items()

    def reducer(self, word, counts):
        yield word, sum(counts)

if __name__ == "__main__":
    Count.run()
"""

# %% mrjob_word_count wrong right crash: uses a name from the notebook
mrjob_word_count = """
from mrjob.job import MRJob

class Count(MRJob):
    def mapper(self, _, line):
        return ((word, 1) for word in words(line))

    def reducer(self, word, counts):
        yield word, sum(counts)

if __name__ == "__main__":
    Count.run()
"""

# %% mrjob_word_count wrong right tokenizer: splits on spaces
mrjob_word_count = """
from mrjob.job import MRJob

class Count(MRJob):
    def mapper(self, _, line):
        return ((word, 1) for word in line.split())

    def reducer(self, word, counts):
        yield word, sum(counts)

if __name__ == "__main__":
    Count.run()
"""

# %% mrjob_word_count wrong right form: never runs the job
mrjob_word_count = """
from mrjob.job import MRJob

class Count(MRJob):
    def mapper(self, _, line):
        yield line, 1
"""
