import json
import shutil
import sys

import pytest

from autograder import install
from course_lib import spark_session
from course_lib.spark_session.java import find_java, tools_folder

PACKAGES = {
    ("openjdk", "21.0.1"): {"lib/jvm/release": 'JAVA_VERSION="21.0.1"', "lib/jvm/bin/java": ""},
    ("bubblewrap", "0.11.0"): {"bin/bwrap": "#!/bin/sh\necho bubblewrap 0.11.0"},
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        (folder / name).chmod(0o755)


@pytest.fixture(autouse=True)
def channel(monkeypatch, tmp_path):
    """A machine with neither Java nor bubblewrap, and a conda channel in a folder."""
    folder, listed = tmp_path / "channel", {}
    for (name, version), files in PACKAGES.items():
        index = {"name": name, "version": version, "build": "0", "build_number": 0, "depends": []}
        paths = [{"_path": file, "path_type": "hardlink"} for file in files]
        info = {"index": index, "paths": {"paths": paths, "paths_version": 1}}
        write(tmp_path / name, files | {f"info/{k}.json": json.dumps(v) for k, v in info.items()})
        shutil.make_archive(folder / "noarch" / f"{name}-{version}-0", "bztar", tmp_path / name)
        listed[f"{name}-{version}-0.tar.bz2"] = index | {"subdir": "noarch"}
    write(folder, {"noarch/repodata.json": json.dumps({"packages": listed})})
    (tmp_path / "my venv").mkdir()
    monkeypatch.setattr(install, "CHANNEL", folder.as_uri())
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "my venv"))
    monkeypatch.setattr(spark_session, "prepared", lambda: True)  # this Java runs nothing
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("RATTLER_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    return folder


def test_a_missing_java_is_installed_once_and_announced(capsys):
    write(tools_folder(), {"openjdk.partial/left by an interrupt": ""})
    assert install.install()
    assert "Installing openjdk" in capsys.readouterr().err
    assert find_java().home == tools_folder() / "openjdk" / "lib" / "jvm"
    assert not list(tools_folder().rglob("left by an interrupt"))
    assert install.install()
    assert capsys.readouterr().err == ""


@pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap is for Linux")
def test_an_old_bubblewrap_is_replaced(tmp_path):
    write(tmp_path, {"bin/bwrap": "#!/bin/sh\necho bubblewrap 0.6.1"})
    assert install.find_bubblewrap() is None
    install.install()
    assert install.find_bubblewrap() == tools_folder() / "bubblewrap" / "bin" / "bwrap"


def test_a_failed_download_is_named_and_leaves_no_java(channel, capsys):
    next(channel.rglob("openjdk-*")).write_text("cut short")
    assert not install.install()
    assert "Could not install openjdk" in capsys.readouterr().err
    assert not (tools_folder() / "openjdk").exists()
