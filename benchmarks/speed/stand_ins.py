"""Give the bundled systems' base models seeded random weights, for a machine without the hub.

The folder is a Hugging Face cache with the models' configs and tokenizers, and no weights. Point
HF_HUB_CACHE at it afterwards. Speed and memory are then real, and the outputs are noise.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import torch
import transformers

from commonwhy.pipeline.runtime.devices import choose_device


def main(given: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path)
    for folder in sorted(parser.parse_args(given).cache.glob("models--*/snapshots/*")):
        if any(folder.glob("*.safetensors")):
            raise SystemExit(f"{folder} has weights already. Give a copy without them.")
        config = transformers.AutoConfig.from_pretrained(folder)
        architecture = getattr(transformers, (config.architectures or ["AutoModel"])[0])
        torch.manual_seed(0)
        with choose_device():
            model = architecture(config).to(config.dtype or torch.float32)
        model.save_pretrained(folder)


if __name__ == "__main__":
    main()
