import { sendRequest, setApiKey } from "../api.js";
import { DocumentViewer } from "../viewer/viewer.js";
import { CardRenderer, formatHeadline, listSpans, summarizeResponse } from "./cards.js";
import { Sources } from "./sources.js";
import { loadState, saveState } from "./storage.js";

const TOP_K = 4;
const MAX_HISTORY_LENGTH = 100;
const EXPIRED_STATUS = 410;

const getById = (id) => document.getElementById(id);
const narrowViewport = matchMedia("(max-width: 56rem)");
const viewer = new DocumentViewer(getById("viewer"), { placeholder: "The document appears here, with the answer marked." });
const sources = new Sources({ onOpen: (reference) => openDocument({ reference }), onChange: refreshOutdatedCards });
const renderer = new CardRenderer({ onOpen: openDocument, explainOutdated: (reference) => sources.explainOutdated(reference) });
const cards = new Map(); // From each entry of the history to its element, and to why it was outdated when rendered.
let entries = loadState("history", []); // The newest is first.
let viewed = null;
let isConnected = false;

async function showDocument(span) {
  viewed = span;
  const viewerId = await sources.getViewerId(span.reference).catch(() => span.reference.documentId);
  if (viewed === span) await viewer.show(viewerId, { span: span.text ? span : null, title: span.reference.name });
}

/** Display a document at the user's request. A narrow viewport has no room for it beside the answers. */
async function openDocument(span) {
  if (narrowViewport.matches) {
    getById("viewer-dialog").append(getById("viewer"));
    getById("viewer-dialog").showModal();
  }
  await showDocument(span);
}

function clearViewer(message) {
  viewed = null;
  viewer.clear(message);
}

function showFirstSpan(entry) {
  if (narrowViewport.matches) return;
  const span = listSpans(entry).find(({ reference }) => !sources.explainOutdated(reference));
  if (span) showDocument(span);
  else clearViewer();
}

const describeOutdated = (entry) => listSpans(entry).map(({ reference }) => sources.explainOutdated(reference)).join();

function renderEntry(entry, isOpen) {
  const element = renderer.renderCard(entry, isOpen);
  element.querySelector("summary").onclick = () => element.firstChild.open || showFirstSpan(entry);
  cards.set(entry, { element, outdated: describeOutdated(entry) });
  return element;
}

function refreshOutdatedCards() {
  for (const [entry, { element, outdated }] of cards) {
    if (describeOutdated(entry) !== outdated) element.replaceWith(renderEntry(entry, element.firstChild.open));
  }
  const reason = viewed && sources.explainOutdated(viewed.reference);
  if (reason) clearViewer(reason);
}

function setHistory(newEntries) {
  entries = newEntries.slice(0, MAX_HISTORY_LENGTH);
  for (const [entry, { element }] of cards) {
    if (entries.includes(entry)) continue;
    element.remove();
    cards.delete(entry);
  }
  // If the storage is full, a reload keeps only the newest entries.
  for (let length = entries.length; !saveState("history", entries.slice(0, length)) && length; ) length >>= 1;
  getById("clear-history").hidden = !entries.length;
}

function showError(error) {
  const needsKey = error?.status === 401;
  Object.assign(getById("error"), { hidden: !error || needsKey, textContent: needsKey ? "" : error?.message ?? "" });
  if (!needsKey) return;
  isConnected = false;
  getById("key-form").hidden = false;
  getById("key-status").textContent = error.message;
  getById("key").focus();
}

async function connect() {
  if (getById("key").value) setApiKey(getById("key").value);
  await sources.connect(entries.flatMap(listSpans).map(({ reference }) => reference));
  isConnected = true;
  if (getById("key-form").contains(document.activeElement)) getById("question").focus();
  getById("key-form").hidden = true;
  getById("key-status").textContent = "";
  refreshOutdatedCards();
}

async function requestAnswer(query, signal, hasExpired = false) {
  if (!isConnected) await connect();
  const search = await sources.prepareSearch({ hasExpired });
  const json = {
    question: query.question,
    passages: true,
    ...search.fields,
    ...(query.type && { answer_type: query.type }),
    ...(query.isAll ? { all_answers: true } : { top_k: TOP_K }),
  };
  try {
    return { ...query, ...summarizeResponse(await sendRequest("api/ask", { json, signal }), search) };
  } catch (error) {
    if (error.status === EXPIRED_STATUS && !hasExpired) return requestAnswer(query, signal, true);
    // The server may come back with other documents.
    if (error.status === 0) isConnected = false;
    throw error;
  }
}

async function askQuestion(query) {
  const controller = new AbortController();
  const pendingCard = renderer.renderPending(query, () => {
    controller.abort();
    pendingCard.remove();
    getById("answer-status").textContent = "Cancelled.";
    getById("question").focus();
  });
  showError(null);
  getById("history").prepend(pendingCard);
  getById("answer-status").textContent = "Reading…";
  try {
    const entry = await requestAnswer(query, controller.signal);
    for (const { element } of cards.values()) element.firstChild.open = false;
    const card = renderEntry(entry, true);
    pendingCard.remove();
    getById("history").prepend(card);
    setHistory([entry, ...entries]);
    getById("answer-status").textContent = formatHeadline(entry);
    (card.querySelector(".answer") ?? card.querySelector("summary")).scrollIntoView({ block: "nearest" });
    showFirstSpan(entry);
  } catch (error) {
    pendingCard.remove();
    if (controller.signal.aborted) return;
    getById("answer-status").textContent = "";
    showError(error);
  }
}

getById("question-form").onsubmit = (event) => {
  event.preventDefault();
  const [{ value: type, text: typeName }] = getById("answer-type").selectedOptions;
  askQuestion({ question: getById("question").value, type, typeName: type && typeName, isAll: getById("all-answers").checked });
};
getById("key-form").onsubmit = (event) => {
  event.preventDefault();
  connect().then(() => showError(null), showError);
};
getById("key").oninput = () => (getById("key-status").textContent = "");
getById("clear-history").onclick = () => {
  setHistory([]);
  clearViewer();
  getById("question").focus();
};
getById("viewer-dialog").onclose = () => {
  getById("viewer-pane").append(getById("viewer"));
  clearViewer();
};

getById("history").append(...entries.map((entry, index) => renderEntry(entry, index === 0)));
setHistory(entries);
connect().then(() => entries.length && !viewed && showFirstSpan(entries[0]), showError);
