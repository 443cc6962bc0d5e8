"""Convert a generator to CTranslate2 int8, once, into the cache."""

import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

import ctranslate2
import torch
from ctranslate2.specs.model_spec import visit_spec

from commonwhy.core.errors import ModelUnavailableError
from commonwhy.core.progress import Notify
from commonwhy.pipeline.cards import Card, read_card, weights_hash
from commonwhy.pipeline.quantised.cache import cached_path, ensure_whole, is_whole
from commonwhy.pipeline.quantised.smoothing import needs_smoothing, smooth
from commonwhy.pipeline.runtime.models import Model, load_trained
from commonwhy.pipeline.runtime.tokens import load_tokenizer
from commonwhy.pipeline.stages.seq2seq.settings import GeneratorSettings

# Without VNNI, products are summed in pairs in 16 bits. Smoothing pairs the largest weights with
# the largest activations, which overflows at 127. On dev, 96 is closer to fp32 than 84 or 127.
_LARGEST_SMOOTHED_WEIGHT = 96
_FORMAT = 2
_CHILD = (
    "import sys; sys.path[:0] = sys.argv[4:];"
    "from commonwhy.pipeline.quantised.conversion import convert; convert(*sys.argv[1:4])"
)


def converted_generator(folder: Path, card: Card, base_folder: Path, notify: Notify) -> Path:
    """The converted model's folder, which exists only once it is whole."""
    target = cached_path("generators", _cache_key(folder, card, base_folder))
    if not is_whole(target):
        notify(f"Converting {card.base_model} for the CPU. This is done once.")
        # A child hands its gigabytes of fp32 weights back to the system when it ends.
        child = subprocess.run(
            [sys.executable, "-c", _CHILD, folder, base_folder, target, *sys.path],
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        if child.returncode:
            killed = child.returncode < 0 or not child.stderr.strip()
            cause = "it was stopped" if killed else child.stderr.strip().splitlines()[-1]
            raise ModelUnavailableError(
                f"Could not convert {card.base_model} ({cause}). Check the free memory and the "
                f"space in {target.parent}, then run `commonwhy data models`."
            )
    return target


def convert(folder: str, base_folder: str, target: str) -> None:
    """The child's work. It holds the lock itself, since it can outlive a killed parent."""

    def write(partial: Path) -> None:
        card = read_card(Path(folder))
        model = load_trained(Path(folder), card, Path(base_folder))
        assert isinstance(card.settings, GeneratorSettings)
        write_int8(model, Path(base_folder), card.settings, partial)

    ensure_whole(Path(target), write)


def write_int8(model: Model, base_folder: Path, settings: GeneratorSettings, target: Path) -> None:
    """Write the model for CTranslate2. This spoils its weights."""
    smoothed = needs_smoothing(model)
    if smoothed:
        smooth(model, load_tokenizer(base_folder), settings)

    class Converter(ctranslate2.converters.TransformersConverter):  # type: ignore[misc]
        def load_model(self, *_args: Any, **_options: Any) -> Any:
            return model

        def _load(self) -> Any:
            spec = super()._load()
            if smoothed:
                visit_spec(spec, _round_with_headroom)
            return spec

    Converter(str(base_folder)).convert(
        str(target), quantization=None if smoothed else "int8", force=True
    )


def _round_with_headroom(layer: Any, name: str, weight: torch.Tensor) -> None:
    if name.endswith("/weight") and hasattr(layer, "weight_scale"):
        weight = weight.detach()
        layer.weight_scale = _LARGEST_SMOOTHED_WEIGHT / weight.abs().amax(dim=1).clamp(min=1e-12)
        layer.weight = (weight * layer.weight_scale.unsqueeze(1)).round_().to(torch.int8)


def _cache_key(folder: Path, card: Card, base_folder: Path) -> str:
    base = card.base_revision or weights_hash(base_folder)
    runtime = version("ctranslate2").partition(".")[0]
    return f"{base} {weights_hash(folder)} {runtime} {_LARGEST_SMOOTHED_WEIGHT} {_FORMAT}"
