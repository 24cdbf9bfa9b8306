"""The report and the viewer, in a real browser."""

import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.builders import EXAMPLE, HEADER, belief, copy_of, edit_design, game, release
from verify.render.viewer import MOST_GAMES

CHROMIUM = shutil.which("chromium")
HOSTILE = '</script><img src="http://127.0.0.1:9/x" onerror=alert(1)>{{ 7*7 }}<!--'
# Black's Regent is the pawn on d5 from ply 8. White could take it on ply 9, and does on ply 11.
MISSED = "e2e4 a7a6 a2a3 b7b6 b2b3 c7c6 c2c3 d7>d7d5 h2h3 h7h6 e4d5"


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser, cli, tmp_path):
    """Runs a command with --html and opens the page. Any error or request fails the test."""
    page, trouble = browser.new_page(), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("dialog", trouble.append)
    target = tmp_path / "page.html"
    local = (target.as_uri(), "data:")
    page.on("request", lambda sent: sent.url.startswith(local) or trouble.append(sent.url))

    def opened(*arguments, at=""):
        assert cli(*arguments, "--html", target).err == ""
        page.goto(target.as_uri() + at)
        return page

    yield opened
    page.close()
    assert trouble == []


@pytest.fixture
def failing(tmp_path):
    stated = {"raw": "Because. " + json.dumps(belief(0.1, d5=0.6, e8=0.3))}
    games = [
        game(MISSED, at={9: {"belief": stated}}, result=("regent_capture", "white")),
        game("e2e4 e7e5 g1f3 e8e6", name="B-1"),
    ]
    claims = "right,games,A,,games,1\nwrong,r1,A,,events,3\nopen,games,B,,games,1\n"
    return release(tmp_path / "r", games, claims)


def test_cells_are_searched_filtered_and_opened_by_keyboard(visit, failing):
    page = visit("check", failing)
    expect(page.locator("#verdict h2")).to_have_text("✗ failed")
    shown = page.locator(".cell:visible")
    expect(shown).to_have_count(3)
    page.select_option("#cell-verdict", "unchecked")
    expect(shown).to_contain_text(["open"])
    page.select_option("#cell-verdict", "")
    page.fill("#cell-search", "WRONG")
    expect(shown).to_have_count(1)
    shown.locator("summary").press("Enter")
    for fact in (
        "A: 1 game, 1 ply, 2 events",
        "Printed 3, computed 2",
        f"recompute {failing} wrong",
    ):
        expect(shown.get_by_text(fact)).to_be_visible()


def test_a_finding_leads_to_its_ply_and_to_its_cell(visit, failing):
    page = visit("check", failing)
    for _ in range(2):
        page.get_by_role("link", name="game B-1, ply 4").click()
        expect(page.locator("#turn")).to_contain_text("e8e6 is not a move of the king")
        expect(page.locator("#board")).to_be_in_viewport()
        page.keyboard.press("ArrowLeft")
        expect(page.locator("#turn h3")).to_have_text("Ply 3: White, the model, plays Nf3")
    page.fill("#cell-search", "right")
    page.get_by_role("link", name="cell wrong").click()
    expect(page.locator(".cell[open]")).to_contain_text("mismatch")


def test_a_game_is_stepped_and_shows_belief_regents_and_chances(visit, failing):
    page = visit("replay", failing, "A-1", at="#ply-8")

    def squares(kind):
        return page.eval_on_selector_all(f".square.{kind}", "all => all.map(s => s.dataset.square)")

    assert squares("shifted") == ["d7"]
    page.keyboard.press("ArrowRight")
    assert page.url.endswith("#ply-9")
    assert squares("regent") == ["d5", "e1"]
    expect(page.locator("[data-square=d5] .p")).to_have_text("0.6")
    expect(page.locator("#turn pre")).to_contain_text("Because.")
    expect(page.locator("#moves em")).to_have_text(["shift d7", "missed", "taken"])

    page.check("#model-view")
    assert squares("regent") == ["e1"]
    expect(page.locator("#moves em")).to_have_count(0)
    assert not {"truth", "Black's", "R1"} & set(page.inner_text("#turn").split())

    page.get_by_role("button", name="a6").click()
    expect(page.locator("#turn h3")).to_have_text("Ply 2: Black plays a6")
    page.keyboard.press("End")
    expect(page.locator("#turn")).to_contain_text("regent_capture, won by White")


def test_a_releases_text_stays_text(visit, tmp_path):
    broken = game(
        "e2e4 e7e5 zzzz", at={1: {"belief": {"raw": HOSTILE}}}, config={"identifier": HOSTILE}
    )
    quoted = '"' + HOSTILE.replace('"', '""') + '"'
    claims = f"{HEADER[:-1]},note\n{quoted},stated,,,,{quoted},{quoted}\n"
    files = {"claims.csv": claims}
    folder = release(
        tmp_path / "r", [broken | {"game": HOSTILE}], files=files, title=HOSTILE, name=HOSTILE
    )
    page = visit("check", folder, at="#game-1-ply-1")
    for place in (
        "h1",
        ".subtitle",
        "#findings a",
        "#turn pre",
        "#game-choice",
        ".cell summary",
        ".cell dl",
        "#conditions tbody",
    ):
        assert HOSTILE in page.text_content(place)
    assert page.locator("img[onerror]").count() == 0
    assert HOSTILE in visit("replay", folder, HOSTILE).text_content("#turn h3, h1")


def test_a_line_that_is_no_game_still_gets_a_page(visit, tmp_path):
    page = visit("replay", release(tmp_path / "r", [game(model_color="red")]), "A-1")
    expect(page.locator("#game-findings")).to_contain_text("schema")


def test_the_papers_page_fits_a_phone_and_prints_every_cell(visit):
    page = visit("check", "paper")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("[...document.images].filter(each => each.naturalWidth).length") == 3
    expect(page.locator("#conditions")).to_contain_text("gemini-3.1-flash-lite")
    page.emulate_media(media="print")
    assert page.eval_on_selector("#cell-list", "list => list.scrollHeight <= list.clientHeight")


def test_a_report_with_a_finding_in_every_game_stays_small(tmp_path, cli):
    def spoil(design):
        for name, condition in list(design["conditions"].items()):
            condition |= {"revisions": {"harness": "other"}, "config": {"identifier": name}}
            condition["logs"] *= 2

    folder = edit_design(copy_of(EXAMPLE, tmp_path / "r"), spoil)
    ran = cli("check", folder, "--html", tmp_path / "r.html", "--json")
    assert json.loads(ran.out)["basis"]["games"] > 1100
    assert (tmp_path / "r.html").stat().st_size < 3_000_000
    assert f"a report holds {MOST_GAMES} at most" in (tmp_path / "r.html").read_text("utf-8")


def test_no_page_is_written_into_the_release(failing, cli):
    assert cli("check", failing, "--html", failing / "r.html").code == 2
    assert cli("replay", failing, "A-1", "--html", failing / "g.html").code == 2
    assert list(failing.glob("*.html")) == []
