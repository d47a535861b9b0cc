import { sendRequest } from "../api.js";
import { countCodePoints, createButton, createElement } from "../dom.js";
import { PageView } from "./page-view.js";
import { WordSelection } from "./selection.js";
import { TextView } from "./text-view.js";

const ZOOM_RANGE = [0.4, 5];
const ZOOM_FACTOR = 1.25;
const MIN_LEGIBLE_LINE_PIXELS = 11;
const KEYBOARD_HELP = "Left and Right select a word, Up and Down then change the line, and Shift extends the selection.";

const createIconButton = (icon, label, onclick) => createButton(icon, onclick, { ariaLabel: label, title: label });

/**
 * Displays a document from `create_viewer_router`, with one span marked. It needs base.css and viewer.css.
 *
 * `container` must have a height. Offsets count code points. `onSelect` is called with
 * `{ documentId, start, end, text }` when the user selects words, and with null when that selection ends.
 */
export class DocumentViewer {
  /** The last argument of `onSelect`. */
  selection = null;
  #onSelect;
  #placeholder;
  #elements;
  #wordSelection;
  #selectionReport;
  #document = null;
  #mark = null;
  #view = null;
  #zoom = 1;
  #prefersText = false;
  #showController = new AbortController();
  #selectController = new AbortController();

  constructor(container, { onSelect = () => {}, placeholder = "" } = {}) {
    [this.#onSelect, this.#placeholder] = [onSelect, placeholder];
    const { toolbar, notice, scroller, status } = (this.#elements = this.#createElements());
    container.classList.add("viewer");
    container.replaceChildren(toolbar, notice, scroller, status);
    this.#wordSelection = new WordSelection(scroller, () => this.#view, (span) => (this.#selectionReport = this.#reportSelection(span)));
    scroller.addEventListener("scroll", () => this.#updatePageNumber(), { passive: true });
    new ResizeObserver(() => this.#view?.refreshImages?.()).observe(scroller);
    // The words of a page image are not in the browser's selection.
    document.addEventListener("copy", (event) => {
      if (!this.selection || document.activeElement !== scroller) return;
      event.clipboardData.setData("text/plain", this.selection.text);
      event.preventDefault();
    });
    this.clear();
  }

  /** Display a document, scrolled to `span`, which is `{ start, end }`. A failure is displayed, not thrown. */
  async show(documentId, { span = null, title = "" } = {}) {
    const signal = this.#beginShow();
    const url = `api/viewer/${encodeURIComponent(documentId)}`;
    this.#elements.scroller.ariaBusy = "true";
    try {
      const [outline, located] = await Promise.all([
        sendRequest(url, { signal }),
        span && sendRequest(`${url}/span?start=${span.start}&end=${span.end}`, { signal }),
      ]);
      signal.throwIfAborted();
      if (documentId !== this.#document?.id || outline.notice !== this.#document.outline.notice) this.#setView(null);
      this.#document = { id: documentId, url, outline, title };
      this.#mark = span && { start: span.start, end: span.end, ...located };
      // A span in an attachment is on no page.
      await this.#render(outline.page_starts.length > 0 && !this.#prefersText && located?.boxes.length !== 0, signal);
    } catch (error) {
      if (!signal.aborted) this.clear(error.message);
    }
  }

  /** Display `message` in place of a document. */
  clear(message = this.#placeholder) {
    this.#beginShow();
    this.#setView(null);
    this.#document = this.#mark = null;
    const { toolbar, notice, scroller, status } = this.#elements;
    toolbar.hidden = notice.hidden = true;
    Object.assign(scroller, { tabIndex: -1, ariaBusy: "false", ariaLabel: "Document" });
    scroller.replaceChildren(createElement("p", { className: "viewer-message" }, message));
    status.textContent = message === this.#placeholder ? "" : message;
  }

  /** Move the keyboard focus to the document, where the arrow keys select words. */
  focus() {
    this.#elements.scroller.focus({ preventScroll: true });
  }

  /** Resolve once `onSelect` has been called for the latest selection. */
  async waitForSelection() {
    await this.#selectionReport;
  }

  clearSelection() {
    this.#wordSelection.clear();
  }

  #createElements() {
    const title = createElement("span", { className: "viewer-title", dir: "auto" });
    const pageNumber = createElement("input", { type: "number", min: 1, ariaLabel: "Page number" });
    pageNumber.onchange = () => this.#goToPage(pageNumber.valueAsNumber);
    const pageCount = createElement("span", {});
    const pager = createElement("span", { className: "viewer-group" },
      createIconButton("‹", "Previous page", () => this.#goToPage(pageNumber.valueAsNumber - 1)),
      pageNumber,
      pageCount,
      createIconButton("›", "Next page", () => this.#goToPage(pageNumber.valueAsNumber + 1)));
    const zoom = createElement("span", { className: "viewer-group" },
      createIconButton("−", "Zoom out", () => this.#setZoom(this.#zoom / ZOOM_FACTOR)),
      createIconButton("+", "Zoom in", () => this.#setZoom(this.#zoom * ZOOM_FACTOR)));
    const markButton = createIconButton(createElement("mark", {}, "Ab"), "Go to the marked words", () => this.#scrollToMark());
    const textButton = createButton("Text", () => {
      this.#prefersText = this.#view instanceof PageView;
      this.#render(!this.#prefersText, this.#beginShow());
    }, { ariaLabel: "Text view", title: "Show the text that Quoth read" });
    const toolbar = createElement("div", { className: "viewer-toolbar" }, title, pager, zoom, markButton, textButton);
    const notice = createElement("p", { className: "viewer-notice" });
    const scroller = createElement("div", { className: "viewer-scroller", role: "document", ariaDescription: KEYBOARD_HELP });
    const status = createElement("p", { className: "visually-hidden", role: "status" });
    return { toolbar, title, pager, pageNumber, pageCount, zoom, markButton, textButton, notice, scroller, status };
  }

  /** Cancel the previous call of `show`, and return the signal of the next. */
  #beginShow() {
    this.clearSelection();
    this.#showController.abort();
    this.#showController = new AbortController();
    return this.#showController.signal;
  }

  #setView(view) {
    this.#view?.dispose();
    this.#view = view;
    this.#zoom = 1;
    this.#elements.scroller.replaceChildren(view?.element ?? "");
  }

  async #render(isPaged, signal) {
    const View = isPaged ? PageView : TextView;
    if (!(this.#view instanceof View)) this.#setView(new View(this.#elements.scroller, this.#document.url, this.#document.outline));
    const view = Object.assign(this.#view, { mark: this.#mark });
    this.#updateToolbar(isPaged);
    for (const index of view.loadedIndices) view.drawMark(index);
    const index = view.mark ? view.findPart(view.mark) : 0;
    // The previous part loads too, so that its height does not move the mark later.
    const indices = [index, index - 1].filter((index) => index >= 0);
    this.#scrollToPart(index);
    await Promise.all(indices.map((index) => view.loadPart(index)));
    if (signal.aborted) return;
    const markHeight = view.element.querySelector("mark")?.offsetHeight;
    if (isPaged && markHeight < MIN_LEGIBLE_LINE_PIXELS) this.#setZoom(Math.min(this.#zoom * MIN_LEGIBLE_LINE_PIXELS / markHeight, 2.5));
    this.#scrollToMark();
    view.startObserving();
    this.#elements.scroller.ariaBusy = "false";
  }

  #updateToolbar(isPaged) {
    const { toolbar, title, pager, pageNumber, pageCount, zoom, markButton, textButton, notice, scroller } = this.#elements;
    const { outline } = this.#document;
    toolbar.hidden = false;
    title.textContent = title.title = this.#document.title;
    pager.hidden = !isPaged || outline.page_starts.length < 2;
    pageNumber.max = outline.page_starts.length;
    pageCount.textContent = `of ${outline.page_starts.length}`;
    zoom.hidden = !isPaged;
    markButton.hidden = !this.#mark;
    Object.assign(textButton, { hidden: !outline.page_starts.length, ariaPressed: String(!isPaged) });
    Object.assign(notice, { hidden: !outline.notice, textContent: outline.notice });
    Object.assign(scroller, { tabIndex: 0, ariaLabel: this.#document.title || "Document" });
  }

  #scrollToPart(index) {
    const { scroller } = this.#elements;
    scroller.scrollTop = index ? this.#view.parts[index].offsetTop - 8 : 0;
  }

  #scrollToMark() {
    const { scroller } = this.#elements;
    const index = this.#mark ? this.#view.findPart(this.#mark) : 0;
    const mark = this.#view.parts[index].querySelector("mark") ?? this.#view.element.querySelector("mark");
    if (!mark) return this.#scrollToPart(index);
    // `scrollIntoView` would also scroll the page around the viewer.
    for (const container of [mark.closest(".viewer-table, pre"), scroller].filter(Boolean)) {
      const [rect, viewport] = [mark.getBoundingClientRect(), container.getBoundingClientRect()];
      const left = rect.left - viewport.left - Math.max((container.clientWidth - rect.width) / 2, 16);
      container.scrollBy(left, rect.top - viewport.top - container.clientHeight / 3);
    }
    this.#updatePageNumber();
  }

  #goToPage(pageNumber) {
    const index = Math.min(Math.max(Math.round(pageNumber) || 1, 1), this.#view.parts.length) - 1;
    this.#scrollToPart(index);
    this.#elements.pageNumber.value = index + 1;
    this.#elements.status.textContent = `Page ${index + 1}`;
  }

  /** Keep the displayed page number while most of that page, or of the viewport, shows it. */
  #updatePageNumber() {
    if (!(this.#view instanceof PageView)) return;
    const { scroller, pageNumber } = this.#elements;
    const [top, height] = [scroller.scrollTop, scroller.clientHeight];
    const current = this.#view.parts[pageNumber.valueAsNumber - 1];
    if (current && current.offsetTop >= top && current.offsetTop + current.offsetHeight <= top + height) return;
    pageNumber.value = Math.max(this.#view.parts.findLastIndex((part) => part.offsetTop <= top + height / 3 + 8), 0) + 1;
  }

  #setZoom(zoom) {
    const { scroller } = this.#elements;
    const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight } = scroller;
    this.#zoom = Math.min(Math.max(zoom, ZOOM_RANGE[0]), ZOOM_RANGE[1]);
    this.#view.element.style.setProperty("--zoom", this.#zoom);
    scroller.scrollTo(
      ((scrollLeft + clientWidth / 2) * scroller.scrollWidth) / scrollWidth - clientWidth / 2,
      ((scrollTop + clientHeight / 3) * scroller.scrollHeight) / scrollHeight - clientHeight / 3);
    this.#view.refreshImages();
  }

  async #reportSelection(span) {
    this.#selectController.abort();
    const { signal } = (this.#selectController = new AbortController());
    let selection = null;
    let message = "";
    try {
      if (span) {
        const { id, url } = this.#document;
        const { text: untrimmed } = await sendRequest(`${url}/span?start=${span.start}&end=${span.end}`, { signal });
        signal.throwIfAborted();
        const text = untrimmed.trim();
        const start = span.start + untrimmed.length - untrimmed.trimStart().length;
        if (text) [selection, message] = [{ documentId: id, start, end: start + countCodePoints(text), text }, `Selected: ${text.slice(0, 200)}`];
      }
    } catch (error) {
      if (signal.aborted) return;
      message = error.message;
    }
    this.#elements.status.textContent = message;
    this.#onSelect((this.selection = selection));
  }
}
