export const formatPosition = ({ rowId, column }) => `${rowId}-${column}`;

const isPending = (cell) => cell.state !== "checked";

/** The order of the rows, and of the cells to check. A position is `{ rowId, column }`. */
export class ReviewQueue {
  /** The displayed rows. Only `arrangeRows` changes them, so a row does not move when it is checked. */
  rowIds = [];
  #store;
  #columns = [];
  #isByConfidence = true;
  #skipped = new Set();

  constructor(store) {
    this.#store = store;
  }

  /** `column` is the only field to check, or -1. A displayed row has `query` in its path or in a cell. */
  arrangeRows({ isByConfidence, column, query }) {
    this.#isByConfidence = isByConfidence;
    this.#columns = column < 0 ? [...this.#store.fields.keys()] : [column];
    const needle = query.trim().toLowerCase();
    const hasNeedle = (row) => [row.source, ...row.cells.map((cell) => cell.text)].some((text) => text.toLowerCase().includes(needle));
    const computePriority = (row) =>
      Math.min(Number.MAX_VALUE, ...this.#columns.map((index) => row.cells[index]).filter(isPending).map((cell) => cell.priority));
    this.rowIds = [...this.#store.rows.values()]
      .filter((row) => !needle || hasNeedle(row))
      .map((row) => ({ id: row.id, priority: isByConfidence ? computePriority(row) : 0 }))
      .sort((a, b) => a.priority - b.priority)
      .map(({ id }) => id);
  }

  skipCell(position) {
    this.#skipped.add(formatPosition(position));
  }

  /** Return the position to check after `current`, which may be null. Skipped cells come last. */
  findNext(current) {
    const next = this.#findUnskipped(current);
    if (next || !this.#skipped.size) return next;
    this.#skipped.clear();
    return this.#findUnskipped(current);
  }

  #findUnskipped(current) {
    const columnCount = this.#store.fields.length;
    const cellCount = this.rowIds.length * columnCount;
    const startIndex = current ? this.rowIds.indexOf(current.rowId) * columnCount + current.column + 1 : 0;
    let [best, bestKey] = [null, Infinity];
    this.rowIds.forEach((rowId, rowIndex) => {
      const { cells } = this.#store.rows.get(rowId);
      for (const column of this.#columns) {
        if (!isPending(cells[column])) continue;
        const key = this.#isByConfidence ? cells[column].priority : (rowIndex * columnCount + column - startIndex + cellCount) % cellCount;
        if (key < bestKey && !this.#skipped.has(formatPosition({ rowId, column }))) [best, bestKey] = [{ rowId, column }, key];
      }
    });
    return best;
  }
}
