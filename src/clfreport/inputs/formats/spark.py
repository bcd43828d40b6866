"""A Spark DataFrame. Spark does the counting, and only a sample of the rows and the counts are collected."""

import operator
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.errors import PySparkException
from pyspark.ml.functions import vector_to_array
from pyspark.ml.linalg import VectorUDT
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as sql
from pyspark.sql.types import FloatType, StringType

from clfreport.data.errors import InputError
from clfreport.data.limits import MAX_CLASSES
from clfreport.data.numerals import MISSING, MISSING_OR_CLASS
from clfreport.data.origins import Origin
from clfreport.data.schema import Condition
from clfreport.data.wording import unique_names
from clfreport.inputs.formats.counting import TOP, Request, collect
from clfreport.inputs.formats.sampling import SAMPLE_ROWS
from clfreport.inputs.formats.table import WIDER_FOR_CONDITIONS, Kind, Table, Wanted

COLLECTED_ROWS = 200


@contextmanager
def _spark_errors() -> Iterator[None]:
    try:
        yield
    except PySparkException as error:
        if "CAST_INVALID_INPUT" not in str(error):
            raise
        raise InputError(f"A score, count or weight is not a number. {str(error).splitlines()[0]}") from None


class SparkTable(Table):
    def __init__(self, origin: Origin, frame: DataFrame) -> None:
        names = unique_names(frame.columns)
        self._aliases = {name: f"c{position}" for position, name in enumerate(names)}
        frame = frame.toDF(*self._aliases.values())
        vectors = [field.name for field in frame.schema if isinstance(field.dataType, VectorUDT)]
        self._frame = frame.withColumns({name: vector_to_array(sql.col(name)) for name in vectors})
        super().__init__(origin, self._frame.limit(COLLECTED_ROWS).toArrow().rename_columns(names), 0)

    def fits(self, numbers: int = 1) -> bool:
        return False

    def _read(self, wanted: Wanted) -> pa.Table:
        raise NotImplementedError("Rows stay in Spark.")

    def sample(self, wanted: Wanted, where: Sequence[Condition]) -> pa.Table:
        wanted = wanted | {rule.column: Kind.LABEL for rule in where}
        frame = self._frame.select(*(self._aliases[name] for name in wanted))
        rows = frame.orderBy(sql.rand(0)).limit(SAMPLE_ROWS * (WIDER_FOR_CONDITIONS if where else 1)).toArrow()
        for name, kind in wanted.items():
            if kind is Kind.LABEL and not pa.types.is_nested(self.head[name].type):
                alias = self._aliases[name]
                one_each = frame.dropDuplicates([alias]).limit(2 * MAX_CLASSES).toArrow()
                is_unseen = pc.invert(pc.is_in(one_each[alias], rows[alias].unique()))
                rows = pa.concat_tables([rows, one_each.filter(is_unseen)])
        return self._sample_of(rows.rename_columns(list(wanted)), wanted, where)

    def _number(self, name: str, position: int | None) -> Column:
        column = sql.col(self._aliases[name])
        kind = self._frame.schema[self._aliases[name]].dataType
        is_text = isinstance(kind, StringType)
        if position is not None:
            column = sql.get(sql.from_json(column, "array<double>") if is_text else column, position)
        elif isinstance(kind, FloatType):
            column = column.cast("string")  # so that a stored 0.7 is 0.7, not 0.69999999
        elif is_text:
            missing = sql.lower(sql.trim(column)).isin(*MISSING, *MISSING_OR_CLASS)
            column = sql.when(~missing, column)
        return sql.nanvl(column.cast("double"), sql.lit(None))

    def count(self, request: Request) -> pa.Table | None:
        columns = {alias: sql.col(self._aliases[name]) for alias, name in request.keys.items()}
        columns |= {alias: self._number(*source) for alias, source in request.numbers.items()}
        for alias, names in request.blanks.items():
            texts = (sql.lower(sql.trim(sql.col(self._aliases[name]).cast("string"))) for name in names)
            missing = (text.isNull() | text.isin(*MISSING, *MISSING_OR_CLASS) for text in texts)
            columns[alias] = reduce(operator.or_, missing)
        if request.top_of:
            scores = sql.array(*(self._number(*source) for source in request.top_of))
            best = sql.array_position(scores, sql.array_max(scores)) - 1
            columns[TOP] = sql.when(~sql.exists(scores, lambda score: score.isNull()), best)
        frame = self._frame.select(*(column.alias(alias) for alias, column in columns.items()))
        with _spark_errors():
            if request.scores and not request.step:  # an estimate spares a shuffle of every row
                cell = sql.struct(*request.keys, *request.scores)
                if frame.agg(sql.approx_count_distinct(cell)).collect()[0][0] > 1.2 * request.most_cells:
                    return None
            counted = collect(frame, request).limit(request.most_cells + 1).toArrow()
        return counted if len(counted) <= request.most_cells else None
