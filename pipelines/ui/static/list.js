// A list that draws only the rows in view, so that its length does not matter.
import { fill, h } from "./dom.js";

const HEIGHT = 36;

export function longList(drawRow, label) {
  const inner = h("div.rows");
  const element = h("div.list", { tabIndex: 0, role: "listbox", "aria-label": label, onscroll: draw }, inner);
  let rows = [];

  function draw() {
    const first = Math.max(Math.floor(element.scrollTop / HEIGHT) - 5, 0);
    const shown = rows.slice(first, first + Math.ceil(innerHeight / HEIGHT) + 10);
    inner.style.height = `${rows.length * HEIGHT}px`;
    fill(inner, shown.map((row, at) => {
      const drawn = drawRow(row);
      drawn.id = `row-${first + at}`;
      drawn.style.top = `${(first + at) * HEIGHT}px`;
      if (drawn.getAttribute("aria-selected") === "true") element.setAttribute("aria-activedescendant", drawn.id);
      return drawn;
    }));
  }

  function show(next, row) {
    rows = next;
    inner.style.height = `${rows.length * HEIGHT}px`;
    const top = rows.indexOf(row) * HEIGHT;
    if (top >= 0) element.scrollTop = Math.max(Math.min(element.scrollTop, top - HEIGHT), top + 2 * HEIGHT - element.clientHeight);
    draw();
  }
  return { element, show };
}
