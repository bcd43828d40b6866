"""Short names for the array types, and their dot product."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Index = Ints | Bools


def dot(a: Any, b: Any) -> float:
    """Not through BLAS, whose threads cost more than they give here and make sums vary with their number."""
    return float(np.einsum("i,i", a, b))
