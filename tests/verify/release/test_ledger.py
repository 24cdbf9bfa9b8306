"""Where claims and conclusions come from, and what is read from each of their rows."""

import hashlib
from dataclasses import replace

import pytest

import verify
from tests.builders import HEADER, codes, game, release, saved
from verify.limits import LIMITS
from verify.release import conclusions, ledger
from verify.release.ledger import read_ledger, select_claims

ROW = "n,games,A,,games,1\n"
COLUMNS = "conclusion,statement,test\n"
CONCLUSION = "c,Some.,n > 0\n"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def study(tmp_path):
    """Makes an opened release with the conditions A and B, and these files."""

    def make(files=None, name="study", **design):
        games = [game(), game(name="B-1")]
        return verify.open_release(release(tmp_path / name, games, ROW, files=files, **design))

    return make


def places(findings):
    return [(finding.code, finding.file, finding.line) for finding in findings]


def refusal(*arguments, **keys):
    with pytest.raises(verify.VerifyError) as raised:
        read_ledger(*arguments, **keys)
    return str(raised.value)


def test_a_release_brings_its_own_claims_and_conclusions(study):
    opened = study({"conclusions.csv": COLUMNS + CONCLUSION})
    read = read_ledger(opened)
    [claim], [conclusion] = read.claims, read.conclusion_rows.conclusions
    digest = hashlib.sha256((HEADER + ROW).encode()).hexdigest()
    assert (claim.origin, claim.row.file, claim.row.line) == ("own", "claims.csv", 2)
    assert (conclusion.file, conclusion.line) == ("conclusions.csv", 2)
    assert read.read_from == (("claims.csv", digest, False),)
    assert (read.is_given, read.conclusion_rows.are_added) == (False, False)


def test_given_claims_keep_the_name_by_which_they_were_given(study, tmp_path):
    study({"conclusions.csv": COLUMNS + CONCLUSION}, "theirs", caveat="Small.")
    saved(tmp_path / "mine.csv", HEADER + "m,games,B,,games,1\n")
    read = read_ledger(study(), ["theirs", "mine.csv"])
    assert [(claim.origin, claim.row.file) for claim in read.claims] == [
        ("given", "theirs/claims.csv"),
        ("given", "mine.csv"),
    ]
    assert [(file.source, file.built_in) for file in read.read_from] == [
        ("theirs", False),
        ("mine.csv", False),
    ]
    assert [conclusion.file for conclusion in read.conclusion_rows.conclusions] == [
        "theirs/conclusions.csv"
    ]
    assert read.caveats == ("Small.", "The claims of theirs are about simulated games.")


@pytest.mark.parametrize(("name", "origin"), [("paper", "paper"), ("example", "given")])
def test_a_known_name_brings_built_in_claims_and_conclusions(study, name, origin):
    read = read_ledger(study(), [name])
    assert {claim.origin for claim in read.claims} == {origin}
    assert [(file.source, file.built_in) for file in read.read_from] == [(name, True)]
    assert {row.file for row in read.conclusion_rows.conclusions} == {f"{name}/conclusions.csv"}


def test_the_papers_own_ledger_is_known_to_be_built_in():
    read = read_ledger(verify.open_release("paper"))
    assert {claim.origin for claim in read.claims} == {"paper"}
    assert read.read_from[0].built_in
    assert {row.file for row in read.conclusion_rows.conclusions} == {"conclusions.csv"}


def test_only_a_known_name_takes_conclusions_from_beside_its_folder(study, tmp_path):
    study(name="theirs")
    saved(tmp_path / "theirs-conclusions.csv", COLUMNS + CONCLUSION)
    assert read_ledger(study(), ["theirs"]).conclusion_rows.conclusions == ()


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("n,stated,A,,,1", "`of` and `field` must be empty"),
        ("n,r1,A+B vs B,,delta,0.1", "hold the games of B."),
        ("n,games,A,,games,>0,<2", 'a second bound, "<2", outside `printed`'),
        ("n,games,A,,games,1,000", 'Put it in quotes: "1,000"'),
        ("n,games,A,,games,1,050", 'Put it in quotes: "1,050"'),
        ("n,games,A", "has 3 of the header's 7 columns"),
        (ROW + ROW, "already used on line 2"),
    ],
)
def test_an_invalid_claim_says_what_is_wrong_with_it(study, row, words):
    read = read_ledger(study({"claims.csv": f"{HEADER.strip()},where\n{row}"}))
    assert words in read.claims[-1].problem


@pytest.mark.parametrize(
    ("row", "value"), [("n,r1,A vs B,,delta,0.25", 0.25), ('n,games,A,,games,"1,204"', 1204)]
)
def test_a_valid_claim_has_its_printed_value(study, row, value):
    [claim] = read_ledger(study({"claims.csv": HEADER + row})).claims
    assert (claim.problem, claim.number.value) == (None, value)


@pytest.mark.parametrize(
    ("later", "change"), [("games,2", "puts 2 in"), ("wins,1", "puts another quantity in")]
)
def test_a_replaced_claim_is_warned_of_at_the_later_row(study, tmp_path, later, change):
    saved(tmp_path / "first.csv", HEADER + ROW)
    saved(tmp_path / "later.csv", f"{HEADER}\nn,games,A,,{later}")
    [warning] = read_ledger(study(), ["first.csv", "later.csv"]).reservations
    assert places([warning]) == [("replaced-claim", "later.csv", 3)]
    assert f"{change} place of the 1 of first.csv:2" in warning.message


@pytest.mark.parametrize(
    ("column", "level"), [("optoins", "gaps"), ("optoins,options", "notes")], ids=["lost", "beside"]
)
@pytest.mark.parametrize("given", [[], ["study"]], ids=["own", "given"])
def test_a_misspelt_column_of_claims_is_placed_at_the_header(study, column, level, given):
    opened = study({"claims.csv": f"Title\ncell,recipe,of,field,printed,{column}\n"})
    [found] = getattr(read_ledger(opened, given), level)
    assert places([found]) == [("key-ignored", "/".join([*given, "claims.csv"]), 2)]
    assert found.message == '"optoins" in the header was ignored. Did you mean "options"?'


@pytest.mark.parametrize(("column", "level"), [("maping", "gaps"), ("maping,mapping", "notes")])
def test_a_misspelt_column_of_conclusions_is_placed_at_the_header(study, column, level):
    read = read_ledger(study({"conclusions.csv": f"{COLUMNS.strip()},{column}\n"}))
    assert places(getattr(read.conclusion_rows, level)) == [("key-ignored", "conclusions.csv", 1)]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("Main,§3,Uncertain", ("main", "§3", "uncertain", "")),
        ("supporting,,", ("supporting", "", "", "")),
        (",,", ("supporting", "", "", "")),
    ],
)
def test_a_conclusions_rank_and_mapping_are_read_in_any_case(study, written, read):
    text = f"rank,where,mapping,{COLUMNS}{written},{CONCLUSION}"
    [row] = read_ledger(study({"conclusions.csv": text})).conclusion_rows.conclusions
    assert (row.rank, row.where, row.mapping, row.flaw) == read


@pytest.mark.parametrize("rest", ["AND < 5", "and < 5", "n < 1e3"])
def test_added_conclusions_are_searched_for_a_split_test(study, tmp_path, rest):
    saved(tmp_path / "mine.csv", f"{COLUMNS.strip()},note\nc,Some.,n > 0,{rest}")
    read = read_ledger(study(), conclusions=["mine.csv"]).conclusion_rows
    assert read.are_added
    assert read.conclusions[0].flaw.startswith(f'"{rest}" stands outside `test`')


def test_unreadable_conclusions_are_an_error_and_unknown_ones_a_gap(study):
    broken = read_ledger(study({"conclusions.csv": COLUMNS + '"c'})).conclusion_rows
    assert places(broken.findings) == [("file-unreadable", "conclusions.csv", 2)]
    assert "never closed" in broken.findings[0].message
    foreign = read_ledger(study({"conclusions.csv": "conclusion,text\n"})).conclusion_rows
    assert places(foreign.gaps) == [("conclusions-unread", "conclusions.csv", None)]
    assert foreign.gaps[0].message.endswith("no header with the columns statement, test.")


def test_each_table_with_nearly_the_name_of_the_conclusions_is_reported(study):
    near = ["Conclusions.csv", "conclusion.tsv", "conclusions.md"]
    read = read_ledger(study(dict.fromkeys([*near, "concert.csv"], "We conclude.")))
    assert places(read.notes) == [("claims-misnamed", name, None) for name in near]
    assert "Name it conclusions.csv, or give it with --conclusions." in read.notes[0].message
    assert places(read.gaps) == [("conclusions-unread", name, None) for name in near[:2]]


@pytest.mark.parametrize(
    ("option", "content", "start"),
    [
        ("given", HEADER + '"n', "mine.csv:2 cannot be used."),
        ("given", "PK\3\4", "mine.csv cannot be used."),
        ("conclusions", COLUMNS + '"c', "--conclusions: mine.csv:2 cannot be used."),
        ("conclusions", "We conclude.", "--conclusions: mine.csv cannot be used."),
    ],
)
def test_a_given_file_that_cannot_be_read_stops_the_check(study, tmp_path, option, content, start):
    saved(tmp_path / "mine.csv", content)
    assert refusal(study(), **{option: ["mine.csv"]}).startswith(start)


def test_a_clash_with_the_releases_conclusion_is_named(study, tmp_path):
    saved(tmp_path / "mine.csv", COLUMNS + CONCLUSION)
    opened = study({"conclusions.csv": COLUMNS + CONCLUSION})
    assert 'already has a conclusion "c"' in refusal(opened, conclusions=["mine.csv"])


def test_the_limits_hold_for_several_files_together(study, tmp_path, monkeypatch):
    for module in (ledger, conclusions):
        monkeypatch.setattr(module, "LIMITS", replace(LIMITS, claims=1, conclusions=1))
    for name in "ab":
        saved(tmp_path / name, HEADER + name + ROW)
        saved(tmp_path / f"{name}-says", COLUMNS + name + CONCLUSION)
    opened = study()
    assert len(read_ledger(opened, ["a"], ["a-says"]).claims) == 1
    assert "limit of 1 claims" in refusal(opened, ["a", "b"])
    assert "limit of 1 conclusions" in refusal(opened, conclusions=["a-says", "b-says"])


def test_map_renames_the_conditions_of_claims_and_designs(study, tmp_path):
    games = [game(name=f"{name}-1") for name in "AXYZ"]
    release(tmp_path / "theirs", games, "x,games,X+Y,,games,2\ny,games,A,,games,1")
    saved(tmp_path / "more.csv", HEADER + "w,games,W,,games,1\nv,games,Y,,games,1")
    read = read_ledger(study(), ["theirs", "more.csv"], names={"X": "A", "W": "B"})
    renamed = ["A (of the claims)", "A", "Y", "Z"]
    assert [claim.quantity.of.pools for claim in read.claims] == [
        (("A", "Y"),),
        (("A (of the claims)",),),
        (("B",),),
        (("Y",),),
    ]
    conditions = read.designs[0].conditions
    assert list(conditions) == [condition.name for condition in conditions.values()] == renamed


@pytest.mark.parametrize(
    ("names", "words"),
    [
        ({"A": "A", "B": "A"}, "A cannot stand for two conditions"),
        ({"X": "A"}, "the claims have no condition 'X'. The claims' name goes before the =."),
        ({"A": "X"}, "the logs have no condition 'X'"),
    ],
)
def test_a_map_that_cannot_be_meant_is_refused(study, names, words):
    assert words in refusal(study(), ["study"], names=names)


def test_a_missing_cell_is_blamed_on_claims_that_could_not_be_read(study):
    read = read_ledger(study({"claims.csv": HEADER + '"n'}))
    assert codes(read.findings) == ["file-unreadable"]
    with pytest.raises(verify.VerifyError, match=r"no cell 'n'.* claims\.csv: A quotation mark"):
        select_claims(read, ["n"])
