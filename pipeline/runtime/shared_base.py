"""One base model in memory, under the adapters of several stages."""

import itertools
import threading
from pathlib import Path
from typing import Any

import torch

from commonwhy.pipeline.runtime.models import Model, put_adapter


class SharedBase:
    """The active adapter is state of the model, so switching and running share one lock."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._lock = threading.Lock()
        self._numbers = itertools.count()
        self._active = ""

    def with_adapter(self, folder: Path) -> "AdaptedModel":
        with self._lock:
            # A fresh name each time, since a load that fails leaves its name taken.
            name, self._active = f"adapter{next(self._numbers)}", ""
            self.model = put_adapter(self.model, folder, name).eval()
        return AdaptedModel(self, name)

    def run(self, adapter: str, inputs: dict[str, Any]) -> Any:
        # A caller may be training under autocast. This model has its own precision already.
        with self._lock, torch.autocast(self.model.device.type, enabled=False):
            if adapter != self._active:
                self.model.set_adapter(adapter, inference_mode=True)
                self._active = adapter
            return self.model(**inputs)


class AdaptedModel:
    """Stands in for a model of its own."""

    def __init__(self, base: SharedBase, adapter: str) -> None:
        self._base, self._adapter = base, adapter
        self.config, self.device = base.model.config, base.model.device

    def __call__(self, **inputs: Any) -> Any:
        return self._base.run(self._adapter, inputs)
