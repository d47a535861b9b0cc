import { sendRequest } from "../api.js";
import { createElement } from "../dom.js";
import { LazyView } from "./lazy-view.js";

const MAX_IMAGE_WIDTH = 4000;
const IMAGE_WIDTH_STEP = 400;
const MIN_PIXEL_RATIO = 1.5; // Small text is sharper if the browser scales the image down.

function positionBox(element, [left, top, right, bottom]) {
  for (const [name, fraction] of Object.entries({ left, top, width: right - left, height: bottom - top })) {
    element.style[name] = `${100 * fraction}%`;
  }
  return element;
}

/** Join the boxes of neighbouring words in a line, so that a mark has no gaps. */
function mergeBoxes(boxes) {
  const merged = [];
  for (const [left, top, right, bottom] of boxes) {
    const last = merged.at(-1);
    const [middle, gap] = [(top + bottom) / 2, last && left - last[2]];
    if (last && last[1] < middle && middle < last[3] && Math.abs(gap) < 2 * (bottom - top)) {
      last.splice(1, 3, Math.min(last[1], top), Math.max(last[2], right), Math.max(last[3], bottom));
    } else {
      merged.push([left, top, right, bottom]);
    }
  }
  return merged;
}

function computeDistance(rect, x, y) {
  // The vertical distance has more weight, so that a pointer beside a line selects a word of that line.
  return Math.hypot(Math.max(rect.left - x, x - rect.right, 0), 8 * Math.max(rect.top - y, y - rect.bottom, 0));
}

/** The images of a file's pages, under a transparent layer of their words. */
export class PageView extends LazyView {
  #pageStarts;
  #words = new Map();
  #selection = null;

  constructor(scroller, url, outline) {
    super(scroller, url, "viewer-pages", outline.page_starts.length);
    this.#pageStarts = outline.page_starts;
  }

  findPart({ start, boxes }) {
    return boxes.length ? boxes[0][0] - 1 : Math.max(this.#pageStarts.findLastIndex((offset) => offset <= start), 0);
  }

  async renderPart(index, signal) {
    const [part, url] = [this.parts[index], `${this.url}/pages/${index + 1}`];
    const width = this.#computeImageWidth();
    const [blob, words] = await Promise.all([
      sendRequest(`${url}/image?width=${width}`, { signal }),
      sendRequest(`${url}/words`, { signal }),
    ]);
    const image = createElement("img", { src: URL.createObjectURL(blob), alt: `Page ${index + 1}`, draggable: false });
    await image.decode().finally(() => URL.revokeObjectURL(image.src));
    signal.throwIfAborted();
    part.dataset.imageWidth = width;
    part.style.aspectRatio = `${image.naturalWidth} / ${image.naturalHeight}`;
    // The first page that loads gives its shape to the placeholders.
    if (!this.#words.size) this.element.style.setProperty("--page-ratio", part.style.aspectRatio);
    const layer = createElement("div", { className: "viewer-words" });
    this.#words.set(index, words.map(({ start, end, text, box }) => {
      const element = positionBox(createElement("span", {}, `${text} `), box);
      layer.append(element);
      return { start, end, element, getRect: () => element.getBoundingClientRect() };
    }));
    this.drawSelection(this.#selection);
    return [image, createElement("div", { className: "viewer-marks" }), layer];
  }

  unloadPart(index) {
    super.unloadPart(index);
    this.#words.delete(index);
  }

  /** Replace the images that have too few pixels for the current width. */
  refreshImages() {
    for (const index of this.loadedIndices) {
      if (this.parts[index].dataset.imageWidth < this.#computeImageWidth()) this.reloadPart(index);
    }
  }

  drawMark(index) {
    const boxes = (this.mark?.boxes ?? []).filter(([page]) => page === index + 1).map((box) => box.slice(1));
    const marks = mergeBoxes(boxes).map((box) => positionBox(createElement("mark", {}), box));
    this.parts[index].querySelector(".viewer-marks")?.replaceChildren(...marks);
  }

  drawSelection(span) {
    this.#selection = span;
    for (const { start, end, element } of [...this.#words.values()].flat()) {
      element.classList.toggle("selected", Boolean(span) && start < span.end && span.start < end);
    }
  }

  listWords(index) {
    return this.#words.get(index) ?? [];
  }

  /** Return the word nearest to a point of the viewport and its distance, if the point is on a page. */
  findWord(x, y) {
    const index = this.loadedIndices.find((index) => !computeDistance(this.parts[index].getBoundingClientRect(), x, y));
    return this.listWords(index)
      .map((word) => ({ word, distance: computeDistance(word.getRect(), x, y) }))
      .reduce((best, next) => (best?.distance <= next.distance ? best : next), undefined);
  }

  #computeImageWidth() {
    const stepCount = Math.ceil((this.element.clientWidth * Math.max(devicePixelRatio, MIN_PIXEL_RATIO)) / IMAGE_WIDTH_STEP);
    return Math.min(Math.max(stepCount, 2) * IMAGE_WIDTH_STEP, MAX_IMAGE_WIDTH);
  }
}
