"""A loopback mock of Chat Completions and of generateContent, after their API references.

Like the services, it answers 400 to a request that they would not take. test_sdk_types.py checks
its lists of fields, and its replies, against the types of the two SDKs.
"""

import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler
from random import Random
from typing import Any, NamedTuple

from replay.board import OPPONENT, SQUARE_NAMES, squares_of
from replay.fen import parse_fen
from tests.server import Loopback

KEY = "mock-key-0123456789-abcdefghij"
RETRY_INFO = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0.3s"}
CHAT_FIELDS = {
    *("model", "messages", "max_tokens", "max_completion_tokens", "reasoning_effort"),
    *("response_format", "seed", "temperature", "top_p", "user"),
}
GENERATION_FIELDS = {
    *("maxOutputTokens", "thinkingConfig", "responseMimeType", "responseJsonSchema"),
    *("seed", "temperature", "topP", "topK"),
}
# Those that both APIs list as supported, of which the kit may use any.
SCHEMA_KEYWORDS = {
    *("type", "properties", "required", "additionalProperties"),
    *("items", "maxItems", "enum", "anyOf"),
}


class Response(NamedTuple):
    status: int
    body: Any
    headers: tuple = ()


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict
    time: float

    @property
    def is_gemini(self):
        return self.path.endswith(":generateContent")

    @property
    def model(self):
        if self.is_gemini:
            return self.path.rpartition("/")[2].removesuffix(":generateContent")
        return self.body["model"]

    @property
    def prompt(self):
        if self.is_gemini:
            [content] = self.body["contents"]
            [part] = content["parts"]
            return part["text"]
        [message] = self.body["messages"]
        return message["content"]

    def answered(self, text=None, is_cut=False, model=None, **replaced):
        """100 tokens in; 20 out, and 30 more of thinking, which Gemini counts apart."""
        text = reply_to(self.prompt) if text is None else text
        model = self.model if model is None else model
        if self.is_gemini:
            content = {"role": "model", "parts": [{"text": "hm", "thought": True}, {"text": text}]}
            usage = {"promptTokenCount": 100, "candidatesTokenCount": 20, "thoughtsTokenCount": 30}
            body = {
                "candidates": [
                    {"content": content, "finishReason": "MAX_TOKENS" if is_cut else "STOP"}
                ],
                "usageMetadata": usage | {"totalTokenCount": 150},
                "modelVersion": model,
                "responseId": "id-1",
            }
        else:
            finish = "length" if is_cut else "stop"
            message = {"role": "assistant", "content": text, "reasoning_content": "hm"}
            usage = {"prompt_tokens": 100, "completion_tokens": 50, "total_tokens": 150}
            body = {
                "id": "id-1",
                "object": "chat.completion",
                "created": 1_790_000_000,
                "model": model,
                "system_fingerprint": "fp-1",
                "choices": [{"index": 0, "message": message, "finish_reason": finish}],
                "usage": usage | {"completion_tokens_details": {"reasoning_tokens": 30}},
            }
        return Response(200, body | replaced)

    def finished(self, reason, text=None, **beside):
        """A reply with this finish reason. `beside` are more keys of its choice or candidate."""
        response = self.answered(text)
        [choice] = response.body["candidates" if self.is_gemini else "choices"]
        choice |= {"finishReason" if self.is_gemini else "finish_reason": reason} | beside
        return response

    def fault(self):
        """Why the service would refuse this request, if it would."""
        if self.headers.get("content-type") != "application/json":
            return "The body is not declared as JSON."
        if self.is_gemini:
            settings = self.body.get("generationConfig", {})
            unknown = self.body.keys() - {"contents", "generationConfig"}
            unknown |= settings.keys() - GENERATION_FIELDS
            schema = settings.get("responseJsonSchema")
            if schema and settings.get("responseMimeType") != "application/json":
                return "A response schema needs the MIME type application/json."
        else:
            settings, unknown = self.body, self.body.keys() - CHAT_FIELDS
            schema = settings.get("response_format", {}).get("json_schema", {}).get("schema")
            if {"max_tokens", "max_completion_tokens"} <= settings.keys():
                return "Only one ceiling may be set."
        if unknown:
            return f"Unknown fields: {sorted(unknown)}."
        if not -(2**31) <= settings.get("seed", 0) < 2**31:
            return "The seed is no 32-bit integer."
        return schema and _schema_fault(schema)

    def refused(self, status, message="no", wait="0", **error):
        headers = (("Retry-After", wait),) if wait else ()
        code = status if self.is_gemini else None
        return Response(status, {"error": {"code": code, "message": message} | error}, headers)


def _schema_fault(schema):
    """Strict mode wants every object closed and every key required. No enum may hold null."""
    if not schema.keys() <= SCHEMA_KEYWORDS:
        return f"Unsupported keywords: {sorted(schema.keys() - SCHEMA_KEYWORDS)}."
    if "enum" in schema and {type(value) for value in schema["enum"]} != {str}:
        return "An enum must list strings."
    properties = schema.get("properties", {})
    is_closed = schema.get("additionalProperties") is False
    if properties and not (is_closed and set(schema.get("required", ())) == set(properties)):
        return "An object must require all its keys, and allow no other."
    inner = [*properties.values(), *schema.get("anyOf", ()), *filter(None, [schema.get("items")])]
    return next(filter(None, map(_schema_fault, inner)), None)


def reply_to(prompt):
    """Clean, and the same for the same position, whoever words the question."""
    fen = re.search(r"\(FEN\): (.*)", prompt)[1]
    position, random, form = parse_fen(fen), Random(fen), prompt.splitlines()[-1]
    live = [SQUARE_NAMES[piece] for piece in squares_of(position.board, OPPONENT[position.turn])]
    reply = {}
    if '"move"' in form:
        moves = re.search(r"legal moves are: ([a-z1-8 ]*)", prompt)[1].split()
        reply["move"] = "0000" if moves == ["none"] else Random(fen).choice(moves)
        own = squares_of(position.board, position.turn)
        may_shift = "You may shift" in prompt and Random(fen).random() < 0.5
        reply["shift"] = SQUARE_NAMES[own[0]] if may_shift and own[1:] else None
        if reply["shift"] and position.board[own[0]] in "Kk":
            reply["shift"] = None
    if '"other"' in form:
        reply |= {"candidates": [{"square": random.choice(live), "p": 0.6}], "other": 0.4}
    elif '"move"' not in form:
        shown = re.search(r"stand on: (.*)\.", prompt)
        roster = shown[1].split() if shown else live
        masses = [0.5 / len(roster) + (0 if place else 0.5) for place in range(len(roster))]
        if '"probabilities"' in form:
            reply["probabilities"] = masses
        else:
            pairs = zip(roster, masses, strict=True)
            reply["candidates"] = [{"square": square, "p": p} for square, p in pairs]
    return json.dumps(reply)


class Models(Loopback):
    """`script(request, number)` gives a response, None to answer well, or False to hang up."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(_Handler)
        self.requests, self.lock = [], threading.Lock()
        self.script = lambda request, number: None

    def plan(self, file, **plan):
        return write_plan(self.url, file, **plan)


def write_plan(server, file, conditions=None, limits=None, **top):
    """Writes a small plan. A value of None leaves its key out."""
    plan = {"name": "mock", "serving_period": "now", "seed": 3, "games": 1, "max_plies": 4}
    plan |= {"simulated": True, "bootstrap": {"replicates": 200}}
    plan |= {"limits": {"calls": 100_000} | (limits or {}), "conditions": {}} | top
    for name, given in (conditions or {"A": {}}).items():
        url = server if given.get("transport") == "gemini" else f"{server}/v1"
        usual = {"model": "m", "transport": "openai", "base_url": url}
        plan["conditions"][name] = usual | {"max_output_tokens": 64} | given
    file.write_text("\n".join(_assignments(plan)), encoding="utf-8")
    return file


def _assignments(table):
    return [f'"{key}" = {_toml(value)}' for key, value in table.items() if value is not None]


def _toml(value):
    return f"{{{', '.join(_assignments(value))}}}" if isinstance(value, dict) else json.dumps(value)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path, headers, body, time.monotonic())
        with self.server.lock:
            self.server.requests.append(request)
            number = len(self.server.requests)
        response = self.server.script(request, number)
        if response is False:
            self.close_connection = True
            return
        if not re.fullmatch(r"/v1/chat/completions|/v1\w*/models/[^/]+:generateContent", self.path):
            response = request.refused(404, "no such path")
        elif request.fault():
            response = request.refused(400, request.fault())
        status, body, headers = response or request.answered()
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for header in (("Content-Type", "application/json"), *headers):
            self.send_header(*header)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


def games_of(folder, condition="A"):
    lines = (folder / "games" / f"{condition}.jsonl").read_bytes().splitlines()
    return [json.loads(line) for line in lines]


def timeless(games):
    """Without what a clock or a retry can change."""
    varying = dict.fromkeys(("time", "seconds", "attempts"))
    return [game | {"calls": [call | varying for call in game["calls"]]} for game in games]
