"""Finds the plan of each condition that `run` played, and checks the release's design against it.

A condition's plan is the file whose SHA-256 its games log as `revisions.plan`. That file can have
any name, so that several runs can be joined in one release.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from recipes.observed.settings import is_same
from verify.files import Unreadable, read_bytes, sha256_of
from verify.findings import Finding, Stage
from verify.limits import MIB, format_size
from verify.play.frozen import PLAN_FORMAT, read_frozen
from verify.play.plan import PLAN, Plan
from verify.play.questions import RULES
from verify.release.design import DESIGN, ConditionDesign, is_played_by_kit, rules_digest
from verify.release.opened import Release
from verify.release.validation import ONE_VALUE_A_KEY, InvalidJson, decode_exactly
from verify.text import quote
from verify.verdict.logs import Logs
from verify.verdict.request import Request
from verify.verdict.roster import contradicts, describe_changes

_LARGEST_PLAN = 4 * MIB
_LARGEST_RULES = MIB  # Every prompt holds the document, and is hashed.


@dataclass(frozen=True)
class Plans(Stage):
    """For each condition that names a plan, either a plan to play or the reason for none."""

    playable: Mapping[str, Plan] = field(default_factory=dict)  # each with its rules document
    obstacles: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, str] = field(default_factory=dict)  # that hold the playable plans


class _NoPlan(Exception):
    """A condition's games cannot be played from its plan. The message says why."""


def find_plans(release: Release, logs: Logs, request: Request) -> Plans:
    """Find the plan of each condition that has one, and compare each plan with the release."""
    files = _PlanFiles(release)
    playable, obstacles, plan_files, findings = {}, {}, {}, []
    used: dict[str, Plan] = {}  # by file
    for name in logs.totals:
        revisions, config = logs.totals[name].revisions, logs.conditions[name].config
        digest = revisions.get("plan")
        file = files.with_digest(digest)
        if not is_played_by_kit(revisions):
            # Another harness may play a plan in its own way, so this is a gap and no finding.
            is_named = files.is_plan_of(file, name) or files.is_plan_of(PLAN, name)
            if is_named or files.fits(name, config):
                obstacles[name] = "they have a plan of the kit's, but name another harness"
            continue
        if digest is None and not files.is_plan_of(PLAN, name):
            if files.fits(name, config):
                obstacles[name] = "they have a plan of the kit's, but log no `revisions.plan`"
            continue
        if file is None:
            obstacles[name] = "the release has no file with the SHA-256 of the plan"
            if PLAN in release.folder.files:
                findings.append(_wrong_digest(name, digest))
            continue
        try:
            plan = used[file] = files.read(file)
            findings += _mismatch(name, file, list(_against_games(plan, name, revisions)))
            playable[name] = _with_rules(plan, release, name)
            plan_files[name] = file
        except _NoPlan as reason:
            obstacles[name] = str(reason)
    for file, plan in used.items():
        findings += _compare_design(plan, file, release, logs, request)
    return Plans(playable, obstacles, plan_files, findings=tuple(findings))


class _PlanFiles:
    """The files of a release that may be plans. Each is hashed and parsed at most once."""

    def __init__(self, release: Release) -> None:
        self._paths, self._named = release.folder.files, release.design.files
        self._plans: dict[str, Plan | str] = {}  # or why the file is no plan

    def with_digest(self, digest: object) -> str | None:
        """Return the file that has this SHA-256, if there is one."""
        return self._by_digest.get(digest.lower()) if isinstance(digest, str) else None

    def is_plan_of(self, file: str | None, condition: str) -> bool:
        """Tell whether a file is a plan that has a condition of this name."""
        with suppress(_NoPlan):
            if file is not None and file in self._paths:
                return condition in self.read(file).conditions
        return False

    def fits(self, condition: str, config: Mapping[str, Any]) -> bool:
        """Tell whether a plan under any file name gives this condition this very `config`."""
        plans = self._by_condition.get(condition, ())
        return any(is_same(plan.config(condition), config) for plan in plans)

    def read(self, file: str) -> Plan:
        """Return the plan in a file, or raise `_NoPlan`."""
        if file not in self._plans:
            try:
                if self._paths[file].stat().st_size > _LARGEST_PLAN:
                    raise InvalidJson(f"It is over the limit of {format_size(_LARGEST_PLAN)}.")
                text = read_bytes(self._paths[file]).decode(errors="replace")
                self._plans[file] = read_frozen(decode_exactly(text, ONE_VALUE_A_KEY))
            except (Unreadable, InvalidJson) as error:
                self._plans[file] = f"{file} cannot be read as a plan. {str(error).rstrip('. ')}"
        plan = self._plans[file]
        if isinstance(plan, str):
            raise _NoPlan(plan)
        return plan

    @cached_property
    def _by_digest(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for file in self._candidates():
            with suppress(OSError):
                found.setdefault(sha256_of(self._paths[file]), file)
        return found

    @cached_property
    def _by_condition(self) -> dict[str, list[Plan]]:
        found = defaultdict(list)
        for file in self._candidates():
            with suppress(Unreadable, _NoPlan):
                if PLAN_FORMAT.encode() in read_bytes(self._paths[file]):
                    plan = self.read(file)
                    for condition in plan.conditions:
                        found[condition].append(plan)
        return found

    def _candidates(self) -> Iterator[str]:
        """Yield plan.json, and every other small file that is no log or rules document."""
        for file, path in self._paths.items():
            with suppress(OSError):  # The first stage reports a file that cannot be read.
                is_small = path.stat().st_size <= _LARGEST_PLAN
                if file == PLAN or (is_small and file not in self._named):
                    yield file


def _wrong_digest(name: str, digest: object) -> Finding:
    if digest is None:
        message = f"{PLAN} plans the condition {name}, but its games have no `revisions.plan`."
    else:
        message = (
            f"The games of {name} name the plan {quote(digest)}. That is not the SHA-256 of "
            f"{PLAN}, or of any other file."
        )
    return Finding("revision-mismatch", message, PLAN, condition=name)


def _with_rules(plan: Plan, release: Release, name: str) -> Plan:
    """Return the plan for one condition, with the rules document that its prompts carried."""
    if name not in plan.conditions:
        raise _NoPlan("the plan has no such condition")
    condition = plan.conditions[name]
    documents = [RULES.encode()]
    path = release.folder.files.get(release.design.conditions[name].rules or "")
    with suppress(Unreadable, OSError):
        if path and path.stat().st_size <= _LARGEST_RULES:
            documents.append(read_bytes(path).replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
    for document in documents:
        if rules_digest(document) == condition.rules_sha256:
            # A reply's schema is not logged, so it need not be built.
            played = condition._replace(rules=document.decode(errors="replace"), constrained=False)
            return replace(plan, conditions={name: played})
    limit = format_size(_LARGEST_RULES)
    raise _NoPlan(f"the plan's rules document is missing, or is over the limit of {limit}")


def _against_games(plan: Plan, name: str, revisions: Mapping[str, Any]) -> Iterator[str]:
    if name not in plan.conditions:
        yield "The plan has no condition of that name."
    elif str(revisions.get("rules")).lower() != plan.conditions[name].rules_sha256:
        yield "Its games name another rules document than the plan does."


def _compare_design(
    plan: Plan, file: str, release: Release, logs: Logs, request: Request
) -> Iterator[Finding]:
    design = release.design
    if plan.simulated and not design.simulated:
        message = f"{file} says that the study is simulated, but {DESIGN} does not."
        yield Finding("design-mismatch", message, DESIGN)
    for name in filter(request.wants, plan.conditions):
        if name not in design.conditions:
            faults = [f"{DESIGN} leaves it out. To withhold its games, declare it with no `logs`."]
        else:
            faults = list(_against_declared(plan, design.conditions[name]))
            if name in logs.totals and request.only_lines is None:
                faults += _against_logged(plan, design.conditions[name], logs)
        yield from _mismatch(name, file, faults)


def _mismatch(name: str, file: str, faults: list[str]) -> Iterator[Finding]:
    if faults:
        message = f"The condition {name} differs from its plan, {file}. {' '.join(faults)}"
        yield Finding("design-mismatch", message, DESIGN, condition=name)


def _against_declared(plan: Plan, declared: ConditionDesign) -> Iterator[str]:
    """Compare what release.json declares. The replay has checked the games against that."""
    planned = plan.conditions[declared.name]
    settings = {
        "games": (declared.games, planned.games),
        "model_white": (declared.model_white, _white_games(plan, planned.games)),
        "max_plies": (declared.max_plies, plan.max_plies),
        "opponent": (declared.opponent, planned.opponent),
    }
    for key, (stated, wanted) in settings.items():
        if stated is not None and stated != wanted:
            yield f"Its `{key}` is {quote(stated)}, not {quote(wanted)}."
    if declared.seeds is not None and not _are_planned(declared.seeds, plan, declared.name):
        yield "Its `seeds` are not the planned ones."
    if declared.config is not None:
        yield from _against_config(plan, declared.name, declared.config)
    if declared.status == "confirmatory" and planned.status != "confirmatory":
        yield f"It is declared as confirmatory, but was planned as {planned.status}."


def _against_logged(plan: Plan, declared: ConditionDesign, logs: Logs) -> Iterator[str]:
    """Compare the games themselves, in what release.json does not declare."""
    name = declared.name
    totals, logged, planned = logs.totals[name], logs.conditions[name], plan.conditions[name]
    games = totals.counts["games"]
    must_compare_seeds = declared.seeds is None and totals.unread == 0
    if declared.games is None and contradicts(planned.games, games, totals.unread):
        yield f"The logs hold {games:,} of its games, not {planned.games:,}."
    elif must_compare_seeds and not _are_planned(logged.seeds, plan, name):
        yield "The seeds of its games are not the planned ones."
    if declared.config is None and games:
        yield from _against_config(plan, name, logged.config)


def _against_config(plan: Plan, name: str, config: Mapping[str, Any]) -> Iterator[str]:
    changes = describe_changes(config, plan.config(name))
    if changes:
        yield f"In its `config`, {changes}."


def _are_planned(seeds: Collection[int], plan: Plan, name: str) -> bool:
    games = plan.conditions[name].games
    first = plan.fixture(name, 1).seed
    return len(seeds) == games and set(seeds) == set(range(first, first + games))


def _white_games(plan: Plan, games: int) -> int:
    return {"alternate": (games + 1) // 2, "white": games, "black": 0}[plan.colors]
