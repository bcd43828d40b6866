"""A file or a folder at a URL is read from a private copy, which lasts as long as its results do."""

import shutil
import tempfile
import weakref
from pathlib import Path

from clfreport.data import urls
from clfreport.data.origins import Origin


def download(url: str) -> Origin:
    folder, name = Path(tempfile.mkdtemp(prefix="clfreport-")), urls.name_of(url) or "predictions"
    origin = Origin(name, folder / name, url)
    weakref.finalize(origin, shutil.rmtree, folder, ignore_errors=True)
    with urls.reaching(url, "read") as (files, path):
        parts = {path: folder / name}
        if not url.startswith("http") and files.isdir(path):
            parts = {part: folder / name / part.removeprefix(path).strip("/") for part in files.find(path)}
        for part, copy in parts.items():
            if not part.endswith("/") and copy.resolve().is_relative_to(folder.resolve()):
                copy.parent.mkdir(parents=True, exist_ok=True)
                files.get_file(part, str(copy))
    return origin
