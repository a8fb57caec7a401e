"""Recognise an exercise's known mistakes, alone or combined, by applying them to the reference solution.

A candidate is a combination of known mistakes. It matches an answer if both give the same results on every case.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from linreg.core.cases import Case
from linreg.core.comparison import STRICT_TOLERANCE, Tolerance, are_numbers_close, are_values_equal, is_comparable
from linreg.core.exercise import Mistake
from linreg.core.verdict import Finding
from linreg.diagnosis import relations, return_values
from linreg.diagnosis.suite_results import MISSING_OUTPUT, CaseSuite, SuiteResults
from linreg.probing.calls import copy_argument
from linreg.probing.serialization import NumericValue, SerializedValue, serialize_outputs

# Limits on the search, so that a check stays instant.
MAX_MISTAKE_PAIRS = 700
MAX_PROPORTIONAL_CANDIDATES = 8

# The explanation with the lowest cost is reported. Each known mistake in it costs 1, and so does a wrong order of the
# returned values. A general relation, such as "always 3 times the right answer", costs just over 2, because two known
# mistakes tell the student more than it does, while three could match by chance.
RELATION_COST = 2.1
# An unexplained output costs more than the longest explanation of one: four known mistakes, or two and a relation.
UNEXPLAINED_COST = 6

# An output counts as rounded if its first few entries on every case have at most this many decimals.
MAX_ROUNDED_DECIMALS = 6
ROUNDING_SAMPLE_SIZE = 3
# In units of the last decimal: the 0.5 that rounding can change, and a margin for floating-point error.
MAX_ROUNDING_ERROR = 0.51

# The connectives between the messages of several findings. A message has at most one "Apart from that".
_ALSO = " Also, "
_APART_FROM_THAT = " Apart from that, "

Candidate = tuple[Mistake, ...]


class Explanation(NamedTuple):
    """A finding that accounts for the results, with its cost. A lower cost means a simpler explanation."""

    cost: float
    finding: Finding


def find_single_mistake(results: SuiteResults, output_indices: Sequence[int] = ()) -> Finding | None:
    """Name every known mistake that alone reproduces the outputs at `output_indices` (by default, all outputs)."""
    candidates = [(mistake,) for mistake in results.exercise.mistakes]
    return describe_alternatives([mistake for (mistake,) in _iterate_matches(results, candidates, output_indices)])


def find_simplest_explanation(results: SuiteResults) -> Finding | None:
    """Return the finding of the lowest-cost explanation of `results`. One with more mistakes could match by chance."""
    explanations = [_explain_outputs(results), _explain_outputs_separately(results)]
    if not any(explanation and explanation.cost <= RELATION_COST for explanation in explanations):
        for order_finding, reordered in return_values.list_reorderings(results):
            explanations.append(_explain_reordering(results, order_finding, reordered))
    simplest = _select_simplest(explanations)
    return simplest.finding if simplest else None


def _select_simplest(explanations: Sequence[Explanation | None]) -> Explanation | None:
    return min(filter(None, explanations), key=lambda explanation: explanation.cost, default=None)


def _explain_outputs(
    results: SuiteResults, output_indices: Sequence[int] = (), connective: str = _APART_FROM_THAT
) -> Explanation | None:
    """Return the simplest explanation that covers all the outputs at `output_indices` (by default, all outputs).

    A mistake in a divisor or a sign only scales the result. So first find one or two other mistakes whose results are
    proportional to the actual ones, and then explain the factor. That takes far fewer trials than every triple would.
    `connective` introduces the scaling mistakes in the message.
    """
    wrong_output_indices = [
        k for k in output_indices or results.wrong_output_indices if k in results.wrong_output_indices
    ]
    output_indices = output_indices or range(len(results.outputs))
    if not _find_comparable_failures(results, output_indices):
        return None
    if finding := find_single_mistake(results, output_indices):
        return Explanation(1, finding)

    proportional_candidates = _find_proportional_candidates(results, output_indices)
    explanations = []
    if explanation := _explain_with_scaling(results, proportional_candidates, output_indices, connective):
        explanations.append(explanation)
    if finding := relations.find_relation(results, wrong_output_indices):
        explanations.append(Explanation(RELATION_COST, finding))
    for candidate in filter(None, proportional_candidates):
        cost = len(candidate) + RELATION_COST
        if any(explanation.cost <= cost for explanation in explanations):
            continue
        if finding := _find_relation_to_candidate(results, candidate, output_indices):
            explanations.append(Explanation(cost, finding))
    return _select_simplest(explanations)


def _find_proportional_candidates(results: SuiteResults, output_indices: Sequence[int]) -> list[Candidate]:
    """Return the non-scaling candidates whose results are proportional to the actual ones.

    If the reference solution's results are proportional already, return only the empty candidate.
    """
    _, non_scaling_candidates = _partition_candidates(results.suite)
    candidates = _filter_by_output_size(results, non_scaling_candidates, output_indices)
    if _is_proportional(results.actual, results.suite, (), output_indices):
        return [()]
    matches = (
        candidate
        for candidate in candidates
        if _is_proportional(results.actual, results.suite, candidate, output_indices)
    )
    return list(itertools.islice(matches, MAX_PROPORTIONAL_CANDIDATES))


def _filter_by_output_size(
    results: SuiteResults, candidates: list[Candidate], output_indices: Sequence[int]
) -> list[Candidate]:
    """Drop the `candidates` whose outputs cannot have as many entries as the actual outputs.

    If at most one of a candidate's mistakes changes the sizes, they are known without running the candidate.
    """
    i = _list_same_size_cases(results.suite)[0]

    def get_sizes(values: list[SerializedValue]) -> list[int | None]:
        outputs = (values[k] for k in output_indices)
        return [len(output.flat) if isinstance(output, NumericValue) else None for output in outputs]

    actual_sizes, expected_sizes = get_sizes(results.actual[i]), get_sizes(results.expected[i])
    sizes_by_mistake = {
        mistake: get_sizes(_run_candidate(results.suite, (mistake,), i)) for mistake in results.exercise.mistakes
    }

    def can_match(candidate: Candidate) -> bool:
        changed_sizes = [
            sizes_by_mistake[mistake] for mistake in candidate if sizes_by_mistake[mistake] != expected_sizes
        ]
        if not changed_sizes:
            return expected_sizes == actual_sizes
        return len(changed_sizes) > 1 or changed_sizes[0] == actual_sizes

    return list(filter(can_match, candidates))


def _explain_with_scaling(
    results: SuiteResults, proportional_candidates: list[Candidate], output_indices: Sequence[int], connective: str
) -> Explanation | None:
    """Return the shortest match that consists of one of `proportional_candidates` and up to two scaling mistakes."""
    scaling_candidates, _ = _partition_candidates(results.suite)
    non_scaling_counts = {
        non_scaling + scaling: len(non_scaling)
        for non_scaling in proportional_candidates
        for scaling in scaling_candidates
        if _are_independent(*non_scaling, *scaling)
    }
    candidates = sorted(filter(None, non_scaling_counts), key=len)
    match = next(_iterate_matches(results, candidates, output_indices), None)
    if not match:
        return None
    findings = list(map(_build_finding, match))
    primary_count = non_scaling_counts[match] or 1
    primary = combine_findings(findings[:primary_count])
    return Explanation(len(match), append_findings(primary, findings[primary_count:], connective))


def _explain_outputs_separately(results: SuiteResults, connective: str = _APART_FROM_THAT) -> Explanation | None:
    """Explain each wrong output by its own mistakes, as when only one of two totals is never averaged."""
    if not results.exercise.separate_outputs:
        return None
    cost, findings = 0.0, []
    for k in results.wrong_output_indices:
        explanation = _explain_outputs(results, [k], connective)
        if not explanation:
            cost += UNEXPLAINED_COST
            continue
        cost += explanation.cost
        name, finding = results.outputs[k].name, explanation.finding
        if name not in finding.message:
            finding = finding._replace(message=f"in {name}, {finding.message}")
        findings.append(finding)
    return Explanation(cost, combine_findings(findings)) if findings else None


def _explain_reordering(results: SuiteResults, order_finding: Finding, reordered: SuiteResults) -> Explanation | None:
    """Explain `results` by `order_finding`, if `reordered` can be explained or is closer to the expected results."""
    remainder = _explain_outputs(reordered, connective=_ALSO) or _explain_outputs_separately(reordered, _ALSO)
    if remainder:
        return Explanation(1 + remainder.cost, append_findings(order_finding, [remainder.finding]))
    has_fewer_wrong_outputs = len(reordered.wrong_output_indices) < len(results.wrong_output_indices)
    if has_fewer_wrong_outputs or (_has_expected_sizes(reordered) and not _has_expected_sizes(results)):
        mismatch = return_values.find_wrong_shape(reordered) or relations.describe_mismatch(reordered)
        return Explanation(UNEXPLAINED_COST, append_findings(order_finding, [mismatch]))
    return None


def describe_alternatives(mistakes: Sequence[Mistake]) -> Finding | None:
    """Describe `mistakes`, which all behave like the answer, as alternatives. Return None if there are none."""
    if not mistakes:
        return None
    message = " Or else ".join(dict.fromkeys(mistake.seen for mistake in mistakes))
    advice = " ".join(dict.fromkeys(mistake.cause for mistake in mistakes))
    return Finding(mistakes[0].name, message, advice)


def combine_findings(findings: Sequence[Finding]) -> Finding:
    """Merge `findings`, which all apply, into one that has the mistake name of the first."""
    message = _ALSO.join(dict.fromkeys(finding.message for finding in findings))
    advice = " ".join(dict.fromkeys(finding.advice for finding in findings))
    return Finding(findings[0].mistake, message, advice)


def append_findings(primary: Finding, remaining: Sequence[Finding], connective: str = _APART_FROM_THAT) -> Finding:
    """Extend `primary` with `connective` and the `remaining` findings, which would still apply once it is fixed."""
    if not remaining:
        return primary
    secondary = combine_findings(remaining)
    return combine_findings([primary, secondary])._replace(message=primary.message + connective + secondary.message)


def _build_finding(mistake: Mistake) -> Finding:
    return Finding(mistake.name, mistake.seen, mistake.cause)


def _has_expected_sizes(results: SuiteResults) -> bool:
    pairs = [pair for k in range(len(results.outputs)) for pair in results.list_numeric_pairs(k)]
    return bool(pairs) and all(len(pair.actual.flat) == len(pair.expected.flat) for pair in pairs)


def _are_independent(*mistakes: Mistake) -> bool:
    """Return whether `mistakes` replace different steps, and none replaces the whole reference solution."""
    steps = [step for mistake in mistakes for step in mistake.steps]
    return len(steps) == len(set(steps)) and "instead" not in steps


def _list_candidates(mistakes: list[Mistake]) -> list[Candidate]:
    """Return each of `mistakes` alone, and then their independent pairs.

    Above `MAX_MISTAKE_PAIRS` pairs, only the first variant of each mistake is paired.
    """
    pairs = [pair for pair in itertools.combinations(mistakes, 2) if _are_independent(*pair)]
    if len(pairs) > MAX_MISTAKE_PAIRS:
        first_variants = set({mistake.seen: mistake for mistake in reversed(mistakes)}.values())
        pairs = [pair for pair in pairs if first_variants.issuperset(pair)]
    return [*((mistake,) for mistake in mistakes), *pairs]


@lru_cache(maxsize=64)
def _partition_candidates(suite: CaseSuite) -> tuple[list[Candidate], list[Candidate]]:
    """Return the candidates that only scale the result, starting with the empty one, and then the other candidates."""
    mistakes = suite.exercise.mistakes
    graded_outputs = [k for k, output in enumerate(suite.exercise.outputs) if output.graded]
    scaling = [mistake for mistake in mistakes if _is_proportional(suite.expected, suite, (mistake,), graded_outputs)]
    non_scaling = [mistake for mistake in mistakes if mistake not in scaling]
    return [(), *_list_candidates(scaling)], _list_candidates(non_scaling)


@lru_cache(maxsize=64)
def _list_same_size_cases(suite: CaseSuite) -> list[int]:
    """Return the indices of the first base case and its probes or, if it has no probes, of all the base cases."""
    bases = [i for i, case in enumerate(suite.cases) if case.role == "base"]
    probes = [i for i, case in enumerate(suite.cases) if case.base_index in bases[:1] and not case.affects_verdict]
    return bases[:1] + probes if probes else bases


def _is_proportional(
    values: list[list[SerializedValue]], suite: CaseSuite, candidate: Candidate, output_indices: Sequence[int]
) -> bool:
    """Return whether `values` are the results of `candidate` times one factor per output, on the cases of one size."""
    factors: dict[int, float] = {}
    for i in _list_same_size_cases(suite):
        for k in output_indices:
            value, predicted = values[i][k], _run_candidate(suite, candidate, i)[k]
            if not (isinstance(value, NumericValue) and isinstance(predicted, NumericValue)):
                return False
            if not value.flat or len(value.flat) != len(predicted.flat):
                return False
            if k not in factors:
                largest = max(predicted.flat, key=abs)
                factors[k] = value.flat[predicted.flat.index(largest)] / largest if largest else 0
                if not (factors[k] and math.isfinite(factors[k])):
                    return False
                if len(predicted.flat) == 1:  # One number is always a multiple of another.
                    continue
            if not are_numbers_close(value.flat, [factors[k] * number for number in predicted.flat]):
                return False
    return True


def _find_relation_to_candidate(
    results: SuiteResults, candidate: Candidate, output_indices: Sequence[int]
) -> Finding | None:
    """Describe the mistakes of `candidate` together with a remaining factor that no known mistake explains."""
    predicted = [_run_candidate(results.suite, candidate, i) for i in range(len(results.cases))]
    comparison = SuiteResults(CaseSuite(results.exercise, results.cases, predicted), results.calls, results.source)
    wrong_output_indices = [k for k in output_indices if k in comparison.wrong_output_indices]
    relation = relations.find_relation(comparison, wrong_output_indices, baseline="what that alone would give")
    return combine_findings([*map(_build_finding, candidate), relation]) if relation else None


def _choose_tolerance(results: SuiteResults, k: int) -> Tolerance:
    """Return the strict tolerance, widened to the rounding error if output `k` keeps only a few decimals."""
    numbers = [
        number
        for pair in results.list_numeric_pairs(k)
        for number in pair.actual.flat[:ROUNDING_SAMPLE_SIZE]
        if math.isfinite(number)
    ]
    decimals = next(
        (n for n in range(MAX_ROUNDED_DECIMALS + 1) if all(round(number, n) == number for number in numbers)), 0
    )
    return STRICT_TOLERANCE._replace(absolute=MAX_ROUNDING_ERROR * 10.0**-decimals) if decimals else STRICT_TOLERANCE


def _is_truncated(actual: SerializedValue, predicted: SerializedValue, case: Case) -> bool:
    """Return whether `actual` is `predicted` as stored in an integer array, on a `case` that passes such an array."""
    if not (case.has_integer_array and isinstance(actual, NumericValue) and isinstance(predicted, NumericValue)):
        return False
    return actual.flat == [math.trunc(number) for number in predicted.flat]


def _find_comparable_failures(results: SuiteResults, output_indices: Sequence[int]) -> list[int]:
    """Return the indices of the cases with a wrong output that can be compared with a candidate's."""
    return [
        i
        for i in results.failing_case_indices
        if any(is_comparable(results.actual[i][k]) and not results.is_correct[i][k] for k in output_indices)
    ]


def _iterate_matches(
    results: SuiteResults, candidates: Sequence[Candidate], output_indices: Sequence[int]
) -> Iterator[Candidate]:
    """Yield the `candidates` that behave like the answer on every case."""
    output_indices = output_indices or range(len(results.outputs))
    failures = _find_comparable_failures(results, output_indices)
    if not failures:
        return
    # This failing case is compared first, and without the allowances for edge cases and for truncation.
    primary_case = next((i for i in failures if results.cases[i].role == "base"), failures[0])
    # Rounding, an extra axis and integer truncation are separate mistakes, which must not hide a known one.
    tolerances = {k: _choose_tolerance(results, k) for k in output_indices}

    def is_match(candidate: Candidate, i: int) -> bool:
        actual, predicted = results.actual[i], _run_candidate(results.suite, candidate, i)
        # Where the mistake divides by 0 on an edge case, the student's version may raise, or a library may substitute
        # a number.
        is_edge_case = results.cases[i].role == "example" and i != primary_case
        if is_edge_case and "error" in results.calls[i]:
            return True
        for k in output_indices:
            if is_comparable(predicted[k]):
                is_equal = are_values_equal(actual[k], predicted[k], tolerances[k], any_axes=True) or (
                    i != primary_case and _is_truncated(actual[k], predicted[k], results.cases[i])
                )
            else:
                is_equal = is_edge_case or not is_comparable(actual[k])
            if not is_equal:
                return False
        return True

    case_order = [primary_case, *range(len(results.cases))]
    yield from (candidate for candidate in candidates if all(is_match(candidate, i) for i in case_order))


@lru_cache(maxsize=100_000)
def _run_candidate(suite: CaseSuite, candidate: Candidate, i: int) -> list[SerializedValue]:
    """Return the outputs on case `i` of the reference solution with the mistakes of `candidate` applied."""
    output_count = len(suite.exercise.outputs)
    try:
        answer = suite.exercise.build_answer(*candidate)
        values = serialize_outputs(answer(*map(copy_argument, suite.cases[i].arguments)), output_count)
    except Exception:
        values = []  # Some mistakes raise on some cases, as the student's code does.
    return values if len(values) == output_count else [MISSING_OUTPUT] * output_count
