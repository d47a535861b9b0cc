"""Render inline formatting as plain text, so that no formatting changes what a number or word says."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from quoth.text.words import INVISIBLE_CHARACTERS

# Soft hyphens and zero-width characters. Other scripts, and emoji, need their joiners.
_LATIN_JOINER = re.compile("[\u200c\u200d](?<=[A-Za-z0-9 ].)")
_NUMERIC_SCRIPT = re.compile(
    r"[-+=(), \N{MINUS SIGN}\N{EN DASH}]*[0-9+\-\N{MINUS SIGN}][-+=(), 0-9\N{EN DASH}]*"
)
_SCRIPT_SOURCE = "0123456789+-\N{MINUS SIGN}\N{EN DASH}=()"
_SUPERSCRIPTS = str.maketrans(_SCRIPT_SOURCE, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾")
_SUBSCRIPTS = str.maketrans(_SCRIPT_SOURCE, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
_UNAMBIGUOUS_SCRIPT = re.compile(r"st|nd|rd|th|tm|sm|\W+|\[.*\]|", re.IGNORECASE)


class Style(Enum):
    """`OMITTED` is text that is struck out, deleted or hidden."""

    NORMAL = auto()
    SUPERSCRIPT = auto()
    SUBSCRIPT = auto()
    EQUATION = auto()
    OMITTED = auto()


class Run(NamedTuple):
    text: str
    style: Style = Style.NORMAL


def select_style(is_omitted: bool, position: str | float = 0) -> Style:
    """The style for a vertical position: a name that starts with "super" or "sub", or a signed offset."""
    if is_omitted:
        return Style.OMITTED
    if isinstance(position, str):
        position = position.startswith("super") - position.startswith("sub")
    return Style.SUPERSCRIPT if position > 0 else Style.SUBSCRIPT if position < 0 else Style.NORMAL


def join_runs(runs: Iterable[Run]) -> str:
    """The text of a paragraph, without omitted runs and with its superscripts and subscripts marked."""
    pieces: list[str] = []
    follows_omission = False
    for style, group in groupby((run for run in runs if run.text), key=lambda run: run.style):
        if style is not Style.OMITTED:
            text = format_script("".join(run.text for run in group), style)
            if follows_omission and pieces and pieces[-1].endswith(" "):
                text = text.removeprefix(" ")
            if style is Style.EQUATION and pieces and pieces[-1][-1:].isdigit():
                text = f" {text}"  # 2 followed by 1/3 is not 21/3.
            pieces.append(text)
        follows_omission = style is Style.OMITTED
    return remove_invisible_characters("".join(pieces)).replace("\xa0", " ")


def format_script(text: str, style: Style) -> str:
    """Write a superscript or subscript so that it cannot merge with its neighbours: "10⁶", "2^n"."""
    if style not in (Style.SUPERSCRIPT, Style.SUBSCRIPT):
        return text
    content = text.strip()
    is_superscript = style is Style.SUPERSCRIPT
    if _NUMERIC_SCRIPT.fullmatch(content):
        return text.translate(_SUPERSCRIPTS if is_superscript else _SUBSCRIPTS)
    if _UNAMBIGUOUS_SCRIPT.fullmatch(content):
        return text
    marked = ("^" if is_superscript else "_") + (content if content.isalpha() else f"({content})")
    return text.replace(content, marked, 1)


def format_fraction(numerator: str, denominator: str) -> str:
    return "/".join(map(parenthesize, (numerator, denominator)))


def parenthesize(expression: str) -> str:
    return expression if re.fullmatch(r"[\w.]*|\([^()]*\)", expression) else f"({expression})"


def format_checkbox(is_checked: bool) -> str:
    return "\N{BALLOT BOX WITH X}" if is_checked else "\N{BALLOT BOX}"


def remove_invisible_characters(text: str) -> str:
    if text.isascii():
        return text
    for character in INVISIBLE_CHARACTERS:
        text = text.replace(character, "")
    return _LATIN_JOINER.sub("", text)
