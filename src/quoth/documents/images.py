"""Decode an image file as it is displayed. This needs Pillow, but no OCR engine."""

import io

import numpy as np
from PIL import Image, ImageFile, ImageOps, UnidentifiedImageError

from quoth.io.limits import ParseError


def open_image(data: bytes) -> ImageFile.ImageFile:
    """Read the header of an image file. No pixels are decoded."""
    try:
        return Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "GIF", "TIFF", "BMP", "WEBP"))
    except UnidentifiedImageError as error:
        raise ParseError("it is an image that is damaged or in an unknown format") from error
    except Image.DecompressionBombError as error:
        raise ParseError(f"it is over the limit of {2 * (Image.MAX_IMAGE_PIXELS or 0):,} pixels") from error


def decode_frame(file: Image.Image, index: int) -> Image.Image:
    """Return the frame at `index` in its EXIF orientation, with 8-bit samples and no transparency."""
    file.seek(index)
    frame = ImageOps.exif_transpose(file)
    if frame.mode.startswith("I"):  # Converting 16-bit samples would clip them.
        frame = Image.fromarray((np.asarray(frame) >> 8).astype(np.uint8))
    if frame.has_transparency_data:
        frame = Image.alpha_composite(Image.new("RGBA", frame.size, "white"), frame.convert("RGBA"))
    return frame
