"""reStructuredText. The text stays as it was typed, so that line numbers match an editor's."""

import re

from quoth.documents.document import Document, Heading
from quoth.documents.parsers.base import ParseContext
from quoth.documents.parsers.text import parse_text

DEFINITION_LEVEL = 10  # below every section; a nested definition adds its indentation

# A section's title; or a Sphinx directive that defines an object, as in ".. data:: DEBUG".
_HEADING = re.compile(
    r"(?:\A|(?<=\n\n))(?P<overline>[-=~^\"'*+#]{3,}+\n *+)?\S.*+\n"
    r"(?P<character>[-=~^\"'*+#])(?P=character){2,}+(?= *+$)"
    r"|^(?P<indent> *+)\.\. (?:\w++:)?(?:attribute|class|classmethod|cmdoption|confval|data|decorator|envvar"
    r"|exception|function|method|option|property|setting|staticmethod):: ++(?P<name>[^(\n]++)",
    re.MULTILINE,
)


def parse_rst(data: bytes, context: ParseContext) -> Document:
    text = parse_text(data, context).text
    levels: dict[tuple[str, bool], int] = {}  # by adornment, in order of first use
    headings = []
    for match in _HEADING.finditer(text):
        if match["name"]:
            headings.append(Heading(*match.span(), DEFINITION_LEVEL + len(match["indent"])))
        else:
            level = levels.setdefault((match["character"], bool(match["overline"])), len(levels) + 1)
            headings.append(Heading(*match.span(), level))
    return Document(text, headings=tuple(headings))
