"""This package's source as a zip file, for machines of a cluster that have not installed it."""

import zipfile
from functools import cache
from pathlib import Path

import cloudpickle

from course_lib.blocks import Folder


@cache
def _built() -> tuple[Folder, Path]:
    folder = Folder()
    path = Path(folder.path) / f"{Path(folder.path).name}.zip"
    path.parent.mkdir(mode=0o700)
    with zipfile.ZipFile(path, "w") as archive:
        for package in Path(__file__).parents[1], Path(cloudpickle.__file__).parent:
            for file in package.rglob("*.py"):
                archive.write(file, file.relative_to(package.parent))
    return folder, path


def library_zip() -> str:
    return str(_built()[1])
