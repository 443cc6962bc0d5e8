"""Ask a chat model for an explanation, in several ways when there is to be a choice."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from commonwhy.core.errors import ModelUnavailableError, NoReplyError
from commonwhy.core.progress import Notify
from commonwhy.core.words import find_concept, repeats, say_the_same
from commonwhy.pipeline.cards import ChatSettings, SavedStage
from commonwhy.pipeline.protocols import Generator
from commonwhy.pipeline.results import Candidate, Generation, Query, Reason
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.runtime.tokens import as_plain_text
from commonwhy.pipeline.stages.chat.model import Bonuses, ChatModel, Reply, without_thought

if TYPE_CHECKING:
    from commonwhy.pipeline.stages.chat.opinion import ReasonOpinion, SecondOpinion

# Asked for "bigger", a model often writes "larger". The first answer is nudged towards a user's
# words, and later ones are pushed, so that the judge can prefer the more natural one.
_NUDGE, _PUSH = 3.0, 7.0
_WHOLE_SENTENCES = re.compile(r".*[.!?](?=\s|$)")


@dataclass(frozen=True)
class Question:
    text: str
    has_concepts: bool


def questions_for(query: Query, settings: ChatSettings) -> list[Question]:
    """One for each prompt that suits the query. Without picking, only the first."""
    prompts = settings.typed_prompts if query.given and query.concepts else settings.prompts
    if not query.concepts:
        prompts = tuple(text for text in prompts if "{concepts}" not in text) or prompts
    fields = {"statement": query.statement, "concepts": ", ".join(query.concepts)}
    return [
        # In one pass, so that a typed "{concepts}" stays as it is.
        Question(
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
        self.opinion: SecondOpinion | None = None
        self.reason_opinion: ReasonOpinion | None = None
        self.thread_safe = settings.remote

    @classmethod
    def prepare(cls, saved: SavedStage, runtime: Runtime, notify: Notify) -> None:
        settings = saved.settings(ChatSettings)
        if not settings.remote:
            from commonwhy.pipeline.stages.chat.loading import prepare_local

            with _offering_light():
                prepare_local(saved.card, settings, runtime, notify)

    @classmethod
    def load(cls, saved: SavedStage, runtime: Runtime) -> Self:
        settings = saved.settings(ChatSettings)
        if settings.remote:
            from commonwhy.pipeline.stages.chat.remote import RemoteModel

            return cls(RemoteModel(saved.card.base_model, settings), settings)
        from commonwhy.pipeline.stages.chat.loading import load_local
        from commonwhy.pipeline.stages.chat.opinion import ReasonOpinion, SecondOpinion

        with _offering_light():
            model = load_local(saved.card, settings, runtime)
        generator = cls(model, settings)
        if settings.opinion:
            generator.opinion = SecondOpinion(model, settings.opinion)
        if settings.reason_opinion:
            generator.reason_opinion = ReasonOpinion(model, settings.reason_opinion)
        return generator

    def reconsider(self, statements: Sequence[str], logits: Sequence[float]) -> list[float]:
        return self.opinion.reconsider(statements, logits) if self.opinion else list(logits)

    def reconsider_reasons(self, reasons: Sequence[Reason], logits: Sequence[float]) -> list[float]:
        opinion = self.reason_opinion
        return opinion.reconsider(reasons, logits) if opinion else list(logits)

    def provenance(self) -> str:
        unrecorded = {"stage", "picks", "bits", "timeout", "opinion", "reason_opinion"}
        asked = self._settings.model_dump(exclude=unrecorded)
        return json.dumps(asked | self._model.provenance(), ensure_ascii=False)

    def generate(self, queries: Sequence[Query]) -> list[Generation]:
        grouped = [questions_for(query, self._settings) for query in queries]
        asked = [
            (query, number == 0)
            for query, group in zip(queries, grouped, strict=True)
            for number in range(len(group))
        ]

        def show(index: int, text: str) -> None:
            query, is_first = asked[index]
            if is_first:
                query.draft.text = without_thought(text)

        bonuses = [_bonuses(query, _NUDGE if is_first else _PUSH) for query, is_first in asked]
        questions = [one.text for group in grouped for one in group]
        replies = iter(self._model.reply(questions, show, bonuses))
        return [
            self._collect(query, [(question, next(replies)) for question in group])
            for query, group in zip(queries, grouped, strict=True)
        ]

    def _collect(self, query: Query, answered: list[tuple[Question, Reply]]) -> Generation:
        usable: dict[str, tuple[Question, Reply]] = {}
        for question, reply in answered:
            if text := _usable_text(reply):
                usable.setdefault(text, (question, reply))
        if not usable:
            cut_off = any(reply.cut_off for _, reply in answered)
            raise NoReplyError(
                "The model's reply was cut off before it had written a sentence. "
                "Raise max_new_tokens in a system file."
                if cut_off
                else "The model's reply was empty."
            )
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


def _usable_text(reply: Reply) -> str:
    text = without_thought(reply.text)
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


@contextmanager
def _offering_light() -> Iterator[None]:
    try:
        yield
    except ModelUnavailableError as error:
        # The same error, since its class tells a failed download from the rest.
        error.args = (f"{error} The system light has a smaller generator.",)
        raise
