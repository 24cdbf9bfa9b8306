import ast
import sys

import pytest

import verify
from tests.reference import ROOT


def imports_of(package):
    found = set()
    for path in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                found |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                found.add(node.module.partition(".")[0])
    return found - sys.stdlib_module_names - {package}


def test_imports_run_one_way():
    assert imports_of("replay") == set()
    assert imports_of("recipes") == {"replay", "numpy", "orjson"}
    assert not imports_of("verify") & {"chess", "tests"}


@pytest.mark.parametrize("name", verify.__all__)
def test_every_public_name_is_there_and_documented(name):
    assert getattr(verify, name).__doc__
