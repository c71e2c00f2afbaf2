// Before and after, side by side. Any text in it can be selected and marked.
import { get, state } from "./api.js";
import { button, choice, fill, h, latest, waiting } from "./dom.js";

function withFocus(text, value) {
  const [lower, wanted] = [text.toLowerCase(), value.toLowerCase()];
  const parts = [];
  let done = 0;
  for (let at; wanted && lower.length === text.length && (at = lower.indexOf(wanted, done)) >= 0; done = at + wanted.length) {
    parts.push(text.slice(done, at), h("mark.focus", null, text.slice(at, at + wanted.length)));
  }
  return [...parts, text.slice(done)];
}

export function drawn(segments, side, value = "") {
  return segments.map((segment) => {
    if (typeof segment === "string") return withFocus(segment, value);
    const focus = value && segment[0].toLowerCase() === value.toLowerCase() ? ".focus" : "";
    return h(`mark.${side ? "new" : "old"}${focus}`, null, segment[side]);
  });
}

function lines({ rows }, value) {
  return h("div.sides.mono", null, rows.map(([cell]) =>
    [0, 1].map((side) => h(side ? "div.after" : "div.before", null, drawn(cell, side, value)))));
}

function tables({ columns, rows }, value) {
  const sides = [0, 1].map((side) => h(`div.scroll.${side ? "after" : "before"}`, { tabIndex: 0 }, h("table.mono", null,
    h("thead", null, h("tr", null, columns.map((name) => h("th", null, drawn(name, side))))),
    h("tbody", null, rows.map((row) => h("tr", null, row.map((cell) => h("td", null, drawn(cell, side, value)))))))));
  sides.forEach((own, at) => own.addEventListener("scroll", () => { sides[1 - at].scrollLeft = own.scrollLeft; }));
  // A pseudonym wraps elsewhere than its original, and a row has to stay beside itself.
  requestAnimationFrame(() => {
    const [left, right] = sides.map((side) => [...side.querySelectorAll("tr")]);
    const heights = left.map((row, at) => Math.max(row.offsetHeight, right[at].offsetHeight));
    heights.forEach((height, at) => { left[at].style.height = right[at].style.height = `${height}px`; });
  });
  return h("div.sides", null, sides);
}

function pages({ sides, at }, file, value) {
  const wanted = value.toLowerCase().split(" ").filter(Boolean);
  const share = (part) => `${100 * part}%`;
  return h("div.sides.pages", null, ["before", "after"].map((side, number) => {
    const [, ratio, words] = sides[number] ?? [1, null, []];
    const query = new URLSearchParams({ file, side, at, version: state.version });
    return h(`div.${side}`, null, h("div.page", { style: ratio ? { aspectRatio: 1 / ratio } : {} },
      h("img", { src: `api/page?${query}`, alt: `The page, ${side}`, draggable: false }),
      words.map(([left, top, width, height, text]) => h(
        wanted.some((word) => text.toLowerCase().includes(word)) ? "span.focus" : "span",
        { style: { left: share(left), top: share(top), width: share(width), height: share(height),
          fontSize: `${(100 * width) / (0.6 * text.length)}cqw` } },
        `${text} `))));
  }));
}

export function compare() {
  const [bar, body] = [h("div.row.bar"), h("div.viewport", { id: "sides", tabIndex: 0, "aria-label": "Before and after" })];
  const element = h("section.compare", null, bar, h("div.sides.heads", null, h("div", null, "Before"), h("div", null, "After")), body);
  const only = latest();
  let now = { file: 0, at: 0, value: "" };

  function show(where = {}, { keepsPlace = false } = {}) {
    now = { ...now, ...where };
    const { outputs } = state.result;
    const { file, at, value } = (now.file < outputs.length ? now : (now = { ...now, file: 0, at: 0 }));
    if (!outputs.length) return fill(body, h("p.empty", null, "No file could be written."));
    if (!body.firstChild) fill(body, waiting("Opening…"));
    only(get("view", { file, at }).catch((error) => ({ error })), (view) => {
      const onchange = (event) => show({ file: Number(event.target.value), at: 0 });
      const step = (text, to) => button(text, () => show({ at: to }), { disabled: to === null || to === undefined });
      const focused = [...bar.children].indexOf(document.activeElement);
      fill(bar, choice(outputs.map((name, own) => [own, name]), file, { onchange, id: "file", "aria-label": "File" }),
        h("small.grow", null, "Select any text to mark it."), h("small", null, view.where), step("Previous", view.previous), step("Next", view.next));
      bar.children[focused]?.focus();
      const top = body.scrollTop;
      fill(body, view.error ? h("p.empty", null, view.error.message)
        : view.kind === "pages" ? pages(view, file, value)
        : !view.rows.length ? h("p.empty", null, "This file has no text.")
        : (view.kind === "table" ? tables : lines)(view, value));
      body.scrollTop = keepsPlace ? top : 0;
      if (!keepsPlace) requestAnimationFrame(() => reveal(body.querySelector(".before .focus")));
    });
  }

  function reveal(found) {
    if (!found) return;
    const [box, view, table] = [found.getBoundingClientRect(), body.getBoundingClientRect(), found.closest(".scroll")];
    if (box.bottom > view.bottom) body.scrollTop += box.top - view.top - view.height / 3;
    if (table) table.scrollLeft += Math.max(box.right - table.getBoundingClientRect().right + 60, 0);
  }

  function selected() {
    const selection = getSelection();
    if (selection.isCollapsed || !body.contains(selection.anchorNode) || !body.contains(selection.focusNode)) return "";
    return selection.toString().replace(/\s+/g, " ").replace(/^[\s"'(,.:;]+|[\s"'),.:;]+$/g, "");
  }
  return { element, show, selected };
}
