"""Generate the test cases on which an answer is called.

Verdicts and feedback depend on the exact values, and therefore on the order in which random numbers are drawn.
"""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from linreg.errors import BadInput

Array = np.ndarray
Arguments = tuple[Any, ...]

BASE_CASE_SIZES = (5, 6)  # The values of m for the base cases, and for the hidden cases.
PROBE_FACTOR_RANGE = (0.6, 0.9)  # A probe case multiplies floats of its base case by a random factor in this range.


def floats(*values: Any) -> Array:
    """Return a float array of `values`, which are numbers or rows of numbers."""
    return np.array(values, dtype=float)


@dataclass(frozen=True)
class Draw:
    """A source of random numbers with given properties, from which an exercise builds one case."""

    random: "np.random.Generator"
    m: int  # The number of examples.
    scale: float = 1.0
    positive: bool = False
    whole: bool = False  # Whether arrays have an integer dtype.

    def numbers(self, *shape: int) -> Array:
        """Return an array of distinct non-zero numbers. The default `shape` is (m,)."""
        shape = shape or (self.m,)
        count = int(np.prod(shape))
        values: Array = self.random.permutation(count + 5)[:count] + 1
        if not self.whole:
            values = (values + self.random.uniform(0, 0.8, count)) * (8 * self.scale / (count + 5))
        if not self.positive:
            values = values * self.random.permutation(np.resize([1, -1], count))
        return values.reshape(shape)

    def number(self) -> float:
        """Return a number whose magnitude is between 0.3 and 3."""
        return self.between(0.3, 3) * (1 if self.positive else int(self.random.choice([1, -1])))

    def between(self, low: float, high: float) -> float:
        """Return a uniformly distributed number from `low` to `high`."""
        return float(self.random.uniform(low, high))

    def table(self, spare_rows: int = 0) -> Array:
        """Return a matrix with m + `spare_rows` rows and one to four columns, always fewer columns than rows."""
        row_count = self.m + spare_rows
        column_count = (3, 1, 4, 2, 3, 2)[self.m % 6]
        return self.numbers(row_count, column_count if column_count < row_count else 1)


# Returns a tuple of arguments. For a function with one parameter, it may return the bare argument.
CaseGenerator = Callable[[Draw], Any]


@dataclass(frozen=True)
class Case:
    """The arguments of one call, and their role in the suite.

    An "example" is written by the author. A "base" case and a "drawn" case are random. A "probe" case is a copy of a
    base case with at most one input changed.
    """

    arguments: Arguments
    role: Literal["example", "base", "probe", "drawn"]
    base_index: int = -1  # For a probe case, the index of its base case.
    changed_input: str = ""  # For a probe case: a parameter name, "first" or "last" (that row), or "nothing".

    @property
    def m(self) -> int:
        """The number of examples: the length of the first array or table."""
        return next((len(value) for value in self.arguments if getattr(value, "ndim", 0)), 1)

    @property
    def affects_verdict(self) -> bool:
        """False for a changed probe case. It may violate the exercise's preconditions, so it is for diagnosis only."""
        return self.role != "probe" or self.changed_input == "nothing"

    @property
    def has_integer_array(self) -> bool:
        """Whether any argument is an array with an integer dtype."""
        return any(isinstance(value, np.ndarray) and value.dtype.kind == "i" for value in self.arguments)


def generate_arguments(generator: CaseGenerator, draw: Draw, parameters: Sequence[str]) -> Arguments:
    """Call `generator` with `draw`, and return a tuple with one argument for each of `parameters`."""
    result = generator(draw)
    if len(parameters) == 1 and not (isinstance(result, tuple) and len(result) == 1):
        return (result,)
    if not isinstance(result, tuple) or len(result) != len(parameters):
        actual = f"a tuple of {len(result)}" if isinstance(result, tuple) else type(result).__name__
        raise BadInput(
            f"draw must return a tuple of {len(parameters)} arguments ({', '.join(parameters)}), got {actual}"
        )
    return result


def build_fixed_cases(
    exercise_name: str, parameters: Sequence[str], examples: Sequence[Arguments], generator: CaseGenerator
) -> list[Case]:
    """Return the cases that decide a verdict. They are the same in every check and in every run of the grader."""
    random = np.random.default_rng([0, zlib.crc32(exercise_name.encode())])
    cases = [Case(arguments, "example") for arguments in examples]
    for m in BASE_CASE_SIZES:
        base = generator(Draw(random, m))
        cases += [Case(base, "base"), *_build_probe_cases(parameters, base, len(cases), random)]
    draws = [
        Draw(random, 2),
        Draw(random, 3, positive=True),
        Draw(random, 4, whole=True, positive=True),
        Draw(random, 7, scale=0.25),  # At a smaller scale, an epsilon such as sigma + 1e-8 would exceed the tolerance.
        Draw(random, 8, scale=1e3, positive=True),
        Draw(random, 9, whole=True),
        Draw(random, int(random.integers(10, 30)), scale=30),
        Draw(random, int(random.integers(101, 125))),
    ]
    return cases + [Case(generator(draw), "drawn") for draw in draws]


def build_hidden_cases(exercise_name: str, generator: CaseGenerator, seed: int) -> list[Case]:
    """Return ordinary cases that depend on `seed`. No student has seen them, so hard-coded results fail on them."""
    random = np.random.default_rng([seed, zlib.crc32(exercise_name.encode()), 1])
    return [Case(generator(Draw(random, m)), "drawn") for m in BASE_CASE_SIZES * 3]


def build_perturbed_generator(generator: Callable[[Draw], Arguments]) -> CaseGenerator:
    """Return a generator whose cases are larger than those of `generator`, and are perturbed."""

    def generate_perturbed_arguments(draw: Draw) -> Arguments:
        return _perturb_arguments(generator(replace(draw, m=draw.m + 6)), draw.random)

    return generate_perturbed_arguments


def _perturb_arguments(arguments: Arguments, random: "np.random.Generator") -> Arguments:
    """Return `arguments` with every float scaled and shifted, to values that the exercise may never generate."""

    def perturb_value(value: Any) -> Any:
        factor = random.uniform(0.5, 1.5, np.shape(value) or None)
        offset = random.uniform(0.1, 0.5) * (abs(np.mean(value)) or 1)
        return value * factor + offset

    return tuple(perturb_value(value) if _is_floating_point(value) else value for value in arguments)


def _build_probe_cases(
    parameters: Sequence[str], base: Arguments, base_index: int, random: "np.random.Generator"
) -> list[Case]:
    """Return copies of `base` that differ from it in at most one input, to detect inputs that an answer ignores."""
    arguments_by_change = {"nothing": base}
    for index, (name, value) in enumerate(zip(parameters, base, strict=True)):
        changed: Any
        if type(value) is int:
            changed = value + 1
        elif isinstance(value, list) and value and all(map(_is_floating_point, value)):
            changed = [item * random.uniform(*PROBE_FACTOR_RANGE) for item in value]
        elif _is_floating_point(value):
            changed = value * random.uniform(*PROBE_FACTOR_RANGE, np.shape(value) or None)
        else:
            continue
        arguments_by_change[name] = (*base[:index], changed, *base[index + 1 :])
    m = Case(base, "base").m
    if m > 1:
        for name, row_index in (("first", 0), ("last", -1)):
            copies = [value.copy() if isinstance(value, np.ndarray) else value for value in base]
            for value in copies:
                if _is_floating_point(value) and np.shape(value)[:1] == (m,):
                    value[row_index] *= random.uniform(*PROBE_FACTOR_RANGE)
            arguments_by_change[name] = tuple(copies)
    return [Case(arguments, "probe", base_index, name) for name, arguments in arguments_by_change.items()]


def _is_floating_point(value: object) -> bool:
    return isinstance(value, float) or (isinstance(value, np.ndarray) and value.dtype.kind == "f")
