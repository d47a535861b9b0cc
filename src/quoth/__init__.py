"""Answer a question by quoting the exact words of a document."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from quoth.environment import clamp_hub_timeouts, disable_telemetry
from quoth.errors import DocumentError, InputError, ModelError, QuothError

if TYPE_CHECKING:
    from quoth.answers import Answer, ClosestPassage, NoAnswer
    from quoth.collection import Collection
    from quoth.documents import Document, Unread
    from quoth.findings import Findings
    from quoth.hf_pipeline import pipeline
    from quoth.reader import Reader

__all__ = [
    "Answer",
    "ClosestPassage",
    "Collection",
    "Document",
    "DocumentError",
    "Findings",
    "InputError",
    "ModelError",
    "NoAnswer",
    "QuothError",
    "Reader",
    "Unread",
    "pipeline",
]

# These run before any submodule can import ONNX Runtime or reach the Hub.
disable_telemetry()
clamp_hub_timeouts()

# Imported on first use, so that `quoth --help` loads no model code.
_EXPORT_MODULES = {
    "Answer": "answers",
    "ClosestPassage": "answers",
    "Collection": "collection",
    "Document": "documents",
    "Findings": "findings",
    "NoAnswer": "answers",
    "Reader": "reader",
    "Unread": "documents",
    "pipeline": "hf_pipeline",
}


def __getattr__(name: str) -> Any:
    if name not in _EXPORT_MODULES:
        raise AttributeError(f"module 'quoth' has no attribute {name!r}")
    return getattr(import_module(f"quoth.{_EXPORT_MODULES[name]}"), name)
