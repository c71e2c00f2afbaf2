// What each field will get, with a choice to change it.
import { change, get, state } from "./api.js";
import { choice, counted, fill, h, latest, number, waiting } from "./dom.js";

const USUAL = { detect: "Search", rules: "Search, rules only", keep: "Keep in clear", drop: "Remove" };

function named(action) {
  const [how, kind] = action.split(" ");
  return USUAL[how] ?? (how === "force" ? `Always replace: ${kind}` : `Search, expecting ${kind}`);
}

function treatment(field) {
  const own = state.plan.fields[field.path];
  const options = [
    ["", own ? "As usual" : named(field.action)],
    ...["detect", "keep", "drop"].map((action) => [action, USUAL[action]]),
    ...state.types.map((kind) => [`force ${kind}`, named(`force ${kind}`)]),
  ];
  const onchange = (event) => change("plan", () => {
    const [action, ...types] = event.target.value.split(" ");
    const { [field.path]: _, ...others } = state.plan.fields;
    return { plan: { ...state.plan, fields: action ? { ...others, [field.path]: { action, types } } : others } };
  });
  return choice(options, own ? [own.action, ...own.types].join(" ") : "", { onchange, "aria-label": `Treatment of ${field.name}` });
}

function table({ files, policy, fields: rows }, open) {
  const known = policy === "generic" ? "" : `, read as ${policy}`;
  return h("details", { open },
    h("summary", null, h("strong", null, files[0]), files.length > 1 && ` and ${files.length - 1} alike`,
      h("small", null, ` ${counted(rows.length, "field")}${known}`)),
    h("div.scroll", null, h("table.fields", null,
      h("thead", null, h("tr", null, ["Field", "Found in a sample", "Gets"].map((text) => h("th", null, text)))),
      h("tbody", null, rows.map((field) => h("tr", null,
        h("th.mono", { scope: "row" }, field.name),
        h("td", null, field.action === "keep" && h("span.tag.warn", null, "in clear, unread"),
          field.found.map(([kind, count]) => h("span.tag", null, `${number(count)} ${kind}`)),
          h("small.mono", null, field.examples.join(", "))),
        h("td", null, treatment(field))))))));
}

export function fields() {
  const body = h("div");
  const element = h("section.card", { id: "fields" }, h("h2", null, "Fields"), body);
  const only = latest();
  let asked = "";

  function update() {
    element.hidden = !state.file_count || (state.plan.purpose === "share" && !state.has_site);
    const now = JSON.stringify([state.files, state.plan.purpose, state.plan.fields]);
    if (element.hidden || now === asked) return;
    asked = now;
    if (!body.querySelector("details")) fill(body, waiting("Reading a sample…"));
    only(get("fields"), ({ tables }) => {
      const open = [...body.querySelectorAll("details")].map((each) => each.open);
      const focused = [...body.querySelectorAll("select")].indexOf(document.activeElement);
      fill(body, tables.map((each, at) => table(each, open[at] ?? tables.length === 1)),
        h("small", null, tables.length ? "All other text is searched." : "These files have no fields. All their text is searched."));
      body.querySelectorAll("select")[focused]?.focus();
    });
  }
  return { element, update };
}
