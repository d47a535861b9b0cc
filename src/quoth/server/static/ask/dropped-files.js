/** Yield `{ name, file }` for each file of a dropped file or directory. `name` is its relative path. */
async function* walkEntry(entry) {
  if (entry.isFile) {
    // An unreadable file is listed without content, so that it is reported.
    yield { name: entry.fullPath.slice(1), file: await new Promise((resolve) => entry.file(resolve, () => resolve(null))) };
    return;
  }
  const reader = entry.createReader();
  // Each call returns a limited number of entries.
  for (let children; (children = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    for (const child of children) if (!isHidden(child.name)) yield* walkEntry(child);
  }
}

// Dot files, and the lock files of Microsoft Office.
const isHidden = (name) => name.startsWith(".") || name.startsWith("~$");

/** List the dropped files. It stops after `limit + 1`, so that a huge directory is refused quickly. */
export async function listDroppedFiles(dataTransfer, limit) {
  // The items are readable only until the event handler's first await.
  const items = [...dataTransfer.items].filter(({ kind }) => kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  const files = [];
  for (const [entry, file] of items) {
    for await (const child of entry?.isDirectory ? walkEntry(entry) : [{ name: file.name, file }]) {
      if (files.push(child) > limit) return files;
    }
  }
  return files;
}

export const listChosenFiles = (input) =>
  [...input.files]
    .filter((file) => !file.webkitRelativePath.split("/").slice(1).some(isHidden))
    .map((file) => ({ name: file.webkitRelativePath || file.name, file }));
