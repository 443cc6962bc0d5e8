"""A chat model behind an OpenAI-compatible server."""

import os
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import dataclass, replace
from threading import Event
from typing import Any

import httpx
from pydantic import ValidationError

from commonwhy.core.background import in_background, overlapping
from commonwhy.core.errors import ModelUnavailableError
from commonwhy.core.stripping import without_thinking
from commonwhy.pipeline.stages.chat.address import CALLS_AT_ONCE, server_address, server_host
from commonwhy.pipeline.stages.chat.completions import Completion, ServerError
from commonwhy.pipeline.stages.chat.model import Bonuses, Reply, messages
from commonwhy.pipeline.stages.chat.settings import ChatSettings

_REPLIES_KEPT = 1000
_LONGEST_CAUSE = 300
_SECONDS_BETWEEN_CHANCES_TO_STOP = 0.2
# Seconds before each further try. A limit by the minute must have time to pass.
_WAITS_FOR_A_RATE_LIMIT = (1, 2, 4, 8, 15, 30, 30, 30)
_WAITS_FOR_A_FAULT = (0.5, 1)
_LONGEST_WAIT = 120
# Azure's filter sends a 400, and OpenRouter's a 403. So does a fault in every request.
_REFUSALS = (400, 403, 413, 422, 451)
_HARMLESS_QUESTION = "Say hello."
_ACCOUNT = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


@dataclass(frozen=True)
class _Failure:
    """Why a call gave no reply, and the waits with which it is worth trying again."""

    cause: str
    waits: tuple[float, ...] = ()
    retry_after: float | None = None
    refusal: ServerError | None = None


class RemoteModel:
    """Threads may share it. Its address and key come from the environment alone."""

    def __init__(self, name: str, settings: ChatSettings) -> None:
        self._name, self._settings, self._host = name, settings, server_host()
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not (self._key or os.environ.get("OPENAI_BASE_URL")):
            raise ModelUnavailableError(
                f"openai:{name} needs OPENAI_API_KEY, or OPENAI_BASE_URL for a server of your own."
            )
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelUnavailableError("OPENAI_API_KEY holds a character that no key has.")
        headers = {header: os.environ[one] for header, one in _ACCOUNT.items() if one in os.environ}
        self._client = httpx.Client(
            base_url=server_address(),
            headers={"Authorization": f"Bearer {self._key or 'none'}", **headers},
            timeout=settings.timeout,
            follow_redirects=True,
        )
        self._decoding: dict[str, Any] = {"temperature": settings.temperature}
        if settings.temperature:
            self._decoding["seed"] = settings.seed
        if settings.max_new_tokens:
            self._decoding["max_tokens"] = settings.max_new_tokens
        self._answered_by: set[str] = set()
        # Calls cost money, and a list of statements is asked again if one of them failed.
        self._kept: dict[str, Reply] = {}

    def provenance(self) -> dict[str, object]:
        answered = ", ".join(sorted(self._answered_by))
        return {"model": self._name, "revision": answered, "temperature": None, **self._decoding}

    def reply(
        self,
        questions: Sequence[str],
        bonuses: Sequence[Bonuses] = (),
        abandoned: Event | None = None,
    ) -> list[Reply]:
        """Once `abandoned` is set, nothing more is sent."""
        if len(self._kept) > _REPLIES_KEPT:
            self._kept.clear()
        stop = abandoned or Event()

        def ask(question: str) -> Reply:
            return self._kept.get(question) or self._ask(question, stop)

        replies = dict(overlapping(ask, dict.fromkeys(questions), CALLS_AT_ONCE, stop))
        unasked = Reply("", failure="The question was withdrawn.")
        return [replies.get(question, unasked) for question in questions]

    def stream(
        self, questions: Sequence[str], bonuses: Sequence[Bonuses] = ()
    ) -> Iterator[tuple[int, Reply] | None]:
        abandoned = Event()
        replies = in_background(lambda: self.reply(questions, bonuses, abandoned))
        try:
            while wait([replies], _SECONDS_BETWEEN_CHANCES_TO_STOP).not_done:
                yield None
        finally:
            abandoned.set()
        yield from enumerate(replies.result())

    def _ask(self, question: str, stop: Event) -> Reply:
        found = self._call_patiently(question, stop)
        if isinstance(found, Reply):
            if without_thinking(found.text) and not found.cut_off:
                self._kept[question] = found
            return found
        if found.refusal and self._takes_other_questions(stop):
            said = found.refusal.message
            return Reply("", failure=self._told(f"The server refused the request: {said}"))
        raise ModelUnavailableError(self._told(found.cause))

    def _takes_other_questions(self, stop: Event) -> bool:
        """Servers share no code for a filtered text. This tells it from a fault of the account."""
        return isinstance(self._call_patiently(_HARMLESS_QUESTION, stop), Reply)

    def _call_patiently(self, question: str, stop: Event) -> Reply | _Failure:
        tries = Counter[tuple[float, ...]]()
        while True:
            decoding = self._decoding
            found = self._call(question, decoding)
            if isinstance(found, Reply) or stop.is_set():
                return found
            if found.refusal and (accepted := self._accepted(decoding, found.refusal)) != decoding:
                self._decoding = accepted
                continue
            if tries[found.waits] == len(found.waits):
                return found
            # Calls that failed together must not come back together.
            pause = found.retry_after or found.waits[tries[found.waits]] * random.uniform(1, 1.2)
            tries[found.waits] += 1
            if pause > _LONGEST_WAIT or stop.wait(pause):
                return found

    def _call(self, question: str, decoding: dict[str, Any]) -> Reply | _Failure:
        request = {"model": self._name, "messages": messages(self._settings, question), **decoding}
        try:
            response = self._client.post("chat/completions", json=request)
        except httpx.TimeoutException:
            cause = f"{self._host} did not answer within {self._settings.timeout:g} seconds."
            return _Failure(cause, _WAITS_FOR_A_FAULT)
        except httpx.RequestError:
            cause = f"Could not reach {self._host}. Check OPENAI_BASE_URL and the connection."
            return _Failure(cause, _WAITS_FOR_A_FAULT)
        try:
            completion = Completion.model_validate_json(response.content)
        except ValidationError:
            completion = Completion()
        if (error := completion.reported_error()) or response.is_error:
            return self._failure(response, error or ServerError())
        if not (reply := completion.reply()):
            cause = f"{self._host} sent something that is no chat reply. Check OPENAI_BASE_URL."
            return _Failure(cause)
        self._answered_by.add(completion.revision)
        return replace(reply, text=self._hidden(reply.text), failure=self._told(reply.failure))

    def _failure(self, response: httpx.Response, error: ServerError) -> _Failure:
        error = error.model_copy(update={"message": error.message or response.text})
        status, after = response.status_code, _retry_after(response)
        if response.is_success and str(error.code).isdecimal():
            status = int(str(error.code))
        if status == 401:
            return _Failure(f"{self._host} refused the key. Check OPENAI_API_KEY.")
        if error.code == "insufficient_quota":
            return _Failure(f"{self._host} says that the account's quota is used up.")
        if status == 429 or error.code == "rate_limit_exceeded":
            cause = f"{self._host} says that the rate limit or the quota is reached. Try later."
            return _Failure(cause, _WAITS_FOR_A_RATE_LIMIT, after)
        cause = f"{self._host} could not run {self._name} (error {status}): {error.message}"
        if status >= 500 or status in (408, 409):
            return _Failure(cause, _WAITS_FOR_A_FAULT, after)
        return _Failure(cause, refusal=error if status in (200, *_REFUSALS) else None)

    def _accepted(self, decoding: dict[str, Any], refusal: ServerError) -> dict[str, Any]:
        """Reasoning models take no temperature, and OpenAI's have another name for the limit."""
        accepted, named = dict(decoding), refusal.param or refusal.message or ""
        if "temperature" in named.lower() and "temperature" not in self._settings.model_fields_set:
            accepted.pop("temperature", None)
        renamed = refusal.param == "max_tokens" or "max_completion_tokens" in named
        if renamed and "max_tokens" in accepted:
            accepted["max_completion_tokens"] = accepted.pop("max_tokens")
        return accepted

    def _told(self, cause: str) -> str:
        """A server's words can be long, and can quote the key."""
        return " ".join(self._hidden(cause).split())[:_LONGEST_CAUSE]

    def _hidden(self, text: str) -> str:
        # A short key is a placeholder such as "x", which may well be part of a word.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text


def _retry_after(response: httpx.Response) -> float | None:
    for header, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0, float(response.headers[header]) * seconds)
    return None
