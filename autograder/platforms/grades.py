"""One lesson's grades, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class NotGraded:
    """Work that has no score, which is not the same as a score of zero."""

    cause: str


@dataclass(frozen=True)
class Grades:
    """`scores` is by student id."""

    maximum: float
    scores: Mapping[str, float | NotGraded]
