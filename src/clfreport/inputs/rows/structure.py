"""Decide what a row is: whose model, which fold, which case again, and from which cluster."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from clfreport.data import wording
from clfreport.data.arrays import Ints, Labels, combined, rows_by_code
from clfreport.data.limits import MAX_MODELS, check_limit
from clfreport.data.options import Options
from clfreport.data.predictions import Remarks, notice
from clfreport.data.rows import Rows
from clfreport.data.schema import Hint
from clfreport.data.structure import Structure
from clfreport.inputs.cells.hints import hint_of
from clfreport.inputs.cells.spelling import has_fractions
from clfreport.inputs.rows.evidence import MOST_BLOCKS, NEARLY_ALL, Key, RowEvidence
from clfreport.inputs.rows.ids import id_codes
from clfreport.inputs.rows.rules import read_rows
from clfreport.inputs.rows.source import Source
from clfreport.inputs.rows.stacks import RESAMPLING, block_names, find_cases, find_model_keys, joint, sameness

FEWEST_ID_VALUES = 20  # for a column that is merely named like an id to give clusters
SMALLEST_FOLD = 5  # on average; smaller folds would show single rows


def _folds(evidence: RowEvidence, blocks: int, is_given: bool) -> list[Key]:
    hints = (Hint.FOLD,) if is_given else RESAMPLING
    keys = evidence.keys(evidence.rows.schema.hinted(*hints))
    most = evidence.length / blocks / SMALLEST_FOLD
    return [key for key in keys if key.count <= min(most, MOST_BLOCKS) and not has_fractions(key.values)]


def _repeated_cases(evidence: RowEvidence, cases: Key, models: list[Key], options: Options) -> Ints | None:
    """Each row's case, if a model has the same cases more than once."""
    schema = evidence.rows.schema
    own = [key.codes for key in models]
    times = evidence.counts(combined(cases.codes, *own))
    if np.median(times) < 2:
        return None
    resampling = evidence.keys(schema.hinted(*RESAMPLING))
    if not resampling:
        is_named = cases.hint is Hint.CASE and cases.name and not options.cluster
        return cases.codes if is_named and evidence.truths_agree(cases.codes) else None
    found = evidence.across(cases.codes, joint([*resampling, *models]))
    again = evidence.counts(combined(found, *own))
    is_even = np.mean(again == np.median(again)) >= NEARLY_ALL
    one_row_each = evidence.counts(combined(cases.codes, joint([*resampling, *models]))).max() == 1
    has_seeds = any(key.hint is not Hint.FOLD for key in resampling)
    if cases.hint is Hint.CASE and cases.name and evidence.truths_agree(cases.codes):
        return cases.codes
    is_repeated = np.median(again) >= 2 and is_even and (one_row_each or has_seeds)
    return found if is_repeated and evidence.truths_agree(found) else None


def _unlinked_seeds(evidence: RowEvidence) -> list[Key]:
    """Seeds of equal size are the same cases again, even if nothing says which row is which."""
    keys = evidence.keys(evidence.rows.schema.hinted(*RESAMPLING))
    sizes = {key: evidence.counts(key.codes) for key in keys if hint_of(key.name) is Hint.SEED}
    return [key for key, rows in sizes.items() if rows.min() >= max(SMALLEST_FOLD, NEARLY_ALL * rows.max())]


def _groupings(evidence: RowEvidence, options: Options) -> dict[str, Ints]:
    """The columns that may give clusters."""
    given = evidence.rows.schema.cluster
    if options.cluster:
        return {given: id_codes(evidence.ids(given))} if given else {}
    keys = evidence.repeating_ids()
    return {key.name: key.codes for key in keys if key.hint is not Hint.ID or key.count >= FEWEST_ID_VALUES}


def _describe(evidence: RowEvidence, cases: Key | None, models: list[Key], options: Options) -> Rows:
    rows, reasons = evidence.rows, {}
    blocks = int(joint(models).max()) + 1 if models else 1
    case_codes = _repeated_cases(evidence, cases, models, options) if cases else None
    structure = Structure(tuple(key.name for key in models))
    seeds = []
    if cases and case_codes is not None:
        reasons["repeats"] = f"the rows have {sameness(cases)} several times"
    elif cases and cases.name and cases.hint is Hint.CASE and not models and not options.cluster:
        again = wording.counted(evidence.length - cases.count, "row repeats", "rows repeat")
        rows = rows.noting(notice("repeated_ids", f"{again} an id. Rows that share one are not taken as independent."))
    elif not cases and not evidence.each_row_has(Hint.CASE, Hint.ID, Hint.PERSON):
        seeds = _unlinked_seeds(evidence)
    if seeds:
        structure = replace(structure, repeats=int(joint(seeds).max()) + 1, is_linked=False)
        reasons["repeats"] = f"each value of {wording.named(seeds[0].name)} has as many rows"
    are_repeats = "repeats" in reasons
    folds = [key for key in _folds(evidence, blocks, bool(options.fold)) if key.hint is Hint.FOLD or are_repeats]
    names = block_names(folds) if folds else None
    if names and len(names.names) <= min(MOST_BLOCKS, evidence.length / blocks / SMALLEST_FOLD):
        rows, structure = replace(rows, folds=names), replace(structure, fold_columns=tuple(key.name for key in folds))
        reasons["folds"] = "as given" if options.fold else "by its name"
    return replace(
        rows,
        structure=replace(structure, reasons=reasons),
        case_codes=case_codes,
        groupings=_groupings(evidence, options),
    )


def _one_a_model(rows: Rows, names: Labels, reason: str) -> Iterator[Rows]:
    check_limit(len(names.names), MAX_MODELS, "models", "Choose some with the where option.")
    kept = [name for name in rows.schema.by if name not in rows.structure.model_columns]
    rows = replace(
        rows,
        schema=replace(rows.schema, by=tuple(kept)),
        structure=replace(rows.structure, reasons={"models": reason, **rows.structure.reasons}),
    )
    blocks = dict(zip(wording.unique_names(names.names), rows_by_code(names.codes), strict=True))
    in_order = sorted(blocks, key=wording.natural_order if rows.is_counted else lambda name: (blocks[name][0],))
    for position, name in enumerate(in_order):
        block = rows.take(blocks[name])
        models = (
            model.named(name if len(rows.models) == 1 else f"{name}: {model.columns.name}") for model in block.models
        )
        yield replace(block, models=tuple(models), remarks=Remarks() if position else rows.remarks)


def structured_rows(source: Source, options: Options) -> list[Rows]:
    """The rows with their structure, split into a block for each model if several are stacked."""
    rows = read_rows(source)
    if not len(rows):
        return [rows]
    evidence = RowEvidence(rows, source)
    cases = find_cases(evidence)
    models, reason = find_model_keys(evidence, cases, options)
    rows = _describe(evidence, cases, models, options)
    id_name = cases.name if cases and models else rows.schema.id
    if id_name and source.available([id_name]):
        rows = replace(rows, ids=evidence.ids(id_name))
    if not models:
        return [rows]
    first, *others = _one_a_model(rows, block_names(models), reason)
    are_same_cases = evidence.same_class_counts(joint(models))
    return [first, *(replace(block, is_recount=are_same_cases) for block in others)]
