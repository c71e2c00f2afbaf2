import { change, post, state, upload } from "./api.js";
import { button, counted, fill, h, labelled, number, size, waiting } from "./dom.js";
import { fields } from "./fields.js";
import { paste } from "./paste.js";

const PURPOSES = [
  ["all", "Hide every identifier", "Hosts, addresses, people and secrets become tokens."],
  ["share", "Share an incident", "What is yours goes. The attacker's indicators stay."],
  ["pentest", "Pentest report", "The customer goes. The attack and the layout stay."],
  ["training", "Training set", "Deduplicated rows, with short pseudonyms and public knowledge."],
];

export const choose = (changes) => change("plan", () => ({ plan: { ...state.plan, ...changes } }));

async function* inside(entry, above = "") {
  if (entry.isFile) {
    yield [above + entry.name, await new Promise((done, fail) => entry.file(done, fail))];
    return;
  }
  const reader = entry.createReader();
  for (let some; (some = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) {
    for (const child of some) yield* inside(child, `${above}${entry.name}/`);
  }
}

async function* dropped(items) {
  for (const [entry, file] of items) yield* entry ? inside(entry) : [[file.name, file]];
}

function files() {
  const list = h("div");
  const note = h("div");

  async function send(named) {
    let [count, bytes] = [0, state.bytes];
    try {
      for await (const [name, file] of named) {
        // A browser shows no answer to an upload that is refused before its end.
        if ((bytes += file.size) > state.most_bytes) {
          throw new Error(`The page takes ${size(state.most_bytes)} in all. For more, open the folder itself: scanveil ui DIR.`);
        }
        fill(note, waiting(`Reading file ${number(++count)}…`));
        await upload(name, file);
      }
    } finally {
      fill(note);
      await change("look");
    }
  }

  function picker(text, properties) {
    const onchange = () => send([...input.files].map((file) => [file.webkitRelativePath || file.name, file]));
    const input = h("input", { type: "file", multiple: true, hidden: true, onchange, ...properties });
    return [input, button(text, () => input.click())];
  }

  const zone = h("div.drop", {
    id: "drop",
    ondragover: () => zone.classList.add("over"),
    ondragleave: () => zone.classList.remove("over"),
    ondrop: (event) => {
      zone.classList.remove("over");
      const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
      return send(dropped(items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()])));
    },
  },
    h("p", null, h("strong", null, "Drop files or a folder here")),
    h("div.row", null, picker("Choose files", { id: "files" }), picker("Choose a folder", { id: "folder", webkitdirectory: true })),
    h("small", null, "They stay on this machine, and are gone when scanveil stops."),
  );

  function update() {
    const { folder, file_count: count, files: shown } = state;
    zone.classList.toggle("small", count > 0);
    const action = folder ? button("Look again", () => change("look")) : button("Start over", () => change("clear"));
    fill(list, (count > 0 || folder) && [
      h("div.row.spread", null,
        h("p", { id: "chosen" }, h("strong", null, counted(count, "file")), `, ${size(state.bytes)}`, folder && ` in ${folder}`),
        action),
      count ? h("ul.files", { tabIndex: 0, "aria-label": "Files" },
        shown.map(([name, bytes]) => h("li", null, h("span", null, name), h("small", null, size(bytes)))),
        count > shown.length && h("li", null, `and ${number(count - shown.length)} more`)) : null,
    ]);
  }
  return { element: h("section.card", null, h("h2", null, "Files"), !state.folder && zone, note, list), update };
}

function site() {
  const text = h("textarea.mono", { id: "site", rows: 9, spellcheck: false, value: "networks: []\ndomains: []\nbrands: []\n" });
  const note = h("span");
  async function suggest() {
    fill(note, waiting("Reading the files…"));
    try {
      text.value = (await post("propose_site")).text;
    } finally {
      fill(note);
    }
  }
  return h("div.notice", null,
    labelled("Which networks, domains and brands are yours?", text,
      "Outside values that are not listed stay in clear. This becomes the site profile of all your jobs."),
    h("div.row", null, button("Suggest from the files", suggest),
      button("Save the profile", () => change("save_site", { text: text.value }), { primary: true }), note));
}

function purpose() {
  const radios = PURPOSES.map(([value]) => h("input", {
    type: "radio", name: "purpose", value, onchange: () => choose({ purpose: value, keep_layout: value === "pentest" }),
  }));
  const brand = h("input", { id: "brand", type: "text", onchange: () => choose({ brand: brand.value }) });
  const project = h("input", { id: "project", type: "text", onchange: () => choose({ project: project.value }) });
  const layout = h("input", { id: "layout", type: "checkbox", onchange: () => choose({ keep_layout: layout.checked }) });
  const profile = site();

  function update() {
    const { plan } = state;
    for (const radio of radios) radio.checked = radio.value === plan.purpose;
    for (const [input, value] of [[brand, plan.brand], [project, plan.project]]) {
      if (input !== document.activeElement) input.value = value;
    }
    project.placeholder = state.file_count ? state.project : "";
    Object.assign(layout, { checked: plan.keep_layout, disabled: plan.purpose === "training" });
    profile.hidden = plan.purpose !== "share" || state.has_site;
  }
  const element = h("section.card", null,
    h("h2", { id: "purpose" }, "What are they for?"),
    h("div.purposes", { role: "radiogroup", "aria-labelledby": "purpose" },
      PURPOSES.map(([, title, text], at) => h("label", null, radios[at], h("strong", null, title), h("small", null, text)))),
    profile,
    h("div.columns", null,
      labelled("Names that must go", brand, "A customer or its products, with commas between."),
      labelled("Project", project, "What you decide to keep holds in this project only.")),
    h("label.check", null, layout, "Keep the layout and pictures of PDF and Office files"));
  return { element, update };
}

function running() {
  const element = h("section.card", { id: "run" });
  const go = button("Run", () => change("run"), { primary: true, id: "go" });
  const [beside, totals, below] = [h("span.row.grow"), h("dl.figures"), h("div")];
  fill(element, h("div.row", null, go, beside, totals), below);
  let drawn = "";

  function update() {
    const { busy, result, current } = state;
    const lacksSite = state.plan.purpose === "share" && !state.has_site;
    go.disabled = Boolean(busy) || !state.file_count || lacksSite;
    go.className = current ? "" : "primary";
    go.textContent = result ? "Run again" : "Run";
    const hint = !state.file_count ? "Add some files first." : lacksSite ? "Save a site profile first." : "";
    const now = JSON.stringify([busy, hint, current, state.version]);
    if (now === drawn) return;
    drawn = now;
    fill(beside, busy ? waiting(`${busy.stage}… ${Math.round(100 * busy.share)}%`) : hint ? h("small", null, hint) : current && [
      h("a.button", { href: "api/download", id: "download" }, "Download"),
      h("a.button.primary", { href: "#review" }, "Review"),
    ]);
    const figures = result && [["Files", result.outputs.length], ["Records", result.records],
      ["Replaced", result.replaced], ["Rejected", result.rejected]];
    fill(totals, current && figures.map(([name, value]) => h("div", null, h("dt", null, name), h("dd", null, number(value)))));
    fill(below, current && result.rejects.length > 0 && h("div.notice", { id: "rejects", tabIndex: 0 },
      h("strong", null, "These could not be read, and are not in the output"),
      h("ul", null, result.rejects.map((text) => h("li", null, text)))));
  }
  return { element, update };
}

export function start() {
  const parts = [files(), purpose(), fields(), running()];
  const update = (before) => parts.forEach((part) => part.update(before));
  update(null);
  return { element: [h("div.stack", null, parts.map((part) => part.element)), paste()], update };
}
