// A box for a text on its way to a language model, and for the answer on its way back.
import { post } from "./api.js";
import { button, fill, h, labelled, waiting } from "./dom.js";

export function paste() {
  const text = h("textarea.mono", { id: "pasted", rows: 8, spellcheck: false });
  const reason = h("input", { id: "reason", type: "text" });
  const answer = h("div", { "aria-live": "polite" });

  const send = (action) => async () => {
    if (!text.value.trim()) return text.focus();
    fill(answer, waiting("Working…"));
    try {
      const made = await post("text", { text: text.value, action, reason: reason.value });
      fill(answer, h("pre", { id: "answer", tabIndex: 0 }, made.text),
        made.problems.map((problem) => h("p.notice", null, problem)),
        button("Copy", () => navigator.clipboard.writeText(made.text)));
    } catch (error) {
      fill(answer, h("p.notice", null, error.message));
    }
  };
  return h("aside.card", null,
    h("h2", null, "Just a text"),
    labelled("A question to send, or an answer with pseudonyms", text),
    labelled("Reason for revealing", reason, "It goes into the audit log."),
    h("div.row", null, button("Pseudonymize", send("pseudonymize")), button("Reveal", send("reveal"))),
    answer);
}
