"""When two names are those of one model."""

import pytest

from verify.release.model_names import distinct_models, is_same_model


@pytest.mark.parametrize(
    ("served", "is_same"),
    [
        ("flash", True),
        (" Models/vendor/FLASH ", True),
        ("flash-2026-08-01", True),
        ("flash@001", True),
        ("flash-2", False),
        ("flash-lite", False),
        ("flash-001-002", False),
        ("pro", False),
    ],
)
def test_a_reply_may_add_a_vendor_and_one_snapshot(served, is_same):
    assert is_same_model("google/Flash", served) is is_same


@pytest.mark.parametrize(
    ("names", "models"),
    [
        (["flash", "google/Flash-001"], ["google/Flash-001"]),
        (["flash-001", "flash-002", "flash"], ["flash-001", "flash-002"]),
        (["flash", "flash-lite"], ["flash", "flash-lite"]),
    ],
)
def test_two_snapshots_are_two_models_but_a_name_and_its_snapshot_are_one(names, models):
    assert distinct_models(names) == models
