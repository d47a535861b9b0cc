"""Markdown. The text stays as it was typed, so that line numbers match an editor's."""

import re
from itertools import accumulate

from markdown_it import MarkdownIt

from quoth.documents.document import Document, Heading
from quoth.documents.parsers.base import ParseContext
from quoth.documents.parsers.text import parse_text

# Code spans are matched so that they are skipped.
_STRUCK_OR_CODE = re.compile(
    r"`[^`]*+`|(?P<struck>(?<![~\\])~~(?![\s~])[^~]++(?<!\s)~~|<(?P<tag>del|s|strike)>[^<]*+</(?P=tag)>)"
)
_FRONT_MATTER = re.compile(r"---\n(?:[\w-]++:.*+\n(?:[ \t].*+\n|- .*+\n|\n)*+)++---$", re.MULTILINE)
_FRONT_MATTER_TITLE = re.compile(r"^title: *+[\"']?+(.+?)[\"']?$", re.MULTILINE)


def parse_markdown(data: bytes, context: ParseContext) -> Document:
    text = parse_text(data, context).text
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    front_matter_end = match.end() if (match := _FRONT_MATTER.match(text)) else 0
    title = _FRONT_MATTER_TITLE.search(text, 0, front_matter_end)
    headings = [Heading(*title.span(1), level=1)] if title else []
    pieces: list[str] = []
    copied_end = 0
    for token in MarkdownIt().disable("inline").parse(text):
        if not token.map or line_starts[token.map[0]] < front_matter_end:
            continue
        start, end = line_starts[token.map[0]], line_starts[token.map[1]] - 1
        if token.type == "heading_open":
            headings.append(Heading(start, end, level=int(token.tag[1])))
        elif token.type == "inline":
            # Struck-out text is replaced by spaces, which keeps all offsets.
            for match in _STRUCK_OR_CODE.finditer(text, start, end):
                if match["struck"]:
                    pieces += text[copied_end : match.start()], re.sub(".", " ", match[0])
                    copied_end = match.end()
    return Document("".join([*pieces, text[copied_end:]]), headings=tuple(headings))
