"""Numbers of things, in words."""


def counted(n: int, noun: str) -> str:
    """`counted(2, "record")` is "2 records"."""
    return f"{n:,} {noun}{'' if n == 1 else 's'}"
