"""The stub says what the compiled module has."""

import ast
import enum
import inspect
from pathlib import Path

import pytest

import relief

STUB = ast.parse(Path(relief.__file__).with_name("_relief.pyi").read_text())
DECLARED = {node.name: node for node in STUB.body if isinstance(node, (ast.ClassDef, ast.FunctionDef))}


def assert_same_parameters(node, function):
    positional = node.args.args
    required = len(positional) - len(node.args.defaults)
    declared = [(a.arg, False, i < required) for i, a in enumerate(positional)]
    declared += [(a.arg, True, d is None) for a, d in zip(node.args.kwonlyargs, node.args.kw_defaults)]
    parameters = inspect.signature(function).parameters.values()
    found = [(p.name, p.kind == p.KEYWORD_ONLY, p.default is p.empty) for p in parameters]
    assert found == [parameter for parameter in declared if parameter[0] != "cls"], node.name


def test_the_package_offers_all_that_the_module_defines():
    defined = {name for name, value in vars(relief._relief).items() if "relief" in getattr(value, "__module__", "")}
    public = {name for name in defined if not name.startswith("_")}
    assert (
        public
        == {name for name in DECLARED if not name.startswith("_")}
        == {*relief.__all__, "Handle"} - {"__version__"}
    )


@pytest.mark.parametrize("name", [name for name in DECLARED if not name.startswith("_")])
def test_members_and_parameters(name):
    node, value = DECLARED[name], getattr(relief._relief, name)
    if isinstance(node, ast.FunctionDef):
        return assert_same_parameters(node, value)
    methods = {member.name: member for member in node.body if isinstance(member, ast.FunctionDef)}
    fields = [member.target.id for member in node.body if isinstance(member, ast.AnnAssign)]
    fields += [member.targets[0].id for member in node.body if isinstance(member, ast.Assign)]
    members = value.__members__ if issubclass(value, enum.Enum) else vars(value)
    assert {m for m in members if not m.startswith("_")} == {m for m in [*methods, *fields] if not m.startswith("_")}
    for method in methods:
        if not method.startswith("_") and callable(getattr(value, method)):
            assert_same_parameters(methods[method], getattr(value, method))
