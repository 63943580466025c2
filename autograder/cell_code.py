"""What the code of a cell says, found without running it."""

import ast
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

from IPython.core.inputtransformer2 import TransformerManager

from autograder.problems import Problem

_UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


@dataclass(frozen=True)
class Call:
    """A call of `check`."""

    exercise: str
    answer: str  # the expression that is checked
    part: str | None = None
    hidden: bool = False


@dataclass(frozen=True)
class Names:
    """The notebook's global names that a cell binds, and those that it reads."""

    bound: frozenset[str] = frozenset()
    read: frozenset[str] = frozenset()


def python(cell: str) -> str:
    """The cell with its magics and shell commands spelled as Python."""
    with warnings.catch_warnings(action="ignore"):
        return str(TransformerManager().transform_cell(cell))


def names(cell: str) -> Names:
    def symbols(scope: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
        yield from (symbol for symbol in scope.get_symbols() if symbol.is_global())
        for inner in scope.get_children():
            yield from symbols(inner)

    try:
        with warnings.catch_warnings(action="ignore"):
            found = list(symbols(symtable.symtable(python(cell), "cell", "exec")))
    except _UNREADABLE:
        return Names()
    return Names(
        frozenset(one.get_name() for one in found if one.is_assigned() or one.is_imported()),
        frozenset(one.get_name() for one in found if one.is_referenced()),
    )


def steps(cell: str) -> list[Call | str]:
    """A test cell as its calls of `check`, and the runs of other code between them."""
    try:
        statements = ast.parse(python(cell)).body
    except _UNREADABLE:
        return [cell]
    found: list[Call | str] = []
    for statement in statements:
        if isinstance(statement, ast.Expr) and _is_check(statement.value):
            found.append(_call(statement.value))
        elif any(map(_is_check, ast.walk(statement))):
            raise _not_plain(statement)
        elif found and isinstance(found[-1], str):
            found[-1] += "\n" + ast.unparse(statement)
        else:
            found.append(ast.unparse(statement))
    return found


def calls(cell: str) -> list[Call]:
    return [step for step in steps(cell) if isinstance(step, Call)]


def _is_check(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func) in ("check", "autograder.check")


def _call(node: ast.expr) -> Call:
    assert isinstance(node, ast.Call)
    try:
        exercise, answer = node.args
        options = {str(option.arg): ast.literal_eval(option.value) for option in node.keywords}
        return Call(ast.literal_eval(exercise), ast.unparse(answer), **options)
    except (TypeError, ValueError):
        raise _not_plain(node) from None


def _not_plain(node: ast.AST) -> Problem:
    # The grader makes these calls itself, outside the sandbox, so it must be able to read them.
    return Problem(
        "In a test cell, a check must be a line of its own with a literal id and options, as in "
        f'check("word_count", word_count, part="right"). Found: {ast.unparse(node)[:80]!r}'
    )


def definitions(cell: str) -> str:
    """The imports, functions, classes and constants of a cell, without the work that it does."""
    try:
        statements = ast.parse(python(cell)).body
    except _UNREADABLE:
        return ""
    kinds = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)

    def constant(statement: ast.stmt) -> bool:
        if not isinstance(statement, ast.Assign):
            return False
        calling = any(isinstance(node, ast.Call) for node in ast.walk(statement))
        return isinstance(statement.value, ast.Lambda) or not calling

    return "\n".join(ast.unparse(s) for s in statements if isinstance(s, kinds) or constant(s))
