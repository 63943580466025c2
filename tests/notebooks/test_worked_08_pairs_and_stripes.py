"""Lin and Dyer's race needs a cluster, but what it found holds on real sentences here."""

import pytest

from course_lib import Job, datasets, run, words
from tests.answers import samples


def right(exercise):
    found = samples.of_lesson("08_pairs_and_stripes")
    return next(s for s in found if s.exercise == exercise and not s.fails).answer()


@pytest.fixture(scope="module")
def sentences():
    return datasets.sentences(2022, 2022)


def test_pairs_and_stripes_agree(sentences):
    pairs, stripes = (
        run(right(name), sentences[:30]) for name in ("cooccurrence_pairs", "stripes")
    )
    assert dict(pairs) == {(a, b): n for a, row in stripes for b, n in row.items()} != {}


def test_in_a_window_of_two_stripes_start_bulkier_and_end_fewer(sentences):
    def emit_pairs(_, text):
        found = words(text)
        for i, a in enumerate(found):
            yield from (((a, b), 1) for b in found[max(0, i - 2) : i] + found[i + 1 : i + 3])

    def total(key, counts):
        yield key, sum(counts)

    def costs(passes, counter):
        jobs = Job(emit_pairs, total, combiner=total), right("window_stripes")(2)
        runs = (run(job, sentences, maps=1, reducers=1, combiner_passes=passes) for job in jobs)
        return [result.counters[counter] for result in runs]

    pairs, stripes = costs(0, "shuffle_bytes")
    assert stripes > pairs
    pairs, stripes = costs(1, "shuffle_records")
    assert pairs > 10 * stripes
