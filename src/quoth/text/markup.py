"""Markdown and reStructuredText markup, which is hidden from models: they were trained on plain text."""

import re
from collections.abc import Iterator

type Range = tuple[int, int]

# Each group is hidden. A link's absolute URL is not, since it may be the answer.
# Every repeat is bounded, so that unclosed markup takes linear time.
_MARKUP = re.compile(
    r"""
      ^([ ]{0,3}\#{1,6}[ ]+)                                          # ## heading
    | ^([ \t]{0,16}(?:`{3,12}|~{3,12})[\w+-]{0,20})$                  # a code fence
    | (?:\A|(?<=\n\n))((?:[-=~^"'*+\#]{3,200}\n)?)[^\n]{1,200}(\n[-=~^"'*+\#]{3,200})$
    | ^([ \t]{0,16}\.\.[ ](?:_[^\n]{1,200}:$|(?:code-block|code|sourcecode|highlight)::[^\n]{0,20}))
    | ^([ \t]{0,16}\.\.[ ])(?:note|warning|caution|deprecated|version\w{5,7}):(:)
    | ^([ \t]{0,16}\.\.[ ][\w:-]{1,40}::[ ]?)                         # any other directive
    | (:(?:\w{1,10}:)?[\w-]{1,20}:`[~!]?)[^`<]{1,200}?((?:\s<[^`]{1,200}>)?`)   # :class:`~flask.Flask`
    | (``)[^`]{1,300}(``)
    | (`)[^`]{1,300}(`_{0,2})
    | (!?\[)[^\[\]]{1,300}(\](?:(?=\(https?:)|\([^()\s]{0,300}\)|\[[^\[\]\d]{0,60}\]))
    | (?<![\w*])(\*{1,3})(?![\s*])[^*]{1,300}(?<!\s)(\*{1,3})(?![\w*])
    | (?<!\w)(_)(?![\s_])[^_]{1,300}(?<!\s)(_)(?!\w)
    """,
    re.MULTILINE | re.VERBOSE,
)
_MAX_NESTING_DEPTH = 3
_CONTEXT_CHARACTERS = 600


def find_markup(text: str) -> list[Range]:
    """Return the ranges of the markup in `text`, in order. They do not overlap."""
    return sorted(delimiter for element in _find_elements(text, 0, len(text)) for delimiter in element)


def remove_markup(text: str) -> str:
    return remove_ranges(text, find_markup(text))


def remove_ranges(text: str, ranges: list[Range]) -> str:
    boundaries = [0, *(offset for pair in ranges for offset in pair), len(text)]
    return "".join(text[start:end] for start, end in zip(boundaries[::2], boundaries[1::2], strict=True))


def balance_markup(text: str, start: int, end: int) -> Range:
    """Extend a span that has one delimiter of a pair to the other, if that is adjacent: "**sixty** days"."""
    min_start = max(start - _CONTEXT_CHARACTERS, 0)
    paragraph_start = max(text.rfind("\n\n", min_start, start), min_start)
    elements = _find_elements(text, paragraph_start, end + _CONTEXT_CHARACTERS)
    for opening, closing in reversed([element for element in elements if len(element) == 2]):
        if opening[1] == start and closing[0] < end:
            start = opening[0]
        elif closing[0] == end and start < opening[1]:
            end = closing[1]
    return start, end


def _find_elements(text: str, start: int, end: int, depth: int = 1) -> Iterator[list[Range]]:
    """Yield the one or two delimiters of each element, and then those of the elements inside it."""
    for match in _MARKUP.finditer(text, start, end):
        delimiters = [match.span(group) for group, value in enumerate(match.groups(), 1) if value is not None]
        yield delimiters
        # Links and emphasis may contain markup, and code may not.
        if len(delimiters) == 2 and depth < _MAX_NESTING_DEPTH and "`" not in text[slice(*delimiters[0])]:
            yield from _find_elements(text, delimiters[0][1], delimiters[1][0], depth + 1)
