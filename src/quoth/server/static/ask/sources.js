import { sendRequest } from "../api.js";
import { createButton, createElement, formatCount } from "../dom.js";
import { listChosenFiles, listDroppedFiles } from "./dropped-files.js";
import { loadState, saveState } from "./storage.js";
import { isOnServer, MAX_FILE_COUNT, Uploads } from "./uploads.js";

const MAX_LISTED_DOCUMENTS = 200;
const MAX_NAMED_FILES = 3;

const getById = (id) => document.getElementById(id);

/** Return the directory that contains all of `paths`, with its trailing separator. */
function findCommonDirectory(paths) {
  const [first = "", last = first] = [paths.toSorted()[0], paths.toSorted().at(-1)];
  let length = 0;
  while (length < first.length && first[length] === last[length]) length++;
  return first.slice(0, length).replace(/[^/\\]*$/, "");
}

/** Render one collapsed list of `{ name, cause }`, or nothing if it is empty. */
export function renderUnread(unread) {
  if (!unread.length) return null;
  const count = new Set(unread.map(({ name }) => name)).size;
  return createElement("details", { className: "unread" },
    createElement("summary", {}, `${formatCount(count, "file")} could not be read in full`),
    createElement("ul", {}, ...unread.slice(0, MAX_LISTED_DOCUMENTS).map(({ name, cause }) =>
      createElement("li", {}, createElement("bdi", {}, name), `: ${cause}`))));
}

/** The panel of what is searched: the served documents, the added files and the pasted text. */
export class Sources {
  #served = { documents: [], document_ids: [], document_count: 0, unread: [] };
  #servedDirectory = "";
  #missingIds = new Set();
  #uploads;
  #adding = Promise.resolve();
  #onOpen;

  /** `onOpen` receives a reference to display. `onChange` is called when answers may have become outdated. */
  constructor({ onOpen, onChange }) {
    this.#onOpen = onOpen;
    let renderFrame;
    this.#uploads = new Uploads(() => {
      cancelAnimationFrame(renderFrame);
      renderFrame = requestAnimationFrame(() => {
        this.#renderFiles();
        onChange();
      });
    });
    this.#bindText();
    this.#bindFileInputs();
    getById("include-served").checked = loadState("includeServed", true);
    getById("include-served").onchange = ({ target }) => saveState("includeServed", target.checked);
    this.#renderFiles();
  }

  /** Load the list of served documents, and check that the server still has those of earlier answers. */
  async connect(references) {
    const served = (this.#served = await sendRequest(`api/documents?limit=${MAX_LISTED_DOCUMENTS}`));
    this.#servedDirectory = findCommonDirectory([...served.documents, ...served.unread.map(({ source }) => source)]);
    this.#renderServed();
    this.#renderFiles();
    this.#missingIds.clear();
    for (const id of new Set(references.filter(({ isUpload }) => !isUpload).map(({ documentId }) => documentId))) {
      if (!served.document_ids.includes(id) && !(await isOnServer(id))) this.#missingIds.add(id);
    }
  }

  /**
   * Upload what is needed, and return what a question searches: `fields` for the request, a `description`,
   * the files that the server `rejected`, and `createReference` for the spans of the response.
   */
  async prepareSearch({ hasExpired = false } = {}) {
    await this.#adding;
    const entries = await (hasExpired ? this.#uploads.renewExpired() : this.#uploads.uploadAll());
    const servedCount = getById("include-served").checked ? this.#served.document_count : 0;
    const rejected = this.#uploads.entries.filter(({ cause }) => cause).map(({ name, cause }) => ({ name, cause }));
    if (!entries.length && !servedCount) {
      if (rejected.length) throw new Error(`Nothing could be read. ${rejected[0].name}: ${rejected[0].cause}`);
      getById("text").focus();
      throw new Error("Paste a text or add a file first.");
    }
    const names = entries.map(({ name, isText }) => (isText ? "the pasted text" : name));
    if (names.length > MAX_NAMED_FILES + 1) names.splice(MAX_NAMED_FILES, Infinity, `${names.length - MAX_NAMED_FILES} more files`);
    if (servedCount) names.unshift(`${formatCount(servedCount, "document")} on the server`);
    const createReference = ({ document_id: documentId, source }) => {
      const entry = entries.find((entry) => entry.documentId === documentId);
      const name = entry?.name ?? this.#formatServedName(source);
      const isAmbiguous = !entry && entries.some((entry) => entry.name === name);
      return { documentId, isUpload: Boolean(entry), isText: entry?.isText, name: isAmbiguous ? `${name} (on the server)` : name };
    };
    return {
      fields: { upload_ids: entries.map(({ uploadId }) => uploadId), include_served: servedCount > 0 },
      description: new Intl.ListFormat("en-GB").format(names),
      createReference,
      listUnread: (unread) => [...rejected, ...unread.map(({ source, cause }) => ({ name: this.#formatServedName(source), cause }))],
    };
  }

  /** Return why the document of a reference is no longer searched, or null if it is current. */
  explainOutdated({ documentId, isUpload, isText, name }) {
    if (!isUpload) return this.#missingIds.has(documentId) ? "The server no longer has this version of the file." : null;
    if (this.#findEntry(documentId)) return null;
    if (isText) return "The pasted text has changed.";
    return this.#uploads.files.some((entry) => entry.name === name && !entry.cause) ? "This file was replaced." : "This file was removed.";
  }

  /** Resolve to the id by which the viewer can request the document of a reference. */
  async getViewerId({ documentId, isUpload }) {
    if (!isUpload) return documentId;
    const entry = this.#findEntry(documentId);
    if (entry && !(await isOnServer(entry.uploadId))) await this.#uploads.renewExpired();
    return entry?.uploadId ?? documentId;
  }

  #findEntry(documentId) {
    return this.#uploads.entries.find((entry) => entry.documentId === documentId && !entry.cause);
  }

  #formatServedName(source) {
    const name = source.startsWith(this.#servedDirectory) ? source.slice(this.#servedDirectory.length) : source;
    return /^([a-z]:)?[/\\]/i.test(name) ? name.split(/[/\\]/).at(-1) : name; // An absolute path is not displayed.
  }

  #bindText() {
    const textarea = getById("text");
    textarea.value = loadState("text", "");
    this.#uploads.restoreText(textarea.value);
    textarea.oninput = () => this.#uploads.setText(textarea.value);
    addEventListener("pagehide", () => saveState("text", textarea.value));
  }

  #bindFileInputs() {
    for (const [buttonId, inputId] of [["add-files", "file-input"], ["add-directory", "directory-input"]]) {
      getById(buttonId).onclick = () => getById(inputId).click();
      getById(inputId).onchange = ({ target }) => {
        this.#addFiles(listChosenFiles(target));
        target.value = "";
      };
    }
    for (const type of ["dragover", "dragleave", "drop"]) {
      document.addEventListener(type, (event) => {
        if (!event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        document.body.classList.toggle("drag-over", type === "dragover");
        if (type === "drop") this.#addFiles(listDroppedFiles(event.dataTransfer, MAX_FILE_COUNT));
      });
    }
  }

  /** `listing` is an array of `{ name, file }`, or a promise of one. */
  #addFiles(listing) {
    const status = getById("source-status");
    this.#adding = this.#adding.then(async () => {
      const files = await listing;
      const replacedNames = await this.#uploads.addFiles(files);
      const replaced = replacedNames.length > MAX_NAMED_FILES ? formatCount(replacedNames.length, "file") : replacedNames.join(", ");
      status.textContent = !files.length ? "That directory has no files." : replaced && `Replaced ${replaced} with the new version.`;
    }).catch((error) => {
      status.textContent = error.message;
    });
  }

  #renderServed() {
    const { documents, document_ids: ids, document_count: count } = this.#served;
    getById("served").hidden = !count;
    getById("served").querySelector("span").textContent = `Search the ${formatCount(count, "document")} on this server`;
    const items = documents.map((source, index) => {
      const name = this.#formatServedName(source);
      return createElement("li", {}, createButton(name, () => this.#onOpen({ documentId: ids[index], name }), { className: "link" }));
    });
    if (count > items.length) items.push(createElement("li", {}, `and ${(count - items.length).toLocaleString("en")} more`));
    getById("served").querySelector("ul").replaceChildren(...items);
  }

  #renderFiles() {
    const { files } = this.#uploads;
    const focusedLabel = getById("files").contains(document.activeElement) && document.activeElement.ariaLabel;
    getById("files").replaceChildren(...files.map((entry) => this.#renderFile(entry)));
    [...getById("files").querySelectorAll("button")].find((button) => button.ariaLabel === focusedLabel)?.focus();
    const unread = [
      ...this.#served.unread.map(({ source, cause }) => ({ name: this.#formatServedName(source), cause })),
      ...files.flatMap(({ name, cause, unread = [] }) => (cause ? [{ name, cause }] : unread.map(({ cause }) => ({ name, cause })))),
    ];
    getById("unread").replaceChildren(renderUnread(unread) ?? "");
  }

  #renderFile(entry) {
    const { name, documentId, cause } = entry;
    const state = cause ? "not read" : this.#uploads.isUploading(entry) && "reading…";
    const open = createButton(name, () => this.#onOpen({ documentId, isUpload: true, name }), {
      ariaLabel: `Open ${name}`,
      disabled: Boolean(cause) || !entry.uploadId,
    });
    const remove = createButton("×", () => {
      getById("add-files").focus();
      this.#uploads.remove(entry);
    }, { ariaLabel: `Remove ${name}` });
    return createElement("li", { className: cause ? "rejected" : "" }, open, state && createElement("small", {}, state), remove);
  }
}
