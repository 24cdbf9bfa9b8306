"""Why a document fails its schema. This validator is slow, and has the last word."""

from typing import Any

import jsonschema

from recipes.grammar.options import nearest
from verify.release.near_names import near_key
from verify.terms.phrases import clip, quote


def first_fault(document: Any, shape: dict[str, Any]) -> str | None:
    error = next(jsonschema.Draft202012Validator(shape).iter_errors(document), None)
    if error is None:
        return None
    place = clip(error.json_path.removeprefix("$").removeprefix(".")) or "The top level"
    return f"{place} {_complaint(str(error.validator), error.validator_value, error)}"


def _complaint(keyword: str, wanted: Any, error: Any) -> str:
    found = error.instance
    match keyword:
        case "required":
            missing = next(key for key in wanted if key not in found)
            close = near_key(missing, tuple(found))
            return f'has no "{missing}"' + (f" (but has {quote(close)})." if close else ".")
        case "type":
            kinds = " or ".join([wanted] if isinstance(wanted, str) else wanted)
            return f"is {quote(found)}, but must be of type {kinds}."
        case "enum":
            return f"is {quote(found)}, but must be {' or '.join(map(quote, wanted))}."
        case "maxItems" | "maxLength":
            unit = "entries" if keyword == "maxItems" else "characters"
            return f"has {len(found):,} {unit}, over the limit of {wanted:,}."
        case "maximum":
            return f"is {quote(found)}, over the limit of {wanted:,}."
        case "additionalProperties":
            known = error.schema["properties"]
            unknown = next(key for key in found if key not in known)
            return f"has the unknown key {quote(unknown)}. {nearest(unknown, known)}"
    return f"is not valid: {clip(error.message)}."
