import { sendRequest } from "../api.js";

/** The summaries of the table's rows, and the requests that change them. */
export class TableStore {
  name = "";
  fields = [];
  /** Rows by id, in the table's order. */
  rows = new Map();
  fileStatus = { state: "current" };
  #epoch = "";
  #version = 0;
  #writeCount = 0;
  #decisionIds = [];

  /** Fetch what has changed. Return "table" if the fields or rows were replaced, "rows" if some changed, or null. */
  async fetchChanges() {
    const writeCount = this.#writeCount;
    const changes = await sendRequest(`api/table?epoch=${this.#epoch}&version=${this.#version}`);
    // The response may be older than a decision that was saved meanwhile.
    if (writeCount !== this.#writeCount) return null;
    const isReplaced = changes.epoch !== this.#epoch;
    if (!isReplaced && changes.version < this.#version) return null;
    if (isReplaced) this.rows.clear();
    for (const row of changes.rows) this.rows.set(row.id, row);
    [this.#epoch, this.#version] = [changes.epoch, changes.version];
    Object.assign(this, { name: changes.name, fields: changes.fields, fileStatus: changes.file });
    return isReplaced ? "table" : changes.rows.length ? "rows" : null;
  }

  /** Return a row with its cells' `items` and `candidates`. */
  fetchRow(rowId) {
    return sendRequest(`api/rows/${rowId}`);
  }

  async saveDecision(decision) {
    const saved = await this.#sendDecision("api/decisions", decision);
    this.#decisionIds.push(saved.id);
    return saved;
  }

  /** Undo this tab's latest decision or, if it has none, the table's. */
  async undoDecision() {
    const decisionId = this.#decisionIds.pop() ?? null;
    try {
      return await this.#sendDecision("api/undo", { decision_id: decisionId });
    } catch (error) {
      if (decisionId !== null && error.status !== 422) this.#decisionIds.push(decisionId);
      throw error;
    }
  }

  async learnFields() {
    return sendRequest("api/learn", { method: "POST" });
  }

  async writeFile() {
    this.fileStatus = await sendRequest("api/write", { method: "POST" });
  }

  /** Return `{ checked, correct, rated }` for each field. A cell is rated if Quoth had an answer to compare. */
  countCells() {
    const counts = this.fields.map(() => ({ checked: 0, correct: 0, rated: 0 }));
    for (const row of this.rows.values()) {
      counts.forEach((count, column) => {
        const { state, was_correct: wasCorrect } = row.cells[column];
        count.checked += state === "checked";
        count.correct += wasCorrect === true;
        count.rated += wasCorrect !== null;
      });
    }
    return counts;
  }

  async #sendDecision(path, json) {
    const saved = await sendRequest(path, { json });
    this.#writeCount += 1;
    this.rows.set(saved.row.id, saved.row);
    if (this.fileStatus.state === "current") this.fileStatus = { state: "pending" };
    return saved;
  }
}
