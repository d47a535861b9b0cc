import { setApiKey } from "../api.js";
import { ReviewController } from "./controller.js";
import { bindKeys } from "./keyboard.js";

const POLL_INTERVAL_MILLISECONDS = 1500;

const getElement = (id) => document.getElementById(id);
const controller = new ReviewController();

function requestApiKey(message) {
  const dialog = getElement("key-dialog");
  dialog.querySelector("p").textContent = message;
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(setApiKey(getElement("key").value)), { once: true }));
}

async function pollTable() {
  const isFirstLoad = document.querySelector("main").hidden;
  try {
    if (isFirstLoad || !document.hidden) await controller.pollChanges();
    controller.connectionError = "";
    if (isFirstLoad) controller.focusGrid();
  } catch (error) {
    if (error.status === 401) return requestApiKey(error.message).then(pollTable);
    const remedy = error.status === 0 ? " Your decisions so far are saved. Run “quoth review” again to continue." : "";
    controller.connectionError = error.message + remedy;
  }
  controller.renderFileStatus();
  setTimeout(pollTable, POLL_INTERVAL_MILLISECONDS);
}

const buttonCommands = {
  undo: () => controller.undoDecision(),
  learn: () => controller.learnFields(),
  help: () => getElement("help-dialog").showModal(),
  "write-file": () => controller.writeFile(),
  "not-stated": () => controller.markNotStated(),
  skip: () => controller.skipCell(),
  reset: () => controller.resetCell(),
  "keep-text": () => controller.confirmChoice({ requiresValues: false }),
};
for (const [id, command] of Object.entries(buttonCommands)) {
  getElement(id).onclick = () => {
    controller.focusGrid(); // The next Enter accepts a cell, and does not press this button again.
    command();
  };
}
getElement("value-form").onsubmit = (event) => {
  event.preventDefault();
  controller.confirmChoice();
};
for (const id of ["order", "field-filter", "row-filter"]) getElement(id).oninput = () => controller.arrangeRows();

bindKeys(controller);
pollTable();
