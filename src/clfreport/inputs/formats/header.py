"""Find the header among title rows."""

from collections.abc import Sequence

from clfreport.inputs.cells import is_number
from clfreport.inputs.conventions import Role, recognise, squash
from clfreport.options import Options

SEARCHED_ROWS = 40
_WEAK = {None, Role.COUNT, Role.CLASS_STEM}


def known_names(row: Sequence[str], options: Options) -> int:
    """How many of a row's cells read as column names that we know or were given."""
    given = {squash(name) for name in (options.truth or "", *options.predicted, *options.score)} - {""}
    words = {cell.strip() for cell in row[:200] + row[-200:] if not is_number(cell)}  # type: ignore[operator]
    return sum(squash(word) in given or recognise(word).role not in _WEAK for word in words)


def find_header(rows: Sequence[Sequence[str]], options: Options) -> int:
    """The row with the most known names, the fuller one on a tie, and then the first.

    The search ends at the data, so a cell there that reads like a name cannot cost the rows above it.
    """
    ranks = []
    for row in rows[:SEARCHED_ROWS]:
        filled = sum(bool(cell.strip()) for cell in row)
        ranks.append((filled > 1, known_names(row, options), filled))
        if ranks[-1][1] > 1:
            break
    return ranks.index(max(ranks))
