"""Ask a chat model for an explanation, and in several ways when there is a choice."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from commonwhy.core.errors import NoReplyError, UserError
from commonwhy.core.progress import Notify
from commonwhy.core.stripping import without_thinking
from commonwhy.core.words import find_concept, gist, repeats
from commonwhy.pipeline.cards import SavedStage
from commonwhy.pipeline.events import Stream, Waiting, Words, result_of
from commonwhy.pipeline.protocols import Generator
from commonwhy.pipeline.results import Candidate, Generation, Query
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.runtime.tokens import as_plain_text
from commonwhy.pipeline.stages.chat.model import Bonuses, ChatModel, Reply
from commonwhy.pipeline.stages.chat.settings import ChatSettings

# A model may pass over a poor prediction, but a reply with none of a user's own words is written
# again, with this bonus for the first. A larger one, or one for several words, makes nonsense.
_PUSH = 8.0
_SLOT = re.compile(r"\{(statement|concepts?)\}")
_WHOLE_SENTENCES = re.compile(r".*[.!?](?=\s|$)")


@dataclass(frozen=True)
class FilledPrompt:
    text: str
    concepts: tuple[str, ...]


def questions_for(query: Query, settings: ChatSettings) -> list[FilledPrompt]:
    """One for each candidate. Without picking, only the first."""
    prompts = settings.prompts
    if not query.concepts:
        prompts = settings.prompts_without_concepts
    elif query.given and settings.typed_prompts:
        prompts = settings.typed_prompts
    questions = dict.fromkeys(_filled(prompt, query) for prompt in prompts)
    return list(questions)[: None if query.as_fact else 1]


def _filled(prompt: str, query: Query) -> FilledPrompt:
    """In one pass, so that a typed "{concepts}" stays as it is."""
    slots = {"{concepts}": query.concepts, "{concept}": query.concepts[:1]}
    used = next((concepts for slot, concepts in slots.items() if slot in prompt), ())
    slots["{statement}"] = (query.statement,)
    return FilledPrompt(
        _SLOT.sub(lambda found: as_plain_text(", ".join(slots[found[0]])), prompt), used
    )


class ChatGenerator(Generator):
    def __init__(self, model: ChatModel, settings: ChatSettings) -> None:
        self._model, self._settings = model, settings
        self.thread_safe = settings.remote

    @classmethod
    def prepare(cls, saved: SavedStage, runtime: Runtime, notify: Notify) -> None:
        settings = saved.settings(ChatSettings)
        if saved.card.weights != "none":
            raise UserError(
                f"A chat generator can't use the weights in {saved.folder}. Merge them into the "
                'model, give its folder as base_model, and set weights to "none" in the card.'
            )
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

        return cls(load_for_stage(saved, settings, runtime), settings)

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
        bonuses = [self._bonuses(one.concepts) for group in grouped for one in group]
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
        ignored = [
            index
            for index, (query, _) in enumerate(asked)
            if query.given
            and bonuses[index]
            and not self._settings.remote
            and not any(find_concept(word, latest[index].text) for word in bonuses[index])
        ]
        if ignored:
            pushes = [{next(iter(bonuses[index])): _PUSH} for index in ignored]
            for grown in self._model.stream([questions[index] for index in ignored], pushes):
                if grown:
                    latest[ignored[grown[0]]] = grown[1]
                yield Waiting("generator")
        replies = (latest[index] for index in range(len(questions)))
        return [
            self._collect(query, [(question, next(replies)) for question in group])
            for query, group in zip(queries, grouped, strict=True)
        ]

    def _bonuses(self, concepts: Sequence[str]) -> Bonuses:
        """A concept with no word in it could never be found, and would be repeated for ever."""
        bonus = self._settings.bonus
        return {as_plain_text(one): bonus for one in concepts if find_concept(one, one)}

    def _collect(self, query: Query, answered: list[tuple[FilledPrompt, Reply]]) -> Generation:
        distinct: dict[tuple[str, ...], Candidate] = {}
        for question, reply in answered:
            if text := _usable_text(reply):
                same = distinct.get(gist(text), Candidate(text, reply.probability or 0.0))
                # Where one concept was enough for these words, the others added nothing.
                sources = filter(None, (same.concepts, question.concepts))
                led_to_it = min(sources, key=len, default=())
                distinct[gist(text)] = replace(same, concepts=led_to_it)
        if not distinct:
            raise NoReplyError(_why_unusable([reply for _, reply in answered]))
        written = tuple(distinct.values())
        fresh = tuple(one for one in written if not repeats(one.text, query.statement)) or written
        scored = self._settings.picks and (query.as_fact or not self._settings.remote)
        originals = tuple(
            (_usable_text(reply), reply.text)
            for _, reply in answered
            if without_thinking(reply.text) != reply.text.strip()
        )
        return Generation(
            fresh[0].text, fresh if scored else None, fresh[0].concepts, originals=originals
        )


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
