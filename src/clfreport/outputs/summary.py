"""The first screen and the main tables as Markdown, for a pull request or a CI summary."""

import re
from collections.abc import Iterable, Iterator, Sequence

from clfreport.data import wording
from clfreport.outputs.section import Section
from clfreport.sections.parts import Beside, Cell, Facts, Flags, Part, Table, Tiles

JOINER = "\u2060"  # unseen, it stops a link, a mention or an emoji from being made of plain text


def _escaped(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]|~$#]", r"\\\g<0>", wording.one_line(text).strip())
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    text = re.sub(r"(?i)[@#:](?=[\w/+-])|www(?=\.)", rf"\g<0>{JOINER}", text)
    return re.sub(r"^(\d*)([-+=.)])(?= |$|[-=])", r"\1\\\2", text)


def _cell(content: str | Cell, with_note: bool = True) -> str:
    if isinstance(content, str):
        return _escaped(content)
    text = f"**{_escaped(content.text)}**" if content.tone in ("good", "bad") else _escaped(content.text)
    note = content.note.replace("\n", ", ") if with_note else ""
    return f"{text} ({_escaped(note)})" if note else text


def _table(table: Table) -> str:
    rows = [[_cell(content, at > 0) for at, content in enumerate(row)] for row in (table.header, *table.rows)]
    rows.insert(1, ["---", *["---" if table.prose else "---:"] * (len(table.header) - 1)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _blocks(parts: Sequence[Part], with_prose: bool) -> Iterator[str]:
    """What is folded on the page is left out here."""
    for part in parts:
        if isinstance(part, Table):
            yield from [f"**{_escaped(part.caption)}**"] if part.caption else []
            yield _table(part)
        elif isinstance(part, Tiles):
            rows = [
                [tile.label, tile.value, tile.interval.removeprefix("Likely "), tile.baseline] for tile in part.tiles
            ]
            yield _table(Table("", ["Measure", "Value", "Likely", "No skill"], rows))
        elif isinstance(part, Flags):
            yield "\n".join(f"- **{flag.label}:** {_escaped(flag.text)}" for flag in part.flags)
        elif isinstance(part, Facts):
            yield " ".join(f"{name}: {_escaped(text)}." for name, text in part.facts.items())
        elif isinstance(part, Beside):
            yield from _blocks(part.parts, with_prose)
        elif isinstance(part, str) and with_prose:
            yield _escaped(part)


def to_markdown(title: str, sections: Iterable[Section]) -> str:
    blocks = [f"# {_escaped(title)}"]
    for section in sections:
        is_first_screen, lead = section.key == "summary", _escaped(section.content.lead)
        parts = list(_blocks(section.content.parts, with_prose=is_first_screen))
        if is_first_screen:
            blocks += [f"**{lead}**", *parts]
        elif parts or (section.key == "segments" and not section.skipped):
            blocks += [f"## {_escaped(section.title)}", lead, *parts]
    return "\n\n".join(blocks) + "\n"
