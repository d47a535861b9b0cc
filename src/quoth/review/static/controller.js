import { DocumentViewer } from "../viewer/viewer.js";
import { CellEditor } from "./editor.js";
import { Grid } from "./grid.js";
import { renderFileStatus, renderProgress } from "./header.js";
import { showLearningResult } from "./learning-dialog.js";
import { formatPosition, ReviewQueue } from "./queue.js";
import { TableStore } from "./table-store.js";

const UNPARSED_VALUE_STATUS = 400;
const CONFLICT_STATUS = 409;

const getElement = (id) => document.getElementById(id);

/** The page's commands. They run one at a time, in the order of their keys, so none is lost or misdirected. */
export class ReviewController {
  store = new TableStore();
  queue = new ReviewQueue(this.store);
  grid = new Grid(getElement("grid"), this.store, this.queue, (position) => this.selectCell(position));
  viewer = new DocumentViewer(getElement("viewer"), { onSelect: (selection) => this.editor.setSelection(selection) });
  editor = new CellEditor({ onHighlight: (span) => this.#showDocument(span), onChoose: () => this.confirmChoice() });
  connectionError = "";
  /** The row of the cell that the editor displays, with its candidates. */
  #row = null;
  #lastCommand = Promise.resolve();

  /** Apply the changes of other tabs, of `extract` and of the file. It throws if they cannot be fetched. */
  async pollChanges() {
    const change = await this.store.fetchChanges();
    if (change === "table") this.#resetTable();
    if (!change) return;
    this.#renderTable();
    await this.#enqueueCommand(() => this.#refreshCell(), { keepsError: true });
  }

  /** Apply the order and the filters, and go to the first cell to check. */
  arrangeRows() {
    return this.#enqueueCommand(() => {
      this.#arrangeRows();
      this.#renderTable();
      return this.#showCell(this.#findFirstCell());
    });
  }

  selectCell(position) {
    this.editor.takeDraft();
    return this.#enqueueCommand(() => this.#showCell(position));
  }

  moveCursor(key) {
    this.editor.takeDraft();
    return this.#enqueueCellCommand(() => this.#showCell(this.grid.findKeyTarget(key)));
  }

  moveHighlight(step) {
    return this.#enqueueCellCommand(() => this.editor.moveHighlight(step));
  }

  editText() {
    return this.#enqueueCellCommand(() => this.editor.editText());
  }

  cancelChoice() {
    this.focusGrid();
    this.viewer.clearSelection();
    return this.#enqueueCellCommand(() => this.editor.cancelChoice());
  }

  /** Without `requiresValues`, text that is not of the field's type is saved as it is. */
  confirmChoice({ requiresValues = true } = {}) {
    // The input is emptied at once, because the next keys belong to the next cell.
    const draft = this.editor.takeDraft();
    this.focusGrid();
    return this.#enqueueCellCommand(async () => {
      await this.viewer.waitForSelection();
      const { decision, isFinal } = this.editor.buildDecision(draft);
      try {
        await this.#saveDecision({ ...decision, requires_values: requiresValues }, isFinal);
      } catch (error) {
        if (draft.text) this.editor.restoreDraft(draft);
        getElement("keep-text").hidden = error.status !== UNPARSED_VALUE_STATUS;
        throw error;
      }
    });
  }

  markNotStated() {
    this.editor.takeDraft();
    return this.#enqueueCellCommand(() => this.#saveDecision({ action: "set", entries: [] }, true));
  }

  resetCell() {
    return this.#enqueueCellCommand(() => this.#saveDecision({ action: "reset" }, false));
  }

  skipCell() {
    this.editor.takeDraft();
    return this.#enqueueCellCommand(() => {
      this.queue.skipCell(this.grid.position);
      return this.#showNextCell();
    });
  }

  undoDecision() {
    return this.#enqueueCommand(async () => {
      const { row, name } = await this.store.undoDecision();
      this.#renderTable();
      await this.#showNamedCell(row.id, name);
      getElement("status").textContent = `Undid the decision on ${name} in ${this.grid.formatFileName(row)}.`;
    });
  }

  /** Cells can be checked while it runs. */
  async learnFields() {
    const button = getElement("learn");
    if (button.ariaDisabled === "true") return;
    const label = button.textContent;
    Object.assign(button, { ariaDisabled: "true", textContent: "Learning…" });
    try {
      await this.#lastCommand;
      const result = await this.store.learnFields();
      await this.pollChanges();
      for (const { row_id: rowId, name, before } of result.changes) {
        this.grid.previousTexts.set(formatPosition({ rowId, column: this.#findColumn(name) }), before);
      }
      if (result.changes.length && !this.editor.input.value) await this.arrangeRows();
      showLearningResult(result, (rowId) => this.grid.formatFileName(this.store.rows.get(rowId)),
        (change) => this.#enqueueCommand(() => this.#showNamedCell(change.row_id, change.name)));
    } catch (error) {
      getElement("error").textContent = error.message;
    } finally {
      Object.assign(button, { ariaDisabled: null, textContent: label });
    }
  }

  writeFile() {
    return this.#enqueueCommand(async () => {
      await this.store.writeFile();
      this.renderFileStatus();
    });
  }

  focusGrid() {
    getElement("grid").focus({ preventScroll: true });
  }

  renderFileStatus() {
    renderFileStatus(this.store, this.connectionError);
  }

  /** A command that fails cancels those queued behind it, whose keys were meant for later cells. */
  #enqueueCommand(command, { keepsError = false } = {}) {
    const result = this.#lastCommand.then(async (hasFailed) => {
      if (hasFailed && !keepsError) return true;
      if (!keepsError) [getElement("error").textContent, getElement("keep-text").hidden] = ["", true];
      try {
        await command();
        return hasFailed;
      } catch (error) {
        getElement("error").textContent = error.message;
        return true;
      }
    });
    this.#lastCommand = result;
    getElement("editor").ariaBusy = "true";
    return result.then(() => {
      if (this.#lastCommand === result) [this.#lastCommand, getElement("editor").ariaBusy] = [Promise.resolve(), "false"];
    });
  }

  #enqueueCellCommand(command) {
    return this.#enqueueCommand(() => this.#row && command());
  }

  async #saveDecision(decision, isFinal) {
    const { position } = this.grid;
    const { name } = this.store.fields[position.column];
    const { tag } = this.#row.cells[position.column];
    const { row } = await this.store.saveDecision({ row_id: position.rowId, name, tag, ...decision }).catch(async (error) => {
      if (error.status === CONFLICT_STATUS) await this.#showCell(position);
      if (error.status === 0) error.message = `Not saved. ${error.message}`;
      throw error;
    });
    const { text, placeholder } = row.cells[position.column];
    const verb = { accept: "Accepted", set: "Saved", reset: "Unchecked" }[decision.action];
    getElement("status").textContent = `${verb} ${name} in ${this.grid.formatFileName(row)}: ${text || placeholder}`;
    this.#renderTable();
    await (isFinal ? this.#showNextCell() : this.#showCell(position));
  }

  async #showNextCell() {
    const next = this.queue.findNext(this.grid.position);
    await this.#showCell(next ?? this.grid.position);
    if (next) return;
    const isFiltered = getElement("field-filter").value !== "-1" || this.queue.rowIds.length < this.store.rows.size;
    getElement("status").textContent = isFiltered ? "Every cell that matches the filter is checked." : "Every cell is checked.";
  }

  #showNamedCell(rowId, name) {
    if (!this.queue.rowIds.includes(rowId)) {
      getElement("row-filter").value = "";
      this.#arrangeRows();
      this.#renderTable();
    }
    this.focusGrid();
    return this.#showCell({ rowId, column: Math.max(this.#findColumn(name), 0) });
  }

  /** The cursor moves only once its row has arrived, so the grid and the editor always agree. */
  async #showCell(position) {
    this.#row = position && (await this.store.fetchRow(position.rowId));
    this.grid.setPosition(position);
    getElement("editor").inert = !position;
    if (!position) return this.viewer.clear("No row matches.");
    const previousText = this.grid.previousTexts.get(formatPosition(position));
    this.editor.showCell(this.store.fields[position.column], this.#row, this.#row.cells[position.column], previousText);
    this.#showDocument(this.editor.span);
  }

  #showDocument(span) {
    const row = this.#row;
    const title = this.grid.formatFileName(row);
    if (row.status === "could not be read") this.viewer.clear(`${title} could not be read: ${row.problem}.`);
    else this.viewer.show(row.document_id, { span, title });
  }

  /** Display the active cell again if it has changed, or the first cell if it is gone. */
  #refreshCell() {
    const { position } = this.grid;
    const row = position && this.queue.rowIds.includes(position.rowId) && this.store.rows.get(position.rowId);
    if (!row?.cells[position.column]) return this.#showCell(this.#findFirstCell());
    const isCurrent = row.cells[position.column].tag === this.#row.cells[position.column]?.tag;
    if (!isCurrent || row.document_id !== this.#row.document_id) return this.#showCell(position);
  }

  #resetTable() {
    const select = getElement("field-filter");
    const selectedName = select.selectedOptions[0]?.text;
    const options = this.store.fields.map(({ name }, column) => new Option(name, column, false, name === selectedName));
    select.replaceChildren(new Option("All fields", -1), ...options);
    document.querySelector("main").hidden = false;
    this.grid.previousTexts.clear();
    this.grid.resetLayout();
    this.#arrangeRows();
  }

  #arrangeRows() {
    this.queue.arrangeRows({
      isByConfidence: getElement("order").value === "confidence",
      column: Number(getElement("field-filter").value),
      query: getElement("row-filter").value,
    });
  }

  #findFirstCell() {
    const [rowId] = this.queue.rowIds;
    return this.queue.findNext(null) ?? (rowId === undefined ? null : { rowId, column: 0 });
  }

  #findColumn(name) {
    return this.store.fields.findIndex((field) => field.name === name);
  }

  #renderTable() {
    const counts = this.store.countCells();
    this.grid.render(counts);
    renderProgress(this.store, counts);
    this.renderFileStatus();
  }
}
