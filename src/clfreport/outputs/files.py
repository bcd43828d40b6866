"""Write files whole or not at all, and never over an input."""

import os
import secrets
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from clfreport.data import urls
from clfreport.data.errors import InputError, quote

type PathLike = str | os.PathLike[str]
type Location = Path | str  # a text is a URL
COMPRESSED = {".gz", ".bz2", ".zst"}
PAGES, SUMMARIES, RESULTS = {".html", ".htm"}, {".md", ".markdown"}, {".json"}
OTHER_FORMATS = """.pdf .doc .docx .odt .rtf .ppt .pptx .xls .xlsx .csv .tsv .txt .rst .tex .png .jpg .jpeg .svg .xml
    .yaml .yml .toml .jsonl .parquet .pkl .ipynb .zip .gz .py"""


def to_location(given: object) -> Location:
    given = urls.local(given)
    return str(given) if urls.is_url(given) else urls.to_path(str(given))


def ending(target: Location) -> str:
    return Path(urls.name_of(target)).suffix.lower()


def check_endings(pages: Iterable[Location], results: Iterable[Location]) -> None:
    """A name that promises some other format would mislead whoever opens it."""
    known = PAGES | SUMMARIES | RESULTS | set(OTHER_FORMATS.split())
    for targets, allowed, use in ((pages, PAGES | SUMMARIES, ".html or .md"), (results, RESULTS, ".json")):
        for target in targets:
            if ending(target) in known - allowed:
                then = ", and print the page from a browser" if ending(target) == ".pdf" else ""
                raise InputError(f"Cannot write {urls.shown(target)} in that format. End the name in {use}{then}.")


def default_html_path(source: Path | None) -> Path:
    """x.csv and x.csv.gz give x.report.html, in the current folder."""
    if source is None:
        return Path("predictions.report.html")
    plain = source.with_suffix("") if source.suffix.lower() in COMPRESSED else source
    return Path(f"{plain.stem}.report.html")


def _destination(target: Path) -> Path:
    """The file that a write would reach. Unlike a plain `resolve`, it raises OSError on a loop of links."""
    return Path(os.path.realpath(target, strict=os.path.ALLOW_MISSING))


def check_targets(targets: Sequence[Location], inputs: Iterable[Location]) -> None:
    inputs = list(inputs)
    remote = [urls.shown(target) for target in targets if isinstance(target, str)]
    for url in remote:
        if remote.count(url) > 1 or url in map(urls.shown, inputs):
            raise InputError(f"{url} is an input or another output, and is never written over. Choose another path.")
    try:
        _check_paths(*([one for one in group if isinstance(one, Path)] for group in (targets, inputs)))
    except (OSError, ValueError) as error:
        raise error if isinstance(error, InputError) else InputError(f"Cannot use that path: {error}.") from None


def _check_paths(targets: Sequence[Path], inputs: Iterable[Path]) -> None:
    if len({_destination(target) for target in targets}) < len(targets):
        raise InputError(f"Two outputs would both be {quote(targets[0].name)}. Give each its own path.")
    sources = [source.resolve() for source in inputs if source.exists()]
    for target in targets:
        final = _destination(target)  # as it will be written: nope/../in.csv is in.csv
        is_part = ending(target) not in PAGES | SUMMARIES | RESULTS and any(p in sources for p in final.parents)
        if final.exists() and (is_part or any(map(final.samefile, sources))):
            raise InputError(f"{target} is an input, and is never written over. Choose another path.")
        if final.exists() and ".ipynb" in (target.suffix.lower(), final.suffix.lower()):
            raise InputError(f"{target} is a notebook, and is never written over. Choose another path.")
        if final.exists() and not final.is_file():
            raise InputError(f"{target} is a folder or a device. Give the name of a file.")


def _upload(url: str, text: str) -> None:
    """From a file of the same name, so that the store knows its type."""
    with urls.reaching(url, "write") as (files, path), tempfile.TemporaryDirectory(prefix="clfreport-") as folder:
        draft = Path(folder, f"report{ending(url)}")
        draft.write_text(text, encoding="utf-8", errors="replace", newline="\n")
        files.put_file(str(draft), path)


def write_files(texts: Sequence[tuple[Location, str]], inputs: Iterable[Location] = ()) -> None:
    """Stage every file beside its target, and rename them only once all are complete."""
    check_targets([target for target, _ in texts], inputs)
    staged: dict[Path, Path] = {}
    try:
        for target, text in sorted(texts, key=lambda pair: isinstance(pair[0], str)):
            if isinstance(target, str):
                _upload(target, text)
                continue
            final = _destination(target)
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
