import { ApiError, sendRequest } from "../api.js";
import { loadState, saveState } from "./storage.js";

export const MAX_FILE_COUNT = 999; // The pasted text is one more upload.
const TEXT_NAME = "Pasted text";
const CONCURRENT_UPLOAD_COUNT = 2;
const REJECTED_STATUSES = [413, 422];

/** Resolve to false if the server has no document with this id. */
export const isOnServer = (viewerId) =>
  sendRequest(`api/viewer/${viewerId}/span?start=0&end=0`).then(() => true, (error) => error.status !== 404);

/** A browser refuses to read a File once its content on disk has changed. */
const isReadable = async (file) => Boolean(file) && file.slice(0, 1).arrayBuffer().then(() => true, () => false);

const numberName = (name, number) => name.replace(/(\.[^./]*)?$/, ` (${number})$1`);

/**
 * The user's files and pasted text. Each is uploaded once, and questions refer to it by its id.
 *
 * An entry is `{ name, originalName, size, lastModified, file, uploadId, documentId, unread, cause }`.
 * `cause` is why it cannot be read. A reload loses `file`, but the server still has the upload.
 */
export class Uploads {
  entries = loadState("uploads", []);
  #onChange;
  #text = null;
  #pending = new Map();
  #queues = Array.from({ length: CONCURRENT_UPLOAD_COUNT }, () => Promise.resolve());

  constructor(onChange) {
    this.#onChange = onChange;
  }

  get files() {
    return this.entries.filter((entry) => !entry.isText);
  }

  isUploading(entry) {
    return this.#pending.has(entry);
  }

  /** Add `{ name, file }` objects. Return the names of the files that they replaced. */
  async addFiles(files) {
    if (new Set([...this.files, ...files].map(({ name }) => name)).size > MAX_FILE_COUNT) {
      throw new Error(`The limit is ${MAX_FILE_COUNT} files. For more, start the server with their directory.`);
    }
    const [added, replacedNames] = [[], []];
    for (const { name, file } of files) {
      const { size, lastModified } = file ?? {};
      const namesakes = this.files.filter((entry) => entry.originalName === name && !added.includes(entry));
      const previous = await this.#findPreviousVersion(namesakes, file);
      const isUnchanged = previous && previous.size === size && previous.lastModified === lastModified;
      if (isUnchanged && previous.uploadId) {
        added.push(Object.assign(previous, { file }));
        continue;
      }
      if (previous) this.remove(previous);
      if (previous && !isUnchanged) replacedNames.push(previous.name);
      const entry = { name: previous?.name ?? this.#createUniqueName(name), originalName: name, size, lastModified, file };
      this.entries.push(entry);
      added.push(entry);
      this.#upload(entry).catch(() => {}); // The next question tries again, and reports the failure.
    }
    this.#commit();
    return replacedNames;
  }

  remove(entry) {
    this.entries = this.entries.filter((other) => other !== entry);
    this.#pending.get(entry)?.controller.abort();
    // If this fails, the upload expires.
    if (entry.uploadId) sendRequest(`api/uploads/${entry.uploadId}`, { method: "DELETE" }).catch(() => {});
    this.#commit();
  }

  /** Adopt the text that was pasted before a reload. */
  restoreText(text) {
    const entry = this.entries.find(({ isText }) => isText);
    if (entry && text) [this.#text, entry.file] = [text, createTextFile(text)];
    else this.setText(text);
  }

  /** Replace the pasted text. The next question uploads it. */
  setText(text) {
    if (text === this.#text) return;
    this.#text = text;
    const previous = this.entries.find(({ isText }) => isText);
    if (text.trim()) this.entries.push({ name: TEXT_NAME, isText: true, file: createTextFile(text) });
    if (previous) this.remove(previous);
  }

  /** Upload the entries that the server lacks, and return those that it can read. */
  async uploadAll() {
    const entries = this.entries.filter((entry) => !entry.cause);
    await Promise.all(entries.filter((entry) => !entry.uploadId).map((entry) => this.#upload(entry)));
    return entries.filter((entry) => entry.uploadId && this.entries.includes(entry));
  }

  /** Upload again the entries that have expired, or that a restart of the server has lost. */
  async renewExpired() {
    for (const entry of this.entries.filter(({ uploadId }) => uploadId)) {
      if (!(await isOnServer(entry.uploadId))) entry.uploadId = null;
    }
    return this.uploadAll();
  }

  /** The entry for the same file, or for one that has changed on disk. Any other namesake is a different file. */
  async #findPreviousVersion(namesakes, file) {
    const unchanged = namesakes.find((entry) => entry.size === file?.size && entry.lastModified === file?.lastModified);
    if (unchanged) return unchanged;
    for (const entry of namesakes) if (!(await isReadable(entry.file))) return entry;
  }

  #createUniqueName(name) {
    const names = new Set([TEXT_NAME, ...this.entries.map((entry) => entry.name)]);
    for (let number = 2, candidate = name; ; candidate = numberName(name, number++)) {
      if (!names.has(candidate)) return candidate;
    }
  }

  #upload(entry) {
    if (!this.#pending.has(entry)) {
      const controller = new AbortController();
      const promise = this.#queues.shift().then(() => this.#sendFile(entry, controller.signal)).finally(() => {
        this.#pending.delete(entry);
        this.#commit();
      });
      this.#queues.push(promise.catch(() => {}));
      this.#pending.set(entry, { controller, promise });
    }
    return this.#pending.get(entry).promise;
  }

  async #sendFile(entry, signal) {
    if (!(await isReadable(entry.file))) {
      entry.cause = "it has changed or is no longer available; add it again";
      return;
    }
    const body = new FormData();
    body.append("file", entry.file, entry.name);
    try {
      const response = await sendRequest("api/uploads", { method: "POST", body, signal });
      Object.assign(entry, { uploadId: response.upload_id, documentId: response.document_id, unread: response.unread });
    } catch (error) {
      if (error instanceof ApiError && REJECTED_STATUSES.includes(error.status)) entry.cause = error.message.replace(`${entry.name}: `, "");
      else if (!signal.aborted) throw error;
    }
  }

  #commit() {
    saveState("uploads", this.entries.map(({ file, ...entry }) => entry));
    this.#onChange();
  }
}

// The byte order mark fixes the encoding, and keeps a text that begins "%PDF-" from being parsed as a PDF.
const createTextFile = (text) => new Blob(["\ufeff", text]);
