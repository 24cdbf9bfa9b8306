"""The manuscripts of the reference data, whose answers are known."""

import pytest

import verify
from tests.builders import HEADER, release, saved
from tests.reference import SHARED, known_answers, needs_reference


def assert_expected_result(tmp_path, folder, case):
    files = [SHARED / folder / file for file in case["files"]]
    if "refused" in case:
        with pytest.raises(verify.VerifyError, match=f"cannot be used.*{case['refused']}"):
            verify.check(release(tmp_path / "r"), manuscript=files)
        return
    kinds = ("printed", "not_printed", "other_sign")
    cells = {f"{kind}/{n}": number for kind in kinds for n, number in enumerate(case[kind])}
    rows = "".join(f'{cell},stated,,,,"{number}"\n' for cell, number in cells.items())
    report = verify.check(release(tmp_path / "r", claims=rows), manuscript=files)

    notes = {(note.code, note.cell, "sign" in note.message) for note in report.notes}
    expected = {
        ("claim-not-in-manuscript", cell, cell.startswith("other_sign"))
        for cell in cells
        if not cell.startswith("printed")
    }
    unread = [gap.message for gap in report.gap_details if gap.code == "manuscript-unread"]
    if unread and case.get("or_unread"):
        assert notes >= expected
    else:
        assert notes == expected
        assert [case["unread"] in message for message in unread] == [True] * ("unread" in case)


@needs_reference
@pytest.mark.parametrize(("name", "case"), known_answers("manuscripts/expected.json"))
def test_a_reference_manuscript_gives_its_expected_result(tmp_path, name, case):
    assert_expected_result(tmp_path, "manuscripts", case)


@needs_reference
@pytest.mark.parametrize(("name", "case"), known_answers("defaults/manuscripts/expected.json"))
def test_a_misleading_manuscript_gives_its_expected_result(tmp_path, name, case):
    assert_expected_result(tmp_path, "defaults/manuscripts", case)


@needs_reference
@pytest.mark.parametrize(
    "name", ["sign-flipped", "sign-flipped-once", "binary-minus-found", "stale-once"]
)
def test_a_wrong_paper_gets_its_expected_verdict(cli, monkeypatch, name):
    case = dict(known_answers("defaults/expected.json"))[f"manuscript-{name}"]
    monkeypatch.chdir(SHARED / "defaults" / f"manuscript-{name}")
    assert cli("check", "release", *case["args"]).code in case["exit"]
    report = verify.check("release", manuscript=case["args"][1])
    assert [gap.code for gap in report.gap_details] == case["gaps"]
    if "strict" in case:
        assert "number-not-claimed" in [warning.code for warning in report.reservations]
        assert cli("check", "release", *case["args"], "--strict").code == case["strict"]


@needs_reference
@pytest.mark.slow
def test_the_papers_ledger_is_in_the_papers_text(tmp_path):
    def listed(*claims):
        report = verify.check("paper", claims=["paper", *claims], manuscript=SHARED / "paper.txt")
        return [note.cell or note.message.split()[0] for note in report.notes]

    implied = ["replication/shrinkage/min", "protocol-D/feasibility/topk"]
    assert listed() == [*implied, "0.02", "43%", "1.0"]
    changed = saved(tmp_path / "c.csv", f"{HEADER}table1/A/r1,r1,A,,delta,+0.0243\n")
    assert {"table1/A/r1"} < set(listed(changed))
    assert any(name.startswith("+0.0242") for name in listed(changed))
