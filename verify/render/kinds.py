"""A few plain words for each code, and the stage of the check that it is reported under.

The summary lines, the page's verdict and the statement use these where there is no room for whole
messages. In a phrase, `{n}` is how many there are, and `{s}` is the plural ending.
"""

from collections.abc import Sequence

from verify.findings import Finding, by_code

PHRASES = {
    "files": {
        "file-missing": "{n} missing file{s}",
        "file-unlisted": "{n} file{s} with no listed hash",
        "digest-mismatch": "{n} file{s} with another hash than expected",
        "file-unreadable": "{n} unreadable file{s}",
        "unread-file": "{n} file{s} of games or results left unread",
        "key-ignored": "{n} misspelt key{s} left unread",
        "file-ignored": "unlisted files that were ignored",
        "signature-unchecked": "a signature that the kit does not check",
        "version-unnamed": "a source that names no version",
        "cached-copy": "an earlier download, which may be out of date",
        "record-has-more": "other files beside the release",
        "release-in-folder": "other files beside the release's folder",
        "fragment-ignored": "a part of the link that was ignored",
        "not-served": "{n} file{s} that the server did not send",
        "log-unnamed": "{n} possible log{s} of no condition",
        "claims-misnamed": "{n} file{s} named almost claims.csv",
        "cause-failed": "a failed search for causes",
    },
    "games": {
        "schema": "{n} invalid line{s} in the logs",
        "duplicate-game": "{n} game{s} with another game's name",
        "ply-sequence": "{n} game{s} with misnumbered turns",
        "illegal-shift": "{n} Crown Shift{s} that the rules forbid",
        "illegal-move": "{n} move{s} that the rules forbid",
        "position-mismatch": "{n} logged position{s} that the moves do not lead to",
        "regent-mismatch": "{n} game{s} with the Regent logged on a wrong square",
        "result-mismatch": "{n} logged result{s} that the moves do not give",
        "logs-unpublished": "unpublished logs",
        "logs-incomplete": "logs that are missing or do not replay",
        "logs-empty": "logs with no game",
        "copied-games": "games that look copied",
        "repeated-game": "games that repeat others",
        "game-repeated": "{n} game{s} that an earlier one matches",
        "cut-games": "{n} condition{s} with games stopped early",
        "played-past-draw": "{n} condition{s} with games won after an automatic draw",
        "substituted-moves": "{n} condition{s} where unusable moves were replaced",
        "likely-conversion": "errors that probably come from converting the logs",
    },
    "design": {
        "game-count": "{n} condition{s} with more or fewer games than declared",
        "color-balance": "{n} condition{s} with other colours than declared",
        "seed-schedule": "other random seeds than declared",
        "config-mismatch": "games played with other settings than declared",
        "revision-mismatch": "games that record another plan or software version",
        "rules-digest": "another rules document than the games record",
        "design-mismatch": "logs of another study than described",
        "design-differs": "logs of another study than described",
        "served-model": "answers from another model than the named one",
        "design-unstated": "a model or move limit that the release does not state",
        "games-undeclared": "{n} condition{s} with no declared number of games",
        "map-proposed": "conditions that may have other names",
    },
    "beliefs": {
        "belief-missing": "{n} missing belief{s} of the model's",
        "belief-status": "{n} belief{s} wrongly logged as usable or unusable",
        "belief-content": "{n} belief{s} logged otherwise than the model replied",
        "unread-text": "replies with beliefs that were not scored",
        "beliefs-skipped": "turns with no logged belief",
        "few-beliefs": "{n} condition{s} where most beliefs cannot be scored",
    },
    "rerun": {
        "call-mismatch": "{n} game{s} at odds with the model's logged replies",
        "opponent-mismatch": "{n} game{s} with opposing moves that the seed does not give",
        "calls-unchecked": "games without their logged calls or plan",
        "opponent-not-rerun": "games that cannot be played again from a seed",
    },
    "opponent": {
        "opponent-policy": "{n} turn{s} where the opponent broke its published policy",
        "opponent-misspelt": "an opponent whose name looks misspelt",
        "opponent-rate": "an opponent that shifts at unlikely rates",
        "shared-seed": "games that share a seed",
    },
    "numbers": {
        "claim-invalid": "{n} listed number{s} that the kit cannot interpret",
        "claim-mismatch": "{n} printed number{s} that the logs do not give",
        "cells-unchecked": "numbers that could not be compared",
        "nothing-compared": "no number compared with the logs",
        "misnamed-cell": "{n} number{s} named as something else",
        "ruled-out-default": "a way of scoring that the paper rules out",
        "open-reading": "results that depend on a point that the paper leaves open",
        "ruled-out-reading": "numbers scored in a way that the paper rules out",
        "weak-claim": "{n} number{s} too vague to show much",
        "mostly-stated": "a list of numbers that mostly cannot be recomputed",
        "unclaimed-condition": "{n} condition{s} with no reported number",
        "replaced-claim": "{n} number{s} replaced by a later list",
        "no-seed": "intervals checked only to within resampling noise",
        "label-rests-on-seed": "{n} borderline result{s} that another resampling could change",
        "few-games": "{n} result{s} based on fewer than 20 games",
        "printed-zero": "{n} small value{s} printed as zero",
        "few-decimals": "{n} number{s} with fewer decimals than usual",
        "mapping-uncertain": "{n} possible mistake{s} in rows marked uncertain",
    },
    "cross-checks": {
        "claim-inconsistent": "{n} contradiction{s} among the printed numbers",
        "relations-cut-short": "more cross-checks than the kit makes",
    },
    "conclusions": {
        "conclusion-invalid": "{n} conclusion{s} that the kit cannot interpret",
        "conclusion-fails": "{n} conclusion{s} that the numbers contradict",
        "conclusions-unchecked": "conclusions that could not be tested on the logs",
        "conclusions-unread": "a file of conclusions left unread",
    },
    "manuscript": {
        "manuscript-unread": "parts of the manuscript that could not be read",
        "claim-not-in-manuscript": "{n} number{s} that the manuscript does not print",
        "sign-differs": "{n} number{s} also printed with the opposite sign",
        "number-not-claimed": "numbers in the manuscript that were not put up for checking",
    },
}

STAGE_OF = {code: stage for stage, phrases in PHRASES.items() for code in phrases}


def describe_kind(code: str, times: int) -> str:
    """Say in a few words what so many errors or warnings of one code are."""
    return PHRASES[STAGE_OF[code]][code].format(n=f"{times:,}", s="" if times == 1 else "s")


def describe_kinds(findings: Sequence[Finding]) -> list[str]:
    """Return a few words for each code among the findings."""
    return [describe_kind(code, len(group)) for code, group in by_code(findings).items()]
