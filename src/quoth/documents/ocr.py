"""Recognize the words of an image with RapidOCR, whose wheel includes its models."""

import math
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path, PurePath
from statistics import median
from typing import Any, NamedTuple

import numpy as np
import rapidocr
from loky import cpu_count
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from quoth.documents.images import decode_frame, open_image
from quoth.documents.layout import Word
from quoth.documents.options import LoadOptions
from quoth.progress import track_progress

MAX_IMAGE_SIDE = 2000  # In pixels. A larger image is scaled down.

_MIN_IMAGE_SIDE = 16
_MIN_LINE_CONFIDENCE = 0.6
_MIN_UPRIGHT_FRACTION = 0.6
# The detector's boxes are this much taller than the font size.
_BOX_HEIGHT_PER_FONT_SIZE = 1.25
_ENGINE_LOCK = threading.Lock()  # An engine stores the parameters of its current call.


class _Line(NamedTuple):
    """`corners` are in pixels, clockwise from the top left of the text."""

    text: str
    corners: NDArray[np.float64]
    confidence: float

    @property
    def width(self) -> float:
        return math.dist(self.corners[0], self.corners[1])

    @property
    def height(self) -> float:
        return math.dist(self.corners[0], self.corners[3])

    @property
    def is_legible(self) -> bool:
        """Whether the line is recognized and horizontal. A character or two may be taller than wide."""
        return self.confidence >= _MIN_LINE_CONFIDENCE and (self.width > self.height or len(self.text) <= 3)


def track_ocr[Item](items: Sequence[Item], source: str, options: LoadOptions) -> Iterable[Item]:
    return track_progress(items, f"OCR of {PurePath(source).name}") if options.show_progress else items


def iter_frames(data: bytes, source: str, options: LoadOptions) -> Iterator[Image.Image]:
    """The pages of an image file as they are displayed. Only a TIFF file has several."""
    file = open_image(data)
    frame_count = getattr(file, "n_frames", 1) if file.format == "TIFF" else 1
    return (decode_frame(file, index) for index in track_ocr(range(frame_count), source, options))


def recognize_words(image: Image.Image, page_number: int, excluded: Sequence[Word] = ()) -> list[Word]:
    """The words of a page in any of the four orientations, outside the boxes of `excluded`."""
    image = image.convert("RGB")
    image.thumbnail((MAX_IMAGE_SIDE, MAX_IMAGE_SIDE))
    if min(image.size) < _MIN_IMAGE_SIDE:
        return []
    canvas = ImageDraw.Draw(image)
    for word in excluded:
        canvas.rectangle((np.array(word.box[1:]) * (image.size * 2)).tolist(), fill="white")
    pixels = np.asarray(image)[:, :, ::-1]
    attempts = []
    for quarter_turns in (0, 1, 3, 2):
        lines = _recognize_lines(np.rot90(pixels, quarter_turns))
        score = sum(len(line.text) * line.confidence**4 for line in lines if line.is_legible)
        attempts.append((score, quarter_turns, lines))
        if score >= _MIN_UPRIGHT_FRACTION * sum(len(line.text) or 3 for line in lines):
            break
    _, quarter_turns, lines = max(attempts, key=lambda attempt: attempt[0])
    lines = [line for line in lines if line.confidence >= _MIN_LINE_CONFIDENCE]
    size = image.size[::-1] if quarter_turns % 2 else image.size
    return list(_split_words(lines, size, quarter_turns, page_number))


@cache
def _create_engine() -> Any:
    # With explicit paths, RapidOCR never downloads a model.
    directory = Path(rapidocr.__file__).parent / "models"
    return rapidocr.RapidOCR(
        params={
            "Det.model_path": str(max(directory.glob("*_det_*.onnx"))),
            "Rec.model_path": str(max(directory.glob("*_rec_*.onnx"))),
            # The default enlarges a narrow image without bound.
            "Det.limit_type": "max",
            "Global.use_cls": False,
            "Global.text_score": 0.0,
            "Global.log_level": "critical",
            "EngineConfig.onnxruntime.intra_op_num_threads": cpu_count(),
        }
    )


def _recognize_lines(pixels: NDArray[np.uint8]) -> list[_Line]:
    with _ENGINE_LOCK:
        result = _create_engine()(np.ascontiguousarray(pixels))
    if not getattr(result, "txts", None):
        return []
    fields = zip(result.txts, result.boxes, result.scores, strict=True)
    return [_Line(text.strip(), np.asarray(corners, float), score) for text, corners, score in fields]


def _split_words(
    lines: list[_Line], size: tuple[int, int], quarter_turns: int, page_number: int
) -> Iterator[Word]:
    """Divide each line's box among its words by their lengths, and undo the page's skew."""
    directions = [line.corners[1] - line.corners[0] for line in lines if line.width > 5 * line.height]
    skew = median(math.atan2(y, x) for x, y in directions) if directions else 0.0
    deskew = np.array([[math.cos(skew), -math.sin(skew)], [math.sin(skew), math.cos(skew)]])
    for line in lines:
        upright = line.corners @ deskew
        font_size = min(line.height, 2 * line.width) / _BOX_HEIGHT_PER_FONT_SIZE
        baseline = float(upright[:, 1].mean() + font_size / 3)
        left, width = float(upright[:, 0].min()), float(np.ptp(upright[:, 0]))
        starts, ends = line.corners[[0, 3]], line.corners[[1, 2]]
        for match in re.finditer(r"\S+", line.text):
            start, end = match.start() / len(line.text), match.end() / len(line.text)
            points = np.vstack([starts + (ends - starts) * fraction for fraction in (start, end)]) / size
            for _ in range(quarter_turns):
                points = np.column_stack([1 - points[:, 1], points[:, 0]])
            (x0, y0), (x1, y1) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
            # The box is padded, which would hide the gap to the next cell.
            padding = min(font_size / 4, width / 4)
            word_left, word_right = (left + padding + (width - 2 * padding) * f for f in (start, end))
            box = page_number, x0, y0, x1, y1
            yield Word(match[0], word_left, word_right, baseline, font_size, box, has_space_after=end < 1)
