import { createButton, createElement, formatPercent } from "../dom.js";

const MIN_CANDIDATE_CONFIDENCE = 0.01;
const MAX_CANDIDATE_COUNT = 4;
const TYPE_HINTS = {
  date: "a date, such as 14 March 2026", money: "an amount", number: "a number", percent: "a percentage",
  duration: "a duration", email: "an e-mail address", phone: "a phone number", url: "a URL",
};
const DATE_FORMAT = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeZone: "UTC" });

const getElement = (id) => document.getElementById(id);
const isSameSpan = (a, b) => a && b && a.start === b.start && a.end === b.end;

/** Return the parsed value, where it says more than the text does. */
function formatValue({ text, value, currency }, type) {
  if (value === null || !["date", "money", "number", "percent"].includes(type)) return "";
  const formatted = type === "date" ? DATE_FORMAT.format(new Date(value)) : [value, currency].filter(Boolean).join(" ");
  return formatted === text ? "" : formatted;
}

/** The cell's items, which have an `index`, and then the other candidates. */
function listOptions(cell, field) {
  const items = cell.items.map((item, index) => ({ ...item, index }));
  const others = cell.candidates.filter((candidate) => !items.some((item) => isSameSpan(item.span, candidate.span)));
  // An unlikely span of plain text is a fragment, but an unlikely value of a type is still a whole value.
  const candidates = others.filter(({ confidence }) => field.type !== "text" || confidence >= MIN_CANDIDATE_CONFIDENCE);
  return [...items, ...candidates.slice(0, MAX_CANDIDATE_COUNT)];
}

/**
 * Displays the active cell, and holds the user's unsaved choice: typed text, selected words or a highlighted option.
 *
 * `onHighlight` is called with the span to display. `onChoose` is called when an option is activated by pointer.
 */
export class CellEditor {
  input = getElement("value");
  #callbacks;
  #field = null;
  #cell = null;
  #options = [];
  #defaultIndex = -1;
  #highlightedIndex = -1;
  #selection = null;
  #isReplacingList = false;

  constructor(callbacks) {
    this.#callbacks = callbacks;
    this.input.addEventListener("input", () => this.#renderChoice());
  }

  /** The span to display: that of the highlighted option, or else of the first. */
  get span() {
    return (this.#options[this.#highlightedIndex] ?? this.#options[0])?.span ?? null;
  }

  /** `previousText` is what learning replaced, if anything. Typed text is kept. */
  showCell(field, row, cell, previousText) {
    [this.#field, this.#cell, this.#options] = [field, cell, listOptions(cell, field)];
    this.#highlightedIndex = this.#defaultIndex = cell.items.length && !field.is_list ? 0 : -1;
    getElement("field-name").textContent = field.name;
    getElement("question").textContent = field.question === field.name ? "" : field.question;
    getElement("reset").hidden = !["checked", "stale"].includes(cell.state);
    const noun = TYPE_HINTS[field.type] ?? (field.is_list ? "an item" : "the value");
    this.input.placeholder = field.is_list ? `Type ${noun} to add` : `Type ${noun}`;
    getElement("notes").textContent = [
      cell.state === "stale" && "The file changed after this cell was checked.",
      row.status !== "read" && `This file ${row.status === "could not be read" ? "" : "is "}${row.status}${row.problem && `: ${row.problem}`}.`,
      ...new Set(cell.items.map((item) => item.value_error)),
      cell.items.some((item) => !item.span) && "The typed value was not found in the document.",
      cell.original !== null && `Quoth had ${cell.original ? `“${cell.original}”` : "no answer"}.`,
      previousText !== undefined && cell.state === "unchecked" && `Before learning: ${previousText ? `“${previousText}”` : "no answer"}.`,
    ].filter(Boolean).join(" ");
    this.#renderChoice();
  }

  /** `selection` is the viewer's, or null. */
  setSelection(selection) {
    this.#selection = selection;
    this.#renderChoice();
  }

  /** Highlight the option `step` places on. The cycle includes the cell as it is. */
  moveHighlight(step) {
    const count = this.#options.length - this.#defaultIndex;
    if (count) this.#highlightOption(((this.#highlightedIndex - this.#defaultIndex + step + count) % count) + this.#defaultIndex);
  }

  /** Put the cell's text in the input. */
  editText() {
    const items = this.#field.is_list ? this.#cell.items : [this.#options[this.#highlightedIndex]].filter(Boolean);
    this.restoreDraft({ text: items.map((item) => item.text).join("\n"), isReplacingList: true });
  }

  /** Return the typed text, and empty the input. */
  takeDraft() {
    const draft = { text: this.input.value, isReplacingList: this.#isReplacingList };
    [this.input.value, this.#isReplacingList] = ["", false];
    this.#renderChoice();
    return draft;
  }

  restoreDraft({ text, isReplacingList }) {
    [this.input.value, this.#isReplacingList] = [text, isReplacingList];
    this.input.focus();
    this.#renderChoice();
  }

  cancelChoice() {
    this.takeDraft();
    if (this.#highlightedIndex !== this.#defaultIndex) this.#highlightOption(this.#defaultIndex);
  }

  /** Return the decision for `draft` or the current choice, and whether it finishes the cell. */
  buildDecision(draft) {
    const option = this.#options[this.#highlightedIndex];
    const kept = this.#field.is_list ? this.#cell.items.map((_, index) => ({ index })) : [];
    const setEntries = (entries) => ({ decision: { action: "set", entries }, isFinal: !this.#field.is_list });
    if (draft.text.trim()) return setEntries([...(draft.isReplacingList ? [] : kept), { text: draft.text }]);
    if (this.#selection) return setEntries([...kept, { start: this.#selection.start, end: this.#selection.end }]);
    if (this.#highlightedIndex === this.#defaultIndex) return { decision: { action: "accept" }, isFinal: true };
    return setEntries("index" in option ? kept.toSpliced(option.index, 1) : [...kept, option.span]);
  }

  #highlightOption(index) {
    this.#highlightedIndex = index;
    this.#renderChoice();
    const option = this.#options[index];
    getElement("status").textContent = option ? `${this.#describeAction()}: ${option.text.slice(0, 200)}` : "";
    this.#callbacks.onHighlight(this.span);
  }

  #describeAction() {
    const isList = this.#field.is_list;
    if (this.input.value.trim()) return isList && !this.#isReplacingList ? "Add" : "Save";
    if (this.#selection) return isList ? "Add selection" : "Use selection";
    if (this.#highlightedIndex === this.#defaultIndex) return "Accept";
    return !isList ? "Use candidate" : "index" in this.#options[this.#highlightedIndex] ? "Remove" : "Add";
  }

  #renderChoice() {
    if (!this.#cell) return;
    const list = getElement("options");
    const hadFocus = list.contains(document.activeElement);
    const isOverridden = Boolean(this.input.value.trim() || this.#selection);
    const createItem = (...children) => createElement("li", {}, ...children);
    const createText = (text) => createElement("span", { className: "text", dir: "auto" }, text);
    const isEmptyCurrent = !isOverridden && this.#highlightedIndex < 0;
    list.replaceChildren(...[
      this.#selection && createElement("li", { className: "option current" }, createText(this.#selection.text), createElement("small", {}, "selected")),
      !this.#cell.items.length && createElement("li", { className: `option placeholder${isEmptyCurrent ? " current" : ""}` }, this.#cell.placeholder),
      ...this.#options.map((option, index) => {
        const isItem = "index" in option;
        const isCurrent = index === this.#highlightedIndex && !isOverridden;
        const button = createButton(createText(option.text), () => {
          if (index === this.#highlightedIndex && !isOverridden) return this.#callbacks.onChoose();
          this.takeDraft();
          this.#highlightOption(index);
        }, { className: `option${isCurrent ? " current" : ""}${isItem ? " item" : ""}`, tabIndex: -1, ariaCurrent: String(isCurrent) });
        if (this.#field.is_list) button.prepend(createElement("span", { role: "img", ariaLabel: isItem ? "In the list:" : "Not in the list:" }, isItem ? "☑" : "☐"));
        const isChecked = isItem && this.#cell.state !== "unchecked";
        button.append(
          createElement("small", { className: "value" }, formatValue(option, this.#field.type)),
          createElement("small", {}, isChecked ? "checked" : formatPercent(option.confidence)));
        return createItem(button);
      }),
    ].filter(Boolean));
    const current = list.querySelector(".current");
    if (current) list.scrollTop = current.offsetTop - (list.clientHeight - current.offsetHeight) / 2;
    if (hadFocus) getElement("grid").focus({ preventScroll: true });
    getElement("confirm").firstChild.textContent = this.#describeAction();
  }
}
