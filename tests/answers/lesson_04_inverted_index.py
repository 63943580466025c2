from collections import defaultdict
from heapq import merge
from itertools import groupby
from operator import add, or_

from course_lib import Job, task, words


def by_tag(photo, tags):
    return [(tag, photo) for tag in tags]


def emit_urls(url, line):
    return [(word, url) for word in words(line)]


def emit_lists(url, line):
    return [(word, [url]) for word in words(line)]


def tidy(key, values):
    yield key, sorted(set(values))


def unite(word, lists):
    yield word, sorted(set().union(*lists))


def concatenate(word, lists):
    yield word, sorted(url for urls in lists for url in urls)


def up_to(most):
    return lambda word, lists: [pair for pair in unite(word, lists) if len(pair[1]) <= most]


def first(n):
    return lambda word, lists: [(word, urls[:n]) for _, urls in unite(word, lists)]


def postings(pages):
    return pages.flatMap(lambda page: emit_urls(*page))


# %% photos_by_tag right: a set in the reducer
photos_by_tag = Job(by_tag, tidy)

# %% photos_by_tag right: a chain that drops repeats first
photos_by_tag = [
    Job(lambda *record: [(pair, 0) for pair in by_tag(*record)], lambda pair, _: [pair]),
    Job(lambda *pair: [pair], lambda tag, photos: [(tag, sorted(photos))]),
]

# %% photos_by_tag wrong right duplicates: keeps repeats
photos_by_tag = Job(by_tag, lambda tag, photos: [(tag, sorted(photos))])

# %% photos_by_tag wrong right unsorted: sorts numbers as text
photos_by_tag = Job(by_tag, lambda tag, photos: [(tag, sorted(set(photos), key=str))])

# %% photos_by_tag wrong right set: yields the set
photos_by_tag = Job(by_tag, lambda tag, photos: [(tag, set(photos))])

# %% photos_by_tag wrong right bad-key: swaps the whole record
photos_by_tag = Job(lambda photo, tags: [(tags, photo)], tidy)

# %% inverted_index right: no combiner
inverted_index = Job(emit_urls, tidy)

# %% inverted_index right: lists, with a combiner and a partition by first letter
inverted_index = Job(emit_lists, unite, combiner=unite, partitioner=lambda w, n: ord(w[0]) % n)

# %% inverted_index right: a chain that first brings each page's lines together
inverted_index = [
    Job(lambda url, line: [(url, line)], lambda u, ls: [(w, u) for w in set(words(" ".join(ls)))]),
    Job(lambda word, url: [(word, url)], lambda word, urls: [(word, sorted(urls))]),
]

# %% inverted_index wrong right duplicates: drops repeats within a line only
inverted_index = Job(
    lambda url, line: [(word, url) for word in set(words(line))],
    lambda word, urls: [(word, sorted(urls))],
)

# %% inverted_index wrong right unsorted: keeps the order of arrival
inverted_index = Job(emit_urls, lambda word, urls: [(word, list(dict.fromkeys(urls)))])

# %% inverted_index wrong right tokenizer: splits on spaces
inverted_index = Job(lambda url, line: [(word, url) for word in line.split()], tidy)

# %% inverted_index wrong right second-walk: walks the values twice
inverted_index = Job(emit_urls, lambda word, urls: tidy(word, urls) if list(urls) else [])

# %% inverted_index wrong lawful+cheap combiner-type: the reducer as combiner, on bare URLs
inverted_index = Job(emit_urls, tidy, combiner=tidy)

# %% inverted_index wrong lawful+cheap builtin-hash: partitions by the built-in hash
inverted_index = Job(emit_urls, tidy, partitioner=lambda word, n: hash(word) % n)

# %% inverted_index wrong right bad-partition: a reducer for each first letter
inverted_index = Job(emit_urls, tidy, partitioner=lambda word, n: ord(word[0]) - ord("a"))

# %% inverted_index wrong lawful duplicates: drops repeats with a global
seen = set()


def emit_new(url, line):
    for pair in emit_urls(url, line):
        if pair not in seen:
            seen.add(pair)
            yield pair


inverted_index = Job(emit_new, lambda word, urls: [(word, sorted(urls))])

# %% inverted_index wrong cheap over:busiest_share: sends everything to one reducer
inverted_index = Job(emit_urls, tidy, partitioner=lambda word, n: 0)


# %% combined_index right: merges sorted lists
def merge_sorted(word, lists):
    yield word, [url for url, _ in groupby(merge(*lists))]


combined_index = Job(emit_lists, merge_sorted, combiner=merge_sorted)


# %% combined_index right: a dictionary for each task
@task
def index_split(records):
    found = defaultdict(dict)
    for url, line in records:
        for word in words(line):
            found[word][url] = True
    yield from found.items()


combined_index = Job(index_split, unite)

# %% combined_index wrong right letters: the mapper yields bare URLs
combined_index = Job(emit_urls, unite, combiner=tidy)

# %% combined_index wrong right nested: does not flatten
combined_index = Job(emit_lists, lambda word, lists: [(word, sorted(lists))], combiner=unite)

# %% combined_index wrong right duplicates: leaves the repeats to the combiner
combined_index = Job(emit_lists, concatenate, combiner=unite)

# %% combined_index wrong lawful+cheap combiner: the combiner keeps one list
combined_index = Job(emit_lists, unite, combiner=lambda word, lists: [(word, min(lists))])

# %% combined_index wrong lawful+cheap combiner-key: the combiner moves the URL into the key
combined_index = Job(
    emit_lists,
    unite,
    combiner=lambda word, lists: [((word, url), [url]) for url in set().union(*lists)],
)

# %% combined_index wrong cheap over:shuffle_records: has no combiner
combined_index = Job(emit_lists, unite)

# %% combined_index wrong cheap over:shuffle_items: the combiner keeps repeats
combined_index = Job(emit_lists, unite, combiner=concatenate)


# %% rare_words right: sends one URL too many
def rare_words(most):
    return Job(emit_lists, up_to(most), combiner=first(most + 1))


# %% rare_words right: sends None for a common word
def rare_words(most):
    def combine(word, lists):
        lists = list(lists)
        urls = None if None in lists else set().union(*lists)
        yield word, urls if urls and len(urls) <= most else None

    def reduce(word, lists):
        return [(word, sorted(urls)) for _, urls in combine(word, lists) if urls]

    return Job(emit_lists, reduce, combiner=combine)


# %% rare_words wrong right missing-keys: fewer than most
def rare_words(most):
    return Job(emit_lists, up_to(most - 1), combiner=first(most + 1))


# %% rare_words wrong lawful+cheap lost-evidence: filters in the combiner
def rare_words(most):
    return Job(emit_lists, up_to(most), combiner=up_to(most))


# %% rare_words wrong lawful lost-evidence: cuts the list to most
def rare_words(most):
    return Job(emit_lists, up_to(most), combiner=first(most))


# %% rare_words wrong cheap over:largest_record: sends whole lists
def rare_words(most):
    return Job(emit_lists, up_to(most), combiner=unite)


# %% spark_inverted_index right: aggregateByKey
def spark_inverted_index(pages):
    return postings(pages).aggregateByKey(set(), lambda s, url: s | {url}, or_).mapValues(sorted)


# %% spark_inverted_index right: a set for each partition, then grouped
def spark_inverted_index(pages):
    return postings(pages).mapPartitions(set).groupByKey().mapValues(lambda us: sorted(set(us)))


# %% spark_inverted_index wrong right duplicates: adds lists
def spark_inverted_index(pages):
    return postings(pages).mapValues(lambda url: [url]).reduceByKey(add).mapValues(sorted)


# %% spark_inverted_index wrong lawful duplicates: drops repeats within each partition only
def spark_inverted_index(pages):
    return postings(pages).mapPartitions(set).groupByKey().mapValues(sorted)


# %% spark_inverted_index wrong cheap over:shuffles: distinct, then groupByKey
def spark_inverted_index(pages):
    return postings(pages).distinct().groupByKey().mapValues(sorted)


# %% spark_inverted_index wrong cheap over:shuffle_bytes: groupByKey
def spark_inverted_index(pages):
    return postings(pages).groupByKey().mapValues(lambda urls: sorted(set(urls)))


# %% spark_inverted_index wrong cheap over:driver_items: inverts on the driver
def spark_inverted_index(pages):
    found = groupby(sorted(set(postings(pages).collect())), lambda pair: pair[0])
    return pages.context.parallelize([(word, [url for _, url in run]) for word, run in found])
