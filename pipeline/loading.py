"""Build each stage of a system from its card."""

import threading
from pathlib import Path

import torch

from commonwhy.pipeline import hub
from commonwhy.pipeline.cards import ConceptorSettings, GeneratorSettings, Stage, ValidatorSettings
from commonwhy.pipeline.catalog import SystemSpec
from commonwhy.pipeline.conceptor import MaskedConceptor
from commonwhy.pipeline.conversion import converted_generator
from commonwhy.pipeline.generator import BeamGenerator, TorchBeamSearch
from commonwhy.pipeline.int8_search import Int8BeamSearch
from commonwhy.pipeline.models import load_trained
from commonwhy.pipeline.stages import Conceptor, Generator, Validator
from commonwhy.pipeline.tokens import load_tokenizer
from commonwhy.pipeline.validator import NliValidator

# transformers patches torch while it loads a model, so two loads must not overlap.
_LOADING = threading.Lock()


def load_stage(
    spec: SystemSpec, stage: Stage, device: torch.device, report: hub.Report
) -> Validator | Conceptor | Generator:
    card, folder = spec.cards[stage], spec.folder / stage
    base_folder, converted = prepare_stage(spec, stage, device, report)
    report(f"Loading {card.base_model}")
    with _LOADING:
        tokenizer = load_tokenizer(base_folder)
        if converted and isinstance(card.settings, GeneratorSettings):
            return BeamGenerator(Int8BeamSearch(converted, tokenizer, card.settings), card.settings)
        model = load_trained(folder, card, base_folder, device)
    match card.settings:
        case ValidatorSettings() as settings:
            return NliValidator(model, tokenizer, settings)
        case ConceptorSettings() as settings:
            return MaskedConceptor(model, tokenizer, settings)
        case GeneratorSettings() as settings:
            return BeamGenerator(TorchBeamSearch(model, tokenizer, settings), settings)


def prepare_stage(
    spec: SystemSpec, stage: Stage, device: torch.device, report: hub.Report
) -> tuple[Path, Path | None]:
    """Download the base model and, for a generator on the CPU, convert it. Return both folders."""
    card = spec.cards[stage]
    base_folder = hub.fetch(card.base_model, card.base_revision, report)
    if stage != "generator" or device.type != "cpu":
        return base_folder, None
    return base_folder, converted_generator(spec.folder / stage, card, base_folder, report)
