"""Refuse a model's output that has overflowed. Sorted or rounded, it would pass for a result."""

from typing import Any

import numpy as np

from commonwhy.core.errors import NotFiniteError


def require_finite(numbers: Any, model: str) -> None:
    """`numbers` is a list, an array or a tensor on any device."""
    finite = numbers.isfinite() if hasattr(numbers, "isfinite") else np.isfinite(numbers)
    if not finite.all():
        raise NotFiniteError(
            f"The {model} gave numbers that are not finite. On a GPU it may overflow in 16 bits, "
            "so try --device cpu. Otherwise its weights are damaged."
        )
