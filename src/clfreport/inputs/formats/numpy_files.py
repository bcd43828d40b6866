"""NumPy's .npy and .npz files. Nothing is ever unpickled."""

from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np

from clfreport.data.errors import InputError
from clfreport.data.origins import Origin
from clfreport.inputs.formats.memory import ArrowTable, from_columns
from clfreport.inputs.formats.table import Table

POSITION = "array position id"  # two bare arrays can be joined on this, and no other file has it


def read_numpy(origin: Origin) -> Table:
    assert origin.path
    try:
        with origin.path.open("rb") as file:
            saved = np.load(file, allow_pickle=False)
            arrays = {"": saved} if isinstance(saved, np.ndarray) else dict(saved)
    except (ValueError, EOFError, BadZipFile) as error:
        raise InputError(f"Cannot read {origin.name}: {error}. Save numbers or text, not Python objects.") from None
    if "" in arrays and saved.dtype.names:
        arrays = {name: saved[name] for name in saved.dtype.names}
    elif "" in arrays and saved.ndim:
        arrays = {"prediction": saved, POSITION: np.arange(len(saved))}
    rows = max((len(array) for array in arrays.values() if np.ndim(array) in (1, 2)), default=0)
    columns = {name: array for name, array in arrays.items() if np.ndim(array) in (1, 2) and len(array) == rows}
    return ArrowTable(origin, from_columns(columns))


def is_archive_of_arrays(path: Path) -> bool:
    with suppress(BadZipFile), ZipFile(path) as archive:
        return any(name.endswith(".npy") for name in archive.namelist())
    return False
