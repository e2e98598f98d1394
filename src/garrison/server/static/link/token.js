import { recall, remember } from "./memory.js";

const KEY = "garrison.token";

/**
 * Moves the token out of the address bar, where a shared screen would show it. It is kept for this tab only:
 * lasting storage would hand it to whichever program serves this port next.
 */
export function takeToken() {
  const address = new URL(location.href);
  const given = address.searchParams.get("token");
  try {
    if (given) sessionStorage.setItem(KEY, given);
    address.searchParams.delete("token");
    history.replaceState(null, "", address);
    return sessionStorage.getItem(KEY) ?? recall(KEY);
  } catch {
    // Storage is blocked, so only the address can carry the token over a reload.
    return given;
  }
}

/**
 * The service holds its port from login, so there the bare address can be a bookmark.
 * @param {string | null} token
 * @param {boolean} isService
 */
export function bookmarkToken(token, isService) {
  const kept = isService ? token : null;
  if (recall(KEY) !== kept) remember(KEY, kept);
}
