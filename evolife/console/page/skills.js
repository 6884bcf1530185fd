// The skills tab: the cards and their use, and the library's versions.

import { $, action, ask, counted, dated, grow, hint, make, toast } from "./dom.js";
import { request } from "./link.js";

function cardItem({ name, purpose, lines, record, evidence }) {
  return make("li", {}, grow(
    make("p", {}, make("strong", {}, name), ` · ${purpose}`),
    hint(record),
    make("details", {}, make("summary", {}, "The card"),
      ...lines.map((line) => make("p", {}, make("code", {}, line))),
      evidence.length && hint(`Seen in ${counted(evidence.length, "trace")}, such as ${evidence.at(-1)}`))));
}

async function rollBack(number) {
  if (!await ask(`Go back to version ${number} of the library?`, "Go back")) return;
  await request(`skills/${number}/restore`, {});
  await load();
}

function versionItem({ number, at, note }, latest) {
  const changes = make("div");
  async function showChanges() {
    const lines = await request(`skills/${number}/changes`), kinds = { "+": "success", "-": "setback" };
    const shown = lines.map((line) => make("p", { className: kinds[line[0]] ?? "" }, line));
    changes.replaceChildren(...shown, lines.length ? "" : hint("No card differs."));
  }
  return make("li", {}, grow(
    make("p", {}, make("strong", {}, `Version ${number}`), at && ` · ${dated(at)}`),
    hint(note),
    make("div", { className: "row" },
      number && action("Changes", showChanges),
      number && make("a", { href: `api/skills/${number}/file`, download: `skills-${number}.json` }, "Export"),
      number !== latest && action("Go back to this", () => rollBack(number))),
    changes));
}

export async function load() {
  const { version, cards, versions, problem } = await request("skills");
  $("skills-note").textContent = problem || (cards.length ? "" : "There are no skills yet. Run evolife skills learn, or import a library.");
  $("cards").replaceChildren(...cards.map(cardItem));
  const all = [{ number: 0, note: "The empty library." }, ...versions];
  $("versions").replaceChildren(...all.reverse().map((one) => versionItem(one, version)));
}

$("import-skills").onclick = () => $("skills-file").click();
$("skills-file").onchange = async ({ target }) => {
  const [file] = target.files, text = await file.text();
  target.value = "";
  toast(`That is now version ${await request("skills", { name: file.name.slice(0, 200), text })}.`);
  await load();
};
