"""JSON as RFC 8259 has it, which knows no `Infinity` and no `NaN`."""

import json
import re
from typing import Any

_STRING_OR_CONSTANT = re.compile(r'"(?:[^"\\]++|\\.)*+"|Infinity|NaN')
# A release may hold 1e999, which is read as infinity, and so is written back.
_SPELLINGS = {"Infinity": "1e999", "NaN": "null"}


def json_text(document: object, **layout: Any) -> str:
    text = json.dumps(document, **layout)
    if not any(constant in text for constant in _SPELLINGS):
        return text
    return _STRING_OR_CONSTANT.sub(lambda found: _SPELLINGS.get(found[0], found[0]), text)
