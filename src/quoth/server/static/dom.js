/** Create an element. Strings become text nodes, so nothing in a document is ever parsed as markup. */
export function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const createButton = (label, onclick, properties = {}) =>
  createElement("button", { type: "button", onclick, ...properties }, label);

export const formatCount = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const formatPercent = (fraction) =>
  fraction < 0.01 ? "under 1%" : `${Math.min(Math.round(fraction * 100), 99)}%`;

// Quoth's offsets count code points. A JavaScript string counts UTF-16 code units, of which an emoji has two.
export const countCodePoints = (text) => [...text].length;
export const sliceCodePoints = (text, start, end) => [...text].slice(start, end).join("");
