"""Find the header among title rows."""

from collections import Counter
from collections.abc import Sequence

from clfreport.data.options import Options
from clfreport.data.wording import squash
from clfreport.inputs.cells.spelling import is_number
from clfreport.inputs.guess.vocabulary import Role, meaning_of

SEARCHED_ROWS = 40


def _roles(row: Sequence[str], options: Options) -> set[Role | str]:
    """The parts that a row's cells would play as column names. A sentence or a number is no name."""
    given = {squash(name) for name in options.main_columns}
    cells = {cell.strip() for cell in (*row[:200], *row[-200:]) if len(cell.split()) <= 5 and not is_number(cell)}
    roles = {cell if squash(cell) in given else meaning_of(cell).role for cell in cells}
    return {role for role in roles if role and role is not Role.OTHER}


def known_names(row: Sequence[str], options: Options) -> int:
    return len(_roles(row, options))


def find_header(rows: Sequence[Sequence[str]], options: Options) -> int:
    """The first row with two kinds of known name; or else the first that is as full as the data, best with one."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows[:SEARCHED_ROWS]]
    typical = Counter(filter(None, filled)).most_common(1)[0][0] if any(filled) else 0
    full = [at for at, cells in enumerate(filled) if cells >= typical - (len(rows[at]) > cells > 1)]
    for at, row in enumerate(rows[:SEARCHED_ROWS]):
        if known_names(row, options) > 1:
            return at
        if at in full[1:] and any(map(is_number, row)):  # the data has begun
            break
    return next((at for at in full[:2] if known_names(rows[at], options)), full[0])
