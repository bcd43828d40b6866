"""Run groups of acceptance cases with every file counted in pieces, as if it were too large to hold.

    python .ci/streamed.py CASES_FOLDER GROUP ...

A case must pass, or be refused with a message that says that the rows are too many, or be listed here.
"""

import importlib.util
import json
import re
import sys
from pathlib import Path

from clfreport.inputs.formats import table

# Counted rows have no order and are not searched; docs/performance.md says so.
NEED_THE_ROWS = {"models_stacked_without_ids", "a_short_row_keeps_its_place", "a_weak_slice_nobody_named"}
REFUSAL = re.compile(r"refus.*(too large|in memory)")

folder, groups = Path(sys.argv[1]).resolve(), sys.argv[2:]
spec = importlib.util.spec_from_file_location("check", folder / "check.py")
check = importlib.util.module_from_spec(spec)
spec.loader.exec_module(check)
table.MEMORY_BUDGET = 0

tally = dict.fromkeys(("passed", "refused", "need the rows", "failed"), 0)
for case in json.loads((folder / "cases.json").read_text(encoding="utf-8")):
    if case["group"] not in groups:
        continue
    faults = check.run(case, folder, None)
    outcome = "refused" if faults and REFUSAL.match(faults[0]) else "failed" if faults else "passed"
    outcome = "need the rows" if outcome == "failed" and case["name"] in NEED_THE_ROWS else outcome
    tally[outcome] += 1
    if outcome == "failed":
        print(f"{case['name']}: {'; '.join(faults)}")
print(tally)
sys.exit(tally["failed"] > 0 or not tally["passed"])
