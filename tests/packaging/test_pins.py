import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from itertools import product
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
    for system, python in product(("linux", "darwin", "win32"), ("3.11", "3.14")):
        facts = {"sys_platform": system, "python_version": python, "python_full_version": python}
        for wanted in applying(map(Requirement, WANTED[name]), facts):
            same = [
                pin for pin in applying(pins, facts) if pin.name == canonicalize_name(wanted.name)
            ]
            versions = [clause.version for pin in same for clause in pin.specifier]
            assert versions and all(version in wanted.specifier for version in versions), wanted


def applying(requirements, facts):
    return [each for each in requirements if not each.marker or each.marker.evaluate(facts)]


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
    imported |= {"qtawesome"}  # it has the icon font
    assert imported == {canonicalize_name(Requirement(line).name) for line in WANTED["run"]}
