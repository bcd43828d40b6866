"""Find the header among title rows."""

from collections.abc import Sequence

from clfreport.data.options import Options
from clfreport.data.schema import Role
from clfreport.inputs.cells.names import recognise, squash
from clfreport.inputs.cells.spelling import is_number

SEARCHED_ROWS = 40
_WEAK = {None, Role.COUNT, Role.CLASS_STEM}


def known_names(row: Sequence[str], options: Options) -> int:
    """How many of a row's cells read as column names that we know or were given."""
    given = {squash(name) for name in (options.truth or "", *options.predicted, *options.score)} - {""}
    words = {cell.strip() for cell in (*row[:200], *row[-200:]) if not is_number(cell)}
    return sum(squash(word) in given or recognise(word).role not in _WEAK for word in words)


def find_header(rows: Sequence[Sequence[str]], options: Options) -> int:
    """The row with the most known names, the fuller one on a tie, and then the first.

    The search ends at the data, so a cell there that reads like a name cannot cost the rows above it.
    """
    ranks = []
    for row in rows[:SEARCHED_ROWS]:
        filled = sum(bool(cell.strip()) for cell in row)
        known = known_names(row, options)
        ranks.append((filled > 1, known, filled))
        if known > 1:
            break
    return ranks.index(max(ranks))
