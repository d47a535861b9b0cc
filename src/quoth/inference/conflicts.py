"""The answers of other documents that are as relevant to a question as the one that was quoted."""

from collections.abc import Callable, Hashable
from dataclasses import replace

from quoth.inference.ranking import Candidate, ScoredWindow, rank_candidates
from quoth.inference.search import SearchResult
from quoth.inference.search_state import SearchState
from quoth.models.manifest import Calibration

CONFLICT_HIT_COUNT = 12
MAX_RIVAL_COUNT = 4
MAX_SCORE_GAP = 5.0  # a document's answer that scores further below the best is not about as likely


def find_conflicts(
    best: Candidate,
    result: SearchResult,
    state: SearchState,
    calibration: Calibration,
    compute_key: Callable[[Candidate], Hashable],
) -> list[Candidate]:
    """Return the best candidate of each rival document, if it is accepted and its key is new.

    Each has the confidence that it would have if its document were the only one, up to that of `best`.
    """
    windows: dict[int, list[ScoredWindow]] = {}
    for window in result.windows:
        windows.setdefault(window.document_index, []).append(window)
    _read_rivals(best, state, windows)
    del windows[best.document_index]
    conflicts = {compute_key(best): best}
    candidates = (rank_candidates(group, state.store.documents, calibration, 1) for group in windows.values())
    for candidate in sorted((c for group in candidates for c in group), key=lambda c: -c.score):
        if calibration.accepts(candidate.score) and candidate.score >= best.score - MAX_SCORE_GAP:
            capped = replace(candidate, confidence=min(candidate.confidence, best.confidence))
            conflicts.setdefault(compute_key(candidate), capped)
    return list(conflicts.values())[1:]


def _read_rivals(best: Candidate, state: SearchState, windows: dict[int, list[ScoredWindow]]) -> None:
    """Add to `windows` the unread documents with a hit that has each question term that the answer's has."""
    store, terms = state.store, state.query.terms
    hits = [(hit, store.passages[hit.passage_index]) for hit in state.hits if not state.is_filtered(hit)]
    required_terms = next(
        (
            store.match_terms(passage, terms)
            for _, passage in hits
            if passage.document_index == best.document_index and passage.start <= best.start < passage.end
        ),
        set(terms),
    )
    for hit, passage in hits:
        is_rival = passage.document_index not in windows and len(windows) <= MAX_RIVAL_COUNT
        if is_rival and store.match_terms(passage, terms) >= required_terms:
            windows[passage.document_index] = state.predict_windows(hit)
