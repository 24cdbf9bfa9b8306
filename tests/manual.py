"""The code blocks of the README and the manual, and the output that they show.

In shown output, a line that is only … stands for any lines, and … within a line for any text.
"""

import os
import re
import shlex
import subprocess
import sys
from difflib import SequenceMatcher

from tests.builders import KIT
from tests.reference import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(?P<language>\w*)\n(?P<code>.*?)^```", re.MULTILINE | re.DOTALL)
GAP = "…"
FUNCTIONS = (
    f'verify-release() {{ {shlex.join(KIT)} "$@"; }}; '
    f'python() {{ {shlex.quote(sys.executable)} "$@"; }}'
)


def blocks(page):
    return BLOCK.findall(page.read_text("utf-8"))


def run(command, folder):
    ran = subprocess.run(
        ["bash", "-c", f"{FUNCTIONS}; {command}"],
        cwd=folder,
        env=os.environ | {"PYTHONSAFEPATH": "1", "PYTHONUNBUFFERED": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    status = re.search(r"# exits (\d+)", command)
    assert ran.returncode == (int(status[1]) if status else 0), f"{command}\n{ran.stdout}"
    return ran.stdout


def script_name(code):
    name = re.match(r"# (\w+\.py)\n", code)
    return name[1] if name else None


def save_scripts(page, folder):
    for language, code in blocks(page):
        if language == "python" and (name := script_name(code)):
            (folder / name).write_text(code, encoding="utf-8")


def shows(shown, printed):
    pattern = "".join(
        r"(?:.*\n)*?" if line == GAP else _pattern(line) + "\n" for line in _lines(shown)
    )
    return re.fullmatch(pattern, _text(_lines(printed))) is not None


def rewritten(shown, printed):
    """What was printed, with the gaps of `shown` where they now belong. All, if none is shown."""
    if shows(shown, printed):
        return shown
    rest, result = _lines(printed), []
    passages = _passages(shown)
    for number, passage in enumerate(passages):
        is_first, is_last = number == 0, number == len(passages) - 1
        if not is_first and result[-1:] != [GAP]:
            result.append(GAP)
        if rest and (passage or len(passages) == 1):
            start = 0 if is_first else _nearest(passage[0], rest, 0)
            rest = rest[start:]
            end = len(rest) if is_last else _nearest(passage[-1], rest, len(passage) - 1) + 1
            result += [_as_shown(line, passage) for line in rest[:end]]
            rest = rest[end:]
    return _text(result)


def _passages(shown):
    """The runs of lines between gaps. A gap at either end leaves an empty one there."""
    return [_lines(part) for part in re.split(rf"(?m)^{GAP}\n", shown)]


def _nearest(wanted, lines, expected_at):
    def likeness(index):
        line = lines[index]
        ratio = SequenceMatcher(None, wanted, line, autojunk=False).ratio()
        return _fits(wanted, line), ratio, -abs(index - expected_at)

    return max(range(len(lines)), key=likeness)


def _as_shown(line, passage):
    return next((shown for shown in passage if _fits(shown, line)), line)


def _fits(shown, line):
    return re.fullmatch(_pattern(shown), line) is not None


def _pattern(line):
    return ".*".join(map(re.escape, line.split(GAP)))


def _lines(text):
    return [line.rstrip() for line in text.splitlines()]


def _text(lines):
    return "".join(f"{line}\n" for line in lines)
