"""Helpers for the tests of the CSV reader."""

import ast

import pandas as pd


def parse_advised_options(message, *phrases):
    """Return the keyword arguments that `message` advises, from the first line of advice with each of `phrases`."""
    advice_lines = [line for line in message.splitlines() if ", pass " in line]
    lines = [next(line for line in advice_lines if phrase in line) for phrase in phrases]
    arguments = ", ".join(line.rpartition(", pass ")[2] for line in lines)
    call = ast.parse(f"f({arguments})", mode="eval").body
    return {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}


def list_values(column):
    """Return the values of `column`, with None for each missing value."""
    return [None if pd.isna(value) else value for value in column]
