"""Find the global names that a statement reads and writes, by static analysis."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType
from typing import Any

# The magics that run Python code or affect its files. Other magics, and shell commands, do nothing when graded.
SUPPORTED_MAGICS = {"time", "capture", "prun", "run", "writefile", "file", "cd"}

# With any of these, code can access a variable without naming it.
_DYNAMIC_NAMES = {"exec", "eval", "globals", "locals", "vars", "setattr", "__import__", "__builtins__"}
_DYNAMIC_MODULES = {"builtins", "__main__", "importlib", "runpy", "inspect"}
_DYNAMIC_ATTRIBUTES = {"modules", "__globals__", "user_ns"}
# The node types whose `name` field binds a variable.
_BINDING_NODE_TYPES = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.ExceptHandler, ast.MatchAs, ast.MatchStar
_CODE_NODE_TYPES = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda

_NodesByType = defaultdict[type, list[Any]]


@dataclass(frozen=True, slots=True)
class Effects:
    """The global names that one top-level statement uses, and the properties that affect how it is run."""

    reads: frozenset[str]  # Names that it reads, including in the bodies of its functions.
    binds: frozenset[str]  # Names that it assigns, defines, imports or deletes.
    rebinds: frozenset[str]  # Names that its functions declare `global`, and the targets of `:=`.
    updates: frozenset[str]  # Names on which it stores an item or an attribute, or calls a method.
    calls: frozenset[str]  # Names that it calls.
    mentions: frozenset[str]  # Names that it reads other than by calling them.
    quotes: frozenset[str]  # The words in its strings, except docstrings. A library may read them as variables.
    imports: frozenset[str]  # The dotted names of the modules that it may import.
    check_calls: frozenset[tuple[str, str]]  # For each plain call of `check`, the variable and the exercise's name.
    uses_check: bool  # It refers to `check`.
    has_code: bool  # It defines a function or a class.
    is_function: bool  # It is a `def`, or assigns a lambda, and so calls nothing yet.
    is_expression: bool
    has_star_import: bool
    is_dynamic: bool  # It can access variables by names that its syntax does not show.
    has_magic: bool  # It needs IPython's shell.


def find_effects(statement: ast.stmt, code: CodeType) -> Effects:
    """Return the effects of `statement`, which compiles to `code`."""
    nonlocal_names = set(_list_code_names(code))  # Globals and attributes, but not local variables.
    nodes = _group_nodes_by_type(statement)
    loads = [name for name in nodes[ast.Name] if isinstance(name.ctx, ast.Load)]
    calls = nodes[ast.Call]
    callees = {call.func for call in calls if isinstance(call.func, ast.Name)}
    has_code = any(nodes[node_type] for node_type in _CODE_NODE_TYPES)
    reads = {name.id for name in loads} | {_get_root_name(node.target) for node in nodes[ast.AugAssign]}
    reads &= nonlocal_names if has_code else nonlocal_names - _find_loop_variables(statement)
    binds = {statement.name} if isinstance(statement, ast.FunctionDef) else set(_list_bound_names(nodes))
    rebinds = {name for node in nodes[ast.Global] for name in node.names}
    # In a comprehension, := binds a global from a nested scope.
    rebinds |= {node.target.id for node in nodes[ast.NamedExpr]}
    imports = {module for node in nodes[ast.Import] + nodes[ast.ImportFrom] for module in _list_imported_modules(node)}
    packages = {module.partition(".")[0] for module in imports}
    has_magic = "get_ipython" in reads and any(map(_is_supported_magic_call, calls))
    uses_check = "check" in reads or any(node.attr == "check" for node in nodes[ast.Attribute])
    check_calls = frozenset(filter(None, map(_parse_check_call, calls))) if uses_check else frozenset()
    has_lambda_value = isinstance(getattr(statement, "value", None), ast.Lambda)
    return Effects(
        reads=frozenset(reads),
        binds=frozenset(binds.intersection(code.co_names)),
        rebinds=frozenset(rebinds & nonlocal_names),
        updates=frozenset(map(_get_root_name, _list_updated_objects(nodes, has_code))) & reads,
        calls=frozenset(callee.id for callee in callees) & reads,
        mentions=frozenset(name.id for name in loads if name not in callees) & reads,
        quotes=_list_quoted_words(nodes),
        imports=frozenset(imports),
        check_calls=check_calls,
        uses_check=uses_check,
        has_code=has_code,
        is_function=isinstance(statement, ast.FunctionDef) or has_lambda_value,
        is_expression=isinstance(statement, ast.Expr),
        has_star_import=any(alias.name == "*" for alias in nodes[ast.alias]),
        is_dynamic=bool(
            has_magic or reads & _DYNAMIC_NAMES or packages & _DYNAMIC_MODULES or nonlocal_names & _DYNAMIC_ATTRIBUTES
        ),
        has_magic=has_magic,
    )


def _group_nodes_by_type(*trees: ast.AST) -> _NodesByType:
    """Return the nodes of `trees` by type. This is several times as fast as ast.walk, and runs on every cell."""
    groups: _NodesByType = defaultdict(list)
    pending: list[Any] = list(trees)
    for node in pending:
        node_type = type(node)
        if node_type is list:
            pending += node
            continue
        groups[node_type].append(node)
        if node_type is not ast.Name and node_type is not ast.Constant:
            for field in getattr(node_type, "_fields", ()):
                pending.append(getattr(node, field, None))
    return groups


def _list_quoted_words(nodes: _NodesByType) -> frozenset[str]:
    """Return the words in the string constants, such as `limit` in table.query("size > @limit")."""
    docstrings = {node.value for node in nodes[ast.Expr]}
    strings = (node.value for node in nodes[ast.Constant] if isinstance(node.value, str) and node not in docstrings)
    return frozenset(re.findall(r"\w+", " ".join(strings)))


def _list_bound_names(nodes: _NodesByType) -> Iterator[str]:
    yield from (name.id for name in nodes[ast.Name] if not isinstance(name.ctx, ast.Load))
    yield from (alias.asname or alias.name.partition(".")[0] for alias in nodes[ast.alias])
    yield from (node.name for node_type in _BINDING_NODE_TYPES for node in nodes[node_type])
    yield from (node.rest for node in nodes[ast.MatchMapping])


def _list_updated_objects(nodes: _NodesByType, has_code: bool) -> list[ast.expr]:
    """Return the items and attributes that are stored, and the methods that are called."""
    stores = [node for node in nodes[ast.Attribute] + nodes[ast.Subscript] if not isinstance(node.ctx, ast.Load)]
    method_calls = [call for call in nodes[ast.Call] if isinstance(call.func, ast.Attribute)]
    # A method call whose result is an argument, as in print(y.mean()), is assumed not to mutate its object.
    if method_calls and not has_code:
        arguments = [argument for call in nodes[ast.Call] for argument in call.args]
        nested_calls = set(_group_nodes_by_type(*arguments)[ast.Call])
        method_calls = [call for call in method_calls if call not in nested_calls]
    return stores + [call.func for call in method_calls]


def _list_imported_modules(node: ast.Import | ast.ImportFrom) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    return [node.module or "", *(f"{node.module}.{alias.name}" for alias in node.names)]


def _list_code_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _list_code_names(constant)


def _get_root_name(node: ast.AST) -> str:
    """Return the `a` of a.b[0].c(), or "" if the expression does not start with a name."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _find_loop_variables(loop: ast.stmt) -> set[str]:
    """Return the variables that a `for` loop assigns before it reads them, and whose earlier values it ignores."""
    if not isinstance(loop, ast.For) or loop.orelse:
        return set()
    assigned_names: set[str] = set()
    read_names: set[str] = set()
    for part in [ast.Assign([loop.target], loop.iter), *loop.body]:
        targets = _group_nodes_by_type(*getattr(part, "targets", []))[ast.Name]
        stores = [name for name in targets if isinstance(name.ctx, ast.Store)]
        read_names |= {name.id for name in _group_nodes_by_type(part)[ast.Name] if name not in stores} - assigned_names
        assigned_names |= {name.id for name in stores} - read_names
    return assigned_names


def _parse_check_call(call: ast.Call) -> tuple[str, str] | None:
    """Return the variable and the exercise name of `check(variable)` or `check(variable, "name")`, or None."""
    match call:
        case ast.Call(ast.Name("check") | ast.Attribute(attr="check"), [ast.Name(variable), *rest], keywords):
            other_arguments = [*rest, *(keyword.value for keyword in keywords)]
            if not other_arguments:
                return variable, variable
            if isinstance(other_arguments[0], ast.Constant):
                return variable, str(other_arguments[0].value)
    return None


def _is_supported_magic_call(call: ast.Call) -> bool:
    match call:
        case ast.Call(ast.Attribute(attr="run_line_magic" | "run_cell_magic"), [ast.Constant(name), *_]):
            return name in SUPPORTED_MAGICS
    return False
