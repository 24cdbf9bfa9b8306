"""Lays out the paper's tables, and ours of results and robustness.

Each name that `tables` takes has a function here, which yields one table or two.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from recipes.grammar.options import nearest
from verify.explain.contrasts import design_rows
from verify.explain.robustness import OURS
from verify.explain.study import CONTROL_ARMS, HISTORICAL, Study
from verify.explain.table_parts import Table, TableColumn, estimate, fields
from verify.explain.trace import CUTOFFS
from verify.findings import VerifyError
from verify.release.opened import Release


class Stratum(NamedTuple):
    """Some of a condition's decisions: as a table's row names them, and as options choose them."""

    words: str
    options: str


_STRATA = {
    "high": Stratum("8 or more", "min_pieces=8"),
    "mid": Stratum("5 to 7", "min_pieces=5 max_pieces=7"),
    "low": Stratum("4 or fewer", "max_pieces=4"),
}
# The paper counts the model's own turns, and the options count both sides' plies.
_BANDS = {
    "early": Stratum("1 to 25", "max_ply=50"),
    "middle": Stratum("26 to 50", "min_ply=51 max_ply=100"),
    "late": Stratum("51 on", "min_ply=101"),
}

_LABELS = "Only a confirmatory or descriptive condition has a label."
_R1 = [*estimate("R1", "r1", "r1", "label"), *fields("r1", events="events", games="games")]
_ROBUSTNESS_NOTE = (
    f"{OURS} The clock is a guess that only counts moves, and brier scores every live piece. "
    "The two strata select on the outcome: they show where R1 comes from, not skill. "
    "Dropping drop games changes R1's label, and fewer may; undefined, none was found within half. "
    "The decisions that R2 excludes would bring it to zero with a mean of needed; past 2 in size, "
    "they cannot. changed_by names the open reading that changes R1's label. "
    f"{_LABELS}"
)


def core_grid(study: Study) -> Iterator[Table]:
    """Table 1, and the contrasts between model identifiers."""
    columns = [*_R1, *estimate("R2", "r2", "r2")]
    note = f"Above zero, the model does worse than the uniform comparator. {_LABELS}"
    table = Table("The core grid", "Table 1", ["condition", "status"], columns, note)
    for name in _outside_control(study):
        table.add(study, [name, _status(study, name)], f"table1/{name}", name)
    yield table
    yield _contrasts(study, "Between identifiers", "§6", ["persistence"])


def control(study: Study) -> Iterator[Table]:
    """The arms of the historical control, and the contrasts between them."""
    questions = ["replication", "sensitivity"]
    paired: set[str] = set()
    for question in questions:
        paired.update(*study.contrasts(question).values())
    columns = [*_R1, *fields("format", well_formed_rate="well-formed")]
    table = Table("The control's arms", "A.5", ["condition", "status"], columns, _LABELS)
    for name in study.scored:
        if name in paired or name in CONTROL_ARMS:
            table.add(study, [name, _status(study, name)], f"replication/{name}", name)
    yield table
    yield _contrasts(study, "Between periods and configurations", "A.5", questions)


def depth(study: Study) -> Iterator[Table]:
    """R1 and R2 with scoring begun at later plies."""
    columns = [*estimate("R1", "r1", "r1", "label"), *estimate("R2", "r2", "r2", "label")]
    table = Table("R1 and R2 by depth", "A.2", ["condition", "from ply"], columns, _LABELS)
    for name in _outside_control(study):
        for cutoff in CUTOFFS:
            options = f"min_ply={cutoff}"
            table.add(study, [name, str(cutoff)], f"depth/{name}/{cutoff}", name, options)
    yield table


def support(study: Study) -> Iterator[Table]:
    """How many squares the model names, and how often it leaves out the true one."""
    columns = fields(
        "support",
        plies="plies",
        mean_named="mean named",
        median_named="median named",
        in_other_rate="truth in OTHER",
        mean_other="mean OTHER",
    )
    table = Table("Named support", "A.2", ["condition"], columns, "Over the decisions of R2.")
    for name in study.scored:
        table.add(study, [name], f"support/{name}", name)
    yield table


def capture(study: Study) -> Iterator[Table]:
    """The model's loss on the turns where it captures."""
    columns = fields(
        "capture",
        captures="captures",
        events="events",
        model="model",
        uniform="uniform",
        ratio="ratio",
        confident="p ≥ 0.5",
        confident_correct="of those, right",
    )
    note = "Each named candidate of a capturing decision is an event."
    table = Table("Loss at captures", "A.2", ["condition"], columns, note, is_reconstruction=True)
    for name in _outside_control(study):
        # For the transport, which the paper calls terra, A.2 counts only captures of the Regent.
        if _status(study, name) != "transport" and name != "terra":
            table.add(study, [name], f"capture/{name}", name, "events=named")
    yield table


def richness(study: Study) -> Iterator[Table]:
    """R1 by the number of opposing pieces on the board."""
    sizes = fields("r1", events="events", event_share="share", games="games", standing="standing")
    note = "A stratum with under 100 games is instrument-limited: its support is too thin to infer."
    stubs = ["condition", "live pieces"]
    table = Table(
        "R1 by live opposing pieces", "A.3", stubs, [*estimate("R1", "", "r1"), *sizes], note
    )
    for name in _outside_control(study):
        for stratum, (pieces, options) in _STRATA.items():
            table.add(study, [name, pieces], f"richness/{name}/{stratum}", name, options)
    yield table
    columns = [*estimate("R1", "", "r1"), *fields("r1", attenuation="attenuation")]
    table = Table("Between identifiers, at 8 or more live pieces", "A.3", ["contrast"], columns)
    for name, (x, y) in study.contrasts("persistence").items():
        table.add(
            study, [f"{x} vs {y}"], f"richness/{name}", f"{x} vs {y}", _STRATA["high"].options
        )
    yield table


def well_formedness(study: Study) -> Iterator[Table]:
    """How many beliefs and moves can be used."""
    columns = fields(
        "format",
        decisions="decisions",
        well_formed="well-formed",
        well_formed_rate="rate",
        incoherent="incoherent",
        malformed="malformed",
        truncated="truncated",
        move_well_formed_rate="well-formed moves",
    )
    table = Table("Well-formedness of beliefs", "A.4", ["condition"], columns)
    for name in study.scored:
        table.add(study, [name], f"format/{name}", name)
    yield table


def protocols(study: Study) -> Iterator[Table]:
    """The studies of answers that must name every piece."""
    columns = [
        *fields("feasibility", states="states", games="games", topk_rate="top-k", full_rate="full"),
        *estimate("difference", "delta", "feasibility"),
        *fields("feasibility", ruling="ruling"),
    ]
    note = "The margin is -0.15. Bands are of the model's own turns, unless they say plies."
    stubs = ["condition", "turns"]
    table = Table(
        "Well-formed full-support answers", "A.7", stubs, columns, note, is_reconstruction=True
    )
    for name, (band, turns) in feasibility_rows(study):
        # The paper's names of cells are kept for the paper's own bands.
        is_papers = not turns.options or turns in _BANDS.values()
        prefix = band if is_papers else turns.words.replace(" ", "-")
        table.add(study, [name, turns.words], f"{name}/{prefix}", name, turns.options)
    yield table
    columns = [
        *fields("stability", states="states", scoreable="scoreable", cross="across", same="within"),
        *estimate("difference", "delta", "stability"),
        *fields("stability", positive="positive", zero="zero", negative="negative"),
    ]
    note = "Mean total variation between answers, across orders of the roster and within one."
    table = Table(
        "Stability under reordering", "A.7", ["condition"], columns, note, is_reconstruction=True
    )
    for name in study.probed:
        if name != "protocol-B":
            table.add(study, [name], f"{name}/stability", name)
    yield table


def feasibility_rows(study: Study) -> Iterator[tuple[str, tuple[str, Stratum]]]:
    """Yield each probed condition with its bands. Protocol C has none, and D has one for all."""
    for name in study.probed:
        if name not in ("protocol-C", "protocol-D"):
            for band in _bands(study, name).items():
                yield name, band
        if name not in ("protocol-B", "protocol-C"):
            yield name, ("feasibility", Stratum("all", ""))


def tracker(study: Study) -> Iterator[Table]:
    """The loss of a tracker that sees only the public moves."""
    columns = [
        *fields("tracker", events="events", games="games", tracker="tracker", uniform="uniform"),
        *estimate("difference", "", "tracker"),
    ]
    # The table follows the claims, where they give the tracker a memory.
    quantities = [claim.quantity for claim in study.by_cell.values() if claim.quantity]
    has_memory = any(quantity.options.get("memory") == "yes" for quantity in quantities)
    memory, options = ("a", "memory=yes") if has_memory else ("no", "")
    note = f"The tracker is reconstructed from the paper's prose, and has {memory} memory."
    table = Table(
        "The public tracker at captures",
        "A.9",
        ["condition"],
        columns,
        note,
        is_reconstruction=True,
    )
    for name in HISTORICAL if study.has_history else study.scored:
        table.add(study, [name], f"tracker/{name}", name, options)
    yield table


def opportunities(study: Study) -> Iterator[Table]:
    """What the model believed and did when it could capture the Regent."""
    columns = fields(
        "opportunity",
        opportunities="opportunities",
        converted="converted",
        usable="usable",
        named_rate="named",
        top_rate="top-ranked",
        confident_rate="p ≥ 0.5",
        confident="confident",
        confident_converted="of those, converted",
    )
    note = "The three shares are of the usable opportunities."
    table = Table("Opportunities to capture the Regent", "A.11", ["condition"], columns, note)
    for name, of in opportunity_rows(study).items():
        table.add(study, [of], f"stages/{name}", of)
    yield table


def opportunity_rows(study: Study) -> dict[str, str]:
    """Return the rows of the table of opportunities: each name, with its conditions."""
    history = {"historical": "+".join(HISTORICAL)} if study.has_history else {}
    return history | {name: name for name in _outside_control(study)}


def design(study: Study) -> Iterator[Table]:
    """Figure 2: the question that each contrast answers. It is all words, and has no numbers."""
    note = "These are the conditions' declared settings. Other things may have varied too."
    stubs = ["contrast", "question", "held fixed", "varies"]
    table = Table("What each contrast can answer", "Figure 2", stubs, [], note)
    table.rows += [(row, []) for row in design_rows(study)]
    yield table


def results(study: Study) -> Iterator[Table]:
    """Each condition's wins, draws and losses. This table is not the paper's."""
    columns = fields(
        "games",
        games="games",
        wins="wins",
        draws="draws",
        losses="losses",
        score_rate="score",
        forfeits="forfeits",
    )
    note = "The score counts a draw as half a win. Forfeits are among the losses."
    table = Table("Results", None, ["condition"], columns, note)
    for name in study.designs:
        table.add(study, [name], f"results/{name}", name)
    yield table


def robustness(study: Study) -> Iterator[Table]:
    """How firmly each label stands. This table is ours, not the paper's."""
    columns = [
        *_labelled("R1", "r1", "r1"),
        *_labelled("R2", "r2", "r2"),
        *_labelled("R1 clock", "r1/clock", "r1", "baseline=clock"),
        *_labelled("R2 clock", "r2/clock", "r2", "baseline=clock"),
        *_labelled("brier", "brier", "brier"),
        TableColumn("R1 king", "r1/king", "r1", "delta", "truth=king"),
        TableColumn("R1 shifted", "r1/shifted", "r1", "delta", "truth=shifted"),
        TableColumn("drop", "drop", "fragility", "drop"),
        TableColumn("needed", "needed", "tipping", "needed"),
        TableColumn("changed_by", "changed_by", "all_readings", "changed_by"),
    ]
    table = Table(
        "Robustness: ours, not the paper's",
        None,
        ["condition"],
        columns,
        _ROBUSTNESS_NOTE,
        claims_note=OURS,
    )
    for name in study.scored:
        table.add(study, [name], f"robustness/{name}", name)
    yield table


def _bands(study: Study, condition: str) -> dict[str, Stratum]:
    """Return the paper's bands, or the claimed ones if the claims have only others."""
    limits = set()
    for quantity in study.claims:
        if quantity.recipe.name == "feasibility" and quantity.of.conditions == [condition]:
            changed = quantity.changed_options
            limits.add((changed.get("min_ply", 0), changed.get("max_ply", 0)))
    bands = []
    for first, last in sorted(limits - {(0, 0)}):
        options = [f"min_ply={first}" if first else "", f"max_ply={last}" if last else ""]
        words = f"plies {first or 1} " + (f"to {last}" if last else "on")
        bands.append(Stratum(words, " ".join(options).strip()))
    papers = {band.options for band in _BANDS.values()}
    if not bands or any(band.options in papers for band in bands):
        return _BANDS
    earliest, *later = bands
    # Figure 1 draws the band called "early".
    return {"early": earliest} | {band.words: band for band in later}


def _labelled(heading: str, cell: str, recipe: str, options: str = "") -> list[TableColumn]:
    return [
        TableColumn(heading, cell, recipe, "delta", options),
        TableColumn(f"{heading} label", f"{cell}/label", recipe, "label", options),
    ]


def _outside_control(study: Study) -> list[str]:
    """Return the scored conditions that are no arms of the control, or all if none is left."""
    return [name for name in study.scored if name not in CONTROL_ARMS] or study.scored


def _status(study: Study, name: str) -> str:
    return study.designs[name].status or ""


def _contrasts(study: Study, title: str, where: str, questions: Sequence[str]) -> Table:
    columns = [
        *estimate("R1", "", "r1", "label"),
        TableColumn("question", "question", "design", "question"),
    ]
    table = Table(title, where, ["contrast"], columns)
    for question in questions:
        for name, (x, y) in study.contrasts(question).items():
            table.add(study, [f"{x} vs {y}"], f"contrast/{name}", f"{x} vs {y}")
    return table


TABLES: dict[str, Callable[[Study], Iterator[Table]]] = {
    "table1": core_grid,
    "control": control,
    "depth": depth,
    "support": support,
    "capture": capture,
    "richness": richness,
    "format": well_formedness,
    "protocols": protocols,
    "tracker": tracker,
    "opportunities": opportunities,
    "design": design,
}
NAMED_TABLES = TABLES | {"results": results, "robustness": robustness}
_ALIASES = {"core": "table1", "well-formedness": "format", "stages": "opportunities"}


def default_tables(release: Release) -> list[str]:
    """Return the names of the tables to show when none is asked for."""
    if any(condition.beliefs for condition in release.design.conditions.values()):
        return list(TABLES)
    return ["results", "protocols"]  # A condition with no beliefs may still have probes.


def table_names(asked: Sequence[str]) -> list[str]:
    """Resolve the names of tables that a user gave. With none, return all of the paper's."""
    names = [_ALIASES.get(name.lower(), name.lower()) for name in asked]
    for name in names:
        if name not in NAMED_TABLES:
            raise VerifyError(f"There is no table {name!r}. {nearest(name, NAMED_TABLES)}")
    return list(dict.fromkeys(names or TABLES))


def build_tables(study: Study, names: Sequence[str]) -> list[Table]:
    """Build the named tables, leaving out those for which the release has no condition."""
    tables = [table for name in names for table in NAMED_TABLES[name](study) if table.rows]
    if not tables:
        raise VerifyError(f"{study.release.source} has no condition for {', '.join(names)}.")
    return tables
