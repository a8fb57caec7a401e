"""Generate mutants: copies of a solution that each have one small change."""

import ast
import copy
from collections.abc import Iterator
from typing import Any

_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.MatMult)
_COMPARISONS = (ast.NotEq, ast.LtE, ast.GtE)


def generate_mutants(source: str) -> list[str]:
    """Return the distinct mutants of the function in `source`, each different from `source` itself."""
    tree = ast.parse(source)
    original_source = ast.unparse(tree)
    nodes = list(ast.walk(tree))
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    variables = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    local_names = sorted((parameters | variables) - {"_"})
    mutants = []
    for parent in nodes:
        for container, key in _list_child_slots(parent):
            child = container[key]
            for replacement in _generate_replacements(child, local_names):
                container[key] = replacement
                mutants.append(ast.unparse(tree))
            container[key] = child
    return [mutant for mutant in dict.fromkeys(mutants) if mutant != original_source]


def _list_child_slots(parent: ast.AST) -> list[tuple[Any, int | str]]:
    """Return a (container, key) pair for each child of `parent`. Assigning to `container[key]` replaces the child."""
    slots: list[tuple[Any, int | str]] = []
    for field, value in ast.iter_fields(parent):
        if isinstance(value, list):
            slots += [(value, index) for index in range(len(value))]
        else:
            slots.append((vars(parent), field))
    return slots


def _generate_replacements(node: Any, local_names: list[str]) -> Iterator[ast.AST]:
    """Yield the nodes that could replace `node`. One of `local_names` is replaced by each of the others."""
    match node:
        case ast.BinOp(left, op, right):
            yield from (_copy_node(node, op=operator()) for operator in _OPERATORS if not isinstance(op, operator))
            yield from (left, right, _copy_node(node, left=right, right=left))
        case ast.AugAssign(target, _, value):
            yield ast.Assign([target], value, lineno=1)
            yield _copy_node(node, op=ast.Sub())
            yield _copy_node(node, op=ast.Mult())
        case ast.Constant(bool() as value):
            yield ast.Constant(not value)
        case ast.Constant(int() | float() as value):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.Compare(ops=[_]):
            yield from (_copy_node(node, ops=[comparison()]) for comparison in _COMPARISONS)
        case ast.Name(name, ast.Load()) if name in local_names:
            yield from (ast.Name(other_name, ast.Load()) for other_name in local_names if other_name != name)
        case ast.Subscript(_, ast.Name() as index):
            yield _copy_node(node, slice=ast.Constant(0))
            yield _copy_node(node, slice=ast.BinOp(index, ast.Sub(), ast.Constant(1)))
        case ast.Call(ast.Name("range"), [stop]):
            yield _copy_node(node, args=[ast.Constant(1), stop])
            yield _copy_node(node, args=[ast.BinOp(stop, ast.Sub(), ast.Constant(1))])
        case ast.Call(_, [argument], []):
            yield argument
        case ast.FunctionDef():
            yield from _generate_indentation_errors(node)


def _generate_indentation_errors(function: ast.FunctionDef) -> Iterator[ast.AST]:
    """Yield copies of `function` with the statement after a loop indented, or the loop's last statement dedented."""
    body = function.body
    for i, loop in enumerate(body[:-1]):
        if isinstance(loop, ast.For):
            longer_loop, shorter_loop = copy.copy(loop), copy.copy(loop)
            longer_loop.body = [*loop.body, body[i + 1]]
            shorter_loop.body = loop.body[:-1] or [ast.Pass()]
            yield _copy_node(function, body=[*body[:i], longer_loop, *body[i + 2 :]], lineno=1)
            yield _copy_node(function, body=[*body[:i], shorter_loop, loop.body[-1], *body[i + 1 :]], lineno=1)


def _copy_node(node: ast.AST, **replaced_fields: Any) -> ast.AST:
    return type(node)(**dict(ast.iter_fields(node)) | replaced_fields)
