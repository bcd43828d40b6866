"""Write files whole or not at all, and never over an input."""

import os
import secrets
from collections.abc import Iterable, Sequence
from pathlib import Path

from clfreport.data.errors import InputError, quote

PathLike = str | os.PathLike[str]
COMPRESSED = {".gz", ".bz2", ".zst"}


def default_html_path(source: Path | None) -> Path:
    """x.csv and x.csv.gz give x.report.html, in the current folder."""
    if source is None:
        return Path("predictions.report.html")
    plain = source.with_suffix("") if source.suffix.lower() in COMPRESSED else source
    return Path(f"{plain.stem}.report.html")


def check_targets(targets: Sequence[Path], inputs: Iterable[Path]) -> None:
    if len({target.resolve() for target in targets}) < len(targets):
        raise InputError(f"Two outputs would both be {quote(targets[0].name)}. Give each its own path.")
    sources = [source.resolve() for source in inputs if source.exists()]
    for target in targets:
        final = target.resolve()  # as it will be written: nope/../in.csv is in.csv
        is_part = target.suffix not in (".html", ".json") and any(p in sources for p in final.parents)
        if final.exists() and (is_part or any(map(final.samefile, sources))):
            raise InputError(f"{target} is an input, and is never written over. Choose another path.")
        if final.exists() and ".ipynb" in (target.suffix.lower(), final.suffix.lower()):
            raise InputError(f"{target} is a notebook, and is never written over. Choose another path.")
        if final.exists() and not final.is_file():
            raise InputError(f"{target} is a folder or a device. Give the name of a file.")


def write_files(texts: Sequence[tuple[Path, str]], inputs: Iterable[Path] = ()) -> None:
    """Stage every file beside its target, and rename them only once all are complete."""
    check_targets([target for target, _ in texts], inputs)
    staged: dict[Path, Path] = {}
    try:
        for target, text in texts:
            final = target.resolve()
            final.parent.mkdir(parents=True, exist_ok=True)
            draft = final.with_name(f".clfreport-{secrets.token_hex(6)}.tmp")
            with draft.open("x", encoding="utf-8", errors="replace", newline="\n") as file:
                staged[draft] = final
                if final.exists():
                    draft.chmod(final.stat().st_mode)  # a private report stays private
                file.write(text)
        for draft, target in staged.items():
            draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}. Choose another path.") from None
    finally:
        for draft in staged:
            draft.unlink(missing_ok=True)
