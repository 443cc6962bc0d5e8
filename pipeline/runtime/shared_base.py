"""One base model in memory, under the adapters of several stages."""

import threading
from pathlib import Path
from typing import Any

import torch

from commonwhy.pipeline.runtime.adapters import Adapter, read_adapter
from commonwhy.pipeline.runtime.models import Model


class SharedBase:
    """An adapter is on the model for the length of a call, so calls take turns."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._lock = threading.Lock()

    def with_adapter(self, folder: Path) -> "AdaptedModel":
        return AdaptedModel(self, read_adapter(folder).fitted_to(self.model))

    def run(self, adapter: Adapter, inputs: dict[str, Any]) -> Any:
        # A caller may be training under autocast. This model has its own precision already.
        own_precision = torch.autocast(self.model.device.type, enabled=False)
        with self._lock, own_precision, adapter.applied_to(self.model):
            return self.model(**inputs)


class AdaptedModel:
    """Stands in for a model of its own."""

    def __init__(self, base: SharedBase, adapter: Adapter) -> None:
        self._base, self._adapter = base, adapter
        self.config, self.device = base.model.config, base.model.device

    def __call__(self, **inputs: Any) -> Any:
        return self._base.run(self._adapter, inputs)
