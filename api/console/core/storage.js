// The browser's storage. A page in another site's frame can be denied it, and then has only memory.

/** @typedef {Pick<Storage, "getItem" | "setItem" | "removeItem">} Store */

/** @param {"sessionStorage" | "localStorage"} name @returns {Store} */
function open(name) {
  try {
    return window[name];
  } catch {
    /** @type {Map<string, string>} */
    const items = new Map();
    return {
      getItem: (key) => items.get(key) ?? null,
      setItem: (key, value) => void items.set(key, value),
      removeItem: (key) => void items.delete(key),
    };
  }
}

export const tabStore = open("sessionStorage");
export const browserStore = open("localStorage");
