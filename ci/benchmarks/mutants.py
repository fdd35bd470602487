"""Mechanical mutants of a module's functions."""

import ast
import copy
from collections import Counter
from dataclasses import dataclass
from enum import EnumType

from plangate.spec import lifecycle, profiles

COMPARISONS = {
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Lt: [ast.LtE, ast.GtE],
    ast.Gt: [ast.GtE, ast.LtE],
    ast.GtE: [ast.Gt, ast.Lt],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
}
ENUMS = {
    name: value
    for name, value in (vars(lifecycle) | vars(profiles)).items()
    if isinstance(value, EnumType)
}
NAMES = {
    "any": "all",
    "all": "any",
    "LIVE": "RUNNING",
    "RUNNING": "LIVE",
    "TAIL": "RUNNING",
    "ABANDONED": "TAIL",
    "TASK_LIVE": "TASK_FAILED",
    "TASK_FAILED": "TASK_FINISHED",
    "TASK_FINISHED": "TASK_FAILED",
}


@dataclass(frozen=True)
class Mutant:
    module: str
    name: str
    source: str


def mutants(module, source):
    tree, count = ast.parse(source), Counter()
    for number, function in enumerate(tree.body):
        if not isinstance(function, ast.FunctionDef):
            continue
        for position, node in enumerate(_nodes(function)):
            for change in _changes(node):
                mutated = copy.deepcopy(tree)
                _Swap(_nodes(mutated.body[number])[position], change).visit(mutated)
                name = f"{module}.{function.name}: {_brief(node)} => {_brief(change)}"
                count[name] += 1
                suffix = f" #{count[name]}" if count[name] > 1 else ""
                text = ast.unparse(ast.fix_missing_locations(mutated))
                yield Mutant(module, name + suffix, text)


def _nodes(function):
    return [node for statement in function.body for node in ast.walk(statement)]


def _brief(node):
    return ast.unparse(node).splitlines()[0]


def _but(node, **fields):
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _without(values, position):
    return values[:position] + values[position + 1 :]


def _changes(node):
    match node:
        case ast.Compare(ops=[op]):
            yield from (_but(node, ops=[other()]) for other in COMPARISONS.get(type(op), ()))
        case ast.BoolOp(op=op, values=values):
            yield _but(node, op=ast.Or() if isinstance(op, ast.And) else ast.And())
            yield from (_but(node, values=_without(values, n)) for n in range(len(values)))
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            yield operand
        case ast.BinOp(op=ast.Add() | ast.Sub(), left=left):
            yield left
        case ast.If() | ast.IfExp():
            yield from (_but(node, test=ast.Constant(value)) for value in (True, False))
        case ast.comprehension(ifs=[_, *_]):
            yield _but(node, ifs=[])
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield ast.Constant(value + 1)
        case ast.Constant(value="met"):
            yield from (ast.Constant(other) for other in ("partial", "unmet"))
        case ast.Name(id=name) if name in NAMES:
            yield _but(node, id=NAMES[name])
        case ast.Attribute(value=ast.Name(id=enum), attr=member) if enum in ENUMS:
            members = list(ENUMS[enum].__members__)
            yield _but(node, attr=members[members.index(member) - 1])
        case ast.Call(func=ast.Name(id="replace"), keywords=keywords):
            yield from (_but(node, keywords=_without(keywords, n)) for n in range(len(keywords)))
        case ast.Call(func=ast.Attribute(value=text, attr="strip")):
            yield text
        case ast.Assign(targets=[ast.Name(id="initiative" | "plan")]):
            yield ast.Pass()


class _Swap(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = old, new

    def visit(self, node):
        return self.new if node is self.old else self.generic_visit(node)
