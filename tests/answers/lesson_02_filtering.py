import csv
import random
import re

from course_lib import Job, count, stable_hash, task, words


def ticket(value):
    return stable_hash(str(value)) % 100


def identity(key, values):
    return [(key, value) for value in values]


def keeping(test):
    return Job(lambda key, value: [(key, value)] if test(value) else [])


def late(number, flight):
    delay = flight["dep_delay"]
    count("cancelled", delay is None)
    if (delay or 0) >= 60:
        yield number, (flight["carrier"], flight["dest"], delay)


def parse(line):
    cells = line.split(",")
    return [(cells[4], int(cells[6]))] if line[:1].isdigit() and cells[6] else []


# %% long_delays right: one mapper
long_delays = Job(late)


# %% long_delays right: a chain that selects and then projects
def select(number, flight):
    if flight["dep_delay"] is None:
        count("cancelled")
    elif flight["dep_delay"] > 59:
        yield number, flight


long_delays = [Job(select), Job(lambda n, f: [(n, [f["carrier"], f["dest"], f["dep_delay"]])])]

# %% long_delays wrong right boundary: more than 60
long_delays = Job(lambda n, f: [pair for pair in late(n, f) if pair[1][2] > 60])

# %% long_delays wrong right missing-value: compares None
long_delays = Job(lambda n, f: late(n, f) if f["dep_delay"] >= 60 else [])

# %% long_delays wrong right wrong-values: does not project
long_delays = keeping(lambda flight: (flight["dep_delay"] or 0) >= 60)

# %% long_delays wrong lawful cancelled-counter: takes on time for cancelled
long_delays = Job(lambda n, f: late(n, {**f, "dep_delay": f["dep_delay"] or None}))

# %% long_delays wrong cheap over:shuffle_records: has an identity reducer
long_delays = Job(late, identity)


# %% grep right: a compiled pattern
def grep(pattern):
    return keeping(re.compile(pattern).search)


# %% grep right: a whole split at a time
def grep(pattern):
    return Job(task(lambda records: (r for r in records if re.findall(pattern, r[1]))))


# %% grep wrong right misses-match: matches at the start only
def grep(pattern):
    return keeping(re.compile(pattern).match)


# %% grep wrong right misses-match: takes the pattern literally
def grep(pattern):
    return keeping(lambda text: pattern in text)


# %% grep wrong right ignores-case: ignores case
def grep(pattern):
    return keeping(re.compile(pattern, re.IGNORECASE).search)


# %% grep wrong right once-per-match: yields for each match
def grep(pattern):
    return Job(lambda n, text: [(n, text) for _ in re.finditer(pattern, text)])


# %% grep wrong right form: is a job and not a function
grep = keeping(re.compile("rail").search)


# %% grep wrong right bare-value: yields the text alone
def grep(pattern):
    return Job(lambda n, text: [text] if re.search(pattern, text) else [])


# %% grep wrong cheap over:shuffle_records: has an identity reducer
def grep(pattern):
    return Job(keeping(re.compile(pattern).search).mapper, identity)


# %% sample_by right: compares the ticket
def sample_by(column, percent):
    return keeping(lambda f: f[column] is not None and ticket(f[column]) < percent)


# %% sample_by right: a chain that first drops missing values
def sample_by(column, percent):
    chosen = set(range(percent))
    return [
        keeping(lambda f: f[column] is not None),
        keeping(lambda f: ticket(f[column]) in chosen),
    ]


# %% sample_by wrong right keeps-missing: gives None a ticket
def sample_by(column, percent):
    return keeping(lambda f: ticket(f[column]) < percent)


# %% sample_by wrong right boundary: takes one ticket too many
def sample_by(column, percent):
    return keeping(lambda f: f[column] is not None and ticket(f[column]) <= percent)


# %% sample_by wrong right missing-keys: takes zero for missing
def sample_by(column, percent):
    return keeping(lambda f: f[column] and ticket(f[column]) < percent)


# %% sample_by wrong right missing-keys: throws seeded dice
def sample_by(column, percent):
    dice = random.Random(0)
    return keeping(lambda f: f[column] is not None and dice.random() * 100 < percent)


# %% sample_by wrong cheap over:shuffle_records: gathers each plane first
def sample_by(column, percent):
    return Job(
        lambda n, f: [(f[column], (n, f))] if f[column] is not None else [],
        lambda value, records: list(records) if ticket(value) < percent else [],
    )


# %% concordance right: pads the line
def concordance(word, width):
    def emit(number, text):
        padded = [""] * width + words(text)
        for at in range(width, len(padded)):
            if padded[at] == word:
                sides = padded[at - width : at], padded[at + 1 : at + width + 1]
                yield number, tuple(" ".join(side).strip() for side in sides)

    return Job(emit)


# %% concordance right: moves words from one side to the other
def concordance(word, width):
    def emit(number, text):
        before, after = [], words(text)
        while after:
            here = after.pop(0)
            if here == word:
                yield number, (" ".join(before[-width:]), " ".join(after[:width]))
            before.append(here)

    return Job(emit)


# %% concordance wrong right negative-slice: lets the slice start below zero
def concordance(word, width):
    def emit(number, text):
        ws = words(text)
        for at in (at for at, w in enumerate(ws) if w == word):
            yield number, (" ".join(ws[at - width : at]), " ".join(ws[at + 1 : at + 1 + width]))

    return Job(emit)


# %% concordance wrong right missing-records: finds the first occurrence only
def concordance(word, width):
    def emit(number, text):
        if word in (ws := words(text)):
            at = ws.index(word)
            yield number, (" ".join(ws[:at][-width:]), " ".join(ws[at + 1 :][:width]))

    return Job(emit)


# %% concordance wrong right wrong-values: one word too few after
def concordance(word, width):
    def emit(number, text):
        ws = words(text)
        for at in (at for at, w in enumerate(ws) if w == word):
            yield number, (" ".join(ws[:at][-width:]), " ".join(ws[at + 1 : at + width]))

    return Job(emit)


# %% concordance wrong lawful+cheap value-order: puts the line together again in a reducer
def concordance(word, width):
    def emit(number, values):
        ws = list(values)
        for at in (at for at, w in enumerate(ws) if w == word):
            yield number, (" ".join(ws[:at][-width:]), " ".join(ws[at + 1 :][:width]))

    return Job(lambda number, text: [(number, w) for w in words(text)], emit)


# %% spark_parse_delays right: flatMap
def spark_parse_delays(lines):
    return lines.flatMap(parse)


# %% spark_parse_delays right: a CSV reader for each partition
def spark_parse_delays(lines):
    rows = lines.mapPartitions(csv.reader).filter(lambda r: r and r[6] not in ("", "dep_delay"))
    return rows.map(lambda row: (row[4], int(row[6])))


# %% spark_parse_delays wrong right header: skips the first line only
def spark_parse_delays(lines):
    rows = lines.zipWithIndex().filter(lambda p: p[0] and p[1]).map(lambda p: p[0].split(","))
    return rows.filter(lambda row: row[6]).map(lambda row: (row[4], int(row[6])))


# %% spark_parse_delays wrong right drops-early: asks isdigit
def spark_parse_delays(lines):
    return lines.filter(lambda line: line and line.split(",")[6].isdigit()).flatMap(parse)


# %% spark_parse_delays wrong cheap over:shuffles: subtracts the header
def spark_parse_delays(lines):
    return lines.subtract(lines.filter(lambda line: line.startswith("month"))).flatMap(parse)


# %% spark_parse_delays wrong cheap over:driver_items: parses on the driver
def spark_parse_delays(lines):
    return lines.context.parallelize([pair for line in lines.collect() for pair in parse(line)])
