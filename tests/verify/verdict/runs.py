"""Releases of `run`, to change and check. Most are played without a server, which is quicker."""

import hashlib
import json

import verify
from tests.builders import HEADER, log_of, seal
from tests.models import reply_to
from tests.verify.play.plans import RULES
from verify.play.interview import play_from_calls
from verify.version import VERSION


def answer_well(fixture, question, call):
    reply = {"text": reply_to(question.prompt), "truncated": False, "finish_reason": "stop"}
    return call | reply | {"served_model": "m"}


def logged_game(plan, condition="A", number=1, ask=answer_well):
    """Return a game of a plan, as its log holds it."""
    fixture = plan.fixture(condition, number)
    game = play_from_calls(plan, fixture, [], VERSION, ask).game
    revisions = {"rules": plan.conditions[condition].rules_sha256, "plan": plan.digest}
    return {
        "game": fixture.name,
        "condition": condition,
        "config": plan.config(condition),
        "revisions": revisions | {"harness": f"verify-release {VERSION}"},
        **{key: game[key] for key in ("seed", "model_color", "calls")},
        "plies": [{"ply": ply} | record for ply, record in enumerate(game["plies"], start=1)],
        "result": {key: game[key] for key in ("termination", "winner")},
    }


class Run:
    """The release of a plan. `check` writes and seals its `design` and `games` as they are then."""

    def __init__(self, plan, folder):
        self.folder, self.games, self.conditions = folder, {}, {}
        self.design = {"format": "regent-release/1", "name": "run", "simulated": plan.simulated}
        self.design["conditions"] = self.conditions
        (folder / "games").mkdir(parents=True)
        (folder / "rules").mkdir()
        self.add(plan, "plan.json")

    def add(self, plan, file):
        """Play a plan's games, and keep the plan under this name."""
        (self.folder / file).write_bytes(plan.frozen_bytes)
        for name, planned in plan.conditions.items():
            games = [logged_game(plan, name, number + 1) for number in range(planned.games)]
            (self.folder / f"rules/{name}.md").write_bytes(RULES.encode())
            self.games[name] = games
            self.conditions[name] = {
                "logs": [f"games/{name}.jsonl"],
                "rules": f"rules/{name}.md",
                "status": planned.status,
                "games": len(games),
                "model_white": sum(game["model_color"] == "white" for game in games),
                "seeds": [game["seed"] for game in games],
                "max_plies": plan.max_plies,
                "opponent": planned.opponent,
                "config": plan.config(name),
                "revisions": dict(games[0]["revisions"]),
            }

    def embed(self, key, change):
        """Change `config` or `revisions` in every game and condition alike."""
        for name, condition in self.conditions.items():
            for holder in (condition, *self.games[name]):
                change(holder[key])

    def replan(self, change):
        """Change plan.json, and name its new digest everywhere."""
        plan = json.loads((self.folder / "plan.json").read_bytes())
        change(plan)
        self.replace_plan(json.dumps(plan).encode())

    def replace_plan(self, content):
        (self.folder / "plan.json").write_bytes(content)
        digest = hashlib.sha256(content).hexdigest()
        self.embed("revisions", lambda revisions: revisions.update(plan=digest))

    def write(self):
        (self.folder / "release.json").write_text(json.dumps(self.design))
        (self.folder / "claims.csv").write_text(f"{HEADER}n,games,A,,games,{len(self.games['A'])}")
        for name, games in self.games.items():
            (self.folder / f"games/{name}.jsonl").write_bytes(log_of(games))
        return seal(self.folder)

    def check(self, **options):
        return verify.check(self.write(), **options)
