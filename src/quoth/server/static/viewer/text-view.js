import { sendRequest } from "../api.js";
import { countCodePoints, createElement, sliceCodePoints } from "../dom.js";
import { LazyView } from "./lazy-view.js";

const PIXELS_PER_CHARACTER = 0.4; // The estimated height of a chunk that has not loaded.

function renderRun([start, text]) {
  const run = createElement("span", { className: "viewer-run" }, text);
  Object.assign(run.dataset, { start, end: start + countCodePoints(text) });
  return run;
}

function renderTable(rows) {
  const columnCount = Math.max(...rows.map(({ cells }) => cells.length));
  const renderRow = ({ cells, is_header }) =>
    createElement("tr", {}, ...cells.map((cell) =>
      createElement(is_header ? "th" : "td", { dir: "auto", colSpan: cells.length === 1 ? columnCount : 1 }, renderRun(cell))));
  return createElement("div", { className: "viewer-table" }, createElement("table", {}, ...rows.map(renderRow)));
}

function renderBlock({ kind, level, runs, rows }) {
  if (kind === "table") return renderTable(rows);
  // The page's own headings have levels 1 and 2.
  const tag = { heading: `h${Math.min(level + 2, 6)}`, code: "pre", paragraph: "p" }[kind];
  return createElement(tag, { dir: "auto" }, ...runs.map(renderRun));
}

const getSpan = (run) => ({ start: Number(run.dataset.start), end: Number(run.dataset.end) });

/** Return the text node and the UTF-16 offset in it that are `unitOffset` code units into `run`. */
function findPosition(run, unitOffset) {
  const walker = document.createTreeWalker(run, NodeFilter.SHOW_TEXT);
  while (walker.nextNode() && unitOffset > walker.currentNode.length) unitOffset -= walker.currentNode.length;
  return [walker.currentNode, unitOffset];
}

/** Return the offset in the document of a boundary point, clamped to `run`. */
function computeOffset(run, node, nodeOffset) {
  const { start, end } = getSpan(run);
  const range = new Range();
  range.selectNodeContents(run);
  const order = range.comparePoint(node, nodeOffset);
  if (order) return order < 0 ? start : end;
  range.setEnd(node, nodeOffset);
  return start + countCodePoints(range.toString());
}

/** A document's text, as headings, paragraphs and tables. Its selection is the browser's own. */
export class TextView extends LazyView {
  #boundaries;

  constructor(scroller, url, outline) {
    super(scroller, url, "viewer-text", outline.chunk_starts.length);
    this.#boundaries = [...outline.chunk_starts, outline.length];
    for (const [index, part] of this.parts.entries()) {
      const characterCount = this.#boundaries[index + 1] - this.#boundaries[index];
      part.style.setProperty("--placeholder-height", `${characterCount * PIXELS_PER_CHARACTER}px`);
    }
  }

  findPart({ start }) {
    return Math.min(this.#boundaries.findLastIndex((offset) => offset <= start), this.parts.length - 1);
  }

  async renderPart(index, signal) {
    const [start, end] = this.#boundaries.slice(index, index + 2);
    return (await sendRequest(`${this.url}/blocks?start=${start}&end=${end}`, { signal })).map(renderBlock);
  }

  unloadPart(index) {
    const part = this.parts[index];
    part.style.setProperty("--placeholder-height", `${part.offsetHeight}px`);
    super.unloadPart(index);
  }

  drawMark(index) {
    for (const run of this.#listRuns(this.parts[index])) {
      const [{ start, end }, text] = [getSpan(run), run.textContent];
      if (text && this.mark && start < this.mark.end && this.mark.start < end) {
        const [from, to] = [Math.max(this.mark.start - start, 0), this.mark.end - start];
        const mark = createElement("mark", {}, sliceCodePoints(text, from, to));
        run.replaceChildren(sliceCodePoints(text, 0, from), mark, sliceCodePoints(text, to));
      } else if (run.firstElementChild) {
        run.replaceChildren(text);
      }
    }
  }

  drawSelection(span) {
    const runs = span ? this.#listRuns().filter((run) => getSpan(run).start < span.end && span.start < getSpan(run).end) : [];
    if (!runs.length) {
      if (this.element.contains(getSelection().anchorNode)) getSelection().removeAllRanges();
      return;
    }
    const locateOffset = (run, offset) =>
      findPosition(run, sliceCodePoints(run.textContent, 0, Math.max(offset - getSpan(run).start, 0)).length);
    getSelection().setBaseAndExtent(...locateOffset(runs[0], span.start), ...locateOffset(runs.at(-1), span.end));
  }

  /** Return the span of the browser's selection, or null if it has none of this text. */
  readSelection() {
    if (getSelection().isCollapsed) return null;
    const range = getSelection().getRangeAt(0);
    const spans = this.#listRuns()
      .filter((run) => range.intersectsNode(run))
      .map((run) => ({
        start: computeOffset(run, range.startContainer, range.startOffset),
        end: computeOffset(run, range.endContainer, range.endOffset),
      }))
      .filter(({ start, end }) => start < end);
    return spans.length ? { start: spans[0].start, end: spans.at(-1).end } : null;
  }

  listWords(index) {
    const words = [];
    for (const run of this.#listRuns(this.parts[index])) {
      let end = getSpan(run).start;
      for (const { 1: space, 2: text, index: unitOffset } of run.textContent.trimEnd().matchAll(/(\s*)(\S+)/gu)) {
        const start = end + space.length;
        end = start + countCodePoints(text);
        const getRect = () => {
          const range = new Range();
          range.setStart(...findPosition(run, unitOffset + space.length));
          range.setEnd(...findPosition(run, unitOffset + space.length + text.length));
          return range.getBoundingClientRect();
        };
        words.push({ start, end, getRect });
      }
    }
    return words;
  }

  #listRuns(root = this.element) {
    return [...root.querySelectorAll(".viewer-run")];
  }
}
