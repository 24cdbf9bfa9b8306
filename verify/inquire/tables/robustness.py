"""The one table that is not the paper's."""

from collections.abc import Iterator

from verify.inquire.robustness import OURS
from verify.inquire.tables.study import Study
from verify.inquire.tables.table import Column, Table

NOTE = (
    f"{OURS} The clock is a guess that only counts moves, and brier scores every live piece. "
    "The two strata select on the outcome: they show where R1 comes from, not skill. "
    "Dropping drop games changes R1's label, and fewer may; undefined, none was found within half. "
    "The decisions that R2 excludes would bring it to zero with a mean of needed; past 2 in size, "
    "they cannot. changed_by names the open reading that changes R1's label. "
    "Only a confirmatory or descriptive condition has a label."
)


def _labelled(heading: str, cell: str, recipe: str, options: str = "") -> list[Column]:
    return [
        Column(heading, cell, recipe, "delta", options),
        Column(f"{heading} label", f"{cell}/label", recipe, "label", options),
    ]


def robustness(study: Study) -> Iterator[Table]:
    columns = [
        *_labelled("R1", "r1", "r1"),
        *_labelled("R2", "r2", "r2"),
        *_labelled("R1 clock", "r1/clock", "r1", "baseline=clock"),
        *_labelled("R2 clock", "r2/clock", "r2", "baseline=clock"),
        *_labelled("brier", "brier", "brier"),
        Column("R1 king", "r1/king", "r1", "delta", "truth=king"),
        Column("R1 shifted", "r1/shifted", "r1", "delta", "truth=shifted"),
        Column("drop", "drop", "fragility", "drop"),
        Column("needed", "needed", "tipping", "needed"),
        Column("changed_by", "changed_by", "all_readings", "changed_by"),
    ]
    table = Table("Robustness: ours, not the paper's", None, ["condition"], columns, NOTE)
    for name in study.scored:
        table.add(study, [name], f"robustness/{name}", name)
    yield table
