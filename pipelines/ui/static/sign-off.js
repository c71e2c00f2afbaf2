import { get, post, state } from "./api.js";
import { button, counted, fill, h, labelled, latest, waiting } from "./dom.js";

const bullets = (texts) => h("ul", null, texts.map((text) => h("li", null, text)));

function remains(found) {
  const suspects = Object.entries(found.suspects_left).map(([kind, count]) => `${count} ${kind}`);
  const exempt = [...found.exemptions, ...found.kept_fields.map((name) => `The field ${name}`)];
  return [
    h(`div.verdict.${found.open.length ? "warn" : "good"}`, { id: "verdict" },
      h("h2", null, found.open.length ? "Some points are still open" : "Ready to sign"),
      found.open.length ? [bullets(found.open), h("p", null, h("a", { href: "#review" }, "Review them"), ", or sign with them on the receipt.")]
        : h("p", null, "Nothing is known to remain. Detection can still miss a name.")),
    suspects.length > 0 && [h("h3", null, "Suspects left"), h("p", null, suspects.map((text) => h("span.tag", null, text)))],
    h("h3", null, "Left in clear on purpose"), exempt.length ? bullets(exempt) : h("p", null, h("small", null, "Nothing.")),
    found.withheld > 0 && h("p", null, `${counted(found.withheld, "part")} could not be read, and a marker stands there.`),
  ];
}

function signed({ receipt, problems }) {
  const facts = [["Signed by", receipt.by], ["When", receipt.time], ["Purpose", receipt.purpose], ["Recipient", receipt.recipient],
    ["Files", String(Object.keys(receipt.files).length)], ["Verify", receipt.verify.passed ? "Passed" : "Failed"], ["Signer", h("span.mono", { id: "signer" }, receipt.signer)]];
  return [
    h(`div.verdict.${problems.length ? "warn" : "good"}`, { id: "receipt" },
      h("h2", null, problems.length ? "The files no longer match the receipt" : "Signed, and the receipt checks out"), problems.length > 0 && bullets(problems)),
    h("dl.facts", null, facts.map(([name, value]) => [h("dt", null, name), h("dd", null, value)])),
    h("p", null, h("a.button.primary", { href: "api/download", id: "download" }, "Download with the receipt")),
    h("small", null, "Give the recipient this check by another way. It needs no key."),
    h("pre", null, `scanveil receipt DIR --signer ${receipt.signer}`),
  ];
}

export function signOff() {
  const [left, receipt, note] = [h("section.card", null, waiting("Looking at what remains…")), h("section.card", { hidden: true }), h("div", { "aria-live": "polite" })];
  const inputs = Object.fromEntries(["by", "purpose", "recipient"].map((id) => [id, h("input", { id, type: "text", required: true })]));
  const submit = h("button.primary", { type: "submit", id: "sign" }, "Verify and sign");
  const only = latest();

  function draw(found) {
    fill(left, remains(found));
    const isSigned = Boolean(found.receipt) && state.current;
    fill(receipt, isSigned && signed(found)).hidden = !isSigned;
    form.hidden = isSigned && !found.problems.length;
  }

  async function sign(despite) {
    submit.disabled = true;
    fill(note, waiting("Reading every output again…"));
    try {
      const given = Object.fromEntries(Object.entries(inputs).map(([name, input]) => [name, input.value]));
      const found = await post("sign", { ...given, despite_failures: despite });
      draw(found);
      fill(note, found.failures.length > 0 && h("div.notice", { id: "failures" }, h("strong", null, "Verify has failed, so nothing was signed"),
        bullets(found.failures), button("Sign with these failures on the receipt", () => sign(true))));
    } catch (error) {
      fill(note, h("p.notice", null, error.message));
    } finally {
      submit.disabled = false;
    }
  }

  const form = h("form.card", { onsubmit: (event) => { event.preventDefault(); sign(false); } },
    h("h2", null, "Release"),
    labelled("Your name", inputs.by), labelled("Purpose", inputs.purpose),
    labelled("Recipient", inputs.recipient, "These three stand in the receipt, in clear."), submit, note);

  function update(before) {
    submit.disabled = !state.current;
    if (!state.current) {
      fill(note, state.busy ? waiting("Applying your decisions…") : h("p.notice", null, "The output is not up to date. ", h("a", { href: "#start" }, "Run again"), "."));
    } else if (!before?.current || before.version !== state.version) fill(note);
    if (!state.busy) only(get("release"), draw);
  }
  update(null);
  return { element: [left, h("div.stack", null, receipt, form)], update };
}
