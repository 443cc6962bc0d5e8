"""Ask a chat model for an explanation, in several ways when there is to be a choice."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from commonwhy.core.errors import NoReplyError
from commonwhy.core.progress import Notify
from commonwhy.core.stripping import without_thinking
from commonwhy.core.words import find_concept, repeats, say_the_same
from commonwhy.pipeline.cards import SavedStage
from commonwhy.pipeline.events import Stream, Waiting, Words, result_of
from commonwhy.pipeline.protocols import Generator
from commonwhy.pipeline.results import Candidate, Generation, Query
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.runtime.tokens import as_plain_text
from commonwhy.pipeline.stages.chat.model import Bonuses, ChatModel, Reply
from commonwhy.pipeline.stages.chat.settings import ChatSettings

# Asked for "bigger", a model often writes "larger". The first answer is nudged towards a user's
# words, and later ones are pushed, so that the judge can prefer the more natural one.
_NUDGE, _PUSH = 3.0, 7.0
_WHOLE_SENTENCES = re.compile(r".*[.!?](?=\s|$)")


@dataclass(frozen=True)
class FilledPrompt:
    text: str
    has_concepts: bool


def questions_for(query: Query, settings: ChatSettings) -> list[FilledPrompt]:
    """One for each prompt that suits the query. Without picking, only the first."""
    prompts = settings.typed_prompts if query.given and query.concepts else settings.prompts
    if not query.concepts:
        prompts = tuple(text for text in prompts if "{concepts}" not in text) or prompts
    fields = {"statement": query.statement, "concepts": ", ".join(query.concepts)}
    return [
        # In one pass, so that a typed "{concepts}" stays as it is.
        FilledPrompt(
            re.sub(
                r"\{(statement|concepts)\}", lambda found: as_plain_text(fields[found[1]]), text
            ),
            bool(query.concepts) and "{concepts}" in text,
        )
        for text in prompts[: None if query.as_fact else 1]
    ]


class ChatGenerator(Generator):
    def __init__(self, model: ChatModel, settings: ChatSettings) -> None:
        self._model, self._settings = model, settings
        self.thread_safe = settings.remote

    @classmethod
    def prepare(cls, saved: SavedStage, runtime: Runtime, notify: Notify) -> None:
        settings = saved.settings(ChatSettings)
        if not settings.remote:
            from commonwhy.pipeline.stages.chat.loading import prepare_for_stage

            prepare_for_stage(saved.card, settings.bits, runtime, notify)

    @classmethod
    def load(cls, saved: SavedStage, runtime: Runtime) -> Self:
        settings = saved.settings(ChatSettings)
        if settings.remote:
            from commonwhy.pipeline.stages.chat.remote import RemoteModel

            return cls(RemoteModel(saved.card.base_model, settings), settings)
        from commonwhy.pipeline.stages.chat.loading import load_for_stage

        return cls(load_for_stage(saved.card, settings, runtime), settings)

    def provenance(self) -> str:
        unrecorded = {"stage", "kind", "picks", "bits", "timeout"}
        asked = self._settings.model_dump(exclude=unrecorded)
        return json.dumps(asked | self._model.provenance(), ensure_ascii=False)

    def generate(self, queries: Sequence[Query]) -> list[Generation]:
        return result_of(self.stream(queries))

    def stream(self, queries: Sequence[Query]) -> Stream[list[Generation]]:
        grouped = [questions_for(query, self._settings) for query in queries]
        asked = [
            (query, number == 0)
            for query, group in zip(queries, grouped, strict=True)
            for number in range(len(group))
        ]
        bonuses = [_bonuses(query, _NUDGE if is_first else _PUSH) for query, is_first in asked]
        questions = [one.text for group in grouped for one in group]
        latest: dict[int, Reply] = {}
        for grown in self._model.stream(questions, bonuses):
            if grown is None:
                yield Waiting("generator")
                continue
            index, reply = grown
            latest[index], (query, is_first) = reply, asked[index]
            if is_first and (text := _shown(reply)):
                yield Words(query.statement, text)
        replies = (latest[index] for index in range(len(questions)))
        return [
            self._collect(query, [(question, next(replies)) for question in group])
            for query, group in zip(queries, grouped, strict=True)
        ]

    def _collect(self, query: Query, answered: list[tuple[FilledPrompt, Reply]]) -> Generation:
        usable: dict[str, tuple[FilledPrompt, Reply]] = {}
        for question, reply in answered:
            if text := _usable_text(reply):
                usable.setdefault(text, (question, reply))
        if not usable:
            raise NoReplyError(_why_unusable([reply for _, reply in answered]))
        texts = _worth_weighing(list(usable), query)
        candidates = tuple(Candidate(text, usable[text][1].probability or 0.0) for text in texts)
        scored = query.as_fact or not self._settings.remote
        return Generation(
            texts[0],
            candidates if scored and self._settings.picks else None,
            without_concepts=frozenset(t for t in texts if not usable[t][0].has_concepts),
        )


def _bonuses(query: Query, bonus: float) -> Bonuses:
    """For a user's own concepts, less any that has no word in it and so could never be found."""
    typed = query.concepts if query.given else ()
    return {as_plain_text(word): bonus for word in typed if find_concept(word, word)}


def _shown(reply: Reply) -> str:
    return " ".join(without_thinking(reply.text).split())


def _why_unusable(replies: Sequence[Reply]) -> str:
    if failure := next((reply.failure for reply in replies if reply.failure), None):
        return failure
    if any(reply.cut_off for reply in replies):
        return (
            "The model's reply was cut off before it had written a sentence. "
            "Raise max_new_tokens in a system file."
        )
    return "The model's reply was empty."


def _usable_text(reply: Reply) -> str:
    text = _shown(reply)
    if reply.cut_off:
        whole = _WHOLE_SENTENCES.match(text)
        return whole[0] if whole else ""
    return text


def _worth_weighing(texts: list[str], query: Query) -> list[str]:
    """Those that follow a user's concepts best, less repeats of the statement and of each other."""
    texts = [text for text in texts if not repeats(text, query.statement)] or texts
    if query.given:
        used = {t: sum(bool(find_concept(one, t)) for one in query.concepts) for t in texts}
        texts = [text for text in texts if used[text] == max(used.values())]
    distinct: list[str] = []
    for text in texts:
        if not any(say_the_same(text, earlier) for earlier in distinct):
            distinct.append(text)
    return distinct
