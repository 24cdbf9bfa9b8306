"""A template as one file that fetches nothing. Jinja escapes whatever a release says."""

import base64
import hashlib
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from verify.files.json_text import json_text
from verify.inquire.story.story import GameStory
from verify.release.opened import Release
from verify.render.page.viewer import viewer_data
from verify.render.summary import SIMULATED
from verify.terms.phrases import count, shown
from verify.terms.version import VERSION

# No verdict is told by colour alone.
_SIGNS = {
    **dict.fromkeys(("verified", "match", "holds"), "✓"),
    **dict.fromkeys(("failed", "mismatch", "fails"), "✗"),
    **dict.fromkeys(("incomplete", "unchecked", "cannot-tell"), "?"),
    **{"compatible": "≈", "stated": "•", "unprinted": "◦", "invalid": "!"},
}


def game_page(story: GameStory, ply: int | None) -> str:
    games = [viewer_data(story, story.findings) | {"opensAt": ply or 1}]
    return render("game.html", ["viewer.js"], story.release, story=story, games=games)


def render(template: str, scripts: list[str], release: Release, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("verify.render"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else shown(value),
    )
    environment.policies["json.dumps_function"] = json_text
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.tests["ours"] = lambda cell: cell.is_ours
    folder = files("verify.render") / "templates"
    script = "".join((folder / name).read_text(encoding="utf-8") for name in scripts)
    environment.globals.update(
        release=release,
        version=VERSION,
        signs=_SIGNS,
        simulated=SIMULATED,
        count=count,
        script=Markup(script),
        # The page's policy lets only this script run, and lets nothing be fetched.
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        **values,
    )
    return environment.get_template(template).render()
