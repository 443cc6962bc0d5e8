"""Put a study's questions to a chat model, and store each reply as it comes."""

import hashlib
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from filelock import BaseFileLock, FileLock, Timeout

from commonwhy.annotation.rubrics.choices import MultipleChoice
from commonwhy.annotation.rubrics.replies import chosen_option
from commonwhy.annotation.store.batches import batched
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Study
from commonwhy.annotation.store.studies import get_study
from commonwhy.annotation.studies.blind_items import BlindItem, items_in_random_order, read_items
from commonwhy.annotation.studies.model_ratings import (
    NO_REPLY,
    ModelRater,
    Rating,
    list_model_raters,
    rated_questions,
    store_ratings,
    unused_name,
)
from commonwhy.core.background import overlapping
from commonwhy.core.errors import BadTextError, UserError, name_by_cause
from commonwhy.core.folders import cache_folder
from commonwhy.core.progress import Notify
from commonwhy.core.text import counted
from commonwhy.core.warnings import warn
from commonwhy.pipeline.cards import Card
from commonwhy.pipeline.catalog import SystemSpec, find_system
from commonwhy.pipeline.events import result_of
from commonwhy.pipeline.runtime.out_of_memory import in_parts_that_fit
from commonwhy.pipeline.stages.chat.address import CALLS_AT_ONCE
from commonwhy.pipeline.stages.chat.model import ChatModel, Reply
from commonwhy.pipeline.stages.chat.settings import ChatSettings
from commonwhy.workflows.study.model_rater import prompts

LoadModel = Callable[[Card, ChatSettings, Notify], ChatModel]

# These three are for a model on this machine, whose memory grows with the square of its prompt.
MAX_INSTRUCTION_LENGTH = 12_000
_QUESTION_TOKENS = 2048
_REPLY_TOKENS = 24
_ITEMS_AT_ONCE = 200


class _Call(NamedTuple):
    number: int
    item: BlindItem
    choices: list[MultipleChoice]


def chat_model_of(spec: SystemSpec) -> Card | None:
    card = spec.cards.get("generator")
    return card if card and isinstance(card.settings, ChatSettings) else None


def find_model(name: str) -> Card:
    """A system file can set the decoding, and how long a call may take."""
    named = name.startswith(("hf:", "openai:")) or name.lower().endswith(".toml")
    if not (named and (card := chat_model_of(find_system(name)))):
        raise UserError(
            f"{name!r} is no chat model. Give hf:NAME, openai:MODEL, or a system file that has one."
        )
    return card


def judge_with_model(
    database: Database,
    name: str | int,
    card: Card,
    load: LoadModel,
    progress: Notify,
    sample: int | None = None,
    stop: threading.Event | None = None,
) -> str:
    """Ask what the model has not yet replied to, and say what came of it."""
    if sample is not None and sample < 1:
        raise UserError(f"The sample must be at least 1 statement, not {sample}.")
    study = get_study(database, name)
    settings = _settings(card, study)
    try:
        held = _lock(database, study).acquire(timeout=0.5)
    except Timeout:
        raise UserError(f"A model is judging {study.name!r} already.") from None
    stop = stop or threading.Event()
    with held:
        model = load(card, settings, progress)
        rater = _rater(database, study, card, settings, model)
        run = _Run(database, study, model, rater)
        run.ask_all(sample, settings.remote, progress, stop)
    if run.failures:
        warn(
            f"The model gave no reply to {counted(len(run.failures), 'question')}. Each counts as "
            f"unusable, and the next run asks it again. {name_by_cause(run.failures)}"
        )
    outcome = f"{rater.name} replied to {counted(run.replies, 'question')}"
    outcome += f", {run.unusable:,} of them with no usable answer." if run.unusable else "."
    if run.earlier:
        outcome += f" It had replied to {run.earlier:,} before, and was not asked those again."
    return outcome + (" It was stopped, and can go on from here." if stop.is_set() else "")


def is_being_judged(database: Database, study: Study) -> bool:
    """By any process on this machine."""
    try:
        with _lock(database, study).acquire(blocking=False):
            return False
    except Timeout:
        return True


def _settings(card: Card, study: Study) -> ChatSettings:
    settings, instruction = card.settings, prompts.instruction(study)
    assert isinstance(settings, ChatSettings)
    changes: dict[str, Any] = {"instruction": instruction, "examples": (), "as_list": False}
    if not settings.remote:
        if len(instruction) > MAX_INSTRUCTION_LENGTH:
            raise UserError(
                f"The guidelines and the rubric's help make {len(instruction):,} characters, and "
                f"a model on this machine is given {MAX_INSTRUCTION_LENGTH:,}."
            )
        changes["max_new_tokens"] = settings.max_new_tokens or _REPLY_TOKENS
        changes["max_question_tokens"] = _QUESTION_TOKENS
    return settings.model_copy(update=changes)


def _lock(database: Database, study: Study) -> BaseFileLock:
    """A second run at the same time would ask, and pay, twice. A kill frees the lock."""
    key = hashlib.sha256(repr((database.name, study.id)).encode()).hexdigest()[:24]
    return FileLock(cache_folder() / "locks" / f"model-rater-{key}")


def _rater(
    database: Database,
    study: Study,
    card: Card,
    settings: ChatSettings,
    model: ChatModel,
) -> ModelRater:
    """The stored rater that was asked in this very way, or else a new one."""
    facts = model.provenance()
    decoding = settings.model_dump(include={"temperature", "seed", "max_new_tokens"})
    if "precision" in facts:
        decoding["precision"] = facts["precision"]
    name = f"{'openai' if settings.remote else 'hf'}:{card.model_name}"
    prompt, revision = prompts.prompt_on_record(study), str(facts["revision"])
    stored = [record.rater for record in list_model_raters(database, study.id)]
    for rater in stored:
        # A server may refuse the temperature, and tells its revision only as it replies.
        asked = {**rater.decoding, "temperature": rater.decoding.get("temperature") or 0}
        same = (rater.model, rater.prompt, asked) == (card.model_name, prompt, decoding)
        if same and (settings.remote or rater.revision == revision):
            return rater
    unused = unused_name(name, (rater.name for rater in stored))
    if any(rater.model == card.model_name for rater in stored):
        warn(
            f"{name} has judged this study before, with other guidelines, weights or settings. "
            f"Those ratings are kept, and it starts anew as {unused}."
        )
    return ModelRater(unused, "judge", card.model_name, revision, prompt, decoding)


class _Run:
    def __init__(
        self, database: Database, study: Study, model: ChatModel, rater: ModelRater
    ) -> None:
        self._database, self._study, self._model, self._rater = database, study, model, rater
        self.replies = self.unusable = self.earlier = 0
        # The statement of each question that got no reply, with the cause.
        self.failures: list[tuple[str, str]] = []

    def ask_all(
        self, sample: int | None, remote: bool, progress: Notify, stop: threading.Event
    ) -> None:
        with self._database.reading() as connection:
            numbers = items_in_random_order(connection, self._study.id, sample)
        place = {number: place for place, number in enumerate(numbers)}
        progress(f"Judging: 0 of {counted(len(numbers), 'item')}")
        calls = self._unanswered(numbers)
        if remote:
            # Calls cost money, so one that fails must not take another's reply with it.
            calls = (call._replace(choices=[one]) for call in calls for one in call.choices)
        for call, replies in overlapping(self._ask, calls, CALLS_AT_ONCE if remote else 1, stop):
            self._store(call, replies)
            progress(f"Judging: {place[call.number]:,} of {counted(len(numbers), 'item')}")

    def _unanswered(self, numbers: list[int]) -> Iterator[_Call]:
        for some in batched(numbers, _ITEMS_AT_ONCE):
            with self._database.reading() as connection:
                items = read_items(connection, self._study, some)
                rated = rated_questions(connection, self._study.id, self._rater.name, some)
            for number in filter(items.__contains__, some):
                item = items[number]
                left = [one for one in item.choices if (number, *one.questions[0]) not in rated]
                self.earlier += len(item.choices) - len(left)
                if left:
                    yield _Call(number, item, left)

    def _ask(self, call: _Call) -> list[Reply]:
        questions = [prompts.question(self._study, call.item, choice) for choice in call.choices]
        device = str(self._model.provenance().get("device", "cpu"))
        try:
            return result_of(in_parts_that_fit(self._model.reply, questions, device))
        except BadTextError as error:
            return [Reply("", failure=str(error))] * len(questions)

    def _store(self, call: _Call, replies: list[Reply]) -> None:
        ratings = list[Rating]()
        # The items' sides were balanced over the systems when the study was made.
        swapped = False if call.item.kind == "pair" else None
        for choice, reply in zip(call.choices, replies, strict=True):
            option = chosen_option(reply.text, choice, reply.cut_off)
            if reply.failure:
                self.failures.append((call.item.statement, reply.failure))
            else:
                self.replies += 1
                self.unusable += option is None
            values = {one.question: int(one.value) for one in option.answers} if option else {}
            text = NO_REPLY if reply.failure else reply.text
            ratings += (
                Rating(call.number, *question, values.get(question), text, swapped)
                for question in choice.questions
            )
        store_ratings(self._database, self._study.id, self._as_it_ran(), ratings)

    def _as_it_ran(self) -> ModelRater:
        facts, decoding = self._model.provenance(), self._rater.decoding
        temperature = facts.get("temperature", decoding["temperature"])
        return replace(
            self._rater,
            revision=str(facts["revision"]),
            decoding={**decoding, "temperature": temperature},
        )
