"""Long-context examples made from paragraph-level ones."""

from collections.abc import Sequence
from dataclasses import replace

from quoth.datasets import Example
from quoth.documents import Document

_SEPARATOR = "\n\n"


def build_article_documents(examples: Sequence[Example]) -> dict[str, Document]:
    """Return each article's contexts as one document, which is named as a file of that article would be."""
    contexts: dict[str, dict[str, None]] = {}
    for example in examples:
        contexts.setdefault(example.article, {})[example.context] = None
    return {
        article: Document(_SEPARATOR.join(texts), f"{article.replace('/', '_')}.txt")
        for article, texts in contexts.items()
    }


def merge_article_contexts(examples: Sequence[Example]) -> list[Example]:
    """Return each example with all the contexts of its article. Articles with one context are omitted."""
    context_starts: dict[str, dict[str, int]] = {}  # by article, then by context
    for example in examples:
        starts = context_starts.setdefault(example.article, {})
        if example.context not in starts:
            starts[example.context] = sum(len(context) + len(_SEPARATOR) for context in starts)
    documents = build_article_documents(examples)
    return [
        _move_to_article(
            example, documents[example.article].text, context_starts[example.article][example.context]
        )
        for example in examples
        if len(context_starts[example.article]) > 1
    ]


def _move_to_article(example: Example, article_text: str, context_start: int) -> Example:
    answers = tuple(replace(gold, start=gold.start + context_start) for gold in example.answers)
    return replace(example, id=f"{example.id}-article", context=article_text, answers=answers)
