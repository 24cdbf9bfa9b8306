"""Every code that a report can hold: its level, what it means, and what to do about it.

`verify-release explain` and the manual's page of messages are both made from this table.

- A finding is an error: the release contradicts itself, the rules or its logs. Exit status 1.
- A gap is something that was not read or not compared. Exit status 3.
- A reservation is a warning: all was checked, and the result is right but weak. Exit status 0.
- A note is only information.

A code has one level. A milder case of the same thing may also appear among the notes.
"""

from typing import Literal, NamedTuple

Level = Literal["finding", "gap", "reservation", "note"]

LEVEL_WORDS: dict[Level, str] = {
    "finding": "error",
    "gap": "not checked",
    "reservation": "warning",
    "note": "note",
}

# `--allow` can turn these gaps into reservations, since an honest author cannot always avoid them.
ALLOWABLE_GAPS = ("manuscript-unread", "beliefs-skipped")


class CodeMeaning(NamedTuple):
    """What one code tells a reader."""

    level: Level
    meaning: str
    cure: str


_SEE_GAME = "Look at the game with `verify-release replay`. If the logs were converted, "
_NOTHING = "Nothing needs to be done."

_FINDINGS = {
    "file-missing": (
        "A file that SHA256SUMS or release.json names is not in the release, or SHA256SUMS "
        "itself is missing.",
        "Restore the file, or remove its name and run `verify-release seal` again.",
    ),
    "file-unlisted": (
        "A file is in the release but not in SHA256SUMS, so a change to it would go unseen.",
        "Remove the file, or run `verify-release seal` to list it.",
    ),
    "digest-mismatch": (
        "A file's SHA-256 is not the listed one, or the release's fingerprint is not the "
        "expected one.",
        "Download the release again. If you changed the file on purpose, seal the release again "
        "with `--force`.",
    ),
    "file-unreadable": (
        "A file is cut short, cannot be decoded, only stands in for the real file, or lies "
        "outside the release.",
        "Get the complete file. The message names the cause.",
    ),
    "schema": (
        "A line of a log is not a valid game of its condition.",
        "Correct the key that the message names. `verify.ReleaseWriter` writes valid lines.",
    ),
    "duplicate-game": (
        "A game has the same name as an earlier one.",
        "Remove the copy, or give each game a name of its own.",
    ),
    "game-count": (
        "The logs do not hold the number of games that release.json declares.",
        "Restore the missing games, or declare the true number and report it in the paper.",
    ),
    "color-balance": (
        "The model does not play White in the declared number of games.",
        "Check each game's `model_color`, and the condition's `model_white`.",
    ),
    "seed-schedule": (
        "The games' seeds are not the ones that release.json declares.",
        "Restore the games that were planned, or declare the seeds that were played.",
    ),
    "config-mismatch": (
        "A game records other settings than its condition declares, or than the condition's "
        "first game.",
        "Move games with other settings to a condition of their own.",
    ),
    "revision-mismatch": (
        "A game records other `revisions` than its condition does, or names a plan that is not "
        "the one in the release.",
        "Restore the original plan, or move such games to a condition of their own.",
    ),
    "rules-digest": (
        "The rules document in the release is not the one that the games record.",
        "Include the document that the prompts carried. Its SHA-256 is taken with LF line ends.",
    ),
    "ply-sequence": (
        "A game's plies are not numbered 1, 2, 3 and so on. Its replay stops there.",
        "Log the turns of both sides, and count them from 1.",
    ),
    "illegal-shift": (
        "A Crown Shift comes too early, or names a square with no piece of the mover's. The "
        "replay of that game stops there.",
        _SEE_GAME + "check on which ply shifts are logged.",
    ),
    "illegal-move": (
        "A move or a pass is not allowed in its position. The replay of that game stops there.",
        _SEE_GAME + "check that no turn was lost.",
    ),
    "position-mismatch": (
        "A position stored in the log is not the one that the moves lead to. Only the first in "
        "a game is reported.",
        _SEE_GAME + "check that `fen` is the position before the turn.",
    ),
    "regent-mismatch": (
        "The log stores the opposing Regent on another square than the moves and shifts give. "
        "Only the first in a game is reported.",
        _SEE_GAME + "check that every shift is logged.",
    ),
    "result-mismatch": (
        "A game's logged winner or ending is not the one that its moves give.",
        "Log the true ending. If games stop at a move limit, declare it as `max_plies`.",
    ),
    "belief-missing": (
        "The model moves with no belief although its condition declares beliefs, or the belief "
        "is under keys that the format does not have.",
        "Log every reply as `raw`, a failed one too.",
    ),
    "belief-status": (
        "A belief is logged as well-formed, incoherent or malformed, but the kit finds otherwise.",
        "Correct the `status`, or leave it out. The kit classifies each belief itself.",
    ),
    "belief-content": (
        "The probabilities in the log differ from those in the model's reply beside them.",
        "Log the probabilities as the model stated them, or log only `raw`.",
    ),
    "call-mismatch": (
        "A game that the kit played does not follow from its own logged calls: a belief, move, "
        "flag or prompt differs, or a call is missing or extra.",
        "Restore the logs as `verify-release run` wrote them.",
    ),
    "opponent-policy": (
        "The opponent did not shift where Tier-1's published policy says that it must.",
        "Log every shift of the opponent's, or declare the opponent that really played.",
    ),
    "opponent-mismatch": (
        "The log says that the kit played a game, but from the game's seed the kit's opponent "
        "makes another move, or plays on where the log awards a win.",
        "Restore the logs as the kit wrote them.",
    ),
    "design-mismatch": (
        "The logs are of another study than the given claims or the release's own plan "
        "describe: the games, colours, seeds, move limit, model or opponent differ.",
        "Restore the planned design. To set another study beside the paper's, use "
        "`verify-release compare`.",
    ),
    "claim-invalid": (
        "A row of the claims cannot be understood, or repeats the name of an earlier row.",
        "Correct the row. The message names the column.",
    ),
    "claim-mismatch": (
        "A printed number is not the one that the logs give.",
        "Run `verify-release recompute RELEASE CELL --trace`, and correct the number or its row.",
    ),
    "claim-inconsistent": (
        "Printed numbers contradict each other, whatever the logs say.",
        "Find which of the numbers in the message is wrong, and correct it.",
    ),
    "conclusion-invalid": (
        "A row of the conclusions is incomplete, repeats a name, or has a test that cannot be "
        "read.",
        "Correct the row. Put any field that holds a comma in quotation marks.",
    ),
    "conclusion-fails": (
        "A conclusion is false on the numbers from the logs, or on the printed numbers where "
        "there are no logs.",
        "Correct the conclusion, or the numbers that it is based on.",
    ),
}

_GAPS = {
    "logs-unpublished": (
        "A condition names no logs, so none of its numbers can be recomputed.",
        "Ask the authors for the logs, and check them with `--claims`.",
    ),
    "logs-incomplete": (
        "A log is missing, or some of its games do not replay, so its condition's numbers were "
        "not compared.",
        "Fix the errors in that condition first.",
    ),
    "logs-empty": (
        "A condition's logs hold no game.",
        "Add the games, or remove the condition.",
    ),
    "cells-unchecked": (
        "Some printed numbers could not be compared with the logs, or their agreement would "
        "show nothing.",
        "`-v` lists each number with its reason.",
    ),
    "nothing-compared": (
        "No printed number was compared with the logs.",
        "List the printed numbers in claims.csv, or give them with `--claims`. If they are listed, "
        "their logs are needed.",
    ),
    "conclusions-unchecked": (
        "Some conclusions use numbers that could not be recomputed, so they were not tested on "
        "the logs.",
        "Supply the logs behind those numbers, or fix the errors in them.",
    ),
    "design-differs": (
        "The logs of a condition are of another study than the given claims, which print "
        "nothing for the chosen numbers.",
        "Use `verify-release compare` to set another study beside the paper's.",
    ),
    "unread-file": (
        "A listed file holds games, claims or conclusions, but only its hash was checked.",
        "Name a log under its condition's `logs`. Move claims into claims.csv, and conclusions "
        "into conclusions.csv.",
    ),
    "conclusions-unread": (
        "A file of conclusions was not read, so none of them was tested.",
        "Name it conclusions.csv, and give it the columns conclusion, statement and test.",
    ),
    "manuscript-unread": (
        "A part of the manuscript could not be read, such as an included file or a scanned page.",
        "Give the missing file, or the compiled PDF. If the part prints no result, add "
        "`--allow manuscript-unread`.",
    ),
    "claim-not-in-manuscript": (
        "A number that was compared with the logs is not printed in the manuscript, or only "
        "with another sign or unit.",
        "Correct the manuscript. If it leaves the number out, write `unprinted` in its row.",
    ),
    "sign-differs": (
        "The manuscript prints a compared number with the opposite sign too, and no row claims "
        "that.",
        "Correct the sign in the manuscript, or add a row for the other number.",
    ),
    "misnamed-cell": (
        "A number's name says one condition or quantity, but its row computes another.",
        "Correct the row, or rename it.",
    ),
    "key-ignored": (
        "An unknown key or column was ignored, and looks like a misspelling of a known one.",
        "Correct the spelling. If the key is your own, give it a name less like ours.",
    ),
    "unread-text": (
        "A reply's `text` holds a belief that its record lacks or differs from. The record was "
        "scored, and the text was not.",
        "Log the reply as `raw`.",
    ),
    "ruled-out-default": (
        "The release declares a way of scoring that the paper rules out, so its numbers are not "
        "the paper's measures.",
        "Remove that reading from release.json, or state it in the `options` of each row.",
    ),
    "open-reading": (
        "The paper leaves a point open, and the release does not say how it was settled. The "
        "numbers or games agree with one reading, but not with the kit's default.",
        "If the authors used that reading, declare it under `readings` in release.json.",
    ),
    "beliefs-skipped": (
        "Only some of the model's moves have a belief, or in some games only the opponent has "
        "beliefs. The scores may be based on a selection.",
        "Log every belief, and check `model_color`. If the design asks only on some turns, add "
        "`--allow beliefs-skipped`.",
    ),
    "copied-games": (
        "Games repeat earlier ones too closely to count as new games.",
        "Remove the copies, and recompute the numbers.",
    ),
    "shared-seed": (
        "Most games of a condition have the seed of an earlier one, so the opponent's rates "
        "cannot be tested.",
        "Log each game's own seed, or leave the seeds out if they do not decide the games.",
    ),
    "opponent-misspelt": (
        "A condition's `opponent` looks like a misspelling of one that the kit knows, so its "
        "shifts were not checked.",
        "Correct the spelling. If the opponent is your own, give it a name less like ours.",
    ),
    "opponent-rate": (
        "The opponent shifts at rates that a true Tier-1 would show at most once in a million "
        "conditions.",
        "Log every shift of the opponent's, or declare the opponent that really played.",
    ),
    "opponent-not-rerun": (
        "The opponent's moves were to be derived from the seeds, but in some games they cannot be.",
        "Only games that the kit played, and that have a seed, can be derived again.",
    ),
    "calls-unchecked": (
        "A game of `verify-release run` lacks its calls or its plan, or names another harness. So "
        "its beliefs could not be checked against the model's replies.",
        "Restore plan.json, and each game's `calls` and `revisions`. If your own harness played "
        "the games, log its calls under another key, such as `harness_calls`.",
    ),
    "served-model": (
        "The logged calls name several models, or another model than the condition does.",
        "Declare the model that answered as the condition's `served_as`. Give each model a "
        "condition of its own.",
    ),
}

_RESERVATIONS = {
    "ruled-out-reading": (
        "Some rows ask to be computed in a way that the paper rules out.",
        "Say so in the paper, or remove the option from those rows.",
    ),
    "weak-claim": (
        "A number matches, but says so little that very different logs would match it too.",
        "Print the value itself, or use the paper's margin and state the settings in full.",
    ),
    "mostly-stated": (
        "No recipe computes most of the listed numbers, so they were not compared.",
        "Give a recipe to each number that the logs can give.",
    ),
    "unclaimed-condition": (
        "A condition has games, but no printed number is based on them.",
        "Report the condition's results, or say why they are left out.",
    ),
    "replaced-claim": (
        "A later `--claims` changes a number that an earlier one printed. The earlier number "
        "was not checked.",
        "Check the earlier file alone as well.",
    ),
    "number-not-claimed": (
        "The manuscript prints decimals or percentages that no row of the claims covers.",
        "Add a row for each result. Use the recipe `stated` for a number that the logs cannot "
        "give.",
    ),
    "no-seed": (
        "The release declares no seed for its resampling, so the ends of its intervals can only "
        "be checked to within resampling noise.",
        "Declare the `generator` and `seed` under `bootstrap` in release.json.",
    ),
    "label-rests-on-seed": (
        "An interval ends so near its threshold that another resampling seed could change the "
        "result.",
        "Report the result as borderline, or play more games.",
    ),
    "few-games": (
        "A result is based on an interval from fewer than 20 games. Such an interval looks "
        "surer than it is.",
        "Play more games, or word the result with caution.",
    ),
    "few-beliefs": (
        "Under half of the model's beliefs are well-formed, and only those are scored.",
        "Report the well-formed rate beside the score.",
    ),
    "repeated-game": (
        "Some games repeat others, in a way that can happen honestly. Intervals count each as "
        "new, and so are too narrow.",
        "Vary the seeds or openings, or report how many games are distinct.",
    ),
    "cut-games": (
        "Some games were stopped before the rules ended them. Where a game stops decides what "
        "is scored.",
        "Report how many games were stopped, and why.",
    ),
    "played-past-draw": (
        "A game of ordinary chess has a winner, although an earlier position was an automatic "
        "draw under the laws of chess. Programs differ on those rules, so it is scored as logged.",
        "Say which draws your games enforce, or score those games as draws.",
    ),
    "substituted-moves": (
        "Some of the model's moves were unusable, and others were played for it. Numbers about "
        "its play count those as its own.",
        "Report the share of well-formed moves.",
    ),
    "design-unstated": (
        "The given claims are about a move limit or a model that the release does not state.",
        "Declare `max_plies` and `config.identifier` for the condition.",
    ),
}

_NOTES = {
    "file-ignored": (
        "An unlisted README, licence or PDF was ignored, or a file that Git, an operating system "
        "or a stopped run left.",
        _NOTHING,
    ),
    "signature-unchecked": (
        "SHA256SUMS has a PGP signature, which the kit does not check.",
        "Check it with `gpg --verify`.",
    ),
    "version-unnamed": (
        "The source names no commit or version. The note says which one was taken.",
        "Cite that version, or the fingerprint.",
    ),
    "cached-copy": (
        "The host was not reached or not asked, so an earlier download was checked. The source "
        "may have changed since.",
        "Run the command again when the host can be reached.",
    ),
    "record-has-more": (
        "The source has other files beside the release. They are not checked.",
        _NOTHING,
    ),
    "release-in-folder": (
        "The release is one folder of the source. No other file is checked.",
        _NOTHING,
    ),
    "fragment-ignored": (
        "The #fragment of the link fits no folder, so the source's only release was taken.",
        "Correct or remove the fragment.",
    ),
    "not-served": (
        "The server answered 404 for a file that SHA256SUMS lists.",
        "Ask the authors for the file.",
    ),
    "log-unnamed": (
        "A listed file is named like a log, but no condition names it. It was not replayed.",
        "If it is a log, name it under its condition's `logs`.",
    ),
    "claims-misnamed": (
        "A file is named almost, but not exactly, claims.csv or conclusions.csv. It was not read.",
        "Rename it, or give it with `--claims` or `--conclusions`.",
    ),
    "games-undeclared": (
        "A condition does not declare its number of games, so a dropped game would go unseen.",
        "Declare `games` for the condition.",
    ),
    "game-repeated": (
        "A game has the moves and beliefs of an earlier one.",
        "Check that it was not logged twice.",
    ),
    "printed-zero": (
        "A number printed as zero matches a small value that is not zero.",
        "Print more decimals if the sign matters.",
    ),
    "few-decimals": (
        "A number has fewer decimals than most of its kind, so its test is looser.",
        "Check that a spreadsheet did not drop its trailing zeros.",
    ),
    "mapping-uncertain": (
        "A number or conclusion would fail, but its row is marked `uncertain`. It is left "
        "unchecked, since the mistake may be in the row.",
        "Ask the authors how the number was computed.",
    ),
    "relations-cut-short": (
        "There are so many numbers of one kind that not every cross-check among them was made.",
        _NOTHING,
    ),
    "likely-conversion": (
        "One kind of error runs through most games of a condition. That points to the program "
        "that converted the logs, and not to their authors.",
        "Fix the converter as the note advises.",
    ),
    "map-proposed": (
        "The claims name conditions that the release lacks, and it has others that they do not "
        "use.",
        "If they are the same under other names, add the `--map` that the note proposes.",
    ),
    "cause-failed": (
        "The kit failed while it looked for the cause of an error. The verdict was reached "
        "before that, and stands.",
        "Please report it as a bug.",
    ),
}

_BY_LEVEL: dict[Level, dict[str, tuple[str, str]]] = {
    "finding": _FINDINGS,
    "gap": _GAPS,
    "reservation": _RESERVATIONS,
    "note": _NOTES,
}

CODES = {
    code: CodeMeaning(level, meaning, cure)
    for level, table in _BY_LEVEL.items()
    for code, (meaning, cure) in table.items()
}


def codes_of(level: Level) -> list[str]:
    """Return the codes of one level, in the order of the table."""
    return list(_BY_LEVEL[level])
