"""Excel and OpenDocument workbooks."""

from collections.abc import Sequence

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from clfreport.data.errors import InputError, Question, asking, listed, quote
from clfreport.data.options import Options
from clfreport.data.origins import Origin
from clfreport.data.wording import unique_names
from clfreport.inputs.cells.spelling import tidy
from clfreport.inputs.formats.header import SEARCHED_ROWS, find_header, known_names
from clfreport.inputs.formats.memory import ArrowTable
from clfreport.inputs.formats.table import Table


def _header(rows: Sequence[Sequence[object]], options: Options) -> tuple[int, list[str]]:
    top = [[tidy(str(cell)) for cell in row] for row in rows[:SEARCHED_ROWS]]
    position = find_header(top, options)
    return position, top[position]


def _column(cells: tuple[object, ...]) -> pa.Array:
    if set(map(type, cells)) == {float}:
        return pa.array(cells, pa.float64())
    return pa.array(list(map(str, cells)), pa.string())


def read_workbook(origin: Origin, options: Options) -> Table:
    assert origin.path
    try:
        with origin.path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        if options.sheet and options.sheet not in book.sheet_names:
            raise InputError(f"{origin.name} has no sheet {quote(options.sheet)}, only {listed(names)}.")
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False)
            for name in ([options.sheet] if options.sheet else names)
        }
    except CalamineError as error:
        raise InputError(
            f"{origin.name} is not a workbook that can be read ({error}). Unpack it if it is a zip file."
        ) from None
    tops = {name: sheet.to_python(nrows=SEARCHED_ROWS) for name, sheet in sheets.items() if sheet.height}
    if not tops:
        raise InputError(f"{origin.name} has no rows.")
    known = {name: min(2, known_names(_header(rows, options)[1], options)) for name, rows in tops.items()}
    best = [name for name in known if known[name] == max(known.values())]
    if len(best) > 1:
        text = f"The sheets {listed(best)} of {origin.name} could each hold the predictions."
        raise asking([Question(text, [{"sheet": name} for name in best])])
    rows = sheets[best[0]].to_python()
    position, header = _header(rows, options)
    columns = list(zip(*rows[position + 1 :], strict=True)) or [()] * len(header)
    table = ArrowTable(origin, pa.table(list(map(_column, columns)), unique_names(header)))
    table.sheet = best[0]
    return table
