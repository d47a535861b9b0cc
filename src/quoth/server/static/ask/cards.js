import { createButton, createElement, formatCount, formatPercent, sliceCodePoints } from "../dom.js";
import { renderUnread } from "./sources.js";

const MIN_CANDIDATE_CONFIDENCE = 0.05;
const LONG_ANSWER_LENGTH = 120;
const CONTEXT_LENGTH = 110;
const MIN_WRAPPED_LINE_LENGTH = 60;

/** Join the lines of wrapped prose, and keep the short lines of a form or a receipt. */
const unwrapLines = (text) => text.replace(new RegExp(`(?<=.{${MIN_WRAPPED_LINE_LENGTH}})\\n`, "g"), " ");

/** Return the words `before` and `after` an answer: the rest of its table row, or up to two lines on each side. */
function extractContext({ passage, passage_start: passageStart, start, end }) {
  const unwrapped = unwrapLines(passage); // It has the same offsets.
  const row = [sliceCodePoints(passage, 0, start - passageStart).split("\n").at(-1), sliceCodePoints(passage, end - passageStart).split("\n")[0]];
  if (row[0].startsWith("|") && row[1].endsWith("|")) return { before: row[0].slice(1).trimStart(), after: row[1].slice(0, -1).trimEnd() };
  const before = sliceCodePoints(unwrapped, 0, start - passageStart).split("\n").slice(-3).join("\n");
  const after = sliceCodePoints(unwrapped, end - passageStart).split("\n").slice(0, 2).join("\n");
  return {
    before: before.length > CONTEXT_LENGTH ? `…${sliceCodePoints(before, -CONTEXT_LENGTH).replace(/^\S*\s/, "")}` : before,
    after: after.length > CONTEXT_LENGTH ? `${sliceCodePoints(after, 0, CONTEXT_LENGTH).replace(/\s\S*$/, "")}…` : after,
  };
}

/** Reduce a response to what its card displays and the history stores. `search` is from `Sources.prepareSearch`. */
export function summarizeResponse(response, search) {
  const summarizeSpan = (span) => {
    const { text, start, end, confidence, value, currency, value_error: valueError } = span;
    const reference = search.createReference(span);
    const location = reference.name + span.location.slice(span.source.length);
    return { text, start, end, confidence, value, currency, valueError, reference, location, ...(span.passage && extractContext(span)) };
  };
  const answers = response.items ?? (response.text === null ? [] : [response]);
  const conflicts = response.items ? [] : (response.conflicts ?? []);
  const isDisplayed = (span) => [...answers, ...conflicts].some((other) => other.document_id === span.document_id && other.start === span.start);
  const candidates = (response.candidates ?? []).filter((span) => span.confidence >= MIN_CANDIDATE_CONFIDENCE && !isDisplayed(span));
  return {
    searched: search.description,
    answers: answers.map(summarizeSpan),
    conflicts: conflicts.map(summarizeSpan),
    candidates: candidates.map(summarizeSpan),
    passages: (response.passages ?? []).map(summarizeSpan),
    shareRead: response.share_read,
    unread: search.listUnread(response.unread),
  };
}

export const listSpans = ({ answers, conflicts, candidates, passages }) => [...answers, ...conflicts, ...passages, ...candidates];

export function formatHeadline({ answers, conflicts }) {
  if (!answers.length) return "No answer found";
  if (answers.length > 1) return formatCount(answers.length, "answer");
  return conflicts.length ? `${answers[0].text} (other documents differ)` : answers[0].text;
}

/** Renders the cards of the history. `onOpen` receives a span, and `explainOutdated` a span's reference. */
export class CardRenderer {
  #onOpen;
  #explainOutdated;

  constructor({ onOpen, explainOutdated }) {
    [this.#onOpen, this.#explainOutdated] = [onOpen, explainOutdated];
  }

  renderPending(query, onCancel) {
    return createElement("article", { className: "card pending" },
      renderQuestion(query),
      createElement("p", { className: "row" }, createElement("span", { className: "note" }, "Reading…"), createButton("Cancel", onCancel)));
  }

  renderCard(entry, isOpen) {
    const { answers, conflicts, candidates, unread, searched } = entry;
    const isOutdated = (answers.length ? answers : entry.passages).some((span) => this.#explainOutdated(span.reference));
    const summary = createElement("summary", {},
      renderQuestion(entry),
      isOutdated && createElement("span", { className: "badge" }, "Outdated"),
      createElement("span", { className: "headline", dir: "auto" }, formatHeadline(entry)));
    const body = !answers.length ? this.#renderNoAnswer(entry) : answers.length > 1 ? [this.#renderRows(answers)] : this.#renderAnswer(answers[0]);
    return createElement("article", { className: `card ${isOutdated ? "outdated" : ""}` },
      createElement("details", { open: isOpen }, summary, ...body,
        conflicts.length > 0 && createElement("section", { className: "conflicts" }, createElement("h3", {}, "Other documents differ"), this.#renderRows(conflicts)),
        candidates.length > 0 && createElement("section", { className: "candidates" },
          createElement("h3", {}, answers.length ? "Other candidates" : "Nearest candidates"), this.#renderRows(candidates)),
        createElement("p", { className: "note searched" }, `Searched ${searched}.`),
        renderUnread(unread)));
  }

  #renderAnswer(answer) {
    const { text, before, after, confidence } = answer;
    const quote = createElement("blockquote", { dir: "auto" }, before, createElement("mark", {}, unwrapLines(text)), after);
    const meter = createElement("meter", { value: confidence, ariaHidden: "true" });
    return [
      // A clause is displayed once, in its passage.
      text.length <= LONG_ANSWER_LENGTH && createElement("p", { className: "answer", dir: "auto" }, text),
      createElement("p", { className: "row note" }, meter, `${formatPercent(confidence)} confident`, renderValue(answer)),
      createElement("figure", {}, quote, createElement("figcaption", {}, this.#renderLocation(answer))),
    ];
  }

  #renderNoAnswer({ shareRead, passages }) {
    const share = shareRead === 1 ? "Quoth read all of the text." : `Quoth read the part of the text that best fits the question: ${formatPercent(shareRead)} of it.`;
    const renderPassage = (passage) =>
      createElement("figure", {},
        createElement("blockquote", { className: "closest", dir: "auto", tabIndex: 0 }, passage.text.trim()),
        createElement("figcaption", {}, this.#renderLocation(passage)));
    return [
      createElement("p", { className: "answer no-answer" }, "No answer found"),
      createElement("p", { className: "note" }, share),
      passages.length > 0 && createElement("section", { className: "passages" }, createElement("h3", {}, "Closest passages"), ...passages.map(renderPassage)),
    ];
  }

  #renderRows(spans) {
    return createElement("ul", { className: "spans" }, ...spans.map((span) =>
      createElement("li", {},
        createElement("span", { className: "span-text", dir: "auto" }, span.text),
        createElement("span", { className: "note" }, formatPercent(span.confidence)),
        createElement("span", { className: "row note" }, this.#renderLocation(span), renderValue(span)))));
  }

  #renderLocation(span) {
    const reason = this.#explainOutdated(span.reference);
    if (reason) return createElement("span", { className: "note" }, `${span.location}. `, createElement("span", { className: "warning" }, reason));
    return createButton(span.location, () => this.#onOpen(span), { className: "link location", ariaLabel: `Show in the document: ${span.location}` });
  }
}

function renderQuestion({ question, typeName, isAll }) {
  const options = [typeName, isAll && "all answers"].filter(Boolean).join(", ").toLowerCase();
  return createElement("h2", { dir: "auto" }, question, options && createElement("small", {}, ` (${options})`));
}

function renderValue({ text, value, currency, valueError }) {
  if (valueError) return createElement("span", { className: "warning" }, `No value: ${valueError}`);
  if (value == null || (value === text && !currency)) return null;
  return createElement("span", { className: "value" }, "Value: ", createElement("b", {}, [value, currency].filter(Boolean).join(" ")));
}
