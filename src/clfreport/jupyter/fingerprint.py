"""Tell one evaluation from another, so that evaluating the same thing again replaces nothing."""

import hashlib
import pickle
import secrets
from collections.abc import Mapping
from functools import partial
from types import FunctionType, MethodType, SimpleNamespace

from clfreport.jupyter.kernel import running_kernel
from clfreport.results.analysis import Analysis


class _DataPickler(pickle.Pickler):
    def persistent_id(self, value: object) -> str | None:
        """A function stands for its words alone: what it computes is pickled beside it."""
        if isinstance(value, FunctionType | MethodType | partial):
            return str(value.__doc__)
        return None


def fingerprint_of(analysis: Analysis, own_metrics: Mapping[str, object]) -> str:
    """The same for the same data, options and values of the author's own metrics."""
    digest = hashlib.sha256()
    pickler = _DataPickler(SimpleNamespace(write=digest.update), buffer_callback=lambda one: digest.update(one.raw()))
    pickler.fast = True  # or the bytes would depend on which equal objects are the same object
    try:
        estimates = [analysis.focus[name] for name in own_metrics]
        pickler.dump((analysis.predictions, analysis.options, own_metrics, estimates))
    except Exception:  # what cannot be compared counts as different
        return secrets.token_hex(8)
    return digest.hexdigest()[:16]


def register(analysis: Analysis, own_metrics: Mapping[str, object]) -> str:
    """Note that the running cell made an evaluation, and return its fingerprint. Outside Jupyter it has none."""
    kernel = running_kernel()
    if not kernel:
        return ""
    # Papermill runs no cell twice, so hashing the data would be a waste.
    fingerprint = secrets.token_hex(8) if kernel.is_batch else fingerprint_of(analysis, own_metrics)
    kernel.current.made.add(fingerprint)
    return fingerprint


def stamp_for(fingerprint: str) -> dict[str, object]:
    """What a section's output notes, so that it can be found stale even in a saved file."""
    kernel = running_kernel()
    if not kernel:
        return {}
    current = {fingerprint}.union(*(run.made for run in kernel.runs.values()))
    return {"evaluation": fingerprint, "current": sorted(current), "shown": [kernel.began, kernel.current.number]}
