"""The manual against the product."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

import verify
from recipes.catalogue import RECIPES, find_recipe
from tests.builders import EXAMPLE, KIT, archive_of
from tests.manual import PAGES, blocks, save_scripts
from tests.reference import ROOT
from tests.server import files_of
from verify.cli import COMMANDS, cli
from verify.release.design import READINGS
from verify.render.meanings import FINDING_CODES

FUNCTIONS = (
    f'verify-release() {{ {shlex.join(KIT)} "$@"; }}; '
    f'python() {{ {shlex.quote(sys.executable)} "$@"; }}'
)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if {"sh", "python"} & dict(blocks(p)).keys()], ids=lambda p: p.name
)
def test_every_example_runs_and_prints_what_is_shown(page, tmp_path, server):
    archive = archive_of(files_of(EXAMPLE), "zip")
    server.put("/study.zip", archive)
    server.put_zenodo(1234567, {"study.zip": archive})
    shutil.copytree(ROOT / "docs/samples", tmp_path / "samples")
    save_scripts(page, tmp_path)
    printed = ""

    def run(command, status):
        ran = subprocess.run(
            ["bash", "-c", f"{FUNCTIONS}; {command}"],
            cwd=tmp_path,
            env=os.environ | {"PYTHONSAFEPATH": "1"},
            capture_output=True,
            encoding="utf-8",
        )
        assert ran.returncode == status, f"{command}\n{ran.stdout}{ran.stderr}"
        return ran.stdout

    for language, code in blocks(page):
        if language == "sh":
            for line in code.replace("https://example.org", server.url).splitlines():
                status = re.search(r"# exits (\d)", line)
                printed += run(line, int(status[1]) if status else 0)
        elif language == "python" and not re.match(r"# \w+\.py", code):
            run(f"python -c {shlex.quote(code)}", 0)
        elif language == "text":
            assert code in printed
    if page.name == "simulating.md":
        assert "65.2% of them (95% Wilson interval 62.2% to 68.1%)" in printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    text = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.is_file(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_manual_names_all_that_the_product_has():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    quoted = [*FINDING_CODES, *READINGS, *RECIPES]
    quoted += [
        name for recipe in map(find_recipe, RECIPES) for name in (*recipe.fields, *recipe.options)
    ]
    assert [name for name in quoted if not re.search(rf"`{name}[`=]", manual)] == []
    flags = {
        max(each.opts, key=len) for name in COMMANDS for each in cli.get_command(None, name).params
    }
    names = [*COMMANDS, *verify.__all__, *(flag for flag in flags if flag.startswith("--"))]
    assert [name for name in names if name not in manual] == ["--verbose"]  # It is given as -v.


def test_ci_runs_the_readmes_test_command():
    [_, (_, command), *_] = blocks(ROOT / "README.md")
    assert (ROOT / ".ci/run").read_text().endswith(command)
