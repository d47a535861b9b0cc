import { PageView } from "./page-view.js";
import { TextView } from "./text-view.js";

const HIT_RADIUS_PIXELS = 16;
const DEBOUNCE_MILLISECONDS = 150;
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

/** Return the word in the nearest line after `words[0]` that is horizontally closest to it. */
function findWordInNextLine([current, ...words]) {
  const origin = current.getRect();
  const isInLine = (rect, line) => Math.abs(rect.top + rect.bottom - line.top - line.bottom) < line.height;
  let best;
  for (const word of words) {
    const rect = word.getRect();
    if (!best && isInLine(rect, origin)) continue;
    if (best && !isInLine(rect, best.rect)) break;
    if (!best || Math.abs(rect.left - origin.left) < Math.abs(best.rect.left - origin.left)) best = { word, rect };
  }
  return best?.word;
}

/** Selects words by pointer and by keyboard. `onChange` receives `{ start, end }` or null when a gesture ends. */
export class WordSelection {
  #scroller;
  #getView;
  #onChange;
  #anchor = null;
  #focus = null;
  #isPointerDown = false;
  #timeout;

  constructor(scroller, getView, onChange) {
    [this.#scroller, this.#getView, this.#onChange] = [scroller, getView, onChange];
    scroller.addEventListener("keydown", (event) => this.#handleKey(event));
    scroller.addEventListener("pointerdown", (event) => this.#handlePointerDown(event));
    document.addEventListener("selectionchange", () => {
      clearTimeout(this.#timeout);
      this.#timeout = setTimeout(() => this.#readBrowserSelection(), DEBOUNCE_MILLISECONDS);
    });
  }

  get span() {
    if (!this.#anchor) return null;
    return { start: Math.min(this.#anchor.start, this.#focus.start), end: Math.max(this.#anchor.end, this.#focus.end) };
  }

  clear() {
    if (!this.#anchor) return;
    this.#selectWord(null, false);
    this.#onChange(null);
  }

  #selectWord(word, isExtending) {
    this.#focus = word;
    if (!isExtending || !this.#anchor) this.#anchor = word;
    this.#getView()?.drawSelection(this.span);
  }

  #readBrowserSelection() {
    const view = this.#getView();
    // A selection elsewhere, such as in a text field, leaves this one as it is.
    if (this.#isPointerDown || !(view instanceof TextView) || !view.element.contains(getSelection().anchorNode)) return;
    const span = view.readSelection();
    if (span?.start === this.span?.start && span?.end === this.span?.end) return;
    this.#anchor = span;
    this.#focus = span && { start: span.end - 1, end: span.end };
    this.#onChange(span);
  }

  #handlePointerDown(event) {
    const view = this.#getView();
    if (event.button || !event.target.closest(".viewer-part")) return;
    const findWord = ({ clientX, clientY }, radius) => {
      const hit = view instanceof PageView && view.findWord(clientX, clientY);
      return hit?.distance <= radius ? hit.word : null;
    };
    const word = findWord(event, HIT_RADIUS_PIXELS);
    const isTouch = event.pointerType === "touch";
    const gesture = new AbortController();
    const listen = (type, listener) => document.addEventListener(type, listener, { signal: gesture.signal });
    const endGesture = () => {
      gesture.abort();
      this.#isPointerDown = false;
    };
    this.#isPointerDown = true;
    if (word && !isTouch) {
      this.#selectWord(word, event.shiftKey);
      listen("pointermove", (move) => this.#selectWord(findWord(move, Infinity) ?? this.#focus, true));
    }
    listen("pointercancel", endGesture); // A touch that became a scroll.
    listen("pointerup", () => {
      endGesture();
      if (view instanceof TextView) return this.#readBrowserSelection();
      if (!word) return this.clear();
      // Dragging a finger scrolls, so one tap selects the first word and another tap the last.
      if (isTouch) this.#selectWord(word, this.#anchor === this.#focus);
      this.#onChange(this.span);
    });
  }

  #handleKey(event) {
    const view = this.#getView();
    if (event.key === "Escape" && this.#anchor) {
      event.preventDefault();
      event.stopPropagation();
      return this.clear();
    }
    const step = STEPS[event.key];
    const isVertical = event.key === "ArrowUp" || event.key === "ArrowDown";
    // Without a selection, the vertical arrows scroll.
    if (!view || !step || event.altKey || event.ctrlKey || event.metaKey || (isVertical && !this.#anchor)) return;
    event.preventDefault();
    event.stopPropagation();
    const words = view.loadedIndices.flatMap((index) => view.listWords(index));
    if (step < 0) words.reverse();
    const index = this.#findVisibleWord(words, this.#focus);
    const remaining = words.slice(index);
    const word = index < 0 ? this.#findFirstWord(words, view.mark) : isVertical ? findWordInNextLine(remaining) : remaining[1];
    if (!word) return;
    this.#selectWord(word, event.shiftKey);
    this.#scrollToRect(word.getRect());
    this.#onChange(this.span);
  }

  #isInViewport(word) {
    const [rect, viewport] = [word.getRect(), this.#scroller.getBoundingClientRect()];
    return rect.bottom > viewport.top && rect.top < viewport.bottom;
  }

  /** Return the index of the first word that overlaps `span` and is in the viewport, or -1. */
  #findVisibleWord(words, span) {
    return span ? words.findIndex((word) => word.start < span.end && span.start < word.end && this.#isInViewport(word)) : -1;
  }

  #findFirstWord(words, mark) {
    return words[this.#findVisibleWord(words, mark)] ?? words.find((word) => this.#isInViewport(word));
  }

  #scrollToRect(rect) {
    const viewport = this.#scroller.getBoundingClientRect();
    const margin = 2 * rect.height;
    const computeShift = (low, high) => Math.min(rect[low] - margin - viewport[low], 0) + Math.max(rect[high] + margin - viewport[high], 0);
    this.#scroller.scrollBy(computeShift("left", "right"), computeShift("top", "bottom"));
  }
}
