"""The rules document that a condition's prompt carried, against its embedded digest."""

import hashlib
from collections.abc import Mapping
from typing import Any

from verify.terms.phrases import quote


def rules_digest(document: bytes) -> str:
    """Line ends are turned into LF first, as in the paper's A.5."""
    return hashlib.sha256(document.replace(b"\r\n", b"\n").replace(b"\r", b"\n")).hexdigest()


def rules_fault(document: bytes, revisions: Mapping[str, Any]) -> str | None:
    embedded, digest = revisions.get("rules"), rules_digest(document)
    if isinstance(embedded, str) and embedded.lower() == digest:
        return None
    found = "absent" if embedded is None else quote(embedded)
    return f"The document's SHA-256 is {digest}, but revisions.rules is {found}."
