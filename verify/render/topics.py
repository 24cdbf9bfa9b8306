"""What `explain` prints. The manual's pages of messages and words are made from the same tables."""

import re
from collections.abc import Iterator

from recipes.catalogue import RECIPES, find_recipe
from recipes.grammar.fields import Recipe
from recipes.grammar.options import SCORING_READINGS, nearest
from verify.codes import CODES, LEVEL_WORDS, codes_of
from verify.findings import VerifyError
from verify.release.design import READINGS
from verify.render.glossary import GLOSSARY
from verify.render.layout import labelled, paragraphs, wrap
from verify.render.sentences import CELL_WORDS, JUDGEMENT_WORDS, VERDICT_MEANINGS, reading_sentence
from verify.verdict.cells import CellVerdict
from verify.verdict.conclusions import Judgement
from verify.verdict.report import Verdict

VERDICTS: dict[Verdict, str] = {
    "verified": f"{VERDICT_MEANINGS['verified']} There is no error, and nothing that was put "
    "forward went unchecked. It does not show that a model wrote the logs. The exit status is 0.",
    "failed": f"{VERDICT_MEANINGS['failed']} There is at least one error. The exit status is 1.",
    "incomplete": f"{VERDICT_MEANINGS['incomplete']} With `--strict`, a warning is enough. The "
    "exit status is 3.",
}

CELL_VERDICTS: dict[CellVerdict, str] = {
    "match": "The logs give the printed number, to within half a unit of its last place. Or the "
    "printed inequality or word is true.",
    "compatible": "The release declares no seed for its resampling, and the printed end of an "
    "interval is one that some seed could give.",
    "mismatch": "The logs give another value, or none at all.",
    "unchecked": "The number was not compared, or its agreement would show nothing. For example, "
    "its logs are missing or broken, or no printed value is known. `-v` gives the reason.",
    "stated": "The row has the recipe `stated`. It is listed, and never counted as verified.",
    "invalid": "The row cannot be understood. See `claim-invalid`.",
    "unprinted": "The paper prints no value for it. It is computed and shown, and never counted "
    "as compared.",
}

JUDGEMENTS: dict[Judgement, str] = {
    "holds": "The conclusion's test is true, however its numbers were rounded. If it holds only "
    "as printed, that shows only that the paper agrees with itself.",
    "fails": "A part of the conclusion's test is false, however its numbers were rounded.",
    "cannot-tell": "The printed numbers do not settle the conclusion. Some are unknown or too "
    "rounded, or its row is marked `uncertain`.",
}

TOPICS: dict[str, list[str]] = {
    "Words": [entry.word for entries in GLOSSARY.values() for entry in entries],
    "Verdicts": list(VERDICTS),
    "Errors": codes_of("finding"),
    "Not checked": codes_of("gap"),
    "Warnings": codes_of("reservation"),
    "Notes": codes_of("note"),
    "Results for a number": list(CELL_VERDICTS),
    "Results for a conclusion": list(JUDGEMENTS),
    "Recipes": list(RECIPES),
    "Readings": list(READINGS),
}


def list_topics() -> list[str]:
    """Return every topic, by group."""
    groups = (labelled(f"{group}:", ", ".join(names)) for group, names in TOPICS.items())
    return paragraphs(*groups, ["To read about one: verify-release explain TOPIC"])


def topic_names() -> list[str]:
    """Return every name that `explain` knows, in lower case."""
    explained = [name for names, _ in _explanations() for name in names]
    return list(dict.fromkeys([*explained, *RECIPES]))


def explain(topic: str) -> list[str]:
    """Return all that is known under a name, which may be a plain word or the code's own."""
    name = topic.lower().partition("=")[0].strip()
    known = topic_names()
    if name not in known and name.removesuffix("s") in known:
        name = name.removesuffix("s")
    if name not in known:
        raise VerifyError(f"There is no topic {topic!r}. {nearest(topic, known)}")
    blocks = [lines for names, lines in _explanations() if name in names]
    if name in RECIPES:
        blocks.append(explain_recipe(find_recipe(name)).split("\n"))
    return paragraphs(*map(_wrapped, blocks))


def explain_reading(name: str) -> list[str]:
    """Return what a reading is about, and what each of its two values means."""
    reading = READINGS[name]
    kind = "the scoring" if name in SCORING_READINGS else "the rules"
    standing = "The paper rules this out." if reading.ruled_out else "The paper allows either."
    return [
        f"{name}: a reading of {kind}, `{reading.default}` by default. {reading.about}",
        f"The other value: {reading_sentence(f'{name}={reading.other}')} {standing}",
    ]


def explain_recipe(recipe: Recipe) -> str:
    """Return a recipe's definition, fields and options, as Markdown."""
    text = re.sub(r"(?<=\S)\n(?![-|\n])\s*", " ", recipe.text)  # One line for each paragraph.
    lines = [f"## {recipe.name}", "", text, "", "Fields:", ""]
    lines += [f"- `{name}`: {field.about}" for name, field in recipe.fields.items()]
    lines += [f"- `{name}`, of X vs Y: {field.about}" for name, field in recipe.contrast.items()]
    if recipe.options:
        lines += ["", "Options:", ""]
    for name, option in recipe.options.items():
        default = "none" if option.default is None else option.default
        others = "".join(f", or {choice}" for choice in option.choices if choice != option.default)
        lines.append(f"- `{name}` (default {default}{others}): {option.about}")
    if recipe.readings:
        readings = ", ".join(f"`{reading}`" for reading in recipe.readings)
        lines += ["", f"Readings that can change it: {readings}."]
    return "\n".join(lines)


def _explanations() -> Iterator[tuple[list[str], list[str]]]:
    """Yield each explanation but a recipe's, with the names under which it is found."""
    for entries in GLOSSARY.values():
        for word, in_files, meaning in entries:
            yield _entry(word, in_files, meaning)
    for verdict, meaning in VERDICTS.items():
        yield _entry(verdict, "", meaning)
    for cell_verdict, meaning in CELL_VERDICTS.items():
        yield _entry(CELL_WORDS[cell_verdict], cell_verdict, meaning)
    for judgement, meaning in JUDGEMENTS.items():
        yield _entry(JUDGEMENT_WORDS[judgement], judgement, meaning)
    for code, (level, meaning, cure) in CODES.items():
        yield [code], [f"{code} ({LEVEL_WORDS[level]}): {meaning}", f"What to do: {cure}"]
    for name in READINGS:
        yield [name], explain_reading(name)


def _entry(word: str, in_files: str, meaning: str) -> tuple[list[str], list[str]]:
    if in_files in ("", word):
        return [word.lower()], [f"{word}: {meaning}"]
    return [word.lower(), in_files.lower()], [f"{word} (`{in_files}` in files): {meaning}"]


def _wrapped(lines: list[str]) -> Iterator[str]:
    for line in lines:
        yield from wrap(line, hanging="  " if line.startswith("- ") else "") or [""]
