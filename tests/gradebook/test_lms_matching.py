"""A student is matched to a row of an LMS export only by an id, a login or a name that matches exactly one row."""

from types import SimpleNamespace

import pytest

from linreg.gradebook.identity.lms_matching import LmsRow, match_lms_rows
from linreg.gradebook.models import Submitter


def match_submitter(submitter, names, platform="Moodle", is_term_total=False):
    """Return those of `names` whose row matches `submitter`. Row n, from 1, has the id n and the login user<n>."""
    lms_rows = [LmsRow(str(row_id), name, [f"user{row_id}"], [], [name], []) for row_id, name in enumerate(names, 1)]
    submissions = [SimpleNamespace(submitter=submitter)]
    score_row = SimpleNamespace(name="student", students=[], submissions=submissions, counted_submissions=submissions)
    return [row.name for row in match_lms_rows([score_row], lms_rows, platform, is_term_total).get("student", [])]


@pytest.mark.parametrize("platform", ["", "Moodle", "Canvas", "Brightspace"])
@pytest.mark.parametrize(("name", "other_name"), [("राम", "रमा"), ("कि", "का"), ("abc", "cab"), ("é", "e"), ("ดี", "ดู")])
def test_names_differing_in_diacritic_or_letter_order_do_not_match(platform, name, other_name):
    assert match_submitter(Submitter(name, platform, "1"), [other_name], is_term_total=True) == []
    assert match_submitter(Submitter(name, platform, "1"), [other_name, name], is_term_total=True) == [name]


@pytest.mark.parametrize("name", ["ÉA SS", "e\u0301a_ß", "ss, éa", "ＵＳＥＲ1"])
@pytest.mark.parametrize("platform", ["", "Brightspace", "Gradescope"])
def test_other_platform_matches_by_name_or_login_not_row_id(name, platform):
    assert match_submitter(Submitter(name, platform, "2"), ["Ss, Éa", "B, S"], "Canvas") == ["Ss, Éa"]


def test_word_boundaries_matter_except_in_canvas_download():
    assert match_submitter(Submitter("ab c"), ["A Bc"]) == []
    assert match_submitter(Submitter("bca", "Canvas", "9"), ["A Bc"]) == ["A Bc"]


def test_name_matching_two_rows_in_different_orders_matches_neither():
    assert match_submitter(Submitter("A B"), ["A, B", "B, A"], "Canvas") == []


def test_namesake_with_other_participant_id_matches_only_term_total():
    assert match_submitter(Submitter("S A", "Moodle", "7"), ["S A"]) == []
    assert match_submitter(Submitter("S A", "Moodle", "7"), ["S A"], is_term_total=True) == ["S A"]


def test_blackboard_username_matches_login():
    assert match_submitter(Submitter("S X", "Blackboard", "user2"), ["S A", "S B"]) == ["S B"]
