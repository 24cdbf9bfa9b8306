"""Fills in a template as one file that fetches nothing. Jinja escapes whatever a release says."""

import base64
import hashlib
import re
from collections import Counter
from importlib.resources import files
from typing import Any
from urllib.parse import quote

import jinja2
from markupsafe import Markup, escape

from verify.release.opened import Release
from verify.render.sentences import SIMULATED
from verify.render.turns import SCORES_DEFINED
from verify.text import count, escape_controls
from verify.version import VERSION
from verify.writing import json_text

# No verdict is told by colour alone.
_SIGNS = {
    **dict.fromkeys(("verified", "ok", "match", "holds"), "✓"),
    **dict.fromkeys(("failed", "FAIL", "mismatch", "fails"), "✗"),
    **dict.fromkeys(("incomplete", "skip", "unchecked", "cannot-tell"), "?"),
    **{"compatible": "≈", "stated": "•", "unprinted": "◦", "invalid": "!"},
}


class Anchors:
    """Hands out the ids of a page. They are names, so that a link outlives a corrected release."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def new(self, *parts: object) -> str:
        """Return an unused id. A name that is given again gets `;2`, which no name can hold."""
        anchor = anchor_of(*parts)
        self._uses[anchor] += 1
        return anchor if self._uses[anchor] == 1 else f"{anchor};{self._uses[anchor]}"


def anchor_of(*parts: object) -> str:
    """Return the id of the first thing with this name. It can stand in an address as it is."""
    return quote("-".join(escape_controls(part) for part in parts if part), safe="/+=:,@")


def render(template: str, scripts: list[str], release: Release, **values: Any) -> str:
    """Fill in a template with `values`, and embed the named scripts in it."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("verify.render"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else escape_controls(value),
    )
    environment.policies["json.dumps_function"] = json_text
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["prose"] = _prose
    environment.tests["ours"] = lambda cell: cell.is_ours
    folder = files("verify.render") / "templates"
    script = "".join((folder / name).read_text(encoding="utf-8") for name in scripts)
    environment.globals.update(
        release=release,
        version=VERSION,
        signs=_SIGNS,
        simulated=SIMULATED,
        scores_defined=SCORES_DEFINED,
        count=count,
        anchor_of=anchor_of,
        script=Markup(script),
        # The page's policy lets only this script run, and lets nothing be fetched.
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        **values,
    )
    return environment.get_template(template).render()


def _prose(text: str) -> Markup:
    """Escape a sentence, and set what it has between backticks as code."""
    escaped = str(escape(escape_controls(text)))
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", escaped))
