"""Batch extraction: ask the same questions of every file, and write a table that users can correct."""

from quoth.extract.cells import Cell, CellStatus, ExtractedAnswer, Row, RowStatus
from quoth.extract.corrections import Decision
from quoth.extract.fields import read_questions
from quoth.extract.job import ExtractionSummary, extract
from quoth.extract.learning import CellChange, FieldReport, LearningResult
from quoth.extract.ray_executor import RayExecutor
from quoth.extract.table import RowRevision, Table

__all__ = [
    "Cell",
    "CellChange",
    "CellStatus",
    "Decision",
    "ExtractedAnswer",
    "ExtractionSummary",
    "FieldReport",
    "LearningResult",
    "RayExecutor",
    "Row",
    "RowRevision",
    "RowStatus",
    "Table",
    "extract",
    "read_questions",
]
