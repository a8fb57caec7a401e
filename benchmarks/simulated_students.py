"""Simulate beginners who answer lesson 2 independently, each with their own idioms, names, comments and formatting."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from string import Template
from typing import NamedTuple

CORPUS = tomllib.loads((Path(__file__).parent / "samples/simulated_students.toml").read_text(encoding="utf-8"))
# The options of each multiple-choice question, with the correct one first.
CHOICE_OPTIONS = {"cheapest_line": "cab", "same_contour": "dacb", "downhill_moves": "bacd"}
MEAN_ERROR_RATE = 0.25


def choose_by_rank(options: Sequence[str], rng: Random, exponent: float = 1.3) -> str:
    """Return one of `options` by Zipf's law: the first is common, and the last ones are rare."""
    return rng.choices(options, [rank**-exponent for rank in range(1, len(options) + 1)])[0]


def choose_variable_names(rng: Random, excluded_names: dict[str, str] | None = None) -> dict[str, str]:
    """Return a distinct variable name for each role, other than the name that the role has in `excluded_names`."""
    names: dict[str, str] = {}
    names_by_role = {role: words.split() for role, words in CORPUS["names"].items()}
    variant_template, variant_rate = rng.choice(CORPUS["quirks"]["names"]), rng.choice((0, 0, 0, 0.05, 0.3))
    for role, candidates in names_by_role.items():
        unavailable_names = {*names.values(), (excluded_names or {}).get(role)}
        available_names = [name for name in candidates if name not in unavailable_names]
        # Most students use the conventional names for these three roles.
        name = choose_by_rank(available_names, rng, 2.5 if role in ("i", "m", "dw") else 1.3)
        paired_role = CORPUS["partners"].get(role)
        if paired_role and names[paired_role] in names_by_role[paired_role]:
            name = candidates[names_by_role[paired_role].index(names[paired_role])]
        names[role] = variant_template.format(name) if rng.random() < variant_rate else name
    return names


class AnswerLine(NamedTuple):
    """A line of an answer, before its variables are named."""

    code: str  # It has a $role placeholder for each variable.
    topic: str  # The subject of a comment on this line, or "" if it takes none.
    comment: str


@dataclass(frozen=True)
class Answer:
    """The body of a function, with the variable names and the formatting to render it with."""

    lines: list[AnswerLine]
    variable_names: dict[str, str]
    omits_spaces: bool
    has_blank_lines: bool
    has_inline_comments: bool

    def render_body(self) -> str:
        """Return the indented source of the function's body."""
        source_lines: list[str] = []
        for code, _, comment in self.lines:
            indent = " " * (4 + len(code) - len(code.lstrip()))
            code = Template(code.strip()).substitute(self.variable_names)
            if self.omits_spaces:
                code = re.sub(r" (\*\*|[-+*/]) ", r"\1", code).replace(", ", ",")
            if self.has_blank_lines and code.startswith(("for ", "return ")) and source_lines:
                source_lines.append("")
            if comment and self.has_inline_comments:
                code += f"  # {comment}"
            elif comment:
                source_lines.append(f"{indent}# {comment}")
            source_lines.append(indent + code)
        return "\n".join(source_lines)


class SimulatedStudent:
    """A student whose coding style is drawn once from `rng`, and then used for all their answers."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.variable_names = choose_variable_names(rng)
        self.preferred_idioms = {idiom: choose_by_rank(forms, rng) for idiom, forms in CORPUS["idioms"].items()}
        self.prefers_loops = rng.random() < 0.7
        self.avoids_augmented_assignment = rng.random() < 0.3
        self.omits_spaces = rng.random() < 0.3
        self.has_blank_lines = rng.random() < 0.4
        self.has_inline_comments = rng.random() < 0.4
        self.comment_rate = rng.uniform(0.1, 0.8) if rng.random() < 0.5 else 0
        self.original_comment_rate = rng.betavariate(1, 1.5)
        self.capitalizes_comments = rng.random() < 0.4
        self.error_rate = rng.betavariate(2, 2 / MEAN_ERROR_RATE - 2)

    def generate_comment(self, topic: str) -> str:
        """Return a comment on `topic`: a stock one, or one that is composed at random."""
        rng = self.rng
        stock_comments, verbs, objects = CORPUS["comments"][topic]
        text = choose_by_rank(stock_comments, rng)
        if rng.random() < self.original_comment_rate:
            opening, ending = (choose_by_rank(CORPUS["quirks"][part], rng) for part in ("openings", "endings"))
            text = f"{opening}{rng.choice(verbs)} {rng.choice(objects)}{ending}"
        return text[0].upper() + text[1:] if self.capitalizes_comments else text

    def generate_answer(self, exercise_name: str) -> Answer:
        """Return an answer to the function exercise `exercise_name`, with a mistake at the student's error rate."""
        rng, templates = self.rng, CORPUS["answers"][exercise_name]
        preferred_templates = [template for template in templates if _has_loop(template) == self.prefers_loops]
        code = choose_by_rank(
            preferred_templates if preferred_templates and rng.random() < 0.8 else templates, rng, 1.1
        )
        while re.search(r"<\w+>", code):
            code = re.sub(r"<(\w+)>", self._expand_idiom, code)
        mutants = [re.sub(pattern, replacement, code) for pattern, replacement in CORPUS["slips"][exercise_name]]
        mutants = [mutant for mutant in mutants if mutant != code]
        if mutants and rng.random() < self.error_rate:
            code = choose_by_rank(mutants, rng)
        if self.avoids_augmented_assignment:
            code = re.sub(r"(\$\w+) ([+/])= ", r"\1 = \1 \2 ", code)
        lines = []
        for line in code.splitlines():
            line_code, _, topic = line.partition(" #")
            comment = self.generate_comment(topic) if topic and rng.random() < self.comment_rate else ""
            lines.append(AnswerLine(line_code, topic, comment))
        variables = re.findall(r"(?m)^(\$\w+) =", code)
        if rng.random() < 0.06 and variables:  # Add a print call that is left over from debugging.
            lines.insert(-1, AnswerLine(f"{rng.choice(('', '# '))}print({rng.choice(variables)})", "", ""))
        return Answer(lines, self.variable_names, self.omits_spaces, self.has_blank_lines, self.has_inline_comments)

    def choose_option(self, question: str) -> str:
        """Return the letter that the student selects for the multiple-choice `question`."""
        correct_option, *wrong_options = list(CHOICE_OPTIONS[question])
        return choose_by_rank(wrong_options, self.rng) if self.rng.random() < self.error_rate else correct_option

    def _expand_idiom(self, match: re.Match[str]) -> str:
        """Return code for the <idiom> placeholder in `match`: usually the form that the student prefers."""
        if self.rng.random() < 0.9:
            return self.preferred_idioms[match[1]]
        return choose_by_rank(CORPUS["idioms"][match[1]], self.rng)


def _has_loop(template: str) -> bool:
    return bool(re.search(r"(?m)^(for |while |<loop>)", template))
