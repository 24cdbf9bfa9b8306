"""The report's page, in a real browser."""

import json
import re

import pytest
from playwright.sync_api import expect

import verify
from tests.builders import (
    EXAMPLE,
    HEADER,
    archive_of,
    belief,
    believing,
    copy_of,
    edit_design,
    game,
    release,
    saved,
)
from tests.server import files_of
from tests.verify.render.pages import HOSTILE, OF_REGENT_CHESS, PHONE, is_within_screen, page_of
from verify.explain.robustness import OURS
from verify.render.page_games import MOST_FAILING

pytestmark = pytest.mark.slow

CONCLUSIONS = "conclusion,rank,where,statement,test\n"


@pytest.fixture(scope="module")
def failing(tmp_path_factory):
    folder = tmp_path_factory.mktemp("failing")
    games = [
        game(at={9: {"belief": belief(0.1, d5=0.6, e8=0.3)}}),
        game("e2e4 e7e5 g1f3 e8e6", name="B-1"),
        game(name="C-1", at={9: {"opponent_regent": "e8"}}),
    ]
    claims = (
        f'{HEADER[:-1]},where\nright,games,A,,games,1,\nharmless,r1,A,,events,"6,611",\n'
        "weighty,r1,A,,games,4,Table 7\nopen,games,B,,games,1,\n2,games,C,,games,1,\n"
        "rate,opportunity,A,,named_rate,23.0%,\n"
    )
    drawn = (
        f"{CONCLUSIONS}one,main,,One.,right = 1\nmany,supporting,§1,There are many.,weighty > 2\n"
    )
    files = {"claims.csv": claims, "conclusions.csv": drawn}
    return page_of(folder / "r.html", "check", release(folder / "r", games, files=files))


@pytest.fixture(scope="module")
def example_page(tmp_path_factory):
    return page_of(tmp_path_factory.mktemp("example") / "r.html", "check", "example")


def test_the_page_runs_from_the_verdict_and_the_scores_to_what_is_folded(visit, example_page):
    page = visit(example_page)
    sections = page.eval_on_selector_all("main > section", "all => all.map(one => one.id)")
    assert (
        " ".join(sections) == "verdict results conclusions unchecked warnings tables figures rest"
    )
    expect(page.locator("#study")).to_contain_text("598 games of Regent Chess, in 14 conditions")
    expect(page.locator("#stages tr", has_text="598 replayed")).to_be_in_viewport()
    expect(page.locator("#verdict")).to_contain_text("does not show that a model wrote the logs")
    scores = page.locator(".scores tr", has=page.locator("[href='#cell-table1/A/r1']"))
    expect(scores).to_contain_text(re.compile(r"\+0.0301\s+\[\+0.0226, \+0.0375]\s+worse"))
    expect(page.locator("#unchecked")).to_contain_text("its play was not checked")
    expect(page.locator(".conclusion:visible")).to_have_count(5)
    expect(page.locator(".conclusion")).to_have_count(19)
    expect(page.locator("#rest > details[open]")).to_have_count(0)
    assert not re.search(r"`|<code>|\b(finding|reservation)s?\b", page.text_content("main"))
    assert example_page.stat().st_size < 3_000_000

    scores.get_by_role("link", name="A-0103").click()
    expect(page.locator("#game-name")).to_have_text("Game A-0103")
    expect(page.locator("#turn h3").first).to_contain_text("the model, plays")
    assert scores.locator(".weighty a").count() == 3


def test_a_conclusion_says_how_firm_it_is_and_opens_to_its_numbers(visit, example_page):
    page = visit(example_page, "#conclusion-beyond-one-lineage")
    shown = page.locator(".conclusion[open]")
    expect(shown).to_be_in_viewport()
    expect(shown.locator(".judgements")).to_have_text("✓ holds as printed ✓ holds from the logs")
    expect(shown.locator(".test")).to_contain_text("transport/terra/r1/hi < 0")
    expect(shown.locator(".firmness")).to_contain_text("9 of 24 games, picked to overturn it")
    expect(shown.get_by_text("measuring against the clock", exact=True)).to_be_visible()
    expect(shown.get_by_text(OURS)).to_be_visible()
    assert "not tried on a contrast" in page.inner_text("#conclusion-sensitivity summary")
    # A change of label does not overturn a test that only orders values.
    assert "would overturn" not in page.text_content(
        "[id='conclusion-depth/deficit-grows'] summary"
    )
    expect(page.locator(".conclusion > summary .own-link a")).to_have_count(19)
    shown.get_by_role("link", name="transport/terra/r1/hi").click()
    expect(page.locator(".cell[open]")).to_contain_text("recompute example transport/terra/r1/hi")


def test_every_conclusion_on_few_games_has_its_warning_beside_it(visit, tmp_path):
    games = believing([0.1, 0.11, 0.12]) + believing([0.9, 0.91, 0.92], "B")
    claims = "lo,r1,A,,lo,\nhi,r1,A,,hi,\nn,games,B,,games,3\n"
    drawn = f"{CONCLUSIONS}a,main,,A.,lo < 5\nb,main,,B.,hi < 5\nc,main,,C.,n > 1\n"
    folder = release(tmp_path / "r", games, claims, files={"conclusions.csv": drawn})
    page = visit(page_of(tmp_path / "r.html", "check", folder))
    warned = page.locator(".conclusion:has(.warned)")
    assert warned.evaluate_all("all => all.map(one => one.id)") == ["conclusion-a", "conclusion-b"]
    expect(page.locator(".warned")).to_have_count(2)
    warned.last.get_by_role("link", name="Warning").click()
    expect(page.locator("#warnings li:focus")).to_contain_text("3 games")


def test_the_box_of_a_failed_check_says_what_failed_with_links(visit, failing):
    page = visit(failing)
    links = page.locator("#verdict .points .failed a")
    targets = links.evaluate_all("all => all.map(one => one.hash)")
    assert targets[0] == "#conclusion-many"
    assert {"#findings-illegal-move", "#findings-claim-mismatch"} <= set(targets)
    expect(links.last).to_be_in_viewport()
    assert page.locator(".conclusion").first.get_attribute("id") == "conclusion-many"
    page.click("#verdict a[href='#findings-claim-mismatch']")
    error = page.locator("#finding-claim-mismatch-weighty")
    expect(error).to_be_in_viewport()
    expect(error).to_contain_text("Table 7")
    expect(error.locator(".changes")).to_contain_text("There are many.")


def test_a_wrong_hash_fails_its_stage(visit, tmp_path):
    folder = release(tmp_path / "r")
    saved(folder / "claims.csv", (folder / "claims.csv").read_text() + "\n")
    page = visit(page_of(tmp_path / "r.html", "check", folder))
    for place in ("#stages", "#basis"):
        expect(page.locator(f"{place} tr.FAIL th")).to_have_text(["files"])


def test_the_papers_page_gives_one_account_on_its_first_screen(visit, tmp_path):
    page = visit(page_of(tmp_path / "r.html", "check", "paper"))
    expect(page.locator("#stages .ok", has_text="cross-checks")).to_be_in_viewport(ratio=1)
    expect(page.locator("#stages .skip", has_text="60 hold")).to_be_in_viewport(ratio=1)
    assert "could not be checked" not in page.inner_text("#verdict")
    expect(page.locator(".reasons li")).to_have_text(["882 numbers The logs are not published."])
    page.click("nav a[href='#cells']")
    shown = page.locator(".cell:not([hidden])")
    for typed, names in {
        "65 of 70": {"stages/C/confident", "stages/C/confident-converted"},
        "section 7": {"stages/C/confident", "stages/named/min"},
        "−0.0131 [−0.0155, −0.0108]": {"table1/C/r1", "table1/C/r1/lo", "table1/C/r1/hi"},
        "97.9%": {"stages/named/min"},
    }.items():
        page.fill("#filter-search", typed)
        found = {name.removeprefix("cell-") for name in shown.evaluate_all("a => a.map(e => e.id)")}
        assert names <= found
        assert len(found) < 40


def test_logs_of_another_study_are_called_that(visit, tmp_path):
    folder = release(tmp_path / "r")
    page = visit(page_of(tmp_path / "r.html", "check", folder, "--claims", "paper"))
    expect(page.locator("#verdict")).to_contain_text("These logs are of another study")


def test_only_a_number_whose_own_error_changes_a_conclusion_is_marked(visit, tmp_path):
    # The true values are 1 game and 9 plies.
    claims = "a,games,A,,games,2\nb,games,A,,length,1\nc,games,A,,wins,6\nd,games,A,,longest,5\n"
    drawn = f"{CONCLUSIONS}alone,main,,One.,a > b\njoint,main,,Two.,c > d\n"
    folder = release(tmp_path / "r", claims=claims, files={"conclusions.csv": drawn})
    changed = {cell.cell: cell.conclusions for cell in verify.check(folder).cells}
    page = visit(page_of(tmp_path / "r.html", "check", folder))

    def marked(mark):
        ids = page.locator(f"li:has(> {mark})").evaluate_all("all => all.map(one => one.id)")
        return {name[-1] for name in ids}

    assert marked(".changes") == {name for name in changed if changed[name]}
    assert "a" not in marked(".changes")
    assert {"c", "d"} <= marked(".changes-jointly") - marked(".changes")


def test_a_table_shows_its_own_numbers_and_counts_those_it_leaves_out(visit, tmp_path):
    claims = (
        f"{HEADER[:-1]},where\nabstract,r1,A,,events,7,Abstract\ntable1/A/events,r1,A,,events,1,"
        "Table 1\nodd,games,A,,games,5,§2; Table 1\nlong,games,A,,length,9,Table 1\n"
    )
    folder = release(
        tmp_path / "r", believing([0.5]), declared={"beliefs": True}, files={"claims.csv": claims}
    )
    page = visit(page_of(tmp_path / "r.html", "check", folder))
    table = page.locator("#table-table1")
    expect(table.locator(".printed a")).to_have_text(["1✓"])
    expect(table.locator(".tally")).to_contain_text("1 wrong elsewhere in Table 1")
    expect(table.locator(".left-out")).to_contain_text("leaves out 2 other numbers")
    table.get_by_role("link", name="1 of those is wrong").click()
    expect(page.locator(".cell:visible")).to_have_id("cell-odd")


def test_a_tables_number_opens_to_its_recipe_and_back_returns_to_it(visit, example_page):
    page = visit(example_page)
    row = page.locator("#table-table1 tbody", has=page.locator("a[href='#cell-table1/A/r1']"))
    value = row.locator("a").first
    expect(value).to_have_text("+0.0301✓")
    expect(row.locator(".computed")).to_contain_text("worse (replicates)")
    value.press("Enter")
    expect(page.locator(".cell[open] dt", has_text="recipe")).to_be_in_viewport()
    expect(page.locator(".pinned .heading")).to_be_in_viewport()
    page.go_back()
    expect(value).to_be_in_viewport()
    expect(value).to_be_focused()
    expect(page.locator("#table-protocols a[href='#cell-protocol-B/26-50']")).to_have_count(1)
    expect(page.locator("#table-design")).to_contain_text("held fixed")
    expect(page.locator("figcaption:has(a)")).to_have_count(4)
    page.locator("figcaption a").last.click()
    expect(page.locator("#table-calibration tbody").first).to_be_in_viewport()


def test_a_contrasts_label_is_said_as_its_side_of_zero(tmp_path):
    claims = saved(tmp_path / "c.csv", f"{HEADER}c,r1,A vs C,,label,replicates\n")
    page = page_of(tmp_path / "r.html", "check", "example", "--claims", claims)
    [row] = re.findall(r'id="cell-c".*?</summary>', page.read_text("utf-8"))
    assert (row.count("higher"), row.count("replicates")) == (2, 0)


def test_causes_come_first_and_so_do_mismatches_that_change_a_conclusion(visit, failing):
    page = visit(failing)
    text = page.inner_text("#findings")
    order = ["illegal-move", "number weighty", "Changes a conclusion", "number harmless"]
    places = [text.index(words) for words in order]
    assert places == sorted(places)
    assert "100.0%" in text


def test_a_cell_of_robustness_is_marked_as_ours_wherever_it_stands(visit, tmp_path):
    games = [game(at={9: {"belief": belief(0.1, d5=0.6, e8=0.3)}})]
    claims = "clock,r1,A,baseline=clock,events,3\nplain,r1,A,,games,0\n"
    files = {"conclusions.csv": f"{CONCLUSIONS}a,main,,A.,clock > plain\nb,main,,B.,plain < 5\n"}
    folder = release(tmp_path / "r", games, claims, files=files)
    page = visit(page_of(tmp_path / "r.html", "check", folder))
    places = page.eval_on_selector_all(".ours", "all => all.map(each => each.closest('[id]').id)")
    assert places == ["finding-claim-mismatch-clock", "conclusion-a", "conclusion-a", "cell-clock"]


def test_a_stratum_is_shown_with_the_other(tmp_path):
    at = {7: {"belief": belief(e8=1)}, 9: {"belief": belief(e8=1)}}  # Black shifts on ply 8.
    claims = "king,r1,A,truth=king min_ply=1,delta,-0.8789\n"
    page = page_of(tmp_path / "r.html", "check", release(tmp_path / "r", [game(at=at)], claims))
    both = "is the king, -0.8789; only while the Regent is another piece, +0.9961."
    assert both in page.read_text("utf-8")


def test_a_mismatch_of_an_inequality_is_told_by_its_bound(visit, tmp_path):
    games = [game(at={9: {"belief": belief(0.1, d5=0.6, e8=0.3)}})]
    folder = release(tmp_path / "r", games, "bound,r1,A,,delta,≥0\n")
    text = visit(page_of(tmp_path / "r.html", "check", folder)).inner_text("#findings")
    assert all(value in text for value in ("≥0", "-0.316406"))


def test_back_from_a_game_returns_to_where_the_reader_was(visit, failing):
    page = visit(failing, viewport={"width": 900, "height": 450})
    back = page.get_by_role("link", name="← The report")
    for link, leave in (
        (page.get_by_role("link", name="game B-1, ply 4"), page.go_back),
        (page.locator("#games a", has_text="B-1"), back.click),
        (page.locator("#games a", has_text="B-1"), lambda: page.keyboard.press("Escape")),
    ):
        link.focus()
        place = link.bounding_box()
        page.keyboard.press("Enter")
        expect(page.locator("#turn .fault")).to_contain_text("illegal-move")
        page.keyboard.press("ArrowLeft")
        expect(page.locator("#turn h3")).to_have_text("Ply 3: White, the model, plays Nf3")
        leave()
        expect(page.locator("#board")).to_be_hidden()
        expect(link).to_be_focused()
        assert link.bounding_box() == pytest.approx(place, abs=2)


def test_the_models_view_hides_the_reports_findings_too(visit, failing):
    page = visit(failing, "#replay-C-1-ply-9")
    assert "is on d5" in page.inner_text("body")
    page.check("#model-view")
    page.reload()
    expect(page.locator("#turn")).to_contain_text("Ply 9")
    assert not re.search("regent-mismatch|Black's Regent is|wins", page.inner_text("body"))


@pytest.mark.parametrize(
    ("address", "place", "text"),
    [
        ("#cell-harmless", ".cell[open]", "harmless"),
        ("#cell-3", ".cell[open]", "weighty"),
        ("#cell-2", ".cell[open]", "games of C"),
        ("#conclusion-many", ".conclusion[open]", "There are many."),
        ("#finding-illegal-move-B-1-ply-4", "li:focus", "e8e6"),
        ("#game-1-ply-4", "#turn", "e8e6"),
    ],
)
def test_links_go_by_name_and_still_by_position(visit, failing, address, place, text):
    target = visit(failing, address).locator(place)
    expect(target).to_contain_text(text)
    expect(target).to_be_in_viewport()


def test_the_search_is_kept_in_the_address(visit, failing):
    page = visit(failing, "#cells")
    shown = page.locator(".cell:not([hidden])")
    page.select_option("#filter-verdict", "mismatch")
    page.fill("#filter-search", "6611")
    assert page.evaluate("location.hash") == "#cells?q=6611&verdict=mismatch"
    for disturb in (
        page.reload,
        lambda: (page.goto("about:blank"), page.go_back()),
        lambda: (page.get_by_role("link", name="number weighty").click(), page.go_back()),
        lambda: (shown.locator(".self").click(), page.reload()),
    ):
        disturb()
        expect(shown).to_have_id("cell-harmless")
        expect(page.locator("#filter-search")).to_have_value("6611")
        expect(page.locator("#filter-verdict")).to_have_value("mismatch")
    assert "#cell-harmless?" in page.evaluate("location.hash")
    page.get_by_role("link", name="number weighty").click()
    expect(page.locator("#cell-weighty[open]")).to_be_in_viewport()
    expect(page.locator("#filter-search")).to_have_value("")


def test_a_print_has_every_error_and_a_control_opens_everything(visit, tmp_path):
    claims = "".join(f"n{n},games,A,,games,{n + 2}\n" for n in range(30))
    drawn = f"{CONCLUSIONS}a,supporting,,It is named.,n0 > 1\n"
    folder = release(tmp_path / "r", claims=claims, files={"conclusions.csv": drawn})
    page = visit(page_of(tmp_path / "r.html", "check", folder))
    errors = page.locator("[id^=finding-claim-mismatch]:visible")
    expect(errors).to_have_count(5)
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(errors).to_have_count(30)
    expect(page.locator("#conclusion-a .named")).to_be_visible()
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    page.emulate_media(media="screen")
    page.get_by_role("button", name="Open everything").click()
    expect(page.locator("details:not([open])")).to_have_count(0)


def test_a_page_of_ordinary_chess_has_results_and_no_word_of_regent_chess(visit, tmp_path):
    games = [game("f2f3 e7e5 g2g4 d8h4", result=("checkmate", "black")), game("e2e5", name="B-1")]
    folder = release(tmp_path / "r", games, declared={"variant": "chess"})
    page = visit(page_of(tmp_path / "r.html", "check", folder))
    expect(page.locator("#table-results thead")).to_contain_text("forfeits")
    page.click("#games a")
    expect(page.locator("#turn .fault")).to_be_visible()
    assert not re.search(OF_REGENT_CHESS, page.content(), re.IGNORECASE)


def test_a_real_models_r1_leads_to_its_replies(visit, tmp_path):
    page = visit(page_of(tmp_path / "r.html", "check", "smollm2"), **PHONE)
    assert is_within_screen(page)
    expect(page.locator(".simulated")).to_have_count(0)
    expect(page.locator(".weighty a[href^='#replay-']")).to_have_count(6)
    page.locator(".weighty a").last.click()
    expect(page.locator("#turn > pre")).to_contain_text('"candidates"')
    expect(page.locator("#turn .scoring")).to_contain_text("guessing")
    assert page.evaluate("theatre.scrollWidth <= innerWidth")


def test_a_phone_shows_the_figures_whole_and_dark_follows_the_system(visit, example_page):
    page = visit(example_page, "#conclusion-reversal", color_scheme="dark", **PHONE)
    assert is_within_screen(page)
    edges = page.evaluate(
        "[...document.images].map(each => each.naturalWidth && each.getBoundingClientRect().right)"
    )
    assert len(edges) == 4
    assert all(300 < edge <= 375 for edge in edges)
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 27)")
    page.emulate_media(color_scheme="light")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_a_clean_report_prints_on_few_pages_and_names_its_filter(visit, example_page):
    page = visit(example_page)
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 4
    page.click("#cells > summary")
    page.fill("#filter-search", "table1/A")
    page.emulate_media(media="print")
    expect(page.get_by_text("of 735, filtered by search “table1/A”")).to_be_visible()


def test_a_reading_that_clears_few_mismatches_is_no_headline(tmp_path):
    turns = "e2e4 d7d5 e4d5 a7a6 a2a3 b7b6 b2b3 c7c6 c2c3"
    games = [
        game(turns, at={9: {"belief": belief(0.1, e8=0.6, d8=0.3)}}, result=("unfinished", None))
    ]
    claims = "by-reading,r1,A,,uniform,0.4414\n"  # Right for 16 pieces, where Black has 15.
    for others, headlines in (("", 1), ("x,r1,A,,events,7\ny,games,A,,games,7\n", 0)):
        folder = release(tmp_path / str(headlines), games, claims + others)
        text = page_of(tmp_path / "r.html", "check", folder).read_text("utf-8")
        assert text.count("<b>Why:</b>") == headlines


def test_what_follows_from_a_conversion_is_one_line(visit, tmp_path):
    games = [game(name=f"A-{n}", result=("regent_capture", "black")) for n in range(4)]
    page = visit(page_of(tmp_path / "r.html", "check", release(tmp_path / "r", games)))
    text = page.inner_text("#findings")
    assert "likely-conversion: winner-swapped" in text
    assert "4 errors may follow from the conversion" in text
    assert "result-mismatch" not in text


def test_no_local_path_is_in_the_page(tmp_path, monkeypatch):
    home = tmp_path / "private-home"
    folder = release(home / "r", [game("e2e4 e7e5 e8e6"), game(name="B-1")])
    claims = saved(home / "mine.csv", f"{HEADER}n,games,B,,games,2\nbad,games,B,,nope,2\n")
    drawn = saved(home / "drawn.csv", f"{CONCLUSIONS}c,main,,Many.,n > 1\n")
    paper = saved(home / "paper.txt", "There are 0.25 of them.")
    monkeypatch.chdir(tmp_path)
    for source in (folder, "private-home/r/"):
        options = [
            "--claims",
            claims,
            "--conclusions",
            drawn,
            "--manuscript",
            "private-home/" + paper.name,
        ]
        text = page_of(tmp_path / "r.html", "check", source, *options).read_text("utf-8")
        assert "private-home" not in text
        assert tmp_path.name not in text
        assert "verify-release recompute r n --claims mine.csv" in text


def test_no_token_is_in_the_page_or_the_statement(tmp_path, server):
    folder = release(tmp_path / "r", [game("e2e4 e7e5 e8e6")])
    link = server.put("/r.zip", archive_of(files_of(folder), "zip")) + "?token=s3cret"
    page = page_of(tmp_path / "r.html", "check", link, "--statement", tmp_path / "s.md")
    for output in (page, tmp_path / "s.md"):
        assert "/r.zip" in output.read_text("utf-8")
        assert "s3cret" not in output.read_text("utf-8")


def test_a_releases_text_stays_text(visit, tmp_path):
    broken = game("e2e4 e7e5 zzzz", config={"identifier": HOSTILE}) | {"game": HOSTILE}
    quoted = '"' + HOSTILE.replace('"', '""') + '"'
    files = {
        "claims.csv": f"{HEADER[:-1]},note\n{quoted},stated,,,,{quoted},{quoted}\n",
        "conclusions.csv": f"{CONCLUSIONS}{quoted},main,{quoted},{quoted},{quoted}\n",
    }
    folder = release(tmp_path / "r", [broken], files=files, title=HOSTILE, name=HOSTILE)
    page = visit(page_of(tmp_path / "r.html", "check", folder))
    for place in ("h1", ".statement", ".test", "#findings", ".cell dl", "#conditions tbody"):
        assert HOSTILE in page.text_content(place)
    assert page.locator("img[onerror]").count() == 0
    page.locator("#findings a", has_text="conclusion </script>").click()
    expect(page.locator(".conclusion[open]")).to_be_in_viewport()
    page.click("#games a")
    expect(page.locator("#game-name")).to_have_text(f"Game {HOSTILE}")


def test_a_report_with_a_finding_in_every_game_stays_small(tmp_path, cli):
    def spoil(design):
        for name, condition in design["conditions"].items():
            condition |= {"revisions": {"harness": "other"}, "config": {"identifier": name}}
            condition["logs"] *= 2

    folder = edit_design(copy_of(EXAMPLE, tmp_path / "r"), spoil)
    ran = cli("check", folder, "--html", tmp_path / "r.html", "--json")
    assert json.loads(ran.out)["basis"]["games"] > 1100
    assert (tmp_path / "r.html").stat().st_size < 3_000_000
    assert f"a report holds {MOST_FAILING} at most" in (tmp_path / "r.html").read_text("utf-8")


def test_no_page_is_written_into_the_release(tmp_path, cli):
    folder = release(tmp_path)
    assert cli("check", folder, "--html", folder / "r.html").code == 2
    assert cli("replay", folder, "A-1", "--html", folder / "g.html").code == 2
    assert list(folder.glob("*.html")) == []
