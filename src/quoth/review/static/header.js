const getElement = (id) => document.getElementById(id);

/** Assign only a new text, so that a live region is not announced again. */
function updateText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** `counts` is the result of `TableStore.countCells`. */
export function renderProgress(store, counts) {
  const checkedCount = counts.reduce((sum, count) => sum + count.checked, 0);
  const cellCount = store.rows.size * store.fields.length;
  document.title = `${store.name} – Quoth review`;
  getElement("table-name").textContent = store.name;
  Object.assign(document.querySelector("#progress progress"), { max: cellCount || 1, value: checkedCount });
  getElement("progress-text").textContent = `${checkedCount.toLocaleString("en")} of ${cellCount.toLocaleString("en")} cells checked`;
}

/** `connectionError` is the message of the last failed poll, or empty. */
export function renderFileStatus({ name, fileStatus: { state, error } }, connectionError) {
  const warning = connectionError || {
    locked: `${name} is open in a spreadsheet. Your decisions are saved, and go into it when you close it there.`,
    failed: `Your decisions are saved, but the file cannot be updated. ${error}`,
  }[state];
  const summary = { current: "File up to date", pending: "Saved, updating the file…" }[state];
  updateText(getElement("file-status"), connectionError ? "" : (summary ?? "Saved"));
  getElement("banner").hidden = !warning;
  updateText(getElement("banner").firstElementChild, warning ?? "");
  getElement("write-file").hidden = Boolean(connectionError) || state !== "locked";
}
