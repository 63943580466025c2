import sys

import pytest

from autograder import doctor

pytestmark = pytest.mark.slow


def test_a_working_set_up_passes(capsys):
    assert doctor.doctor(fix=False)
    rows = [line.split()[:2] for line in capsys.readouterr().out.splitlines() if line[0] != " "]
    assert rows[:3] == [["Python", "ok"], ["Java", "ok"], ["Spark", "ok"]]
    assert rows[3] == ["Sandbox", "ok" if sys.platform == "linux" else "note"]


def test_each_missing_part_is_named_with_its_fix(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(doctor, "LIBRARIES", ["not_installed"])
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "nowhere"))
    assert not doctor.doctor(fix=False)
    said = capsys.readouterr().out
    assert "No module named 'not_installed'" in said
    assert "nowhere, which holds no Java" in said
    assert "Run `mrcourse doctor --fix`" in said
    assert "Spark    FAILED  It cannot start without Java." in said
    assert "only to instructors" in said
