"""Two short lessons with one of each kind of cell, and no Spark, so that a build is quick."""

from autograder import lessons

FIRST, SECOND = "01_word_count", "02_filtering"
SECRET = "zanzibar"  # a name that only the solution has

FIRST_SOURCE = r"""# %% [markdown]
# # 1. Word count
#
# A marmalade of words, with $x^2 < y$, before [lesson 2](02_filtering.ipynb) and
# [lesson 16](16_skew_and_sorting.ipynb).
#
# $$\sum_k \frac{a_k}{n}$$

# %% tags=["setup"]
import warnings

from autograder import check, hint, needs
from course_lib import Job, draw, run, words

# %%
### BEGIN SOLUTION
def zanzibar(_, line):
    for word in words(line):
        yield word, 1


warnings.warn("zanzibar"); print("zanzibar")
word_count = Job(zanzibar, lambda word, ones: [(word, sum(ones))])
### END SOLUTION

# %%
check("word_count", word_count)

# %% [markdown]
# <!-- notebook only -->
# Press the big button for a hint.

# %%
hint("word_count")

# %%
print("http://127.0.0.1:" + str(4040))

# %%
needs(word_count=word_count)

draw.bars(dict(run(word_count, [(1, "to be or not to be")])), title="Made by the solution")

# %%
open("litter.txt", "w").close()
print("```\n<b>not bold</b> $5 and $6", "wide " * 60)

# %%
draw.search_box(lambda query: [(query, 1)], "heap", ["page", "rank"])

# %% [markdown]
# ## Predict, then run
#
# **1.** What is six times seven?
#
# <details><summary>Answer</summary>
#
# Two score and two.
#
# </details>

# %%
6 * 7
"""

SECOND_SOURCE = """# %% [markdown]
# # 2. Filtering
#
# Back to [lesson 1](01_word_count.ipynb).

# %%
print("second", "output")
"""


def install(folder, monkeypatch):
    monkeypatch.setattr(lessons, "FOLDER", folder)
    (folder / "source").mkdir(parents=True)
    lessons.source(FIRST).write_text(FIRST_SOURCE)
    lessons.source(SECOND).write_text(SECOND_SOURCE)


def edit(lesson, old, new):
    text = lessons.source(lesson).read_text()
    assert old in text
    lessons.source(lesson).write_text(text.replace(old, new))
