import { createButton, createElement, formatCount } from "../dom.js";

const MAX_LISTED_CHANGES = 200;

const createText = (tag, text) => createElement(tag, { dir: "auto", className: text ? "" : "placeholder" }, text || "no answer");

function createFieldReport({ name, summary, missing_values: missingValues }) {
  const missing = missingValues.length > 0 && ` ${formatCount(missingValues.length, "typed value")} could not be found in the documents.`;
  return createElement("li", {}, createElement("b", { dir: "auto" }, name), `: ${summary}`, missing);
}

/** Display the result of learning. `getFileName` takes a row's id, and `onSelect` the change that was clicked. */
export function showLearningResult({ fields, changes }, getFileName, onSelect) {
  const dialog = document.getElementById("learning-dialog");
  const createChangeRow = (change) => {
    const selectChange = () => {
      dialog.close();
      onSelect(change);
    };
    const cells = [createButton(getFileName(change.row_id), selectChange), change.name, createText("del", change.before), createText("ins", change.after)];
    return createElement("tr", {}, ...cells.map((content) => createElement("td", {}, content)));
  };
  const header = createElement("tr", {}, ...["File", "Field", "Before", "After"].map((title) => createElement("th", { scope: "col" }, title)));
  const omittedCount = changes.length - MAX_LISTED_CHANGES;
  document.getElementById("learning-title").textContent = changes.length ? `${formatCount(changes.length, "unchecked cell")} changed` : "No cell changed";
  document.getElementById("learning-result").replaceChildren(...[
    fields.length ? createElement("ul", {}, ...fields.map(createFieldReport)) : createElement("p", {}, "Check some cells first. Quoth learns each field from its checked cells."),
    changes.length && createElement("table", {}, createElement("thead", {}, header), createElement("tbody", {}, ...changes.slice(0, MAX_LISTED_CHANGES).map(createChangeRow))),
    omittedCount > 0 && createElement("p", {}, `The other ${formatCount(omittedCount, "change")} are marked in the table.`),
  ].filter(Boolean));
  dialog.showModal();
}
