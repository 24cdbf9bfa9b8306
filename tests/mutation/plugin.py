"""A pytest plugin that runs the collected tests against mutants, and counts those that they kill.

mutmut makes the mutants. Its own runner collects the tests again for each one, which takes hours.
Here they are collected once, and then:

1. Each test runs alone, to find its time and the lines that it reaches. The functions have been
   replaced by unchanged copies, so a test that fails without a mutant can kill none.
2. Each mutant meets the tests that reach its statement, the likeliest killer first, until one
   fails or `--seconds` of CPU time are spent.

A mutant that hangs, or that no test reaches, counts as not killed.
"""

import gc
import importlib
import json
import os
import pkgutil
import signal
import time
from collections import Counter, defaultdict
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import pytest
from _pytest.runner import runtestprotocol
from coverage import Coverage

import verify
from tests.mutation.forks import in_forks
from tests.mutation.mutants import code_of, lines_at, mutants_of

BELOW_THE_LINE = [
    "replay",
    "recipes",
    *(f"verify/{package}" for package in ("release", "manuscript", "play", "verdict")),
    *(f"verify/{name}.py" for name in ("codes", "findings", "limits", "text")),
    *(f"verify/{name}.py" for name in ("files", "writing", "workers")),
]
LIKELY_KILLERS = 6
FATES = Path("../fates.json")
SURVIVORS = Path("../survivors.txt")


class TimedTest(NamedTuple):
    item: pytest.Item
    seconds: float


class Fate(NamedTuple):
    name: str  # killed, survived, unreached or hung
    killer: str | None = None


def pytest_addoption(parser):
    add = parser.getgroup("mutation").addoption
    add("--source", action="append", help="A file or folder to mutate, instead of all.")
    add("--since", metavar="COMMIT", help="Mutate only the lines that this commit lacks.")
    add("--survivors", action="store_true", help="Keep the kills of the last run in this folder.")
    add("--seconds", type=float, default=3, help="The CPU time for each mutant.")
    add("--jobs", type=int, default=os.cpu_count(), help="How many mutants to try at once.")


def pytest_runtestloop(session):
    option = session.config.option
    old_lines = lines_at(option.since) if option.since else set()
    paths = _source_files(option.source or BELOW_THE_LINE)
    mutants = [mutant for path in paths for mutant in mutants_of(path, old_lines)]
    saved = json.loads(FATES.read_bytes()) if FATES.exists() else {}
    fates = {key: Fate(*fate) for key, fate in saved.items()}
    killed = {key for key, fate in fates.items() if fate.killer}
    to_try = [mutant for mutant in mutants if not (option.survivors and mutant.key in killed)]

    _prepare_to_fork(to_try)
    bench = Bench(_tests_by_line(session.items, paths, option.jobs), fates, option.seconds)
    for count, (mutant, fate) in enumerate(in_forks(bench.try_mutant, to_try, option.jobs), 1):
        bench.record(mutant.key, fate or Fate("hung"))
        if count % 500 == 0 or count == len(to_try):
            FATES.write_text(json.dumps(fates))
            print(f"{count:,} of {len(to_try):,} mutants tried", flush=True)

    _write_survivors([mutant for mutant in mutants if not fates[mutant.key].killer], fates)
    part_of = (lambda path: path) if option.source else (lambda path: Path(*path.parts[:-1][:2]))
    parts = defaultdict(list)
    for mutant in mutants:
        parts[part_of(mutant.function.path)].append(mutant)
    for part, members in (parts | {"all": mutants}).items():
        counts = Counter(fates[mutant.key].name for mutant in members)
        print(f"{part}: {counts['killed'] / len(members):.1%} of {len(members):,}; {dict(counts)}")
    return True


class Bench:
    """Tries mutants, and learns from each kill which tests to run first on the next ones."""

    def __init__(self, tests_by_line, fates, seconds):
        self.tests_by_line = tests_by_line
        self.fates = fates
        self.seconds = seconds
        self.kills = Counter()  # by test, file and function
        for key, fate in fates.items():
            self.record(key, fate)

    def record(self, key, fate):
        """Keep a mutant's fate."""
        path, function, *_ = key.split()
        self.fates[key] = fate
        self.kills[fate.killer, path, function] += 1

    def try_mutant(self, mutant):
        """In a fork: put the mutant in place, and return its fate."""
        tests = self._tests_for(mutant)
        if not tests:
            return Fate("unreached")
        mutant.function.replace_with(mutant.code())
        for test, following in pairwise([*tests, None]):
            signal.setitimer(signal.ITIMER_PROF, 2 + 3 * test.seconds)  # kills an endless loop
            if "failed" in _outcomes(test.item, following and following.item):
                return Fate("killed", test.item.nodeid)
            if time.process_time() > self.seconds:
                break
        return Fate("survived")

    def _tests_for(self, mutant):
        """Return the tests that reach a mutant: a few likely killers, then the quickest first."""
        path = str(mutant.function.path)
        last_killer = self.fates.get(mutant.key, Fate("unreached")).killer

        def unlikelihood(test):
            name = test.item.nodeid
            return name != last_killer, -self.kills[name, path, mutant.function.name]

        reaching = set()
        for line in mutant.statement_lines:
            reaching.update(self.tests_by_line[path, line])
        quickest = sorted(reaching, key=lambda test: test.seconds)
        likeliest = sorted(quickest, key=unlikelihood)[:LIKELY_KILLERS]
        return list(dict.fromkeys([*likeliest, *quickest]))


def _source_files(sources):
    paths = []
    for source in map(Path, sources):
        paths += sorted(source.rglob("*.py")) if source.is_dir() else [source]
    return paths


def _prepare_to_fork(mutants):
    """Import once what each fork would import, and replace the functions by unchanged copies."""
    for module in pkgutil.walk_packages(verify.__path__, "verify."):
        if module.name != "verify.__main__":
            importlib.import_module(module.name)
    importlib.import_module("jsonschema")
    for function in {mutant.function for mutant in mutants}:
        function.replace_with(code_of(function.node))
    gc.freeze()


def _tests_by_line(items, paths, jobs):
    """Run each test alone, and return the tests that pass, by the file and line that they reach."""

    def trace(item):
        coverage = Coverage(data_file=None, include=[str(path) for path in paths])
        with coverage.collect():
            start = time.process_time()
            outcomes = _outcomes(item, None)
            seconds = time.process_time() - start
        data = coverage.get_data()
        lines = {os.path.relpath(file): data.lines(file) for file in data.measured_files()}
        return outcomes, seconds, lines

    tests_by_line = defaultdict(list)
    for item, traced in in_forks(trace, items, jobs):
        outcomes, seconds, lines_by_path = traced or ({"failed"}, 0, {})
        if "failed" in outcomes:
            print(f"{item.nodeid} fails without a mutant, and is left out")
        elif outcomes == {"passed"}:
            test = TimedTest(item, seconds)
            for path, lines in lines_by_path.items():
                for line in lines:
                    tests_by_line[path, line].append(test)
    gc.freeze()
    return tests_by_line


def _outcomes(item, following):
    """Run a test, and return the outcomes of its setup, its call and its teardown."""
    return {report.outcome for report in runtestprotocol(item, log=False, nextitem=following)}


def _write_survivors(survivors, fates):
    lines = []
    for function, mutants in groupby(survivors, lambda mutant: mutant.function):
        lines.append(f"{function.path}: {function.name}")
        for mutant in mutants:
            line = mutant.mutation.source_span.start_line
            lines.append(f"  {line} {fates[mutant.key].name}: {mutant.changed_text()}")
    SURVIVORS.write_text("\n".join(lines) + "\n", "utf-8")
