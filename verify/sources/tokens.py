"""What in a link is a secret."""

import re

HIDDEN = "HIDDEN"

_LOGIN = re.compile(r"(?<=://)[^/?#\s]+(?=@)")
_PARAMETER = re.compile(
    r"([?&#](?:[\w.-]*(?:token|key|secret|signature|credential|password)[\w.-]*"
    r"|view_only|private_link|sig|auth|jwt|code|pwd)=)([^&#\s]+)",
    re.IGNORECASE,
)


def without_tokens(link: str) -> str:
    return _PARAMETER.sub(rf"\g<1>{HIDDEN}", _LOGIN.sub(HIDDEN, link))
