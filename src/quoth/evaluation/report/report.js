// Users' text reaches the page only as text nodes.
const data = JSON.parse(document.getElementById("data").textContent);
const [precision, targetPrecision, model, kind, search, count, examples, more] =
  "precision target-precision model kind search count examples more".split(" ").map((id) => document.getElementById(id));
const PAGE_SIZE = 20;
const MARGIN_CHARACTERS = 160;
let matches = [];

function createElement(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

const formatPercent = (fraction) => `${(100 * fraction).toFixed(1)}%`;

function showThresholds() {
  targetPrecision.value = `${precision.value}%`;
  for (const cell of document.querySelectorAll(".threshold")) {
    const point = data.thresholds[cell.dataset.model][precision.value];
    cell.replaceChildren(point ? createElement("b", "", point.threshold.toFixed(3)) : "unreachable");
    cell.nextElementSibling.replaceChildren(
      ...(point ? [`${formatPercent(point.precision)} correct`, createElement("small", "", `${formatPercent(point.coverage)} answered`)] : ["–"]),
    );
  }
}

// The context with both spans marked. Unless `isExpanded`, long gaps between them are collapsed.
function renderPassage(error, isExpanded) {
  const characters = Array.from(data.contexts[error.context]); // Offsets count code points.
  const spans = Object.entries({ gold: error.goldSpan, predicted: error.predictedSpan }).filter(([, span]) => span);
  const boundaries = [...new Set([0, characters.length, ...spans.flatMap(([, span]) => span)])].sort((a, b) => a - b);
  const node = Object.assign(createElement("p", "passage"), { dir: "auto" });
  const getText = (from, to) => characters.slice(from, to).join("");
  for (const [index, end] of boundaries.slice(1).entries()) {
    const start = boundaries[index];
    const classNames = spans.filter(([, [from, to]]) => from <= start && end <= to).map(([name]) => name);
    if (classNames.length) {
      node.append(createElement("mark", classNames.join(" "), getText(start, end)));
    } else if (isExpanded || end - start < 3 * MARGIN_CHARACTERS) {
      node.append(getText(start, end));
    } else {
      const expandButton = Object.assign(createElement("button", "expand", "…"), { title: "Show the whole passage" });
      expandButton.onclick = () => node.replaceWith(renderPassage(error, true));
      const before = start > 0 || !spans.length ? getText(start, start + MARGIN_CHARACTERS).replace(/(?<=\s)\S*$/, "") : "";
      const after = end < characters.length ? getText(end - MARGIN_CHARACTERS, end).replace(/^\S*(?=\s)/, "") : "";
      node.append(before, expandButton, after);
    }
  }
  return node;
}

function renderError(error) {
  const renderAnswers = (name, texts, placeholder) => [
    createElement("dt", "", name),
    createElement("dd", "", ...(texts.length ? texts.map((text) => createElement("bdi", name, text)) : [createElement("i", "", placeholder)])),
  ];
  const metadata = [data.models[error.model], `id ${error.id}`];
  if (error.confidence !== null) metadata.push(`confidence ${formatPercent(error.confidence)}`);
  return createElement(
    "article",
    "",
    createElement("p", "metadata", createElement("span", "kind", error.kind), metadata.join(" · ")),
    Object.assign(createElement("h3", "", error.question), { dir: "auto" }),
    createElement(
      "dl",
      "",
      ...renderAnswers("gold", error.goldAnswers, "no answer"),
      ...renderAnswers("predicted", error.prediction ? [error.prediction] : [], error.prediction === null ? "no prediction" : "no answer"),
    ),
    renderPassage(error, false),
  );
}

function showMore() {
  const visibleCount = examples.childElementCount;
  examples.append(...matches.slice(visibleCount, visibleCount + PAGE_SIZE).map(renderError));
  count.value = `${examples.childElementCount.toLocaleString("en")} of ${matches.length.toLocaleString("en")}`;
  more.hidden = examples.childElementCount === matches.length;
}

function applyFilters() {
  const query = search.value.trim().toLowerCase();
  matches = data.errors.filter(
    (error) =>
      ["", String(error.model)].includes(model.value) &&
      ["", error.kind].includes(kind.value) &&
      [error.id, error.question, error.prediction ?? "", ...error.goldAnswers].some((text) => text.toLowerCase().includes(query)),
  );
  examples.replaceChildren();
  showMore();
}

for (const button of document.querySelectorAll("#error-counts button")) {
  button.onclick = () => {
    [model.value, kind.value, search.value] = [button.dataset.model, button.dataset.kind, ""];
    applyFilters();
  };
}
model.oninput = kind.oninput = search.oninput = applyFilters;
more.onclick = showMore;
precision.oninput = showThresholds;
// After Back, the browser restores the controls' values without an input event, before `pageshow`.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) return; // The results were restored too.
  showThresholds();
  applyFilters();
});
