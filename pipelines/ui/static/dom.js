// Elements are built here only, and a string is always a text node, so users' text stays text.

export function h(tag, properties, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.className = classes.join(" ");
  for (const [key, value] of Object.entries(properties ?? {})) {
    if (key === "style") Object.assign(element.style, value);
    else if (key === "role" || key.includes("-")) element.setAttribute(key, value);
    else element[key] = value;
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const number = (value) => value.toLocaleString("en");
export const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

export function size(bytes) {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 3);
  return `${(bytes / 1000 ** power).toFixed(power ? 1 : 0)} ${["B", "kB", "MB", "GB"][power]}`;
}

export const waiting = (text) => h("p.waiting", { role: "status" }, h("span.spinner"), text);
export const empty = (title, ...more) => h("div.empty", null, h("h2", null, title), more);
export const labelled = (text, control, hint) =>
  h("label.field", null, h("span", null, text), control, hint && h("small", null, hint));

export function button(text, onclick, { key, primary, ...more } = {}) {
  const shortcut = key ? { "aria-keyshortcuts": key } : {};
  const properties = { type: "button", onclick, ...shortcut, ...more };
  return h(primary ? "button.primary" : "button", properties, text, key && h("kbd", { "aria-hidden": true }, key));
}

export function choice(options, value, properties) {
  const select = h("select", properties, options.map(([own, text]) => h("option", { value: own }, text)));
  select.value = value;
  return select;
}

// Gives a function that takes a promise, and passes its result on unless a later one has come.
export function latest() {
  let turn = 0;
  return async (promise, use) => {
    const own = ++turn;
    const result = await promise;
    if (own === turn) use(result);
  };
}
