"""Files for the viewer's tests."""

import io
import time

from reportlab.pdfgen.canvas import Canvas

from quoth.io.file_signatures import read_signature


def wait_for_signature(path):
    """A file that has just changed has no signature."""
    while read_signature(path) is None:
        time.sleep(0.01)


def build_pdf(*pages, size=(595, 842)):
    """Each page is a text, which is drawn from the top left corner."""
    canvas = Canvas(file := io.BytesIO(), pagesize=size, invariant=True)
    for page in pages:
        for index, line in enumerate(page.split("\n")):
            canvas.drawString(50, size[1] - 80 - 16 * index, line)
        canvas.showPage()
    canvas.save()
    return file.getvalue()
