"""A plan: its defaults, its games, and its frozen form, as it is written and as it is read."""

import hashlib
import json

import pytest

from tests.verify.play.plans import CONDITION, RULES, plan_of
from verify.play.frozen import read_frozen
from verify.play.plan import Probes, RunLimits
from verify.play.questions import TEMPLATES
from verify.release.validation import InvalidJson

DIGEST = hashlib.sha256(RULES.encode()).hexdigest()
EVERY_SETTING = {
    "transport": "gemini",
    "games": 3,
    "opponent": "tier2",
    "elicitation": "combined",
    "own_state": "plain",
    "sampling": {"temperature": 0.7},
    "thinking": "low",
    "constrained": True,
    "belief_squares": "live",
    "max_candidates": 3,
    "call_seeds": True,
    "provenance": {"server": "mine"},
    "served_as": "m-1",
    "status": "confirmatory",
    "probes": {"protocol": "D", "orders": 2},
}


def test_the_frozen_plan_has_the_defaults_and_not_the_limits():
    condition = CONDITION | {
        "ceiling_field": "max_tokens",
        "constrained": False,
        "elicitation": "split",
        "games": 2,
        "own_state": "disambiguated",
        "status": "descriptive",
    }
    frozen = {
        "format": "regent-plan/1",
        "name": "n",
        "serving_period": "now",
        "seed": 3,
        "games": 2,
        "colors": "alternate",
        "max_plies": 150,
        "order": "interleaved",
        "simulated": False,
        "bootstrap": {"seed": 3, "replicates": 10_000},
        "conditions": {"A": dict(sorted(condition.items())) | {"rules_sha256": DIGEST}},
        "prompts": TEMPLATES,
    }
    plan = plan_of()
    assert plan.frozen_bytes.decode() == json.dumps(frozen, indent=1) + "\n"
    assert plan.digest == hashlib.sha256(plan.frozen_bytes).hexdigest()
    assert plan.limits == RunLimits(concurrency=1, timeout=600, attempts=8, calls=9)


@pytest.mark.parametrize(
    "settings",
    [
        {"served_as": "other"},
        {"belief_squares": "any", "call_seeds": False, "provenance": {}, "opponent": "tier1"},
        {"games": 2.0, "max_output_tokens": 64.0},
    ],
)
def test_what_changes_no_game_does_not_change_the_digest(settings):
    assert plan_of({"A": settings}).digest == plan_of().digest


def test_the_order_of_free_keys_does_not_change_the_digest():
    first, second = ({"A": {"sampling": dict.fromkeys(keys, 1)}} for keys in ("ab", "ba"))
    assert plan_of(first).digest == plan_of(second).digest


def test_a_condition_inherits_the_games_and_the_opponent_unless_it_has_its_own():
    plan = plan_of({"A": {}, "B": EVERY_SETTING}, opponent="tier1-hard")
    inherited = [(condition.games, condition.opponent) for condition in plan.conditions.values()]
    assert inherited == [(2, "tier1-hard"), (3, "tier2")]


def test_a_condition_declares_its_settings_as_the_papers_coordinates():
    setup = plan_of({"A": EVERY_SETTING}, max_plies=40).setup("A")
    assert setup.config == {
        "identifier": "m",
        "serving_period": "now",
        "instrument": {
            "transport": "gemini",
            "elicitation": "combined",
            "own_state": "plain",
            "rules_revision": DIGEST,
            "constrained": True,
            "belief_squares": "live",
            "max_candidates": 3,
            "probes": {"protocol": "D", "orders": 2, "repeats": 1, "every": 1},
            "opponent": "tier2",
        },
        "inference": {
            "max_output_tokens": 64,
            "thinking": "low",
            "sampling": {"temperature": 0.7},
            "call_seeds": True,
        },
        "provenance": {"server": "mine"},
    }
    assert (setup.status, setup.max_plies, setup.beliefs) == ("confirmatory", 40, True)
    assert (setup.rules, setup.opponent, setup.served_as) == (RULES, "tier2", "m-1")
    assert [fixture.name for fixture in setup.fixtures] == ["A-0001", "A-0002", "A-0003"]


def test_a_setting_that_is_off_is_no_coordinate():
    config = plan_of({"A": {"sampling": {}}}).config("A")
    assert config["inference"] == {"max_output_tokens": 64}
    assert not {"provenance", "opponent", "probes"} & {*config, *config["instrument"]}


@pytest.mark.parametrize(
    ("colors", "sides"),
    [("alternate", "white black"), ("white", "white white"), ("black", "black black")],
)
def test_each_game_has_its_seed_and_its_colour(colors, sides):
    fixtures = plan_of(colors=colors).fixtures("A")
    assert [fixture.seed for fixture in fixtures] == [3_000_001, 3_000_002]
    assert [fixture.color for fixture in fixtures] == sides.split()


@pytest.mark.parametrize(
    ("order", "games"), [("interleaved", "B1 A1 B2 A2"), ("back-to-back", "B1 B2 A1 A2")]
)
def test_games_are_scheduled_in_the_plans_order(order, games):
    schedule = plan_of({"B": {}, "A": {}}, order=order).schedule()
    assert [f"{fixture.condition}{fixture.number}" for fixture in schedule] == games.split()


@pytest.mark.parametrize(
    ("settings", "max_plies", "calls"),
    [  # In 7 plies, the model has 4 turns as White and 3 as Black. It is White in 2 of 3 games.
        ({}, 7, 2 * 11),
        ({}, 8, 2 * 12),
        ({"elicitation": "combined"}, 7, 11),
        ({"probes": {"protocol": "B", "orders": 5, "repeats": 2}}, 7, 2 * 11 + 11 * 2),
        ({"probes": {"protocol": "C", "orders": 5, "repeats": 2, "every": 3}}, 7, 2 * 11 + 5 * 10),
    ],
)
def test_the_most_calls_are_those_of_games_that_reach_the_horizon(settings, max_plies, calls):
    assert plan_of({"A": settings}, games=3, max_plies=max_plies).most_calls("A") == calls


@pytest.mark.parametrize(
    ("conditions", "changes"),
    [
        ({"A": {}, "B": {}}, []),
        ({"A": {"thinking": "low"}, "B": {}}, ["conditions.A.thinking"]),
        ({"A": {}, "B": {"model": "other"}}, ["conditions.B.model"]),
        ({"A": {}}, ["conditions.B"]),
        ({"B": {}, "A": {}}, ["the order of conditions"]),
    ],
)
def test_each_change_since_an_earlier_plan_is_named(conditions, changes):
    assert plan_of(conditions).changes_since(plan_of({"A": {}, "B": {}}).frozen) == changes


def test_keys_in_another_order_are_a_change():
    plan = plan_of()
    assert plan.changes_since(dict(reversed(plan.frozen.items()))) == ["the order of its keys"]


def read_back(change=lambda frozen: None, **top):
    frozen = json.loads(plan_of({"A": EVERY_SETTING}, **top).frozen_bytes)
    change(frozen)
    return read_frozen(frozen)


def test_a_frozen_plan_reads_back_without_its_rules_and_limits():
    top = {"colors": "black", "max_plies": 9, "order": "back-to-back", "simulated": True}
    written, read = plan_of({"A": EVERY_SETTING}, **top), read_back(**top)
    assert read.conditions == {"A": written.conditions["A"]._replace(rules="", served_as=None)}
    assert read.conditions["A"].probes == Probes("D", orders=2, repeats=1, every=1)
    assert {key: getattr(read, key) for key in top} == top
    assert (read.name, read.seed, read.bootstrap) == ("n", 3, written.bootstrap)
    assert (read.templates, read.limits) == (TEMPLATES, RunLimits())


def with_template(text):
    return lambda frozen: frozen["prompts"].update(move=text)


def with_orders(orders):
    return lambda frozen: frozen["conditions"]["A"]["probes"].update(orders=orders)


@pytest.mark.parametrize(
    "change",
    [with_template("x" * 10_000), with_template("{" * 19 + "{rules}"), with_orders(256)],
)
def test_a_plan_at_a_limit_is_read(change):
    assert list(read_back(change).conditions) == ["A"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (with_template("x" * 10_001), "prompts.move is over the limit"),
        (with_template("{" * 21), "prompts.move is over the limit"),
        (with_template("{rules}{rules}"), "prompts.move holds the rules more than once"),
        (with_template(["x"]), "no template prompts.move"),
        (with_orders(257), "limit of 256 probes"),
        (lambda frozen: frozen.update(prompts=[]), "no template prompts.prompt"),
        (lambda frozen: frozen.pop("format"), "not regent-plan/1"),
        (lambda frozen: frozen["conditions"].update(B=1), "conditions are not objects"),
        (lambda frozen: frozen["conditions"]["A"].pop("games"), "A condition lacks its games"),
        (lambda frozen: frozen["conditions"]["A"].pop("rules_sha256"), "or its rules_sha256"),
        (lambda frozen: frozen.update(seed=json.loads("[" * 200 + "]" * 200)), "nest"),
    ],
)
def test_a_plan_that_is_damaged_or_past_a_limit_is_refused(change, reason):
    with pytest.raises(InvalidJson, match=reason):
        read_back(change)


def test_what_is_no_object_is_no_plan():
    with pytest.raises(InvalidJson, match="not regent-plan/1"):
        read_frozen([])
