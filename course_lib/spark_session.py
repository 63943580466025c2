"""The course's one SparkSession: local, quiet and quick to start."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


def spark(*, ui: bool = False) -> "SparkSession":
    """The running SparkSession, or else a new local one."""
    from course_lib import spark_local

    return spark_local.session(ui=ui)


def cache_folder() -> Path:
    """This user's folder for files that can be made again. MRCOURSE_CACHE overrides it."""
    import platformdirs

    return Path(os.environ.get("MRCOURSE_CACHE") or platformdirs.user_cache_dir("mrcourse"))


def prepare() -> Path | None:
    """Build the class-data archive if it is missing."""
    return None
