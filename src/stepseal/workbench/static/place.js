// Where the reader is, kept in the address so that Back and a reload return there.

const PREFIX = "#desk";

export const isAtDesk = () => location.hash.split("?")[0] === PREFIX;
export const place = () => Object.fromEntries(new URLSearchParams(location.hash.split("?")[1]));

// `replace` is for a change too small to go Back over, such as a typed letter.
export function remember(values, replace = false) {
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => value));
  const hash = query.size ? `${PREFIX}?${query}` : PREFIX;
  document.getElementById("to-desk").href = hash;
  if (hash !== location.hash) history[replace ? "replaceState" : "pushState"](null, "", hash);
}

// A table that lasts as long as the browser's tab.
export function kept(name) {
  const all = () => new Map(JSON.parse(sessionStorage.getItem(name) ?? "[]"));
  return {
    get: (key) => all().get(key),
    set: (key, value) => sessionStorage.setItem(name, JSON.stringify([...all().set(key, value)])),
  };
}
