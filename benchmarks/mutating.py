"""Small mechanical changes to Python code: operators, constants, statements and arguments."""

import ast
import copy
from collections.abc import Iterator

OPERATORS = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mod,
    ast.Mod: ast.FloorDiv,
    ast.BitOr: ast.BitAnd,
    ast.BitAnd: ast.BitOr,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
}
FUNCTIONS = {"min": "max", "max": "min", "sum": "max", "sorted": "list", "set": "list"}
DROPPABLE = (ast.Expr, ast.Assign, ast.AugAssign, ast.If, ast.For, ast.Break, ast.Continue)


def mutants(source: str) -> Iterator[tuple[str, str]]:
    """Each mutant of `source`, as (what was changed, the new source)."""
    tree = ast.parse(source)
    skipped = {id(inner) for node in ast.walk(tree) for inner in _not_behaviour(node)}
    for number, node in enumerate(ast.walk(tree)):
        for new in () if id(node) in skipped else _changes(node):
            twin = copy.deepcopy(tree)
            _Replace(list(ast.walk(twin))[number], new).visit(twin)
            before, after = (ast.unparse(one).partition("\n")[0] for one in (node, new))
            place = f"line {node.lineno}, column {node.col_offset}"
            yield f"{place}: {before} → {after}", ast.unparse(twin)


def _not_behaviour(node: ast.AST) -> Iterator[ast.AST]:
    for name in ("annotation", "returns"):
        if annotation := getattr(node, name, None):
            yield from ast.walk(annotation)
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        yield from ast.walk(node)


def _with(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _changes(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, DROPPABLE):
        yield ast.Pass()
    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op) if type(op) in OPERATORS:
            yield _with(node, op=OPERATORS[type(op)]())
        case ast.Compare(ops=ops):
            for n, op in enumerate(ops):
                yield _with(node, ops=[*ops[:n], OPERATORS[type(op)](), *ops[n + 1 :]])
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Constant(value=str(value)):
            yield ast.Constant(value + "x")
        case ast.FunctionDef(decorator_list=[_, *_]):
            yield _with(node, decorator_list=[])
        case ast.Call(func=function, args=arguments, keywords=keywords):
            for dropped in keywords:
                yield _with(node, keywords=[one for one in keywords if one is not dropped])
            if (name := ast.unparse(function)) == "Job" and len(arguments) == 2:
                yield _with(node, args=arguments[:1])
            if name in FUNCTIONS and not keywords:
                yield _with(node, func=ast.Name(FUNCTIONS[name]))
            if isinstance(function, ast.Attribute) and isinstance(function.value, ast.Call):
                yield function.value  # one step of a chain


class _Replace(ast.NodeTransformer):
    def __init__(self, old: ast.AST, new: ast.AST) -> None:
        self.old, self.new = old, new

    def visit(self, node: ast.AST) -> ast.AST:
        return self.new if node is self.old else self.generic_visit(node)
