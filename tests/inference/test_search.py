"""What each search strategy reads, observed with a spy around a real span predictor."""

import gc
import math
import weakref

import numpy as np
import pytest
from factories import make_filler_sentences, make_paragraphs, make_text_with_fact

from quoth import Collection
from quoth.inference.cascade import LONG_CORPUS_BUDGET, CascadeSearch
from quoth.inference.decoding import compute_span_scores, logsumexp
from quoth.inference.exhaustive import ExhaustiveSearch
from quoth.inference.predictor import Excerpt, ModelSpanPredictor
from quoth.inference.retrieve_and_read import FALLBACK_TOP_K, INITIAL_TOP_K, RetrieveAndReadSearch
from quoth.inference.search import SearchOptions
from quoth.inference.skimmer import ModelSkimmer
from quoth.inference.token_cache import TokenCache
from quoth.models.manifest import Calibration, SkimConfig

QUESTION, FACT = "Where does Mara live?", "Mara lives in Leeds."
ALWAYS_ACCEPT, NEVER_ACCEPT = Calibration(null_threshold=-100), Calibration(null_threshold=100)
FACT_INDEX = 17


class PredictorSpy(ModelSpanPredictor):
    def __init__(self, model):
        super().__init__(model)
        self.excerpts = []

    def predict_spans(self, question, store, excerpt, span_count):
        self.excerpts.append(excerpt)
        return super().predict_spans(question, store, excerpt, span_count)


@pytest.fixture(scope="module")
def index():
    return Collection(make_text_with_fact(FACT, 40, FACT_INDEX)).index


@pytest.fixture
def predictor(bidaf):
    return PredictorSpy(bidaf.model)


@pytest.fixture
def create_cascade(predictor, bidaf):
    def create(calibration, **overrides):
        fields = {"skimmer_hash": "", "sentence_top_p": 0.5, "skip_threshold": -math.inf} | overrides
        config = SkimConfig(calibration=calibration, **fields)
        return CascadeSearch(predictor, ModelSkimmer(bidaf.model), config)

    return create


def list_spans(windows):
    return [window.prediction.spans[0] for window in windows]


def test_exhaustive_search_covers_each_token_once(predictor, index, bidaf):
    result = ExhaustiveSearch(predictor).search(QUESTION, index, SearchOptions())
    offsets = [pair for window in result.windows for pair in window.prediction.offsets.tolist()]
    assert len(result.windows) > 1
    assert offsets == bidaf.model.preprocessor.tokenize(index.store.documents[0].text).offsets.tolist()


def test_cascade_exits_early_after_one_excerpt(create_cascade, predictor, index):
    result = create_cascade(ALWAYS_ACCEPT).search(QUESTION, index, SearchOptions())
    [excerpt] = predictor.excerpts
    assert excerpt.passage == index.store.passages[FACT_INDEX]
    assert excerpt.keep_mask[5]
    assert not excerpt.keep_mask.all()
    assert result.coverage == (excerpt.passage.end - excerpt.passage.start) / index.store.character_count


def test_cascade_reads_a_retrieval_tie_despite_early_exit(create_cascade, predictor):
    index = Collection([FACT, "Mara lives in Ghent.", "Tomas sells rope."]).index
    create_cascade(ALWAYS_ACCEPT).search(QUESTION, index, SearchOptions())
    assert [excerpt.passage.document_index for excerpt in predictor.excerpts] == [0, 1]


def test_cascade_without_an_answer_stops_at_its_budget(create_cascade, predictor, index):
    result = create_cascade(NEVER_ACCEPT).search(QUESTION, index, SearchOptions())
    assert len(predictor.excerpts) == LONG_CORPUS_BUDGET.initial_top_k + LONG_CORPUS_BUDGET.max_fallback_reads
    assert result.coverage == pytest.approx(LONG_CORPUS_BUDGET.fallback_top_k / 40, abs=0.02)


def test_cascade_rereads_a_borderline_excerpt_of_a_short_corpus_in_full(create_cascade, predictor):
    index = Collection(make_text_with_fact(FACT, 1, 0)).index
    [window] = create_cascade(ALWAYS_ACCEPT).search(QUESTION, index, SearchOptions()).windows
    predictor.excerpts.clear()
    borderline = Calibration(null_threshold=window.prediction.spans[0].margin - 1)
    create_cascade(borderline).search(QUESTION, index, SearchOptions())
    first, second = predictor.excerpts[:2]
    assert (first.keep_mask.all(), second.keep_mask, second.passage) == (False, None, first.passage)


@pytest.mark.parametrize(("force_answer", "read_count"), [(False, 0), (True, 1)])
def test_skipped_passage_is_read_only_to_force_an_answer(create_cascade, index, force_answer, read_count):
    cascade = create_cascade(ALWAYS_ACCEPT, skip_threshold=math.inf)
    assert (
        len(cascade.search(QUESTION, index, SearchOptions(force_answer=force_answer)).windows) == read_count
    )


def test_top_k_adds_only_extra_windows(create_cascade, index):
    cascade = create_cascade(ALWAYS_ACCEPT)
    top_4, top_1 = (cascade.search(QUESTION, index, SearchOptions(top_k)) for top_k in (4, 1))
    assert (list_spans(top_4.windows), top_4.coverage) == (list_spans(top_1.windows), top_1.coverage)
    assert (len(top_4.extra_windows), len(top_1.extra_windows)) == (3, 0)


def test_no_span_crosses_omitted_sentences(predictor):
    sentences = ["Mara lives in Port.", *make_filler_sentences(3), "Ellen."]
    text = " ".join(sentences)
    store = Collection(text).store
    excerpt = Excerpt(store.passages[0], keep_mask=np.array([True, False, False, False, True]))
    [prediction] = predictor.predict_spans(QUESTION, store, excerpt, span_count=10)
    first_end, last_start = len(sentences[0]), text.index("Ellen")
    assert {(span.end <= first_end, span.start >= last_start) for span in prediction.spans} == {
        (True, False),
        (False, True),
    }
    # Every valid span counts towards the answerability logit, including those that were not selected.
    logits, boundary = prediction.relative_logits, prediction.offsets[:, 0].searchsorted(last_start)
    parts = (logits[:, :boundary], logits[:, boundary:])
    expected = np.logaddexp(*(logsumexp(compute_span_scores(part, 64)) for part in parts))
    assert prediction.answerability_logit == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("calibration", "thorough", "read_count"),
    [(ALWAYS_ACCEPT, True, INITIAL_TOP_K), (NEVER_ACCEPT, False, FALLBACK_TOP_K), (NEVER_ACCEPT, True, 40)],
)
def test_retrieve_and_read_widens_until_it_has_an_answer(predictor, index, calibration, thorough, read_count):
    RetrieveAndReadSearch(predictor, calibration).search(QUESTION, index, SearchOptions(thorough=thorough))
    passages = [excerpt.passage for excerpt in predictor.excerpts]
    assert passages[0] == index.store.passages[FACT_INDEX]
    assert len(passages) == len(set(passages)) == read_count


def test_passage_tokens_are_cached_for_the_lifetime_of_their_store(bidaf):
    cache, store = TokenCache(bidaf.model), Collection(make_paragraphs(1)).store
    tokens = cache.get_passage_tokens(store, store.passages[0])
    assert cache.get_passage_tokens(store, store.passages[0]) is tokens
    reference = weakref.ref(tokens.offsets)
    del store, tokens
    gc.collect()
    assert reference() is None
