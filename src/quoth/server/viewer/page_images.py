"""Render a page of a PDF or an image file, in the orientation that `Document.get_boxes` refers to."""

import io
import math
from contextlib import closing

import pypdfium2 as pdfium
from PIL import Image

from quoth.documents.images import decode_frame, open_image
from quoth.documents.parsers.pdf import PDFIUM_LOCK, parse_pdf
from quoth.documents.parsers.registry import select_parser
from quoth.io.limits import convert_parse_errors

MAX_PIXEL_COUNT = 12_000_000
MAX_IMAGE_HEIGHT = 16_000  # Some browsers cannot display a taller image.
_JPEG_QUALITY = 88


def render_page_image(data: bytes, source: str, page_number: int, width: int) -> bytes:
    """Return a JPEG file that is at most `width` pixels wide, or raise `DocumentError`."""
    with convert_parse_errors(source, f"page {page_number} cannot be rendered"):
        render = _render_pdf_page if select_parser(data, source) is parse_pdf else _render_frame
        render(data, page_number - 1, width).save(output := io.BytesIO(), "JPEG", quality=_JPEG_QUALITY)
    return output.getvalue()


def _render_pdf_page(data: bytes, index: int, width: int) -> Image.Image:
    with PDFIUM_LOCK, closing(pdfium.PdfDocument(data)) as pdf:
        pdf.init_forms()
        with closing(pdf[index]) as page:
            # pdfium rounds the size up.
            scale = _compute_scale(page.get_size(), width) * (1 - 1e-9)
            with closing(page.render(scale)) as bitmap:
                image: Image.Image = bitmap.to_pil().convert("RGB")
                return image


def _render_frame(data: bytes, index: int, width: int) -> Image.Image:
    file = open_image(data)
    file.draft(None, (width, width))  # A large JPEG file is decoded at a fraction of its size.
    frame = decode_frame(file, index).convert("RGB")
    scale = _compute_scale(frame.size, width)
    frame.thumbnail((max(frame.width * scale, 1), max(frame.height * scale, 1)))
    return frame


def _compute_scale(size: tuple[float, float], width: int) -> float:
    return min(width / size[0], MAX_IMAGE_HEIGHT / size[1], math.sqrt(MAX_PIXEL_COUNT / math.prod(size)))
