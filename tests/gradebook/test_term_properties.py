"""Properties that hold in every term, for any names, layout and order of uploads."""

import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.random_terms import EXERCISES, LAYOUTS, build_answer, build_path, generate_names, open_term
from tests.support.submissions import build_zip_bytes, write_directory

pytestmark = pytest.mark.slow

CLASS_SIZE = 4
# For each lesson, whether each student is correct. None is no submission, which the last student may have.
WEEKS = st.fixed_dictionaries(
    dict.fromkeys(EXERCISES, st.tuples(*[st.booleans()] * (CLASS_SIZE - 1), st.none() | st.booleans()))
)


def build_upload(layout, names, lesson, verdicts, file_names=("work",) * CLASS_SIZE, nonce=""):
    """Return the files of one upload in `layout`. `verdicts` says whether each of `names` answers correctly."""
    return {
        build_path(layout, name, index, lesson, file_name): build_answer(lesson, is_correct, f"{index}{nonce}")
        for index, (name, is_correct, file_name) in enumerate(zip(names, verdicts, file_names, strict=False))
        if is_correct is not None
    }


def compute_expected_totals(names, weeks):
    """Return the expected total of each of `names` who has a submission in `weeks`."""
    return {
        name.casefold(): sum(EXERCISES[lesson][1] for lesson, verdicts in weeks.items() if verdicts[index])
        for index, name in enumerate(names)
        if any(verdicts[index] is not None for verdicts in weeks.values())
    }


def read_totals(term):
    return {name.casefold(): total for name, total in term.read_rows().items()}


def list_commands(term):
    """Return the commands that the last run suggested, each without the program's name."""
    return [shlex.split(line)[1:] for line in term.output.splitlines() if line.startswith("    linreg grade ")]


@settings(max_examples=40)
@given(LAYOUTS, WEEKS, generate_names(CLASS_SIZE + 3 + 3), st.data())
def test_scores_do_not_depend_on_student_file_or_directory_names(layout, weeks, words, data):
    names, other_words = words[:CLASS_SIZE], words[CLASS_SIZE:]
    directories, file_names = other_words[:3], other_words[3:]
    with open_term() as term:
        for directory, (lesson, verdicts) in zip(directories, weeks.items(), strict=True):
            chosen_names = [data.draw(st.sampled_from(file_names)) for _ in names]
            assert term.grade(build_upload(layout, names, lesson, verdicts, chosen_names), directory=directory), (
                term.output
            )
        assert read_totals(term) == compute_expected_totals(names, weeks)


@given(st.sampled_from(["files", "folders", "moodle"]), generate_names(4), st.booleans(), st.integers(0, 1))
def test_shared_name_from_other_source_needs_declaration(layout, names, is_correct, command_index):
    with open_term() as term:
        assert term.grade(build_upload(layout, names[:3], 2, [is_correct] * 3))
        results_before = term.read_results()
        second_upload = {
            build_path(layout, name, index, 2): build_answer(2, not is_correct, "second")
            for index, name in enumerate(names[2:], 10)
        }
        assert not term.grade(second_upload)
        assert term.read_results() == results_before
        command = list_commands(term)[command_index]
        for _ in range(2):
            assert term.run_command(command), term.output
            old_total, new_total = 4 * is_correct, 4 * (not is_correct)
            assert sorted(term.read_rows().values()) == sorted([old_total] * (2 + command_index) + [new_total] * 2)


@given(generate_names(CLASS_SIZE + 1), WEEKS, st.sampled_from(["{}_{}{}", "{1}{2} {0}", "{}{}{}"]))
def test_unknown_names_are_rejected_and_proposed_pattern_joins_rows(words, weeks, template):
    *names, word = words
    with open_term() as term:
        for lesson in (2, 3):
            entries = [template.format(name, word, lesson) for name in names]
            verdicts = list(map(bool, weeks[lesson]))
            assert term.grade(build_upload("files", entries, lesson, verdicts)) == (lesson == 2), term.output
        assert term.run_command(list_commands(term)[0]), term.output
        expected = compute_expected_totals(names, {lesson: list(map(bool, weeks[lesson])) for lesson in (2, 3)})
        assert read_totals(term) == {
            template.format(name, word, 2).casefold(): expected[name.casefold()] for name in names
        }


@given(generate_names(2 * CLASS_SIZE + 1), st.data())
def test_roster_creates_all_rows_and_leaves_ambiguous_files_unmatched(words, data):
    names = [f"{first} {last}" for first, last in zip(words[:CLASS_SIZE], words[CLASS_SIZE:], strict=False)]
    students = [(f"u{index}", name, f"m{index}@example.invalid") for index, name in enumerate(names)]
    entries = [data.draw(st.sampled_from(student)) for student in students[:2]]
    files = {f"{entry.upper() if entry.isascii() else entry}-hw 2.py": build_answer(2, True) for entry in entries}
    unmatched_files = {f"{words[-1]}.py": build_answer(2, True), f"{names[2]}, u3.py": build_answer(2, True)}
    with open_term() as term:
        table = "\n".join(map(",".join, [("id", "name", "email"), *students]))
        roster = write_directory(term.root, {"roster.csv": table}) / "roster.csv"
        assert term.grade(files | unmatched_files, "--roster", roster), term.output
        assert term.read_rows() == dict(zip(names, [4, 4, 0, 0], strict=True))
        assert {
            skipped["file"].rpartition("/")[2] for skipped in term.read_results()["left_out"]
        } == unmatched_files.keys()


@settings(max_examples=60)
@given(
    generate_names(3),
    st.lists(
        st.tuples(st.integers(0, 3), st.booleans(), st.booleans(), st.sampled_from(["same", "renamed", "with more"])),
        min_size=1,
        max_size=6,
    ),
)
def test_repeated_file_keeps_lateness_and_order(names, uploads):
    """The student has four versions of one file. The odd-numbered ones are correct."""
    student, *classmates = names
    lateness_by_version = {}
    with open_term() as term:
        assert term.grade(build_upload("folders", classmates, 2, [True, True]))
        (term.output_directory / "term.toml").write_text("late_penalty = 50")
        for number, (version, is_late, reuses_directory, variant) in enumerate(uploads):
            files = {
                f"{student}/{'work' if variant != 'renamed' else number}.py": build_answer(2, version % 2, version)
            }
            if variant == "with more":
                files[f"{student}/notes.txt"] = str(number)
            directory = "class" if reuses_directory and variant != "renamed" else None
            options = ["--layout", "folders"]
            if is_late:
                options.append("--late")
            elif lateness_by_version:
                options.append("--resubmission")
            assert term.grade(files, *options, directory=directory), term.output
            lateness_by_version.setdefault(version, is_late)
            correctness_by_lateness = {late: version % 2 for version, late in lateness_by_version.items()}
            assert term.read_rows()[student] == max(
                4 * correctness_by_lateness.get(False, 0), 2 * correctness_by_lateness.get(True, 0)
            )


@settings(max_examples=40)
@given(
    LAYOUTS,
    generate_names(CLASS_SIZE + 1),
    st.lists(st.tuples(st.integers(1, CLASS_SIZE), st.sampled_from([2, 3, 4])), min_size=1, max_size=6),
)
def test_later_files_of_classmates_do_not_change_counted_exercises(layout, names, later_files):
    with open_term() as term:
        assert term.grade(build_upload(layout, names, 2, [True] * CLASS_SIZE))
        results_by_name = {name.casefold(): results for name, results in term.read_rows("exercises").items()}
        results_before = results_by_name[names[0].casefold()]
        for number, (index, lesson) in enumerate(later_files):
            code, options = build_answer(lesson, True, number), ["--layout", layout]
            if lesson == 2:
                code += "def estimate_slope():\n    return 1\n"
                options.append("--resubmission")
            assert term.grade({build_path(layout, names[index], index, lesson): code}, *options), term.output
            assert set(term.read_rows("out_of").values()) == {4}
        assert results_before in term.read_rows("exercises").values()


DAMAGED_CONTENTS = st.one_of(
    st.binary(max_size=60),
    st.sampled_from(
        [
            b"# coding: rot13\n",
            b"# coding: hex\n",
            b'{"cells": [], "metadata": ' + b"9" * 5000 + b"}",
            b'{"cells": ' + b"[" * 100_000,
            b'{"cells": [{"cell_type": "code", "source": "x = \'\\ud800\'"}]}',
            b'{"cells": [{"cell_type": "code", "source": [1]}]}',
            b"x = " + b"(" * 5000,
            b"x = " + b"1+" * 50_000 + b"1",
            b"\n" * 400_000,
            build_zip_bytes({"a.py": "x = 1"})[:-5],
            build_zip_bytes({"a/" * 3000 + "b.py": "x = 1"}),
            build_zip_bytes({"submission_metadata.yml": "[", "submission_1/a.py": "x = 1"}),
        ]
    ),
)


@settings(max_examples=80)
@given(LAYOUTS, generate_names(CLASS_SIZE), DAMAGED_CONTENTS, st.sampled_from([".py", ".ipynb", ".zip"]), st.booleans())
def test_damaged_file_does_not_change_scores_of_classmates(layout, names, content, extension, has_other_file):
    files = build_upload(layout, names, 2, [True, False, True, True if has_other_file else None])
    # A second file on Canvas needs its own attachment id.
    stem = build_path(layout, names[3], 3, 2, "other").removesuffix(".py").replace("_203_o", "_903_o")
    files[stem + extension] = content
    with open_term() as term:
        assert term.grade(files), term.output
        assert [read_totals(term)[name.casefold()] for name in names[:3]] == [4, 0, 4]
