"""Run the steps of Markchom et al.'s tables."""

from collections.abc import Callable, Mapping, Sequence

import torch

from commonwhy.data.comve import Split
from commonwhy.pipeline.runtime import hub
from commonwhy.pipeline.stages.markchom.heads import LSTM_STEPS, Lstm, mlp
from commonwhy.pipeline.stages.markchom.settings import HeadSettings
from commonwhy.training.experiments.context import Context, percent
from commonwhy.training.experiments.markchom import ENCODERS, Classifier, Encoder, Vote
from commonwhy.training.experiments.records import Figure, Measurement
from commonwhy.training.markchom.classifier import fit_classifier
from commonwhy.training.markchom.data import Subtask, items, texts_of, training_items
from commonwhy.training.markchom.features import embeddings, preprocessed, word_numbers
from commonwhy.training.markchom.voting import vote
from commonwhy.training.sampling import training_share


def run_classifier(step: Classifier, context: Context) -> Measurement:
    recipe = step.recipe
    encoder = step.encoder and hub.fetch(step.encoder.model, notify=context.notify)
    name_model = hub.fetch(HeadSettings.model_validate(recipe.settings).name_model)
    chosen = training_share(
        training_items(context.comve, step.subtask, step.seed), recipe, step.seed
    )
    examples = [example for item in chosen for example in item]
    known = preprocessed([parts for parts, _ in examples], name_model, context.device)

    def vectors(texts: Sequence[str]) -> torch.Tensor:
        if step.encoder and encoder:
            return embeddings(texts, encoder, step.encoder.pooling, context.device)
        return word_numbers(texts, known)

    training = vectors(known)
    labels = [label for _, label in examples]
    head, _ = fit_classifier(_builder(step, training.shape[1]), training, labels, recipe, step.seed)
    answers: dict[str, list[list[float]]] = {}
    for split in _splits(context):
        asked = items(context.comve, step.subtask, split)
        with torch.no_grad():
            logits = head(
                vectors(preprocessed(texts_of(asked), name_model, context.device))
            ).double()
        # In subtask A the answer is the statement with the lower score.
        groups = (-logits if step.subtask == "a" else logits).split([len(i.texts) for i in asked])
        answers[split] = [group.softmax(0).round(decimals=4).tolist() for group in groups]
    return Measurement(figures=_accuracies([answers], step.subtask, context), answers=answers)


def run_vote(step: Vote, context: Context) -> Measurement:
    ran: dict[Encoder, Mapping[str, list[list[float]]]] = {}
    for member in step.needs():
        record = context.results.get(member)
        if not (record and record.figures and member.encoder):
            continue
        stood_in_for = any(encoder.pooling == member.encoder.pooling for encoder in ran)
        if member.encoder in ENCODERS or not stood_in_for:
            ran[member.encoder] = record.answers
    if not ran:
        return Measurement(note="Not run: it has no members.")
    members = "; ".join(encoder.label for encoder in ran)
    figures = _accuracies(list(ran.values()), step.subtask, context)
    return Measurement(figures=figures, note=f"Members: {members}.")


def _builder(step: Classifier, width: int) -> Callable[[], torch.nn.Module]:
    if step.head == "mlp":
        return lambda: mlp(width)
    return lambda: Lstm(width // LSTM_STEPS if step.encoder else 1)


def _splits(context: Context) -> list[Split]:
    return ["test", "trial"] if context.comve.has_trial() else ["test"]


def _accuracies(
    members: Sequence[Mapping[str, list[list[float]]]], subtask: Subtask, context: Context
) -> dict[str, Figure]:
    return {
        split: percent(
            [
                vote([member[split][index] for member in members]) == item.answer
                for index, item in enumerate(items(context.comve, subtask, split))
            ]
        )
        for split in _splits(context)
        if all(split in member for member in members)
    }
