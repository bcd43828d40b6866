"""Find the cases of a table, and the columns that stack several models or tasks on them."""

from dataclasses import replace
from itertools import chain

from clfreport.data import wording
from clfreport.data.arrays import Ints, Labels, combined, first_rows, occurrence
from clfreport.data.errors import InputError, listed, quote
from clfreport.data.options import Options
from clfreport.data.schema import Hint
from clfreport.inputs.cells.spelling import ISO_DATE, is_number
from clfreport.inputs.rows.evidence import Key, RowEvidence

FEWEST_CASES = 8  # with fewer, a feature could hold every case once by chance
MOST_TASKS = 50
LONGEST_NAME = 80
RESAMPLING = (Hint.FOLD, Hint.SEED, Hint.RUN)


def joint(keys: list[Key]) -> Ints:
    return combined(*(key.codes for key in keys))


def block_names(keys: list[Key]) -> Labels:
    """A name for each combination of values. A bare number gets its column's name, and free text a number."""
    codes = joint(keys)
    parts = []
    for key in keys:
        values = key.values
        if max(map(len, values)) > LONGEST_NAME:
            values = [f"{key.name} {position}" for position in range(1, len(values) + 1)]
        elif all(map(is_number, values)) and (len(keys) > 1 or key.hint not in RESAMPLING):
            values = [f"{key.name}={value}" for value in values]
        parts.append([values[code] for code in key.codes[first_rows(codes)]])
    return Labels(codes, tuple(map(", ".join, zip(*parts, strict=True))))


def sameness(cases: Key) -> str:
    return f"the same values of {wording.named(cases.name)}" if cases.name else "the same truths in the same order"


def find_cases(evidence: RowEvidence) -> Key | None:
    """What says that two rows are about the same thing: the finest id that repeats, or else their position."""
    schema = evidence.rows.schema
    ids = evidence.repeating_ids()
    indexes = evidence.keys([name for name in schema.keys if schema.hints[name] is Hint.INDEX])
    ids += [replace(key, hint=Hint.CASE) for key in indexes if evidence.are_cases(key.codes)]
    finest = max(ids, key=lambda key: (key.count, key.hint is Hint.CASE), default=None)
    if (finest and finest.hint is Hint.CASE) or not schema.hints:
        return finest
    named = [evidence.keys(schema.hinted(Hint.MODEL, Hint.METHOD, *more)) for more in (RESAMPLING, RESAMPLING[1:], ())]
    within_blocks = (occurrence(joint(keys)) for keys in named if keys)
    for positions in chain(within_blocks, evidence.repeating_positions()):
        if (not finest or positions.max() >= finest.count) and evidence.are_cases(positions):
            return Key("", Hint.CASE, positions)
    return finest


def _refuse_tasks(evidence: RowEvidence, cases: Key, key: Key) -> None:
    texts, sharing = key.values, evidence.overlap(cases, key)
    could_be = key.hint is Hint.TASK or (key.count <= MOST_TASKS and not all(map(is_number, texts)))
    is_stacked = sharing.by_design or (key.hint is Hint.TASK and sharing.nested)
    if could_be and is_stacked and not evidence.truths_agree(evidence.across(cases.codes, key.codes)):
        raise InputError(
            f"Column {quote(key.name)} splits the same cases ({quote(cases.name)}) into blocks with different truths "
            f"({listed(texts, 6)}), so the file stacks several tasks. Choose one with the where option, as in "
            f"{key.name}={texts[0]}. To pool them, set the cluster option to {cases.name}."
        )


def _stacks_models(evidence: RowEvidence, cases: Key, key: Key, is_settled: bool) -> bool:
    sharing = evidence.overlap(cases, key)
    if key.hint is Hint.MODEL:
        return sharing.nested
    if not sharing.same_cases or cases.count < FEWEST_CASES:
        return False
    if not evidence.truths_agree(evidence.across(cases.codes, key.codes)):
        return False
    if cases.hint is Hint.CASE or key.hint is Hint.METHOD:
        return True
    texts = key.values
    is_counter = set(texts) in ({str(at + first) for at in range(key.count)} for first in (0, 1))
    if is_counter or is_settled:
        return False
    if cases.hint is Hint.PERSON:
        raise InputError(
            f"Each value of {quote(cases.name)} comes once for each value of {quote(key.name)} ({listed(texts, 6)}). "
            f"If those are models, set the model option to {key.name}; if they are parts of one model's work, to none."
        )
    return True


def find_model_keys(evidence: RowEvidence, cases: Key | None, options: Options) -> tuple[list[Key], str]:
    """The columns that say which model made a row, and why they were taken to."""
    schema = evidence.rows.schema
    named = evidence.keys(schema.hinted(Hint.MODEL))
    others: list[Key] = []
    if cases:
        most = max(evidence.counts(cases.codes).max(), MOST_TASKS)
        others = evidence.with_few_values(schema.hinted(Hint.METHOD, Hint.TASK, None), most)
        others = [key for key in others if not all(map(ISO_DATE.match, key.values))]
        for key in others if cases.name and not options.cluster else ():
            _refuse_tasks(evidence, cases, key)
    if options.model:
        return named, "as given"
    if cases:
        is_settled = bool(options.cluster) or evidence.each_row_has(Hint.CASE, Hint.ID)
        found: list[Key] = []
        for key in sorted(named + others, key=lambda key: key.hint not in (Hint.MODEL, Hint.METHOD)):
            adds_blocks = not found or joint([*found, key]).max() > joint(found).max()
            if adds_blocks and _stacks_models(evidence, cases, key, is_settled):
                found.append(key)
        if found:
            return found, f"each block holds {sameness(cases)}"
    if cases or evidence.each_row_has(Hint.CASE, Hint.ID, Hint.PERSON):
        return [], ""
    alike = [key for key in named if evidence.same_class_counts(key.codes)]
    return alike[:1], "each block has as many cases of every class"
