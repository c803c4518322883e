import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
WANTED = {"run": PROJECT["project"]["dependencies"], **PROJECT["dependency-groups"]}


@pytest.mark.parametrize("name", WANTED)
def test_the_pins_satisfy_pyproject_and_name_no_address(name):
    lines = (ROOT / "packaging" / "pins" / f"{name}.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    assert not any(pin.url for pin in pins)
    for wanted in map(Requirement, WANTED[name]):
        specifiers = [pin.specifier for pin in pins if pin.name == canonicalize_name(wanted.name)]
        versions = [clause.version for specifier in specifiers for clause in specifier]
        assert versions and all(version in wanted.specifier for version in versions), wanted


def imported_modules():
    for path in (ROOT / "qbd_desktop").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module


def test_the_dependencies_are_what_the_source_imports():
    modules = {name.partition(".")[0] for name in imported_modules()}
    providers = packages_distributions()
    imported = {
        canonicalize_name(distribution)
        for module in modules - {"qbd_desktop", *sys.stdlib_module_names}
        for distribution in providers[module]
    }
    assert imported == {canonicalize_name(Requirement(line).name) for line in WANTED["run"]}
