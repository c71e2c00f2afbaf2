import { change, get, post, state } from "./api.js";
import { compare, drawn } from "./compare.js";
import { button, choice, counted, empty, fill, h, latest, number, waiting } from "./dom.js";
import { longList } from "./list.js";
import { pictures } from "./pictures.js";

// For each kind of item: its group's title, whether it is in clear, and why it is listed.
const KINDS = {
  left: ["Suspects in clear", true, "It may be an identifier, and it is still in the output."],
  indicator: ["Outside values kept", true, "It stays, though nothing calls it hostile. Is it yours?"],
  hostile: ["Hostile indicators kept", true, "It stays, since the inputs call it an attacker's."],
  replaced: ["Replaced in doubt", false, "It is likely an identifier, so it was replaced."],
  finding: ["Doubtful findings", false, "The model or a guess has found it, and it was replaced."],
  marked: ["Marked to replace", false, "A reviewer has marked it."],
  kept: ["Kept by review", true, "A reviewer has kept it in this project."],
};

export function review() {
  let [items, rows, chosen, countedAll] = [null, [], null, true];
  let [isOnPictures, unseen, marking, deciding] = [false, 0, "", 0];
  const [onlyItems, onlyPlaces] = [latest(), latest()];
  const sides = compare();
  const gallery = pictures((count) => { unseen = count; drawTabs(); });
  const [tabs, detail, places, marker] = [h("div.row.tabs"), h("section.detail", { id: "detail" }), h("ol.places"), h("div.marker", { hidden: true })];
  const search = h("input", { type: "search", placeholder: "Filter", "aria-label": "Filter the values", oninput: () => arrange() });
  const list = longList(drawRow, "Values to review");
  const note = h("div", null, waiting("Collecting what is in doubt…"));
  const values = h("div.values", null, h("div.side", null, search, note, list.element), h("div.work", null, detail, sides.element, marker));
  const types = (value, properties) => choice([...new Set([value, ...state.types])].map((kind) => [kind, kind]), value, properties);

  function drawTabs() {
    const open = items?.filter((item) => !item.decision && KINDS[item.kind][1]).length ?? 0;
    const tab = (text, count, own) => button([text, count > 0 && h("span.tag.warn", null, number(count))],
      () => { isOnPictures = own; drawTabs(); }, { className: "tab", "aria-pressed": isOnPictures === own, id: `tab-${text.toLowerCase()}` });
    const focused = [...tabs.children].indexOf(document.activeElement);
    fill(tabs, tab("Values", open, false), tab("Pictures", unseen, true), h("span.grow"),
      button("Undo", undo, { key: "U", disabled: !state.undo, id: "undo" }), h("a.button.primary", { href: "#sign-off" }, "Sign off"));
    tabs.children[focused]?.focus();
    [values.hidden, gallery.element.hidden] = [isOnPictures, !isOnPictures];
  }

  function drawRow(row) {
    const properties = { role: "option", "aria-selected": row === chosen, onclick: () => choose(row) };
    if (row.members) {
      return h("div.group", properties, h("span.cut", null, KINDS[row.kind][0], h("small", null, ` ${row.type}`)), h("small", null, number(row.members.length)));
    }
    const verdict = row.decision ? h("span.tag.good", null, row.decision) : KINDS[row.kind][1] && h("span.dot", { title: "In clear" });
    return h("div.item", properties, h("span.mono.cut", null, row.value), verdict, h("small", null, `${number(row.count)}×`));
  }

  function arrange() {
    const [groups, wanted] = [new Map(), search.value.trim().toLowerCase()];
    for (const item of items.filter((each) => `${each.value} ${each.type}`.toLowerCase().includes(wanted))) {
      const name = `${item.kind} ${item.type}`;
      if (!groups.has(name)) groups.set(name, { kind: item.kind, type: item.type, members: [] });
      groups.get(name).members.push(item);
    }
    const [before, at] = [chosen, rows.indexOf(chosen)];
    rows = [...groups.values()].flatMap((group) => [group, ...group.members]);
    const same = before && rows.find((row) => (before.members ? row.members && row.kind === before.kind && row.type === before.type : row.value === before.value));
    fill(note, !rows.length && h("p.empty", null, items.length ? "Nothing matches." : "Nothing is in doubt."));
    choose(same ?? rows[Math.min(Math.max(at, 1), rows.length - 1)], { keepsPlace: Boolean(same) });
    drawTabs();
  }

  function choose(row, { keepsPlace = false } = {}) {
    chosen = row;
    list.show(rows, row);
    if (!row) {
      fill(detail, empty("Nothing to decide here", h("p", null, "Read a sample below, and select anything that should go.")));
      return sides.show({ value: "" }, { keepsPlace: true });
    }
    const [title, , why] = KINDS[row.kind];
    const all = row.members ? ` all ${number(row.members.length)}` : "";
    const retype = types(row.type, { id: "type", "aria-label": "Replace as", onkeydown: confirmType, onchange: (event) => event.target.dataset.byKey || decide("replace", retype.value) });
    const facts = row.members ? [counted(row.members.length, "value")]
      : [`${counted(row.count, "time")}${countedAll || row.score ? "" : " or more"}`, row.score ? `${Math.round(100 * row.score)}% likely` : null];
    fill(detail,
      h("div.row.spread", null,
        h("div.about", null, h(row.members ? "h2" : "h2.mono", null, row.members ? `${title}: ${row.type}` : row.value),
          h("small", null, [...facts, !row.members && why].filter(Boolean).join(" · "))),
        h("div.row", null, button(`Keep${all}`, () => decide("keep"), { key: "K", id: "keep" }),
          button(`Replace${all}`, () => decide("replace"), { key: "R", primary: KINDS[row.kind][1], id: "replace" }),
          h("label.row.as", null, "as", retype, h("kbd", null, "T")))),
      row.members ? h("p.mono.sample", null, row.members.slice(0, 40).map((item) => item.value).join("   ")) : places);
    if (row.members) return keepsPlace && sides.show({}, { keepsPlace });
    if (!keepsPlace) fill(places, waiting("Looking for it…"));
    // While a key is held down, nothing is looked up.
    setTimeout(() => row === chosen && onlyPlaces(post("places", { value: row.value }), (answer) => row === chosen && showPlaces(row, answer, keepsPlace)), 120);
  }

  function showPlaces({ value }, { places: found, context }, keepsPlace) {
    fill(places, found.length ? found.map(({ file, at, text }) => h("li", null,
      button([h("small.cut", null, state.result.outputs[file]), h("span.mono", null, drawn(text, 0, value))], () => sides.show({ file, at, value }))))
      : h("li", null, context ? h("span.mono", null, drawn([context], 0, value)) : h("small", null, "It was not found in the part of the output that a quick look covers.")));
    sides.show(found.length && !keepsPlace ? { file: found[0].file, at: found[0].at, value } : { value }, { keepsPlace: keepsPlace || !found.length });
  }

  // Arrows and letters change a closed list at once, so from the keyboard Enter has to confirm.
  function confirmType(event) {
    event.target.dataset.byKey = "yes";
    if (event.key === "Enter") decide("replace", event.target.value);
    if (event.key === "Enter" || event.key === "Escape") {
      event.preventDefault();
      list.element.focus();
    }
  }

  async function send(action, sent) {
    deciding += 1;
    try {
      await change(action, sent);
    } finally {
      if (!--deciding) load();
    }
  }

  function decide(action, type) {
    if (!chosen) return;
    const own = chosen.members ?? [chosen];
    for (const item of own) item.decision = action;
    const sent = { action, values: own.map((item) => [item.value, type ?? item.type]) };
    choose(rows.slice(rows.indexOf(chosen) + 1).find((row) => !row.members && !row.decision) ?? chosen);
    return send("decide", sent);
  }

  function undo() {
    return state.undo ? send("undo") : null;
  }

  function drawMarker() {
    const text = sides.selected();
    if (text === marking || (!text && marker.contains(document.activeElement))) return;
    marking = text;
    const type = types("BRAND", { id: "mark-type", "aria-label": "Type" });
    type.value = /^[\d.:]+$/.test(text) ? "IP_ADDRESS" : text.includes("@") ? "EMAIL_ADDRESS" : /^\p{Lu}\S+ \p{Lu}\S+$/u.test(text) ? "PERSON" : /^\p{Lu}/u.test(text) ? "ORGANIZATION" : "HOSTNAME";
    fill(marker, h("strong.mono.cut", null, text), type, button("Replace everywhere", () => mark("replace"), { key: "M", primary: true, id: "mark" }),
      button("Keep", () => mark("keep"), { id: "mark-keep" })).hidden = !text;
  }

  function mark(action) {
    const sent = { action, values: [[marking, marker.querySelector("select").value]] };
    [marking, marker.hidden] = ["", true];
    getSelection().removeAllRanges();
    return send("decide", sent);
  }

  function key(event) {
    const name = event.key.toLowerCase();
    if (name === "u") return undo() || true;
    if (isOnPictures) return gallery.key(name);
    const step = !event.target.closest(".viewport") && { arrowdown: 1, arrowup: -1, pagedown: 15, pageup: -15 }[name];
    if (step) choose(rows[Math.max(Math.min(rows.indexOf(chosen) + step, rows.length - 1), 0)]);
    else if (name === "m" && marking) mark("replace");
    else if (name === "r" || name === "k") decide(name === "r" ? "replace" : "keep");
    else if (name === "t") detail.querySelector("select")?.focus();
    else if (name === "g") choose(rows.findLast((row, at) => row.members && at <= rows.indexOf(chosen)));
    else if (name === "/") search.focus();
    else return false;
    return true;
  }

  function load() {
    gallery.load();
    // An answer from before a decision that is still on its way would take that back.
    return onlyItems(get("items"), (answer) => {
      if (deciding) return;
      [items, countedAll] = [answer.items, answer.counted_all];
      arrange();
    });
  }

  document.onselectionchange = drawMarker;
  drawTabs();
  const help = h("small.keys", null, h("kbd", null, "↑"), h("kbd", null, "↓"), " move ", h("kbd", null, "G"), " whole group ", h("kbd", null, "/"), " filter");
  values.firstChild.append(help);
  return {
    element: [tabs, values, gallery.element],
    key,
    opened: () => { list.element.focus(); load(); },
    update: (before) => { if (state.version !== before.version) load(); if (state.undo !== before.undo) drawTabs(); },
  };
}
