"""A text and the locations in it."""

import hashlib
import struct
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from quoth.text.markup import remove_markup

_SECTION_SEPARATOR = " > "
_MAX_TITLE_LENGTH = 80
_PARAGRAPH_LABEL_WORD_COUNT = 6
# A word's start, end and page, then its left, top, right and bottom.
_WORD_RECORD = struct.Struct("<3I4f")

type RegionKind = Literal["file", "part", "ocr", "quote"]
type WordBox = tuple[int, int, int, float, float, float, float]


@dataclass(frozen=True)
class Heading:
    """A heading's span in its document's text. Level 1 is the outermost."""

    start: int
    end: int
    level: int


class Region(NamedTuple):
    """A span of a document's text.

    A "file" is an attachment or archive member, and a "part" is a sheet, row, slide, section or message.
    An "ocr" region was recognized from an image, and a "quote" is an earlier message quoted in a reply.
    """

    start: int
    end: int
    kind: RegionKind
    name: str = ""

    def shift(self, offset: int) -> Region:
        return Region(self.start + offset, self.end + offset, self.kind, self.name)


class BoundingBox(NamedTuple):
    """A rectangle on a page as it is displayed, in fractions of the page's size from its top left corner."""

    page: int
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class Document:
    """A text to ask questions of. `source` names it, and is the path if it came from a file.

    `has_source_lines` is false if the text was extracted from markup, so that its line numbers are not those
    of the file. `word_boxes` is the result of `pack_word_boxes`.
    """

    text: str
    source: str | None = None
    page_starts: tuple[int, ...] = ()
    headings: tuple[Heading, ...] = ()
    regions: tuple[Region, ...] = field(default=(), repr=False, hash=False)
    has_source_lines: bool = True
    word_boxes: bytes = field(default=b"", repr=False)

    @cached_property
    def id(self) -> str:
        """A hash of `source` and `text`, which is the same in every process."""
        content = f"{self.source!r}\0{self.text}".encode(errors="surrogatepass")
        return hashlib.sha256(content).hexdigest()[:32]

    def get_page_number(self, offset: int) -> int | None:
        """The page that contains `offset`, from 1, or None without pages or in an attachment."""
        if not self.page_starts or self._overlaps_region("file", offset, offset + 1):
            return None
        return bisect_right(self.page_starts, offset) or None

    def get_line_number(self, offset: int) -> int:
        """The line that contains `offset`, from 1. If there are pages, it counts from the top of the page."""
        page = self.get_page_number(offset)
        return self.text.count("\n", self.page_starts[page - 1] if page else 0, offset) + 1

    def get_section(self, offset: int) -> str | None:
        """The file, part and headings that contain `offset`, outermost first: "Slide 3 > Prices".

        Where there are none, and no page or line number locates the offset, it is the paragraph's first
        words. Otherwise it is None.
        """
        regions = [region for region in self.regions if region.name and region.start <= offset < region.end]
        # The headings of a neighbouring part do not apply.
        closed_ends = (r.end for r in self.regions if r.end <= offset and r.kind == "file")
        first_offset = max((*closed_ends, *(region.start for region in regions)), default=0)
        names = [region.name for region in sorted(regions, key=lambda region: (region.start, -region.end))]
        names += [title for title in self._get_titles(first_offset, offset) if title not in names]
        if names or self.has_source_lines or self.page_starts:
            return _SECTION_SEPARATOR.join(names) or None
        start = self.text.rfind("\n", 0, offset) + 1
        words = self.text[start : start + _MAX_TITLE_LENGTH].partition("\n")[0].strip("| ").split()
        return f'Paragraph starting "{" ".join(words[:_PARAGRAPH_LABEL_WORD_COUNT])}"'

    def get_boxes(self, start: int, end: int) -> list[BoundingBox]:
        """The boxes of the words that overlap a span. Only PDFs and images have boxes."""
        offsets = range(0, len(self.word_boxes), _WORD_RECORD.size)
        first = bisect_right(offsets, start, key=lambda i: _WORD_RECORD.unpack_from(self.word_boxes, i)[1])
        boxes = []
        for offset in offsets[first:]:
            word_start, _, *box = _WORD_RECORD.unpack_from(self.word_boxes, offset)
            if word_start >= end:
                break
            boxes.append(BoundingBox(*box))
        return boxes

    def iter_word_boxes(self) -> Iterator[WordBox]:
        return _WORD_RECORD.iter_unpack(self.word_boxes)

    def is_ocr(self, start: int, end: int) -> bool:
        """Whether a span overlaps text that was recognized from an image."""
        return self._overlaps_region("ocr", start, end)

    def is_quoted(self, start: int, end: int) -> bool:
        """Whether a span overlaps an earlier message that an e-mail quotes."""
        return self._overlaps_region("quote", start, end)

    def _overlaps_region(self, kind: str, start: int, end: int) -> bool:
        return any(
            region.kind == kind and region.start < end and start < region.end for region in self.regions
        )

    def _get_titles(self, first_offset: int, offset: int) -> Iterator[str]:
        """The headings from `first_offset` on that `offset` is under, outermost first."""
        path: list[Heading] = []
        for heading in self.headings:
            if first_offset <= heading.start <= offset:
                path = [*(parent for parent in path if parent.level < heading.level), heading]
        for heading in path:
            title = remove_markup(self.text[heading.start : heading.end])
            title = " ".join(title.rstrip("=-").strip("# \n").split())
            yield title if len(title) <= _MAX_TITLE_LENGTH else f"{title[: _MAX_TITLE_LENGTH - 1]}…"


def pack_word_boxes(boxes: Iterable[WordBox], offset: int) -> bytes:
    """Pack the boxes of words, in text order, into 28 bytes each. `offset` is added to their spans."""
    return b"".join([_WORD_RECORD.pack(start + offset, end + offset, *box) for start, end, *box in boxes])


@dataclass(frozen=True)
class Unread:
    """A file, or a part of one, that could not be read.

    `is_image` marks an image that was found in a directory or archive and gave no text, such as a logo.
    """

    source: str
    cause: str
    is_image: bool = field(default=False, kw_only=True)

    def __str__(self) -> str:
        return f"{self.source}: {self.cause}"
