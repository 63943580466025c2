from heapq import nlargest
from math import log
from operator import add, itemgetter

from course_lib import Job, run, task, words

second = itemgetter(1)


def frequencies(terms):
    return lambda term, found: found if term in terms else []


def having(needed):
    def reducer(number, values):
        values = list(values)
        return [(number, sum(values))] if len(values) == needed else []

    return reducer


def keyed(terms, key):
    return lambda term, found: [(key(n), n) for n, _ in found if term in terms]


def named(terms, table):
    def reducer(_, ids):
        ids = list(ids)
        return [table[ids[0]]] if len(ids) == len(terms) else []

    return reducer


def weights(terms, pages):
    def mapper(term, found):
        rarity = log(pages / len(found))
        return [(n, (1 + log(f)) * rarity) for n, f in found if term in terms]

    return mapper


def top(terms, k):
    return task(
        lambda groups: nlargest(k, (p for g in groups for p in having(len(terms))(*g)), second)
    )


def weighed_here(index, terms, pages):
    return [pair for record in index for pair in weights(terms, pages)(*record)]


def scored_here(weighed, terms):
    found = {}
    for number, weight in weighed:
        found.setdefault(number, []).append(weight)
    return [pair for group in found.items() for pair in having(len(terms))(*group)]


def matching(index, terms, needed):
    ones = index.flatMap(lambda item: [(n, 1) for n, _ in item[1] if item[0] in terms])
    return ones.reduceByKey(add).filter(lambda pair: pair[1] == needed)


def place(row):
    number, (_, (_, rank)) = row
    return -rank, number


# %% look_up right: a filter in the mapper
def look_up(query):
    return Job(lambda term, found: [(n, term) for n, _ in found if term in words(query)])


# %% look_up right: each task loads its part of the index
def look_up(query):
    @task
    def search(records):
        part = dict(records)
        return [(n, term) for term in set(words(query)) for n, _ in part.get(term, [])]

    return Job(search)


# %% look_up wrong right substring: looks in the text of the query
def look_up(query):
    return Job(lambda term, found: [(n, term) for n, _ in found if term in query.lower()])


# %% look_up wrong right missing-keys: splits on spaces
def look_up(query):
    return Job(lambda term, found: [(n, term) for n, _ in found if term in query.split()])


# %% look_up wrong right repeated-keys: answers a repeated term twice
def look_up(query):
    return Job(lambda term, found: [(n, t) for t in words(query) if t == term for n, _ in found])


# %% look_up wrong lawful has-shuffle: has a reducer
def look_up(query):
    return Job(
        lambda term, found: [(n, term) for n, _ in found if term in words(query)],
        lambda n, terms: [(n, term) for term in terms],
    )


# %% match_all right: counts the terms
def match_all(query):
    terms = set(words(query))
    return Job(frequencies(terms), having(len(terms)))


# %% match_all right: dicts by term, merged by a combiner
def match_all(query):
    terms = set(words(query))

    def merge(number, dicts):
        yield number, {term: f for found in dicts for term, f in found.items()}

    return Job(
        lambda term, found: [(n, {term: f}) for n, f in found if term in terms],
        lambda n, dicts: [(n, sum(d.values())) for _, d in merge(n, dicts) if set(d) == terms],
        combiner=merge,
    )


# %% match_all wrong right repeated-term: counts a repeated term twice
def match_all(query):
    return Job(frequencies(words(query)), having(len(words(query))))


# %% match_all wrong right any-term: any term will do
def match_all(query):
    return Job(frequencies(words(query)), lambda n, values: [(n, sum(values))])


# %% match_all wrong lawful+cheap combiner: counts values under a summing combiner
def match_all(query):
    terms = set(words(query))
    return Job(frequencies(terms), having(len(terms)), combiner=lambda n, fs: [(n, sum(fs))])


# %% match_all wrong right second-walk: counts the values, then adds them
def match_all(query):
    terms = set(words(query))
    return Job(
        frequencies(terms), lambda n, fs: [(n, sum(fs))] if len(list(fs)) == len(terms) else []
    )


# %% match_all wrong cheap over:shuffle_records: filters in the reducer
def match_all(query):
    terms = set(words(query))
    return Job(
        lambda term, found: [(n, (term, f)) for n, f in found],
        lambda n, values: having(len(terms) or -1)(n, (f for t, f in values if t in terms)),
    )


# %% ranked_search right: the rank is negated in the key
def ranked_search(query, table):
    terms = set(words(query))
    return Job(keyed(terms, lambda n: (-table[n][1], n)), named(terms, table))


# %% ranked_search right: one job matches, and a second sorts by a sort key
def ranked_search(query, table):
    terms = set(words(query))
    return [
        Job(frequencies(terms), having(len(terms))),
        Job(
            lambda n, _: [(n, None)], lambda n, _: [table[n]], sort_key=lambda n: (-table[n][1], n)
        ),
    ]


# %% ranked_search wrong right wrong-order: lowest rank first
def ranked_search(query, table):
    terms = set(words(query))
    return Job(keyed(terms, lambda n: (table[n][1], n)), named(terms, table))


# %% ranked_search wrong right wrong-order: ties by id as text
def ranked_search(query, table):
    terms = set(words(query))
    return Job(keyed(terms, lambda n: (-table[n][1], str(n))), named(terms, table))


# %% ranked_search wrong right missing-keys: the rank alone is the key
def ranked_search(query, table):
    terms = set(words(query))
    return Job(keyed(terms, lambda n: -table[n][1]), named(terms, table))


# %% ranked_search wrong right repeated-term: counts a repeated term twice
def ranked_search(query, table):
    return Job(keyed(words(query), lambda n: (-table[n][1], n)), named(words(query), table))


# %% ranked_search wrong cheap over:results_put_out_at_once: sorts in the reducer
def ranked_search(query, table):
    terms = set(words(query))

    @task
    def gather(groups):
        found = [page for group in groups for page in named(terms, table)(*group)]
        return sorted(found, key=lambda page: -page[1])

    return Job(keyed(terms, int), gather)


# %% best_matches right: a heap in each reducer
def best_matches(index, query, pages, k):
    terms = set(words(query))
    return nlargest(k, run(Job(weights(terms, pages), top(terms, k)), index), second)


# %% best_matches right: one short list from each reducer, ties the other way
def best_matches(index, query, pages, k):
    terms = set(words(query))

    @task
    def shortlist(groups):
        kept = []
        for group in groups:
            kept = sorted(kept + [(s, n) for n, s in having(len(terms))(*group)])[-k:]
        yield None, kept

    lists = run(Job(weights(terms, pages), shortlist), index, reducers=3)
    return [(n, s) for s, n in sorted((p for _, kept in lists for p in kept), reverse=True)[:k]]


# %% best_matches right: the driver picks the query's lists, and adds each term's rarity
def best_matches(index, query, pages, k):
    terms = set(words(query))
    lists = [(log(pages / len(found)), found) for term, found in index if term in terms]
    weigh = lambda rarity, found: [(n, (1 + log(f)) * rarity) for n, f in found]
    return nlargest(k, run(Job(weigh, top(terms, k)), lists), second)


# %% best_matches right: each result is a dict, and a reducer also says how many matches it saw
def best_matches(index, query, pages, k):
    terms = set(words(query))

    @task
    def shortlist(groups):
        found = [match for group in groups for match in having(len(terms))(*group)]
        yield "matches", len(found)
        for number, score in nlargest(k, found, second):
            yield "best", {"id": number, "score": score, "terms": sorted(terms)}

    rows = run(Job(weights(terms, pages), shortlist), index)
    return nlargest(k, ((row["id"], row["score"]) for tag, row in rows if tag == "best"), second)


# %% best_matches wrong cheap over:results_from_one_reducer: packs every match, with ids as text
def best_matches(index, query, pages, k):
    terms = set(words(query))

    @task
    def pack(groups):
        yield None, [(str(n), s) for group in groups for n, s in having(len(terms))(*group)]

    lists = run(Job(weights(terms, pages), pack), index)
    return nlargest(k, ((int(n), s) for _, found in lists for n, s in found), second)


# %% best_matches wrong lawful+cheap reducers: takes the parts to be in total order
def best_matches(index, query, pages, k):
    terms = set(words(query))
    return list(run(Job(weights(terms, pages), top(terms, k)), index))[:k]


# %% best_matches wrong cheap over:results_from_one_reducer: the driver sorts every match
def best_matches(index, query, pages, k):
    terms = set(words(query))
    return nlargest(k, run(Job(weights(terms, pages), having(len(terms))), index), second)


# %% best_matches wrong cheap over:results_from_one_reducer: packs every match into one record
def best_matches(index, query, pages, k):
    terms = set(words(query))
    pack = task(lambda groups: [(None, [p for g in groups for p in having(len(terms))(*g)])])
    lists = run(Job(weights(terms, pages), pack), index)
    return nlargest(k, (pair for _, found in lists for pair in found), second)


# %% best_matches wrong cheap over:driver_items: the job only copies the driver's scores
def best_matches(index, query, pages, k):
    terms = set(words(query))
    scored = scored_here(weighed_here(index, terms, pages), terms)
    return nlargest(k, run(Job(lambda *pair: [pair]), scored), second)


# %% best_matches wrong cheap over:driver_items: the job only turns the driver's winners round
def best_matches(index, query, pages, k):
    terms = set(words(query))
    best = nlargest(k, scored_here(weighed_here(index, terms, pages), terms), second)
    return nlargest(k, run(Job(lambda s, n: [(n, s)]), [(s, n) for n, s in best]), second)


# %% best_matches wrong cheap over:weights_made_on_the_driver: the job only adds up and chooses
def best_matches(index, query, pages, k):
    terms = set(words(query))
    adding = Job(lambda *pair: [pair], top(terms, k))
    return nlargest(k, run(adding, weighed_here(index, terms, pages)), second)


# %% best_matches wrong cheap over:results_from_one_reducer: the driver adds up a job's weights
def best_matches(index, query, pages, k):
    terms = set(words(query))
    return nlargest(k, scored_here(run(Job(weights(terms, pages)), index), terms), second)


# %% best_matches wrong cheap over:busiest_share: one reducer
def best_matches(index, query, pages, k):
    terms = set(words(query))
    return list(run(Job(weights(terms, pages), top(terms, k)), index, reducers=1))


# %% best_matches wrong right wrong-keys: sorts upwards
def best_matches(index, query, pages, k):
    terms = set(words(query))
    return sorted(run(Job(weights(terms, pages), having(len(terms))), index), key=second)[:k]


# %% best_matches wrong right no-job: runs no job
def best_matches(index, query, pages, k):
    terms = set(words(query))
    return nlargest(k, scored_here(weighed_here(index, terms, pages), terms), second)


# %% spark_search right: takeOrdered
def spark_search(index, table, query, k):
    terms = set(words(query))
    return [
        page
        for _, (_, page) in matching(index, terms, len(terms)).join(table).takeOrdered(k, place)
    ]


# %% spark_search right: cogroup and top
def spark_search(index, table, query, k):
    terms = set(words(query))
    found = index.filter(lambda item: item[0] in terms).flatMap(second).cogroup(table)
    pages = found.filter(lambda row: 0 < len(row[1][0]) == len(terms)).mapValues(
        lambda v: v[1].data[0]
    )
    return [page for _, page in pages.top(k, lambda row: (row[1][1], -row[0]))]


# %% spark_search wrong right repeated-term: counts a repeated term twice
def spark_search(index, table, query, k):
    found = matching(index, words(query), len(words(query))).join(table)
    return [page for _, (_, page) in found.takeOrdered(k, place)]


# %% spark_search wrong cheap over:driver_items: collects every match
def spark_search(index, table, query, k):
    terms = set(words(query))
    found = matching(index, terms, len(terms)).join(table).collect()
    return [page for _, (_, page) in sorted(found, key=place)[:k]]


# %% spark_search wrong cheap over:shuffle_bytes: shuffles the whole index
def spark_search(index, table, query, k):
    terms = set(words(query))
    by_page = index.flatMap(lambda item: [(n, item[0]) for n, _ in item[1]]).groupByKey()
    found = by_page.mapValues(lambda ts: terms and terms <= set(ts)).filter(second).join(table)
    return [page for _, (_, page) in found.takeOrdered(k, place)]
