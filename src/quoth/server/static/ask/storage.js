// The page's state lasts as long as its tab: it survives a reload, and the next user of the browser cannot see it.

export const loadState = (name, fallback) => JSON.parse(sessionStorage.getItem(`quoth.v1.${name}`)) ?? fallback;

/** Return false if the browser's quota has no room for `value`. The previous value is then removed. */
export function saveState(name, value) {
  try {
    sessionStorage.setItem(`quoth.v1.${name}`, JSON.stringify(value));
    return true;
  } catch {
    sessionStorage.removeItem(`quoth.v1.${name}`);
    return false;
  }
}
