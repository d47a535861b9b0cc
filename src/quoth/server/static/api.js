const KEY_STORAGE_NAME = "quoth.apiKey";

/** A request that failed. `status` is 0 if there was no response. `message` is written for the user. */
export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

// The key lasts as long as the tab.
export const getApiKey = () => sessionStorage.getItem(KEY_STORAGE_NAME) ?? "";
export const setApiKey = (key) => sessionStorage.setItem(KEY_STORAGE_NAME, key.trim());

// A header's characters are bytes, and the server compares them with the key's UTF-8 encoding.
const encodeHeaderValue = (text) => String.fromCharCode(...new TextEncoder().encode(text));

async function describeFailure(response) {
  if (response.status === 401) return getApiKey() ? "That API key is wrong." : "This server needs its API key.";
  const body = await response.json().catch(() => null); // A proxy's error page is not JSON.
  if (typeof body?.error === "string") return body.error;
  const status = `${response.status} ${response.statusText}`.trim();
  return `The server, or a proxy in front of it, responded with status ${status}.`;
}

/**
 * Send a request with the API key, and return its JSON, or a Blob if it is an image.
 * `json` is a value to send as the body. The other options are those of `fetch`.
 * It throws an ApiError, or the reason of `signal` if that is aborted.
 */
export async function sendRequest(path, { json, ...options } = {}) {
  const headers = {
    ...(getApiKey() && { Authorization: `Bearer ${encodeHeaderValue(getApiKey())}` }),
    ...(json && { "Content-Type": "application/json" }),
  };
  let response;
  try {
    response = await fetch(path, { ...(json && { method: "POST", body: JSON.stringify(json) }), ...options, headers });
    if (response.ok) return await (response.headers.get("Content-Type")?.startsWith("image/") ? response.blob() : response.json());
  } catch {
    options.signal?.throwIfAborted();
    throw new ApiError(response ? "The response was incomplete, or did not come from Quoth." : "The server could not be reached.", 0);
  }
  throw new ApiError(await describeFailure(response), response.status);
}
