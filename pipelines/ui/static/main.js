import { onState, reload, state } from "./api.js";
import { button, empty, fill, h } from "./dom.js";
import { review } from "./review.js";
import { signOff } from "./sign-off.js";
import { start } from "./start.js";

const SCREENS = { "#start": start, "#review": review, "#sign-off": signOff };
const byId = (id) => document.getElementById(id);
let shown = null;

function showError(text) {
  fill(byId("error"), h("span", null, text), button("Dismiss", () => showError(""))).hidden = !text;
}

function show() {
  const name = SCREENS[location.hash] ? location.hash : "#start";
  for (const link of document.querySelectorAll("nav a")) {
    link.setAttribute("aria-current", link.hash === name ? "step" : "false");
  }
  const isEmpty = name !== "#start" && !state.result;
  const back = h("a.button.primary", { href: "#start" }, "Go to Start");
  shown = isEmpty ? { element: empty("Nothing has been run yet", back), isEmpty } : SCREENS[name]();
  fill(byId("screen"), shown.element).className = isEmpty ? "" : name.slice(1);
  shown.opened?.();
}

onState((before) => {
  const { busy, result, current } = state;
  const idle = state.error ? "The run failed" : current ? "Up to date" : result ? "Run again to apply" : "";
  byId("status").textContent = busy ? `${result ? "Applying: " : ""}${busy.stage}…` : idle;
  byId("status").className = busy ? "busy" : current ? "good" : "stale";
  Object.assign(byId("progress"), { hidden: !busy, value: busy ? Math.max(busy.share, 0.03) : 0 });
  if (state.version !== before?.version) showError(state.error);
  if (!shown || (shown.isEmpty && result)) show();
  else shown.update?.(before);
});

addEventListener("hashchange", show);
addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select");
  if (!(isTyping || event.ctrlKey || event.metaKey || event.altKey) && shown?.key?.(event)) event.preventDefault();
});
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  showError(event.reason.message);
});
// A file that misses the target would take the place of the page.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
reload();
