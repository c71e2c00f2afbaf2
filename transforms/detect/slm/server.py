"""Asks an OpenAI-compatible server, such as llama.cpp's or Ollama's.

No proxy is used and no redirect is followed, so text goes to the named address only.
No error quotes a reply, which may repeat the text.
"""

import json
import os
import re
import ssl
import time
from collections.abc import Sequence
from typing import Any

from ....schemas.errors import RunFailed, UsageError
from . import prompts
from .kinds import Candidate, Kinds

KEY_VARIABLE = "SCANVEIL_SLM_KEY"
CONNECT_SECONDS = 10.0
REPLY_SECONDS = 300.0
RETRY_SECONDS: tuple[float, ...] = (1, 4, 15)
_BUSY = (429, 502, 503, 504)
_MAX_BYTES = 1 << 20
_MAX_TOKENS = 2048
_FORM = "Answer in JSON, as in the examples."
_ADDRESS = re.compile(
    r"(?ai)(?P<origin>https?://(?:[\w.-]+|\[[\w:.%]+\])(?::\d{1,5})?)(?P<path>/(?:(?![@?#])[!-~])*)?"
)
_OVERFLOW = re.compile(rb"(?i)context[ _](?:size|length|window)|n_ctx|too (?:long|many tokens)")
_FENCED = re.compile(r"\s*```(?:json)?(.*)```\s*", re.DOTALL)
_ADVICE = {
    400: "It has to support `response_format` with a JSON schema.",
    401: f"Put its key in {KEY_VARIABLE}.",
    403: f"Put its key in {KEY_VARIABLE}.",
    404: "Check the path in --slm-server, and give the server's name for the model in --slm-model.",
}


class Server:
    def __init__(self, url: str, model: str) -> None:
        if not (address := _ADDRESS.fullmatch(url)):
            raise UsageError(
                "--slm-server takes an http:// or https:// address with no login or query. "
                f"A key goes in {KEY_VARIABLE}."
            )
        path = address["path"] or "/"
        base = "/v1" if path == "/" else path.rstrip("/").removesuffix("/chat/completions")
        self._url = f"{address['origin']}{base}/chat/completions"
        self._model = model
        self._headers = {"Content-Type": "application/json", "Accept-Encoding": "identity"}
        # The system's certificates, since a server on the premises often has a private issuer.
        self._tls = url.lower().startswith("https:") and ssl.create_default_context()
        if key := os.environ.get(KEY_VARIABLE, "").strip():
            if not re.fullmatch(r"[ -~]+", key):
                raise UsageError(f"{KEY_VARIABLE} has to be one line of ASCII.")
            self._headers["Authorization"] = f"Bearer {key}"

    def find(self, chunk: str, kinds: Kinds) -> list[Candidate]:
        labels = [kind.label for kind in kinds]
        item = _object(text={"type": "string"}, type={"type": "string", "enum": labels})
        schema = _object(found={"type": "array", "items": item})
        match self._ask(prompts.detector(chunk, kinds, _FORM, _listing), "found", schema):
            case {"found": list(found)}:
                return [_candidate(item, kinds) for item in found]
        raise _unreadable()

    def confirms(self, candidate: Candidate, excerpt: str) -> bool:
        schema = _object(answer={"type": "string", "enum": ["yes", "no"]})
        match self._ask(prompts.critic(candidate, excerpt, _FORM, _verdict), "answer", schema):
            case {"answer": "yes" | "no" as answer}:
                return bool(answer == "yes")
        raise _unreadable()

    def _ask(self, messages: prompts.Messages, name: str, schema: dict[str, Any]) -> Any:
        request = {
            "model": self._model,
            "messages": messages,
            "temperature": 0,
            "seed": 0,
            "max_tokens": _MAX_TOKENS,
            "stream": False,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": name, "strict": True, "schema": schema},
            },
        }
        match _parsed(self._post(json.dumps(request).encode())):
            case {"choices": [{"finish_reason": "stop", "message": {"content": str(content)}}]}:
                fenced = _FENCED.fullmatch(content)
                return _parsed(fenced[1] if fenced else content)
            case {"choices": [{"finish_reason": "length" | "content_filter"}]}:
                raise _cut_off()
        raise _unreadable()

    def _post(self, request: bytes) -> bytes:
        for pause in (0, *RETRY_SECONDS):
            time.sleep(pause)
            status, body = self._exchange(request)
            if status not in _BUSY:
                break
        if status != 200 and _OVERFLOW.search(body):
            raise RunFailed(
                "A passage does not fit the language model's context, so it went unread. "
                "Give the server a context of 4096 tokens or more."
            )
        if status != 200:
            usual = "Redirects are not followed." if 300 <= status < 400 else "See its log."
            raise RunFailed(
                f"The language model's server answered with status {status}. "
                + _ADVICE.get(status, usual)
            )
        return body

    def _exchange(self, request: bytes) -> tuple[int, bytes]:
        import httpx  # Slow to import, and every run imports this module.

        timeout = httpx.Timeout(REPLY_SECONDS, connect=CONNECT_SECONDS)
        deadline, body = time.monotonic() + REPLY_SECONDS, b""
        try:
            with (
                httpx.Client(verify=self._tls, timeout=timeout, trust_env=False) as client,
                client.stream("POST", self._url, content=request, headers=self._headers) as reply,
            ):
                for block in reply.iter_raw():
                    if len(body := body + block) > _MAX_BYTES:
                        raise _unreadable()
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("")
                return reply.status_code, body
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            # Only an error from before the request is sure to quote no reply.
            cause = str(error) if isinstance(error, httpx.ConnectError) else type(error).__name__
            timed_out = isinstance(error, httpx.TimeoutException)
        if body and not timed_out:
            raise _cut_off()
        raise RunFailed(
            f"No reply from the language model's server ({'timed out' if timed_out else cause}). "
            "Start it, or check the address in --slm-server."
        )


def _parsed(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _candidate(item: Any, kinds: Kinds) -> Candidate:
    for kind in kinds:
        match item:
            case {"text": str(text), "type": kind.label}:
                return Candidate(text, kind)
    raise _unreadable()


def _object(**properties: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _listing(found: Sequence[Candidate]) -> str:
    return json.dumps({"found": [{"text": text, "type": kind.label} for text, kind in found]})


def _verdict(yes: bool) -> str:
    return json.dumps({"answer": "yes" if yes else "no"})


def _unreadable() -> RunFailed:
    return RunFailed(
        "The language model's reply is not the JSON that was asked for, so a passage went unread. "
        "Use a server that enforces a JSON schema, such as llama.cpp or Ollama."
    )


def _cut_off() -> RunFailed:
    return RunFailed(
        "The language model's reply was cut off, so a passage went unread. Give the server a "
        "context of 4096 tokens or more and turn thinking off, or try --slm-prompts per-category."
    )
