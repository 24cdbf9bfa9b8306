"""The code blocks of the README and the manual."""

import re

from tests.reference import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def save_scripts(page, folder):
    for language, code in blocks(page):
        if language == "python" and (name := re.match(r"# (\w+\.py)\n", code)):
            (folder / name[1]).write_text(code, encoding="utf-8")
