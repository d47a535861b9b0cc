import { createButton, createElement } from "../dom.js";

/**
 * A list of parts, which are pages or chunks of text. Only those near the viewport have content.
 *
 * A subclass implements `renderPart(index, signal)`, which returns a part's children, `findPart(mark)`,
 * `drawMark()`, `drawSelection(span)` and `listWords(index)`. A word is `{ start, end, getRect }`.
 */
export class LazyView {
  mark = null;
  #loads = new Map();
  #observer;

  constructor(scroller, url, className, partCount) {
    Object.assign(this, { scroller, url });
    this.parts = Array.from({ length: partCount }, () => createElement("div", { className: "viewer-part" }));
    this.element = createElement("div", { className });
    for (const part of this.parts) this.element.append(part);
    this.#observer = new IntersectionObserver((entries) => this.#updateParts(entries), { root: scroller, rootMargin: "100%" });
  }

  /** Load parts as they approach the viewport. */
  startObserving() {
    for (const [index, part] of this.parts.entries()) {
      part.dataset.index = index;
      this.#observer.observe(part);
    }
  }

  dispose() {
    this.#observer.disconnect();
    for (const { controller } of this.#loads.values()) controller.abort();
  }

  get loadedIndices() {
    return [...this.#loads.keys()].sort((a, b) => a - b);
  }

  /** Resolve when the part at `index` shows its content or an error. */
  loadPart(index) {
    if (!this.#loads.has(index)) {
      const controller = new AbortController();
      this.#loads.set(index, { controller, promise: this.#fillPart(index, controller.signal) });
    }
    return this.#loads.get(index).promise;
  }

  /** Request a part again. Its old content remains until the new one arrives. */
  reloadPart(index) {
    this.#cancelLoad(index);
    return this.loadPart(index);
  }

  unloadPart(index) {
    this.#cancelLoad(index);
    this.parts[index].replaceChildren();
  }

  #cancelLoad(index) {
    this.#loads.get(index)?.controller.abort();
    this.#loads.delete(index);
  }

  async #fillPart(index, signal) {
    const part = this.parts[index];
    try {
      const children = await this.renderPart(index, signal);
      signal.throwIfAborted();
      part.replaceChildren(...children);
      this.drawMark(index);
    } catch (error) {
      if (signal.aborted) return;
      const retry = createButton("Try again", () => this.reloadPart(index));
      part.replaceChildren(createElement("p", { className: "viewer-error", role: "alert" }, error.message, retry));
    }
  }

  #updateParts(entries) {
    for (const { target, isIntersecting } of entries) {
      const index = Number(target.dataset.index);
      if (isIntersecting) this.loadPart(index);
      else if (target.hasChildNodes() || this.#loads.has(index)) this.#releasePart(index);
    }
  }

  #releasePart(index) {
    const isMarked = this.mark && this.findPart(this.mark) === index;
    if (!isMarked && !getSelection().containsNode(this.parts[index], true)) this.unloadPart(index);
  }
}
