"""Each released format of results.json is read completely, and no key is silently dropped."""

import dataclasses
import json
import shutil
from pathlib import Path

import pytest

from linreg.course.course import get_built_in_course
from linreg.gradebook import flag_messages
from linreg.gradebook.policy import GradingPolicy
from linreg.gradebook.schema import STORED_KEYS
from linreg.gradebook.storage import read_gradebook, serialize_results
from linreg.gradebook.summary import build_class_summary
from tests.support.results_directory import LESSON_3_NOTEBOOK
from tests.support.submissions import CORRECT_NOTEBOOK, HALF_CORRECT_NOTEBOOK, read_csv_rows, write_directory

STORED_DIRECTORY = Path(__file__).parents[1] / "stored"


@pytest.fixture
def format_2_results(term):
    """The results.json that bcea11d wrote with every field filled, after its directory is copied to `term`."""
    shutil.copytree(STORED_DIRECTORY / "format2_complete", term.output_directory)
    return term.results


@pytest.fixture
def format_3_gradebook():
    """The gradebook that 906d221 wrote with every field filled."""
    return read_gradebook(STORED_DIRECTORY / "format3", get_built_in_course())


def assert_contains(actual, expected):
    """Assert that `actual` has every value of `expected`. It may have further keys and trailing items."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_contains(actual[key], value)
    elif isinstance(expected, list):
        assert len(actual) >= len(expected)
        for pair in zip(actual, expected, strict=False):
            assert_contains(*pair)
    else:
        assert actual == expected


def test_format_2_migration_preserves_every_value(term, format_2_results):
    term.rebuild_reports()
    migrated, old_gradebook = term.results, format_2_results.pop("record")
    assert migrated["format"] == 3
    assert_contains(migrated, format_2_results | {"format": 3})
    assert [row | {"version": ""} for row in term.sheet.values()] == [
        row | {"version": ""} for row in read_csv_rows(STORED_DIRECTORY / "format2_complete/grades.csv")
    ]
    for old_student, new_student in zip(old_gradebook["people"], migrated["record"]["people"], strict=True):
        assert len(new_student["dismissed"]) >= len(old_student.pop("dismissed"))
        for old_submission, new_submission in zip(old_student["hand_ins"], new_student["hand_ins"], strict=True):
            assert [flag["detail"] for flag in new_submission["flags"]] == old_submission.pop("doubts")
    for row in old_gradebook["written"].values():
        del row["notes"]
    assert_contains(migrated["record"], old_gradebook)
    assert term.rebuild_reports()
    assert term.results == migrated


def test_format_2_dismissals_survive_reworded_messages(term, format_2_results, monkeypatch):
    for code, message in flag_messages.MESSAGES.items():
        monkeypatch.setitem(flag_messages.MESSAGES, code, f"[{code}] {message.upper().partition('{')[0]}")
    term.edit_row("sf", attention="")
    term.rebuild_reports()
    assert {name for name, row in term.sheet.items() if row["attention"]} == {"si", "sé"}


@pytest.mark.slow
def test_format_2_late_file_stays_late_beside_new_submission(term, format_2_results):
    term.grade(
        write_directory(term.root / "again", {"se/lab.ipynb": CORRECT_NOTEBOOK, "se/next.ipynb": LESSON_3_NOTEBOOK})
    )
    assert (term.sheet["se"]["lesson_2"], term.sheet["se"]["lesson_3"]) == ("4", "3")


def list_nested_objects(gradebook):
    """Return one JSON object of each type in the stored `gradebook`."""
    student = next(student for student in gradebook["people"] if student["hand_marks"])
    submission = student["hand_ins"][0]
    result = submission["marked"]["marks"]["compute_cost"]
    return [
        *(gradebook, student, submission, submission["account"], submission["marked"], result, result["verdict"]),
        *(gradebook["export"], *student["hand_marks"].values(), gradebook["changes"][0], gradebook["written"]["sa"]),
    ]


@pytest.mark.parametrize("is_migrated", [False, True])
def test_unknown_key_at_any_depth_is_rejected(term, format_2_results, is_migrated):
    if is_migrated:
        term.rebuild_reports()
    results = term.results
    for target in (results, *list_nested_objects(results["record"])):
        target["renamed"] = 1
        (term.output_directory / "results.json").write_text(json.dumps(results))
        assert "unknown field `renamed`" in term.assert_rejected()
        del target["renamed"]


def test_format_1_unknown_key_is_rejected(term):
    shutil.copytree(STORED_DIRECTORY / "format1", term.output_directory)
    (term.output_directory / "results.json").write_text(json.dumps(term.results | {"renamed": 1}))
    assert "unknown field `renamed`" in term.assert_rejected(
        write_directory(term.root / "class", {"a.ipynb": HALF_CORRECT_NOTEBOOK}), "--no-sandbox"
    )


def test_format_3_round_trip_gives_same_json(format_3_gradebook):
    actual = json.loads(serialize_results(build_class_summary(format_3_gradebook, GradingPolicy())))
    assert actual == json.loads((STORED_DIRECTORY / "format3/results.json").read_bytes())


def test_format_3_keys_decode_to_matching_fields(format_3_gradebook):
    """A round trip alone would not detect that two fields of one type have exchanged their keys."""
    student = format_3_gradebook.students[0]
    submission = student.submissions[0]
    result = submission.results.by_exercise["compute_cost"]
    assert format_3_gradebook.counted_exercises == ["compute_cost"]
    assert format_3_gradebook.custom_columns == ["notes"]
    assert (submission.content_digest, submission.grader_digest) == ("content digest", "grader digest")
    assert submission.feedback_name == "ruizana_11_901_lab.ipynb"
    assert (result.review_reason, result.variant_id) == ("review reason", "variant id")
    assert result.code_digest == "code digest"
    note = submission.results.notes[0]
    assert (note.text, note.exercise, note.file) == ("note text", "compute_cost", "old.ipynb")
    assert result.excerpts[0].cell == "cell 3"


def iterate_dataclass_instances(value):
    """Yield every dataclass instance that is nested in `value`, including `value` itself."""
    if dataclasses.is_dataclass(value):
        yield value
        value = [getattr(value, field.name) for field in dataclasses.fields(value)]
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from iterate_dataclass_instances(item)


def test_format_3_fixture_fills_every_field(format_3_gradebook):
    instances = list(iterate_dataclass_instances(format_3_gradebook))
    assert {type(instance) for instance in instances} >= STORED_KEYS.keys()
    all_fields, filled_fields = set(), set()
    for instance in instances:
        for field in dataclasses.fields(instance):
            qualified_name = f"{type(instance).__name__}.{field.name}"
            all_fields.add(qualified_name)
            if getattr(instance, field.name) not in (field.default, None, "", [], {}):
                filled_fields.add(qualified_name)
    assert filled_fields == all_fields
