"""The docs' examples, as they are written."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from autograder import lessons
from autograder.checks import catalog
from autograder.checks.judge import Judge
from autograder.runner.trials import perform
from tests.autograder.handing_in import (
    LESSON,
    Work,
    activated,
    code,
    edit_source,
    exported,
    hand_in,
    mrcourse,
)
from tests.autograder.platforms import downloads

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language="python"):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p) and p.stem != "authors"], ids=lambda page: page.stem
)
def test_python_examples_run(page, tmp_path):
    (tmp_path / "example.py").write_text("\n".join(blocks(page)), encoding="utf-8")
    subprocess.run([sys.executable, "example.py"], cwd=tmp_path, check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
    ):
        file = page.parent / (target or page.name)
        assert file.exists()
        if anchor:
            headings = re.findall(r"^#+ (.+)", file.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]


def test_readme_lists_every_lesson():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert re.findall(r"\(notebooks/(\w+)\.ipynb\)", readme) == lessons.names()
    ids = [exercise.id for exercise in catalog.bundled()]
    assert len(ids) == len(set(ids))
    assert f"{len(ids)} exercises" in readme


def test_authors_exercise_passes_its_solution_only(tmp_path):
    declaration, solution, _ = blocks("docs/authors.md")
    for text, passes in ((solution, True), (solution.replace("max(values)", "sum(values)"), False)):
        (file := tmp_path / "exercise.py").write_text(f"{declaration}\nasked = max_by_key\n{text}")
        names = runpy.run_path(str(file))
        judge = Judge(
            names["asked"], lambda trial, names=names: perform(names["max_by_key"], trial)
        )
        assert judge.report().passed == passes


@pytest.mark.slow
def test_authors_private_exercise(tmp_path):
    declaration, solution, test = blocks("docs/authors.md")
    root = tmp_path / "course"
    mrcourse("init", root, cwd=tmp_path)
    (root / "exercises").mkdir()
    (root / "exercises" / "mine.py").write_text(declaration)
    ours = [
        code(solution, grade_id="max_by_key", solution=True),
        code(test, grade_id="max", grade=True, locked=True, points=2),
    ]
    edit_source(root, lambda cells: cells[:2] + ours)
    assert "verified" in mrcourse("release", LESSON, cwd=root)
    said = mrcourse("check", f"{LESSON}.ipynb", cwd=root / "release" / LESSON, ok=False)
    assert "0/2  max  not answered yet" in said
    hand_in(root, "ann", Work(root).answer("max_by_key", solution))
    hand_in(root, "bob", Work(root).answer("max_by_key", solution.replace("max(v", "min(v")))
    mrcourse("grade", LESSON, cwd=root)
    assert exported(root) == {"ann": 2, "bob": 0}


@pytest.mark.slow
def test_instructors_guide(tmp_path):
    def follow(commands, folder):
        subprocess.run(["sh", "-ec", commands], cwd=folder, env=activated(), check=True)

    setting_up, grading, due_date = blocks("docs/instructors.md", "sh")
    root = tmp_path / "my-course"
    follow(setting_up, tmp_path)
    students = {"Ann Lee": Work(root).sample("word_count", "with a combiner").files()}
    downloads.moodle_zip(tmp_path / "submissions.zip", students)
    sheet = downloads.moodle_sheet(tmp_path / "sheet.csv", students, 15)
    follow(grading, root)
    assert float(downloads.column(sheet, "Grade")["Ann Lee"]) == 4
    follow(due_date, root)
    follow(f"python - <<'END'\n{blocks('docs/instructors.md', 'py')[0]}END", root)
