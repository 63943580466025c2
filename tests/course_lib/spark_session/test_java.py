import sys

import pytest

from course_lib.spark_session.java import JavaMissing, find_java, tools_folder


@pytest.fixture(autouse=True)
def no_java(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "my venv"))
    monkeypatch.setenv("PATH", str(tmp_path / "on path" / "bin"))
    monkeypatch.delenv("JAVA_HOME", raising=False)


def program(folder, script=""):
    (folder / "bin").mkdir(parents=True)
    (folder / "bin" / "java").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "bin" / "java").chmod(0o755)


def java(home, version):
    program(home)
    (home / "release").write_text(f'IMPLEMENTOR="Test"\nJAVA_VERSION="{version}"\n')
    return home


def test_no_java_names_the_fix():
    with pytest.raises(JavaMissing, match=r"has none\. Run `mrcourse doctor --fix`"):
        find_java()


@pytest.mark.parametrize("version", ["1.8.0_392", "11.0.2", "23"])
def test_an_unsuitable_java_is_named(tmp_path, version):
    java(tmp_path / "on path", version)
    with pytest.raises(JavaMissing, match=f"only Java {version} in .*on path"):
        find_java()


def test_a_java_home_that_points_nowhere_is_named_or_passed_over(monkeypatch, tmp_path):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "gone"))
    with pytest.raises(JavaMissing, match="gone, which holds no Java"):
        find_java()
    home = java(tmp_path / "on path", "17.0.1")
    assert find_java().home == home


def test_an_old_java_home_is_passed_over(monkeypatch, tmp_path):
    monkeypatch.setenv("JAVA_HOME", str(java(tmp_path / "old", "1.8.0")))
    java(tmp_path / "on path", "21")
    assert find_java().major == 21


def test_the_environments_own_java_comes_first(monkeypatch, tmp_path):
    monkeypatch.setenv("JAVA_HOME", str(java(tmp_path / "named", "17.0.1")))
    own = java(tools_folder() / "openjdk" / "lib" / "jvm", "21.0.6-internal")
    assert find_java().home == own


def test_a_stub_on_the_path_is_asked_for_its_home(tmp_path):
    home = java(tmp_path / "real one", "21.0.6")
    program(tmp_path / "on path", f"echo '    java.home = {home}' >&2")
    assert find_java().home == home


def test_a_stub_with_no_java_behind_it(tmp_path):
    program(tmp_path / "on path", "echo 'Unable to locate a Java Runtime.' >&2; exit 1")
    with pytest.raises(JavaMissing, match="has none"):
        find_java()
