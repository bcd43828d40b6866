"""Editing by hand, with a real kernel: what is refused, what is warned of, and what must pass in silence."""

import json
import shutil
from pathlib import Path

import pytest
from editor import PAGE, SECTIONS, TEMPLATES, Editor, page
from nbformat.v4 import new_code_cell
from samples import headings, soup

import clfreport

ADDITIONS = [f"evaluation.{name}" for name in SECTIONS]
EVALUATE = ["notebook_options", "simulated_fraud"]
FIGURE = "import matplotlib.pyplot as plt\nplt.plot([1, 2]);"


@pytest.fixture
def editor(csv, request):
    editor = Editor(*getattr(request, "param", ()))
    request.addfinalizer(editor.stop)
    assert editor.run_all().is_clean
    return editor


def editors(*kinds):
    return pytest.mark.parametrize("editor", kinds, ids="-".join, indirect=True)


every_template = editors(*[(name, "lab") for name in TEMPLATES])
both_front_ends = editors(("current", "lab"), ("current", "code"))


def threshold():
    return json.loads(Path("r.json").read_text(encoding="utf-8"))["models"][0]["threshold"]


def figures():
    return len(soup(page()).select(".clf-note img"))


@every_template
def test_a_replaced_evaluation_is_refused_until_its_sections_have_run(editor):
    before = page()
    editor.set("threshold", 0.2)
    assert "'threshold' changed after the cell" in editor.run("confidence_level:", "report.save").error
    error = editor.run(*EVALUATE, "evaluation.metrics", "report.save").error
    assert f"“Verdict” in cell [{editor.find('evaluation.summary').execution_count}]" in error
    assert "“Metrics”" not in error and page() == before
    editor.find("report.save").outputs = []
    with pytest.raises(clfreport.InputError, match="“Verdict” in cell"):
        editor.export()
    assert not editor.run("evaluation.summary", "evaluation.confusion", "report.save").error
    assert threshold() == 0.2 and editor.export()

    PAGE.unlink()
    editor.set("predictions_path", "gone.csv")
    editor.run("confidence_level:", *EVALUATE)
    assert "stopped with InputError" in editor.run("report.save").error
    assert "stopped with InputError" in editor.run(*ADDITIONS, "report.save").error
    assert not PAGE.exists()


def test_new_options_or_new_data_need_a_new_evaluation(editor, frame):
    editor.set("threshold", 0.2)
    assert "'threshold' changed" in editor.run("confidence_level:", "notebook_options", "report.save").error
    editor.run_all()
    frame.assign(y_true=frame.y_true[::-1].to_numpy()).to_csv("preds.csv", index=False)
    assert "mix old and new" in editor.run("simulated_fraud", "evaluation.metrics", "report.save").error


def test_an_evaluation_in_a_cell_that_took_anothers_place_replaces_it(editor):
    editor.insert("evaluation = clfreport.evaluate('preds.csv', threshold=0.9)", under="simulated_fraud")
    editor.cells.remove(editor.find("simulated_fraud"))
    editor.save()
    assert "mix old and new" in editor.run("threshold=0.9", "evaluation.metrics", "report.save").error


def test_what_replaces_nothing_is_not_refused(editor):
    editor.insert("import pandas as pd\ndf = pd.read_csv('preds.csv')", under="notebook_options")
    editor.insert("def profit(tp, fp, fn, tn):\n    return 9 * tp - fp", under="read_csv")
    editor.edit("evaluate(predictions_path,", "evaluate(df, metrics=[profit],")
    editor.insert("report.add(str([x for x in map(lambda x: x, [1])]))")
    editor.insert("x = 1\ntn, fp, fn, tp = 1, 2, 3, 4\nmodel = score = object()\nthreshold = 7")
    editor.insert("for cut in (0.1, 0.2):\n    report.add(clfreport.evaluate(df, threshold=cut).metrics())")
    editor.save()
    assert editor.run_all().is_clean
    before = page()
    for again in (["import clfreport"], ["read_csv"], ["confidence_level:"], ["confidence_level:", *EVALUATE]):
        assert editor.run(*again, "report.save").is_clean, again
        assert page() == before
    editor.set("html_path", "other.html")
    editor.save()
    assert editor.run("confidence_level:", "report.save").saved.startswith("Saved other.html and r.json")
    editor.edit("9 * tp", "8 * tp")
    assert "mix old and new" in editor.run("def profit", "simulated_fraud", "report.save").error


def test_an_evaluation_that_is_kept_between_runs_is_not_stale(editor):
    editor.insert("if 'kept' not in globals():\n    kept = clfreport.evaluate('preds.csv', threshold=0.1)")
    editor.insert("report.add(kept.metrics())")
    editor.insert("report.add(clfreport.evaluate('preds.csv', threshold=0.2).metrics())")
    editor.save()
    assert editor.run_all().is_clean and editor.run_all().is_clean


@every_template
def test_a_parameter_in_a_cell_of_its_own_holds_on_every_run(editor):
    editor.insert("threshold = 0.1", under="confidence_level:")
    editor.insert("threshold = 0.9\nmodel = split = repeat = object()")
    editor.save()
    for _ in range(2):
        assert editor.run_all().is_clean and threshold() == 0.1
    assert editor.run("confidence_level:", "report.save").is_clean
    editor.edit("threshold = 0.1", "threshold = 0.2")
    assert "'threshold' changed" in editor.run("threshold = 0.2", "report.save").error


@both_front_ends
def test_the_page_follows_deletions_moves_and_edits(editor):
    metrics = editor.find("evaluation.metrics")
    editor.cells.remove(editor.find("evaluation.confusion"))
    editor.cells.remove(metrics)
    editor.write("## Next steps")
    editor.cells.insert(-1, metrics)
    metrics.id = "pasted"
    editor.save()
    said = editor.run("report.save")
    assert said.is_clean and "mine.ipynb as saved at" in said.saved
    assert headings(PAGE)[1:] == ["Next steps", "Metrics"] and editor.export() == page()

    editor.edit("metrics()", "metrics(title='Numbers')")
    editor.insert("report.add('## Unsaved')")
    assert "changed since it was saved" in editor.run("Numbers", "report.save", "Unsaved", "report.save").warning
    assert {"Next steps", "Numbers", "Unsaved"} <= set(headings(PAGE))


@both_front_ends
def test_an_emptied_cell_or_a_wiped_typo_leaves_no_trace(editor):
    typo = editor.insert("evalution.roc()")
    editor.save()
    said = editor.run("evalution", "report.save")
    assert "“evalution.roc()” stopped with NameError" in said.warning and not said.error
    typo.source = ""
    editor.find("evaluation.metrics").source = ""
    editor.save()
    assert editor.run("report.save").is_clean
    assert "Metrics" not in headings(PAGE) and editor.export() == page()


def test_running_all_cells_sheds_a_deletion_that_is_not_saved_yet(editor):
    editor.save()
    editor.cells.remove(editor.find("evaluation.metrics"))
    editor.set("threshold", 0.2)
    assert "“report.add(evaluation.metrics())”" in editor.run_all().warning
    assert "Metrics" not in headings(PAGE) and threshold() == 0.2


def test_cells_under_the_one_that_saves_are_no_part_of_the_page(editor):
    editor.insert("evalution", under="report.save")
    editor.insert(FIGURE, under="report.save")
    for save in (lambda: None, editor.save):
        save()
        assert editor.run_all().is_clean and editor.run_all().is_clean and not figures()
    assert editor.run("plt.plot", "evalution", "report.save").is_clean
    assert editor.export() == page() and not figures()


def test_a_figure_above_the_report_is_on_the_first_page_too(editor):
    editor.insert(FIGURE, under="import clfreport")
    editor.save()
    editor.restart()
    assert editor.run_all().is_clean and figures() == 1


def test_sections_from_an_earlier_kernel_are_named_as_missing(editor):
    editor.save()
    editor.restart()
    editor.set("threshold", 0.2)
    editor.run("import clfreport", "Report(", "confidence_level:", *EVALUATE, "evaluation.summary")
    with pytest.raises(clfreport.InputError, match="mix old and new"):
        editor.export()
    assert "evaluation.metrics()" in editor.run("report.save").warning


@editors(("current", "code"))
def test_a_cell_edited_before_its_first_run_keeps_its_tag(editor):
    editor.insert("report.add('The secret is 1')").metadata["tags"] = ["remove-cell"]
    editor.save()
    editor.edit("is 1", "is 2")
    assert "changed since" in editor.run("secret", "report.save").warning and "secret" not in page()


@editors(("current", "classic"), ("0.1", "classic"))
def test_without_ids_an_addition_waits_for_a_save_and_a_look_is_no_change(editor):
    editor.execute(new_code_cell("evaluation.title"))
    assert editor.run("report.save").is_clean
    editor.insert("report.add('A note')")
    assert "changed since" in editor.run("A note", "report.save").warning and "A note" not in page()
    editor.save()
    assert editor.run("report.save").is_clean and "A note" in page()


def test_a_renamed_notebook_is_found_though_another_takes_its_name(editor):
    shutil.copy("mine.ipynb", "plain.ipynb")
    editor.write("My words")
    editor.save()
    editor.rename("churn.ipynb")
    shutil.copy("plain.ipynb", "mine.ipynb")
    said = editor.run("report.save")
    assert said.is_clean and "churn.ipynb" in said.saved and "My words" in page()


def test_a_notebook_renamed_before_its_first_run_is_known_by_its_code(editor):
    editor.write("My words")
    editor.save()
    editor.restart()
    editor.rename("churn.ipynb")
    shutil.copy(TEMPLATES["current"], "template.ipynb")
    assert editor.run_all().is_clean and "My words" in page()


def test_a_lost_notebook_never_makes_a_page_poorer(editor):
    editor.write("My words")
    editor.save()
    editor.run("report.save")
    before = page()
    for name, words in (("one", "Other words"), ("two", "More words")):  # either could be this notebook
        Path(f"{name}.ipynb").write_text(editor.path.read_text().replace("My words", words))
    Path("away").mkdir()
    editor.rename("away/churn.ipynb")
    assert 'Report(notebook="mine.ipynb")' in editor.run("report.save").error
    assert page() == before

    PAGE.unlink()
    for _ in range(2):  # there is no richer page to lose
        assert "not on the page" in editor.run("report.save").warning

    editor.edit("notebook=True", "notebook='away/churn.ipynb'")
    editor.save()
    assert editor.run_all().is_clean and page() == before


def test_a_bare_evaluation_is_exported_with_its_verdict(editor):
    editor.cells[:] = [new_code_cell("import clfreport"), new_code_cell("clfreport.evaluate('preds.csv')")]
    editor.run_all()
    assert soup(editor.export()).h2.text == "Verdict"
