import { change, get } from "./api.js";
import { button, counted, empty, fill, h, latest, waiting } from "./dom.js";

const VERDICTS = { "": ["warn", "Not looked at"], pass: ["good", "Passed"], cover: ["good", "Covered"] };

export function pictures(onCount) {
  const element = h("div.gallery", null, waiting("Collecting the pictures…"));
  const only = latest();
  let listed = [];
  let chosen = 0;

  async function decide(at, action) {
    if (!listed[at]) return;
    listed[at].decision = action;
    chosen = Math.min(at + 1, listed.length - 1);
    draw();
    await change("decide_picture", { number: listed[at].number, action });
  }

  function draw() {
    onCount(listed.filter((picture) => !picture.decision).length);
    fill(element, listed.length ? listed.map(({ number, size, places, decision, ocr }, at) =>
      h(`figure.card.${decision || "open"}`, { "aria-current": at === chosen, onclick: () => { chosen = at; } },
        h("div.frame", null, h("img", { src: `api/picture?number=${number}`, loading: "lazy", alt: `A picture of ${size.join(" by ")} pixels` })),
        h("figcaption", null,
          h("div.row.spread", null, h(`span.tag.${VERDICTS[decision][0]}`, null, VERDICTS[decision][1]),
            h("small", null, `In ${counted(places.length, "place")}`)),
          h("small.cut", { title: places.join("\n") }, places.slice(0, 3).join("; ")),
          ocr && h("small", null, "Names that OCR has read in it are blacked out."),
          h("div.row", null, button("Pass", () => decide(at, "pass"), { key: "P" }), button("Cover", () => decide(at, "cover"), { key: "C" })))))
      : empty("No pictures", h("p", null, "Pictures reach the output only when the layout is kept.")));
  }

  function key(name) {
    const step = { arrowright: 1, arrowdown: 1, arrowleft: -1, arrowup: -1 }[name];
    if (step) {
      chosen = Math.max(Math.min(chosen + step, listed.length - 1), 0);
      draw();
    } else if (name === "p" || name === "c") decide(chosen, name === "p" ? "pass" : "cover");
    else return false;
    element.children[chosen]?.scrollIntoView({ block: "nearest" });
    return true;
  }
  const load = () => only(get("pictures"), (answer) => { listed = answer.pictures; draw(); });
  return { element, key, load };
}
