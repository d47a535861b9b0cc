"""Select the parser for a file. A parser's module, and its libraries, are imported on first use."""

import io
import re
from collections.abc import Callable
from pathlib import PurePath

from quoth.documents.parsers.base import ImageError, Parser
from quoth.io.limits import ParseError
from quoth.io.signatures import OLE_SIGNATURE, ZIP_SIGNATURE

type ParserLoader = Callable[[], Parser]

_LOADERS: dict[str, ParserLoader] = {}
_UNSUPPORTED_FORMATS = {
    suffix: cause
    for cause, suffixes in {
        "this format is not supported; save it as PDF or DOCX": ".doc .pages .wpd .ps .xps .mobi",
        "this slide format is not supported; save it as PPTX or PDF": ".ppt .pps",
        "this spreadsheet format is not supported; save it as XLSX": ".xlsb .numbers",
        "mailboxes are not supported; save each message as EML": ".mbox .pst .ost",
        "this archive format is not supported; unpack it first": ".gz .tgz .tar .7z .rar .bz2 .xz",
    }.items()
    for suffix in suffixes.split()
}
_UNSUPPORTED_IMAGE_SUFFIXES = (".heic", ".heif", ".ico", ".svg", ".emf", ".wmf", ".psd")
_SIGNATURES = {
    re.compile(rb"%PDF-"): ".pdf",
    re.compile(rb"\{\\rtf"): ".rtf",
    re.compile(rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF.{4}WEBP", re.DOTALL): ".png",
}
# The member or stream that identifies the format of a container.
_ZIP_MARKERS = {
    re.compile(r"word/document\d*\.xml"): ".docx",
    re.compile(r"xl/workbook\.xml"): ".xlsx",
    re.compile(r"ppt/presentation\.xml"): ".pptx",
    re.compile(r"META-INF/container\.xml"): ".epub",
    re.compile(r"META-INF/manifest\.xml"): ".odt",
}
_OLE_MARKERS = {"__properties_version1.0": ".msg", "WordDocument": ".doc", "Workbook": ".xls"}


def select_parser(data: bytes, name: str) -> Parser:
    # The content takes precedence, since downloads and attachments often have the wrong suffix.
    suffix = _detect_suffix(data) or PurePath(name).suffix.lower()
    if suffix in _UNSUPPORTED_FORMATS:
        raise ParseError(_UNSUPPORTED_FORMATS[suffix])
    if suffix in _UNSUPPORTED_IMAGE_SUFFIXES:
        raise ImageError(name, "this image format is not supported; save it as PNG or JPEG")
    return _LOADERS.get(suffix, _load_text)()


def is_plain_text(data: bytes, name: str) -> bool:
    """Whether the file is text, Markdown or reStructuredText, whose parsers unpack and render nothing."""
    if data.startswith((ZIP_SIGNATURE, OLE_SIGNATURE)) or _detect_suffix(data):
        return False
    return _LOADERS.get(PurePath(name).suffix.lower(), _load_text) in (_load_text, _load_markdown, _load_rst)


def _detect_suffix(data: bytes) -> str | None:
    if data.startswith(ZIP_SIGNATURE):
        from zipfile import ZipFile

        names = ZipFile(io.BytesIO(data)).namelist()
        return next(
            (suffix for marker, suffix in _ZIP_MARKERS.items() if any(map(marker.fullmatch, names))), None
        )
    if data.startswith(OLE_SIGNATURE):
        markers = _OLE_MARKERS.items()
        return next((suffix for name, suffix in markers if f"{name}\0".encode("utf-16-le") in data), None)
    return next((suffix for signature, suffix in _SIGNATURES.items() if signature.match(data)), None)


def _register(suffixes: str) -> Callable[[ParserLoader], ParserLoader]:
    def register(loader: ParserLoader) -> ParserLoader:
        _LOADERS.update(dict.fromkeys(suffixes.split(), loader))
        return loader

    return register


@_register(".txt")
def _load_text() -> Parser:
    from quoth.documents.parsers.text import parse_text

    return parse_text


@_register(".md .markdown .mdx")
def _load_markdown() -> Parser:
    from quoth.documents.parsers.markdown import parse_markdown

    return parse_markdown


@_register(".rst .rest")
def _load_rst() -> Parser:
    from quoth.documents.parsers.rst import parse_rst

    return parse_rst


@_register(".html .htm .xhtml")
def _load_html() -> Parser:
    from quoth.documents.parsers.html import parse_html

    return parse_html


@_register(".pdf")
def _load_pdf() -> Parser:
    from quoth.documents.parsers.pdf import parse_pdf

    return parse_pdf


@_register(".docx .docm .dotx")
def _load_docx() -> Parser:
    from quoth.documents.parsers.docx import parse_docx

    return parse_docx


@_register(".pptx .pptm .ppsx")
def _load_pptx() -> Parser:
    from quoth.documents.parsers.pptx import parse_pptx

    return parse_pptx


@_register(".xlsx .xlsm .xltx")
def _load_xlsx() -> Parser:
    from quoth.documents.parsers.xlsx import parse_xlsx

    return parse_xlsx


@_register(".xls")
def _load_xls() -> Parser:
    from quoth.documents.parsers.xls import parse_xls

    return parse_xls


@_register(".csv .tsv")
def _load_csv() -> Parser:
    from quoth.documents.parsers.delimited import parse_csv

    return parse_csv


@_register(".odt .ods .odp")
def _load_odf() -> Parser:
    from quoth.documents.parsers.odf import parse_odf

    return parse_odf


@_register(".rtf")
def _load_rtf() -> Parser:
    from quoth.documents.parsers.rtf import parse_rtf

    return parse_rtf


@_register(".epub")
def _load_epub() -> Parser:
    from quoth.documents.parsers.epub import parse_epub

    return parse_epub


@_register(".eml .mht .mhtml")
def _load_eml() -> Parser:
    from quoth.documents.parsers.eml import parse_eml

    return parse_eml


@_register(".msg")
def _load_msg() -> Parser:
    from quoth.documents.parsers.msg import parse_msg

    return parse_msg


@_register(".zip")
def _load_zip() -> Parser:
    from quoth.documents.parsers.archive import parse_zip

    return parse_zip


@_register(".png .jpg .jpeg .gif .tif .tiff .bmp .webp")
def _load_image() -> Parser:
    from quoth.documents.parsers.image import parse_image

    return parse_image
