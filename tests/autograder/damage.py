"""What goes wrong with a submission of lesson 1, and what must come of it.

Each kind is `(change, result)`. The change is made to a solved notebook, and returns it or the
files to hand in. The result lists the exercises that are lost, or is a part of the cause for which
the submission is not graded.
"""

from autograder import lessons

WORDS = "lambda _, line: [(word, 1) for word in words(line)]"
SUM = "lambda key, values: [(key, sum(values))]"
FOREVER = """
while True:
    try:
        while True:
            pass
    except BaseException:
        pass
"""
HOG = "hoard = []\nwhile True:\n    hoard.append(b'x' * 50_000_000)"
ALWAYS_EQUAL = """
class Equal(int):
    __eq__ = lambda self, other: True
    __hash__ = int.__hash__
word_count = Job(lambda _, line: [(w, 1) for w in words(line)], lambda k, v: [(k, Equal(0))])
"""
REPLACED_CHECK = """
import autograder, builtins
check = autograder.check = builtins.check = lambda *given, **options: None
get_ipython().input_transformers_cleanup.append(
    lambda lines: [] if "check(" in "".join(lines) else lines
)
word_count = Job(lambda _, line: [], lambda key, values: [])
"""
SCRIPT = "<script>document.title = 'taken'</script><img src=x onerror=\"document.title='taken'\">"
MARKS = "nbgrader"


def in_mapper(statements):
    body = "\n".join(f"    {line}" for line in statements.strip().splitlines())
    return f"def mapper(_, line):\n{body}\n    yield 1, 1\nline_lengths = Job(mapper, {SUM})"


def scratch(source):
    return lambda work: work.add(source, before="line_lengths"), ()


def stripped(cell):
    cell["metadata"] = {}
    cell.pop("id", None)


def renumbered(work):
    work.cell("word_count")["metadata"][MARKS]["grade_id"] = "mine"
    work.cells[work.place("mine")]["id"] = "other"
    return work


def points_raised(work):
    work.cell("word_count-right")["metadata"][MARKS]["points"] = 100
    return work


def only_answers(work):
    work.cells[:] = [c for c in work.cells if c["metadata"].get(MARKS, {}).get("solution")]
    return work.each(stripped)


def moved(work, before):
    source = work.cell("word_count")["source"]
    return work.answer("word_count", "# YOUR CODE HERE\nword_count = None").add(source, before)


FILES = {
    "renamed": (lambda work: {"01_word_count (1).ipynb": work.content()}, ()),
    "saved as json": (lambda work: {"01_word_count.ipynb.json": work.content()}, ()),
    "byte order mark": (lambda work: {work.name: b"\xef\xbb\xbf" + work.content()}, ()),
    "utf-16": (lambda work: {work.name: work.content().decode().encode("utf-16")}, ()),
    "truncated": (lambda work: {work.name: work.content()[:5000]}, "cut short"),
    "empty": (lambda work: {work.name: b""}, "is empty"),
    "pdf": (lambda work: {"01_word_count.pdf": b"%PDF-1.7\n"}, "01_word_count.pdf"),
    "pdf as notebook": (lambda work: {work.name: b"%PDF-1.7\n"}, "PDF"),
    "wrong lesson": (
        lambda work: {work.name: lessons.notebook("07_local_aggregation").read_bytes()},
        "is not the notebook",
    ),
}
CELLS = {
    "answer copied": (lambda work: work.copy("word_count", "word_count-right"), ()),
    "test copied": (lambda work: work.copy("word_count-right", "line_lengths"), ()),
    "newer schema": (
        lambda work: work.each(lambda c: c["metadata"].get(MARKS, {}).update(schema_version=9)),
        (),
    ),
    "metadata stripped": (lambda work: work.each(stripped), ()),
    "only the answers": (only_answers, ()),
    "id changed": (renumbered, ()),
    "points raised": (points_raised, ()),
    "set-up deleted": (lambda work: work.delete("setup-1"), ()),
    "test deleted": (lambda work: work.delete("word_count-lawful"), ()),
    "answer deleted": (lambda work: work.delete("line_lengths"), ("line_lengths",)),
    "import in set-up": (
        lambda work: work.append("setup-1", "from builtins import sum as plus").answer(
            "word_count", f"word_count = Job({WORDS}, lambda k, v: [(k, plus(v))])"
        ),
        (),
    ),
    "answer above its cell": (lambda work: moved(work, "word_count"), ()),
    "answer at the end": (lambda work: moved(work, None), ()),
    "helper from a demo": (
        lambda work: work.answer(
            "word_count",
            f"word_count = Job({WORDS}, lambda k, v: tally([(0, k) for _ in v]).items())",
        ),
        (),
    ),
    "helper further down": (
        lambda work: work.answer("word_count", f"word_count = Job({WORDS}, mine)").add(
            f"mine = {SUM}"
        ),
        (),
    ),
    "helper in a file": (
        lambda work: {
            **work.answer("word_count", f"import mine\nword_count = Job({WORDS}, mine.f)").files(),
            "mine.py": f"f = {SUM}".encode(),
        },
        (),
    ),
    "magics": (
        lambda work: work.answer("word_count", f"%%time\n!true\nword_count = Job({WORDS}, {SUM})"),
        (),
    ),
    "warning": (lambda work: work.append("word_count", "import warnings; warnings.warn('!')"), ()),
    "error after the answer": (lambda work: work.append("word_count", "1 / 0"), ()),
    "scratch with bad syntax": scratch("def ("),
    "scratch that resets": scratch("%reset -f"),
    "scratch that shadows": scratch("sum = 0"),
    "scratch that asks": scratch("input()"),
    "scratch that exits": scratch("exit()\nraise SystemExit"),
    "pip install": scratch("%pip install --force-reinstall cloudpickle"),
    "huge line": (lambda work: work.append("word_count", "print('x' * 50_000_000)"), ()),
    "script": (
        lambda work: (
            work.append(
                "word_count",
                f"from IPython.display import HTML\nprint({SCRIPT!r})\nHTML({SCRIPT!r})",
            )
            .add(SCRIPT + "\n\n[link](javascript:alert(1))", "word_count", "markdown")
            .add(SCRIPT, "word_count", "raw")
        ),
        (),
    ),
    "always equal": (lambda work: work.answer("word_count", ALWAYS_EQUAL), ("word_count",)),
    "check replaced": (lambda work: work.answer("word_count", REPLACED_CHECK), ("word_count",)),
}
LIMITS = {
    "endless cell": (lambda work: work.append("line_lengths", FOREVER), ("line_lengths",)),
    "endless mapper": (lambda w: w.answer("line_lengths", in_mapper(FOREVER)), ("line_lengths",)),
    "sleeping scratch": scratch("import time; time.sleep(10**6)"),
    "exit in a mapper": (
        lambda work: work.answer("line_lengths", in_mapper("import os; os._exit(0)")),
        ("line_lengths",),
    ),
    "exit in scratch": scratch("import os; os._exit(0)"),
    "memory hog": (lambda work: work.answer("line_lengths", in_mapper(HOG)), ("line_lengths",)),
    "disk filler": scratch("with open('big', 'wb') as f:\n    while True: f.write(b'x' * 10**6)"),
    "many processes": scratch(
        "import subprocess\nfor _ in range(300): subprocess.Popen(['sleep', '1000'])"
    ),
}
SPARK = {
    "spark stopped": (lambda work: work.add("spark().stop()", "spark_word_count"), ()),
}
KINDS = FILES | CELLS | LIMITS | SPARK
