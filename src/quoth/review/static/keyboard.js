const getElement = (id) => document.getElementById(id);

/** Return a name such as "Ctrl+Shift+Enter". Meta counts as Ctrl, and Backspace as Delete. */
function formatShortcut({ key, ctrlKey, metaKey, shiftKey, altKey }) {
  const name = { " ": "Space", Backspace: "Delete" }[key] ?? (key.length === 1 ? key.toLowerCase() : key);
  // Shift is part of typing a character, such as "/" on many layouts.
  const hasShift = shiftKey && (name.length > 1 || ctrlKey || metaKey);
  return `${ctrlKey || metaKey ? "Ctrl+" : ""}${altKey ? "Alt+" : ""}${hasShift ? "Shift+" : ""}${name}`;
}

function isTextEntry(event) {
  const isCharacter = [...event.key].length === 1 || ["Dead", "Process"].includes(event.key);
  const isShortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  return (isCharacter && !isShortcut) || formatShortcut(event) === "Ctrl+v";
}

/** As in a spreadsheet, typing replaces a cell. No letter or digit is a command, so typing never decides one. */
export function bindKeys(controller) {
  const decisionCommands = {
    Enter: () => controller.confirmChoice(),
    "Ctrl+Enter": () => controller.confirmChoice({ requiresValues: false }),
  };
  const cellCommands = {
    ...decisionCommands,
    "Shift+Enter": () => controller.skipCell(),
    Delete: () => controller.markNotStated(),
    "Shift+Delete": () => controller.resetCell(),
    "Ctrl+z": () => controller.undoDecision(),
    Space: () => controller.moveHighlight(1),
    "Shift+Space": () => controller.moveHighlight(-1),
    F2: () => controller.editText(),
    "/": () => controller.viewer.focus(),
    "?": () => getElement("help-dialog").showModal(),
  };

  document.addEventListener("keydown", (event) => {
    const { target } = event;
    if (event.isComposing || event.defaultPrevented || target.closest("dialog")) return;
    const shortcut = formatShortcut(event);
    const isInGrid = target === getElement("grid") || target === document.body;
    const isInCell = isInGrid || target.matches(".viewer-scroller");
    let command;
    if (shortcut === "Escape") command = () => controller.cancelChoice();
    else if (target === controller.editor.input) command = decisionCommands[shortcut];
    else if (target === getElement("row-filter")) command = shortcut === "Enter" && (() => controller.focusGrid());
    else if (isInCell || (shortcut === "Ctrl+z" && !target.matches("input"))) command = cellCommands[shortcut];

    if (command) {
      event.preventDefault();
      // A held key must not decide cells that the user has not seen.
      if (!event.repeat) command();
    } else if (isInGrid && controller.grid.findKeyTarget(shortcut)) {
      event.preventDefault();
      if (!event.repeat || getElement("editor").ariaBusy !== "true") controller.moveCursor(shortcut);
    } else if (isInCell && isTextEntry(event)) {
      controller.editor.input.focus(); // The browser then inserts the character there.
    }
  });
}
