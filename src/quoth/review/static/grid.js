import { createElement, formatPercent } from "../dom.js";
import { formatPosition } from "./queue.js";

const OVERSCAN_ROW_COUNT = 6;
const ROW_HEIGHT_REM = 2.25;

const clamp = (value, maximum) => Math.min(Math.max(value, 0), maximum);
const getRowHeight = () => ROW_HEIGHT_REM * parseFloat(getComputedStyle(document.documentElement).fontSize);
const createHiddenText = (text) => createElement("span", { className: "visually-hidden" }, text);

/** Return the length of the directory prefix that all `paths` share. */
function measureCommonDirectory(paths) {
  let prefix = paths[0] ?? "";
  for (const path of paths) while (!path.startsWith(prefix)) prefix = prefix.slice(0, -1);
  return Math.max(prefix.lastIndexOf("/"), prefix.lastIndexOf("\\")) + 1;
}

function createBadge(cell) {
  const createSymbol = (symbol, label) =>
    createElement("span", { className: "badge", title: label }, createElement("span", { ariaHidden: "true" }, symbol), createHiddenText(`, ${label}`));
  if (cell.state === "stale") return createSymbol("!", "the file changed after it was checked");
  if (cell.state === "checked") return cell.was_correct ? createSymbol("✓", "accepted") : createSymbol("✎", "corrected");
  if (cell.confidence === null) return null;
  return createElement("span", { className: "badge" }, formatPercent(cell.confidence).replace("under ", "<"), createHiddenText(" confident"));
}

/** A virtualized ARIA grid: only the rows near the viewport, and the active one, are in the DOM. */
export class Grid {
  /** The active `{ rowId, column }`, or null. */
  position = null;
  /** The text that learning replaced, by formatted position. */
  previousTexts = new Map();
  #element;
  #store;
  #queue;
  #header = createElement("div", { className: "row header", role: "row", ariaRowIndex: 1 });
  #body = createElement("div", { className: "rows", role: "rowgroup" });
  #directoryLength = 0;
  #renderedRange = "";

  /** `onSelect` is called with the position of a clicked cell. */
  constructor(element, store, queue, onSelect) {
    [this.#element, this.#store, this.#queue] = [element, store, queue];
    element.style.setProperty("--row-height", `${ROW_HEIGHT_REM}rem`);
    element.append(this.#header, this.#body);
    element.addEventListener("scroll", () => this.#renderRows(false), { passive: true });
    new ResizeObserver(() => this.#renderRows(false)).observe(element);
    this.#body.addEventListener("click", ({ target }) => {
      const { rowId, column } = target.closest("[data-column]")?.dataset ?? {};
      if (rowId) onSelect({ rowId: Number(rowId), column: Number(column) });
    });
  }

  /** Call it when the store's fields or rows have been replaced. */
  resetLayout() {
    this.#directoryLength = measureCommonDirectory([...this.#store.rows.values()].map((row) => row.source));
    this.#element.style.setProperty("--column-count", this.#store.fields.length);
  }

  formatFileName(row) {
    return row.source.slice(this.#directoryLength);
  }

  /** `counts` is the result of `TableStore.countCells`. */
  render(counts) {
    const createHeader = (title, detail) =>
      createElement("div", { role: "columnheader", title }, createElement("b", { dir: "auto" }, title), createElement("small", {}, detail));
    const describeAccuracy = ({ correct, rated }) => (rated ? `${correct} of ${rated} right` : "not checked yet");
    const [shownCount, rowCount] = [this.#queue.rowIds.length, this.#store.rows.size];
    const rowSummary = `${shownCount < rowCount ? `${shownCount.toLocaleString("en")} of ` : ""}${rowCount.toLocaleString("en")}`;
    this.#header.replaceChildren(
      createHeader("file", `${rowSummary} ${rowCount === 1 ? "row" : "rows"}`),
      ...this.#store.fields.map((field, column) => createHeader(field.name, describeAccuracy(counts[column]))));
    this.#element.ariaRowCount = shownCount + 1;
    this.#body.style.height = `${shownCount * ROW_HEIGHT_REM}rem`;
    this.#renderRows(true);
  }

  setPosition(position) {
    this.position = position;
    this.#renderRows(true);
    const cell = position && this.#body.querySelector('[aria-selected="true"]');
    if (!cell) return;
    // `scrollIntoView` would also scroll the page around the grid.
    const [rect, viewport] = [cell.getBoundingClientRect(), this.#element.getBoundingClientRect()];
    const corner = this.#header.firstChild.getBoundingClientRect();
    const computeShift = (low, high) => Math.min(low, 0) || Math.max(high, 0);
    this.#element.scrollBy(
      computeShift(rect.left - corner.right, rect.right - viewport.left - this.#element.clientWidth - 1),
      computeShift(rect.top - corner.bottom, rect.bottom - viewport.top - this.#element.clientHeight + rect.height / 2));
  }

  /** Return the position that a navigation key moves to, or null for another key. */
  findKeyTarget(key) {
    const { rowIds } = this.#queue;
    const pageSize = Math.max(Math.floor(this.#element.clientHeight / getRowHeight()) - 2, 1);
    const step = {
      ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1],
      PageUp: [-pageSize, 0], PageDown: [pageSize, 0], Home: [-Infinity, 0], End: [Infinity, 0],
    }[key];
    if (!step || !this.position) return null;
    return {
      rowId: rowIds[clamp(rowIds.indexOf(this.position.rowId) + step[0], rowIds.length - 1)],
      column: clamp(this.position.column + step[1], this.#store.fields.length - 1),
    };
  }

  #renderRows(isForced) {
    const { rowIds } = this.#queue;
    const { scrollTop, clientHeight } = this.#element;
    const start = clamp(Math.floor(scrollTop / getRowHeight()) - OVERSCAN_ROW_COUNT, rowIds.length);
    const end = clamp(Math.ceil((scrollTop + clientHeight) / getRowHeight()) + OVERSCAN_ROW_COUNT, rowIds.length);
    if (!isForced && this.#renderedRange === `${start}-${end}`) return;
    this.#renderedRange = `${start}-${end}`;
    const activeIndex = rowIds.indexOf(this.position?.rowId);
    const indices = new Set(Array.from({ length: end - start }, (_, offset) => start + offset));
    if (activeIndex >= 0) indices.add(activeIndex);
    this.#body.replaceChildren(...[...indices].sort((a, b) => a - b).map((index) => this.#createRow(index)));
    this.#element.setAttribute("aria-activedescendant", activeIndex < 0 ? "" : `cell-${formatPosition(this.position)}`);
  }

  #createRow(index) {
    const row = this.#store.rows.get(this.#queue.rowIds[index]);
    const title = [row.source, row.problem].filter(Boolean).join(": ");
    const header = createElement("div", { role: "rowheader", title, className: row.status === "read" ? "" : "has-problem" },
      createElement("span", { className: "text", dir: "auto" }, this.formatFileName(row)),
      row.status !== "read" && createElement("span", { className: "badge", role: "img", ariaLabel: row.status }, "!"));
    Object.assign(header.dataset, { rowId: row.id, column: this.position?.column ?? 0 });
    const cells = row.cells.map((cell, column) => this.#createCell(cell, { rowId: row.id, column }));
    const element = createElement("div", { className: "row", role: "row", ariaRowIndex: index + 2 }, header, ...cells);
    element.classList.toggle("active", row.id === this.position?.rowId);
    element.style.top = `${index * ROW_HEIGHT_REM}rem`;
    return element;
  }

  #createCell(cell, position) {
    const key = formatPosition(position);
    const isActive = this.position !== null && key === formatPosition(this.position);
    const isChanged = cell.state === "unchecked" && this.previousTexts.has(key);
    const element = createElement("div", { role: "gridcell", id: `cell-${key}`, className: cell.state, ariaSelected: String(isActive) },
      createElement("span", { className: cell.text ? "text" : "text placeholder", dir: "auto", title: cell.text }, cell.text || cell.placeholder),
      createBadge(cell),
      isChanged && createHiddenText(", changed by learning"));
    element.classList.toggle("uncertain", cell.is_uncertain && cell.state !== "checked");
    element.classList.toggle("changed", isChanged);
    Object.assign(element.dataset, position);
    return element;
  }
}
