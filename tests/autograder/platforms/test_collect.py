import errno
import json
import re
import shutil
import stat
import struct
import subprocess
import sys
import tracemalloc
import unicodedata
import zipfile

import pytest

from autograder.course.folder import Course
from autograder.platforms import roster, staging, unpacking
from autograder.platforms.collect import collect
from autograder.problems import Problem
from tests.autograder.handing_in import mrcourse
from tests.autograder.platforms.downloads import canvas_zip, moodle_sheet, moodle_zip, zipped

LESSON = "01_word_count"
NOTEBOOK = f"{LESSON}.ipynb"
FOLDER = "Ann Lee_7_assignsubmission_file"


def notebook(answer, lesson=LESSON):
    cells = [{"source": text} for text in ("# Title", "check()", answer)]
    metadata = {"mrcourse": {"lesson": lesson}} if lesson else {}
    return json.dumps({"cells": cells, "metadata": metadata}).encode()


ONE, TWO, BLANK = notebook("one"), notebook("two"), notebook("blank")


@pytest.fixture
def root(tmp_path):
    released = tmp_path / "my course" / "release" / LESSON
    released.mkdir(parents=True)
    (released / NOTEBOOK).write_bytes(BLANK)
    return tmp_path / "my course"


@pytest.fixture
def archive(tmp_path):
    return tmp_path / "download.zip"


def tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def submission(root):
    (student,) = (root / "submitted").iterdir()
    return tree(student / LESSON)


def collect_raw(root, archive, files):
    archive.write_bytes(zipped(files))
    return collect(root, LESSON, archive)


@pytest.mark.parametrize(
    "path, student, late",
    [
        ("leeann_12_345_01_word_count (1).ipynb", "leeann_12", False),
        ("leeann_LATE_12_345_01_word_count-2.IPYNB", "leeann_12", True),
        ("lee_ann_12_345_6_7_x.ipynb.txt", "lee_ann_12", False),
        ("cs_1_2_downloads/leeann_12_345_x.ipynb", "leeann_12", False),
        ("LATE_anon_aB3xZ_345_x.ipynb", "anon_ab3xz", True),
        ("_12_345_x.ipynb", "student_12", False),
        (f"{FOLDER}/x.ipynb", "ann_lee_7", False),
        (f"{FOLDER}_/work/b_1_2_x.ipynb", "ann_lee_7", False),
        (f"{FOLDER}_x.ipynb", "ann_lee_7", False),
        (f"again\\{FOLDER}\\x.ipynb", "ann_lee_7", False),
    ],
)
def test_each_form_of_name(root, archive, path, student, late):
    collect_raw(root, archive, {path: ONE})
    assert tree(root / "submitted") == {f"{student}/{LESSON}/{NOTEBOOK}": ONE}
    assert roster.marked_late(root, LESSON) == ({student} if late else set())


def test_any_name_gives_a_safe_id_and_is_kept(root, archive):
    names = [
        "José García",
        "李伟",
        "王芳",
        "محمد علي",
        "O'Neil, Jr.",
        "=1+1",
        "*",
        "CON",
        "x" * 300,
    ]
    collect(root, LESSON, moodle_zip(archive, {name: {"a.ipynb": ONE} for name in names}))
    found = roster.names(root)
    assert sorted(found.values()) == sorted(names)
    assert found["jose_garcia_701"] == "José García"
    assert all(re.fullmatch("[a-z0-9][a-z0-9_]{0,60}", key) for key in found)
    assert {path.name for path in (root / "submitted").iterdir()} == set(found)


def test_names_as_a_mac_zips_them(root, archive):
    name = unicodedata.normalize("NFD", "Zoë 李").encode()
    stand_in = "x" * len(name)
    path = f"{stand_in}_7_assignsubmission_file"
    litter = [f"__MACOSX/{path}/._a.ipynb", f"{path}/.DS_Store", ".DS_Store", "._b_1_2_a.ipynb"]
    files = {f"{path}/a.ipynb": ONE, f"{path}/.ipynb_checkpoints/a.ipynb": TWO}
    archive.write_bytes(zipped(files | dict.fromkeys(litter, b"")).replace(stand_in.encode(), name))
    result = collect(root, LESSON, archive)
    assert list(roster.names(root).values()) == ["Zoë 李"]
    assert submission(root) == {NOTEBOOK: ONE}
    assert len(result.lines()) == 1


@pytest.mark.parametrize(
    "files, chosen",
    [
        ({"a.ipynb": TWO, "b.ipynb": ONE}, ONE),
        ({"a.ipynb": ONE, NOTEBOOK: BLANK}, ONE),
        ({"a.ipynb": ONE, NOTEBOOK: notebook("x", "12_pagerank")}, ONE),
        ({"a.ipynb": ONE, NOTEBOOK: ONE[:-1]}, ONE),
        ({"a.ipynb": ONE[:-1], NOTEBOOK: BLANK}, ONE[:-1]),
        ({"a.ipynb": notebook("x", None), NOTEBOOK: BLANK}, notebook("x", None)),
        ({"a.ipynb": ONE, "Untitled.ipynb": b'{"cells": []}', "b.ipynb": b"[" * 9999}, ONE),
    ],
    ids=["newest", "not blank", "lesson", "readable", "damaged", "stripped", "scratch"],
)
def test_choice_among_notebooks(root, archive, files, chosen):
    result = collect(root, LESSON, canvas_zip(archive, {"Ann": files}))
    found = submission(root)
    assert found[NOTEBOOK] == chosen
    assert sorted(found.values()) == sorted(files.values())
    assert [name for name in found if "/" not in name] == [NOTEBOOK]
    assert f"of {len(files)} notebooks" in result.lines()[-1]


def test_highest_copy_is_chosen_when_nothing_else_tells(root, archive):
    files = {"a.ipynb": TWO, "a (10).ipynb": ONE, "a (9).ipynb": TWO}
    collect(root, LESSON, moodle_zip(archive, {"Ann": files}))
    assert submission(root)[NOTEBOOK] == ONE


def test_unusable_work_still_gets_a_folder(root, archive):
    result = collect_raw(
        root, archive, {"ann_1_2_a.pdf": b"%PDF", "ann_1_text.html": b"", "x": b""}
    )
    assert submission(root) == {"a.pdf": b"%PDF", "text.html": b""}
    assert "  ann_1: no notebook, only a.pdf, text.html." in result.lines()
    assert result.strays == ("x",)


def test_a_student_cannot_supply_the_time(root, archive):
    files = {"a.ipynb": ONE, "TimeStamp.txt": b"2001-01-01", "not_collected.txt": b"x"}
    collect(root, LESSON, canvas_zip(archive, {"Ann": files}))
    assert set(submission(root)) == {NOTEBOOK, "TimeStamp_2.txt", "not_collected_2.txt"}


def test_a_students_zip_gives_its_notebook_and_modules(root, archive):
    inner = zipped({"w/a.ipynb": ONE, "w/mine.py": b"x", "w/.venv/b.py": b"", "w/._a.ipynb": b""})
    outer = zipped({"inner.zip": inner})
    collect(root, LESSON, canvas_zip(archive, {"Ann": {"work.zip": outer}}))
    assert submission(root) == {NOTEBOOK: ONE, "mine.py": b"x", "work.zip": outer}


def test_a_download_inside_another_zip(root, archive):
    collect_raw(root, archive, {"submissions.zip": zipped({"ann_1_2_a.ipynb": ONE})})
    assert submission(root) == {NOTEBOOK: ONE}


def entry(name, **attributes):
    info = zipfile.ZipInfo(name)
    for attribute, value in attributes.items():
        setattr(info, attribute, value)
    return info


@pytest.mark.parametrize(
    "path, content, cause",
    [
        (f"{FOLDER}/../../../../a.ipynb", ONE, "leads out"),
        (f"{FOLDER}\\..\\..\\a.ipynb", ONE, "leads out"),
        ("../ann_1_2_a.ipynb", ONE, "leads out"),
        ("ann_1_2_x/../../a.ipynb", ONE, "leads out"),
        ("ann_1_2_a.zip", zipped({"../../a.ipynb": ONE}), "leads out"),
        (entry("ann_1_2_a.ipynb", external_attr=stat.S_IFLNK << 16), b"../source", "a link"),
        (entry("ann_1_2_a.ipynb", compress_type=zipfile.ZIP_BZIP2), ONE, "unusual method"),
        ("ann_1_2_a.zip", b"not a zip", "cannot be opened"),
        ("ann_1_2_a.zip", zipped({"b.zip": zipped({"c.zip": zipped({"a.ipynb": ONE})})}), "deep"),
        ("ann_1_2_a.zip", b"PK\x01\x02" * 50_001, "over 50000 files"),
    ],
    ids=range(10),
)
def test_refused_files(root, archive, tmp_path, path, content, cause):
    result = collect_raw(root, archive, {path: content})
    assert cause in submission(root)["not_collected.txt"].decode()
    assert cause in "".join(result.lines())
    assert [name for name in tree(tmp_path) if name.endswith("ipynb")] == [
        f"my course/release/{LESSON}/{NOTEBOOK}"
    ]


@pytest.mark.parametrize("stated, cause", [(101 << 20, "limit of 100 MB"), (10, "damaged")])
def test_a_bomb_is_not_inflated_whatever_size_it_states(root, archive, stated, cause):
    data = bytearray(zipped({"ann_1_2_a.ipynb": bytes(20 << 20), "bo_3_4_a.ipynb": ONE}))
    struct.pack_into("<I", data, data.index(b"PK\x01\x02") + 24, stated)
    archive.write_bytes(data)
    tracemalloc.start()
    collect(root, LESSON, archive)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    found = tree(root / "submitted")
    assert peak < 5 << 20
    assert cause in found.pop(f"ann_1/{LESSON}/not_collected.txt").decode()
    assert found == {f"bo_3/{LESSON}/{NOTEBOOK}": ONE}


def test_limits_for_a_student_spare_the_notebook(root, archive, monkeypatch):
    monkeypatch.setattr(unpacking, "STUDENT_LIMIT", 1000)
    files = {"0.bin": bytes(990)} | {f"{n}.txt": b"" for n in range(300)} | {"z.ipynb": ONE}
    result = collect(root, LESSON, canvas_zip(archive, {"Ann": files}))
    found = submission(root)
    assert found[NOTEBOOK] == ONE and "0.bin" not in found and len(found) == 201
    assert len(result.lines()) < 10


def test_limit_for_the_whole_download(root, archive, monkeypatch):
    monkeypatch.setattr(staging, "ALLOWANCE", 0)
    canvas_zip(archive, {"Ann": {"a.ipynb": ONE}, "Bo": {"a.ipynb": bytes(1 << 20)}})
    with pytest.raises(Problem, match="that of bo"):
        collect(root, LESSON, archive)
    assert not (root / "submitted").exists() and not (root / ".collecting").exists()


def test_collecting_again_loses_nothing(root, archive):
    first = {"Ann": {"a.ipynb": ONE}, "Bo": {"a.ipynb": ONE}, "Cy": {"a.ipynb": ONE}}
    collect(root, LESSON, canvas_zip(archive, first))
    (root / "submitted/bo_1002" / LESSON / NOTEBOOK).write_bytes(b"repaired by hand")
    second = {"Ann Renamed": {"a.ipynb": TWO}, "Bo": {"a.ipynb": ONE}}
    result = collect(
        root, LESSON, canvas_zip(archive, second, late={"Ann Renamed"}, first_upload=60000)
    )
    assert (result.replaced, result.unchanged) == (("ann_1001",), ("bo_1002",))
    assert roster.marked_late(root, LESSON) == {"ann_1001"}
    assert sorted(tree(root / "submitted").values()) == [b"repaired by hand", ONE, TWO]
    result = collect(root, LESSON, canvas_zip(archive, first))
    assert "older than" in result.lines()[-1]
    assert roster.marked_late(root, LESSON) == set()
    assert tree(root / "superseded/ann_1001" / LESSON) == {
        f"1/{NOTEBOOK}": ONE,
        f"2/{NOTEBOOK}": TWO,
    }


@pytest.mark.parametrize("moves", range(4))
def test_a_full_disk_is_put_right_by_the_next_run(root, archive, monkeypatch, moves):
    collect(root, LESSON, canvas_zip(archive, {name: {"a.ipynb": ONE} for name in "ab"}))
    canvas_zip(archive, {name: {"a.ipynb": TWO} for name in "ab"})
    room, move = iter(range(moves)), shutil.move

    def move_while_there_is_room(source, target):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        move(source, target)

    with monkeypatch.context() as patch, pytest.raises(Problem, match="No space"):
        patch.setattr(shutil, "move", move_while_there_is_room)
        collect(root, LESSON, archive)
    collect(root, LESSON, archive)
    assert list(tree(root / "submitted").values()) == [TWO, TWO]
    assert list(tree(root / "superseded").values()) == [ONE, ONE]


def test_times_go_to_nbgrader_and_only_with_their_submission(root, archive, tmp_path):
    from nbgrader.utils import parse_utc

    students = {"Ann": {"a.ipynb": ONE}}
    times = {"Ann": "2027-01-04T23:30:00-05:00"}
    sheet = moodle_sheet(tmp_path / "sheet.csv", students, times=times, late={"Ann"})
    collect(root, LESSON, moodle_zip(archive, students))
    assert "timestamp.txt" not in submission(root)
    for given in (sheet, None):
        assert collect(root, LESSON, archive, given).unchanged == ("ann_701",)
        assert str(parse_utc(submission(root)["timestamp.txt"].decode())) == "2027-01-05 04:30:00"
        assert roster.marked_late(root, LESSON) == {"ann_701"}
    result = collect(root, LESSON, moodle_zip(archive, {"Ann": {"a.ipynb": TWO}}))
    assert submission(root) == {NOTEBOOK: TWO}
    assert "no time is known" in result.lines()[-1]


def test_moodle_students_keep_their_id_across_lessons(root, archive):
    students = {"Ann": {"a.pdf": b""}, "Bo": {"a.pdf": b""}}
    first = collect(root, LESSON, moodle_zip(archive, students))
    # The second assignment's numbers overlap the first's, as after a course is restored.
    second = collect(root, "12_pagerank", moodle_zip(archive, students, first=702))
    assert first.new == second.new == ("ann_701", "bo_702")


@pytest.mark.parametrize("with_sheet, students", [(True, 2), (False, 4)])
def test_namesakes_are_told_apart_by_email_or_kept_apart(root, archive, with_sheet, students):
    both = {"Li Wei": {"a.pdf": b"1"}, "Li Wei ": {"a.pdf": b"2"}}
    for lesson, first in (LESSON, 701), ("12_pagerank", 801):
        sheet = moodle_sheet(root / "sheet.csv", both, first=first) if with_sheet else None
        collect(root, lesson, moodle_zip(archive, both, first=first), sheet)
    folders = list((root / "submitted").iterdir())
    assert len(folders) == students
    assert all(len({pdf.read_bytes() for pdf in one.rglob("*.pdf")}) == 1 for one in folders)


def test_an_anonymous_student_keeps_their_id_once_named(root, archive):
    collect_raw(root, archive, {"anon_aB3xZ_345_a.ipynb": ONE})
    assert collect_raw(root, archive, {"ann_12_345_a.ipynb": ONE}).unchanged == ("anon_ab3xz",)
    assert roster.load(root)["anon_ab3xz"].lessons[LESSON].id == "12"


@pytest.mark.parametrize(
    "content, message",
    [
        (None, "No such file"),
        (zipped({"ann_1_2_a.ipynb": ONE})[:-30], "cut short"),
        (zipped({"a\x1b.ipynb": ONE}), r"for example, a\?.ipynb"),
        (zipped({f"a_{n}_9_a.ipynb": notebook("", "12_pagerank") for n in "123"}), "12_pagerank"),
    ],
    ids=["missing", "cut", "foreign", "other lesson"],
)
def test_the_wrong_download_changes_nothing(root, archive, content, message):
    if content:
        archive.write_bytes(content)
    with pytest.raises(Problem, match=message):
        collect(root, LESSON, archive)
    assert not (root / "submitted").exists() and not roster.names(root)


def test_a_foreign_worksheet_and_a_damaged_roster_are_named(root, archive):
    students = {"Ann": {"a.ipynb": ONE}}
    moodle_zip(archive, students)
    with pytest.raises(Problem, match="lists nobody"):
        collect(root, LESSON, archive, moodle_sheet(root / "sheet.csv", students, first=1))
    (root / "roster.json").write_text("{")
    with pytest.raises(Problem, match=r"roster\.json cannot be read"):
        collect(root, LESSON, archive)


@pytest.mark.slow
def test_the_command_waits_while_another_holds_the_course(tmp_path, archive):
    root = tmp_path / "course"
    mrcourse("init", root, cwd=tmp_path)
    canvas_zip(archive, {"Ann": {"a.ipynb": ONE}})
    line = [sys.executable, "-m", "autograder", "collect", LESSON, archive]
    with Course.open(root).locked():
        process = subprocess.Popen(line, cwd=root, stderr=subprocess.PIPE, text=True)
        assert "Waiting for another command" in process.stderr.readline()
        assert not tree(root / "submitted")
    process.communicate(timeout=120)
    assert submission(root) == {NOTEBOOK: ONE}
