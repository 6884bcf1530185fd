// The memory tab, and naming a spot.

import { $, action, ask, dated, grow, hint, make, toast } from "./dom.js";
import { live, request } from "./link.js";
import * as map from "./map.js";

const KINDS = { P: "Place", O: "Object", F: "Fact", R: "Rule", S: "Scene", E: "Event" };

async function change(entry, verb, body) {
  await request(`memory/${entry.id}/${verb}`, body);
  await search();
}

async function rename(entry) {
  const given = await ask(`Rename ${entry.title}`, "Rename", entry.title);
  if (given) await change(entry, "correct", { subject: entry.title, relation: "name", value: given.text });
}

async function correct(entry) {
  const relations = entry.relation ? [entry.relation] : ["in", "on", "near"];
  const given = await ask(entry.relation ? `Correct ${entry.title}` : `Where is the ${entry.title} now?`, "Save", "", relations);
  if (given) await change(entry, "correct", { subject: entry.title, relation: given.choice, value: given.text });
}

async function forget(entry) {
  if (await ask(`Forget ${entry.title} for good, with all that refers to it?`, "Forget")) await change(entry, "forget", {});
}

function item(entry) {
  const kind = entry.id[0];
  const picture = "POS".includes(kind) && make("img", {
    src: `api/memory/${entry.id}/picture`, alt: "", loading: "lazy", onerror: (event) => event.target.remove(),
  });
  return make("li", {},
    grow(
      make("p", {}, make("strong", {}, entry.title), entry.about && ` · ${entry.about}`),
      make("p", {}, make("span", { className: "hint" }, `${KINDS[kind]} · ${dated(entry.time)}`)),
      make("div", { className: "row" },
        entry.at && action("Show", () => map.point(entry.title, entry.at)),
        "PO".includes(kind) && action("Rename", () => rename(entry)),
        "OF".includes(kind) && action("Correct", () => correct(entry)),
        action("Forget", () => forget(entry)))),
    picture);
}

export async function search() {
  const { entries, elsewhere } = await request(`memory?${new URLSearchParams({ text: $("search").value })}`);
  const notes = [
    !entries.length && "The robot remembers nothing of that here.",
    elsewhere && "It is saved in a building that the robot has not recognised yet.",
    !elsewhere && !entries.length && live.marks?.recognised === false && "Earlier days show once the robot has recognised the building.",
  ];
  $("memory-note").replaceChildren(hint(notes.filter(Boolean).join(" ")));
  $("entries").replaceChildren(...entries.map(item));
}

$("search-form").onsubmit = (event) => {
  event.preventDefault();
  search();
};

$("name-spot").onclick = async () => {
  const points = await map.pick("Pick the spot to name.");
  const given = points && await ask("Name this spot", "Save", "");
  if (!given) return;
  const taken = live.marks?.places.find(({ label }) => label.toLowerCase() === given.text.trim().toLowerCase());
  if (taken && !await ask(`${taken.label} is the name of another spot. Use it for this one?`, "Use it")) return;
  await request("places", { name: given.text, at: points[0] });
  toast(`Saved ${given.text}.`);
  await search();
};
