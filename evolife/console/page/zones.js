// The zones tab.

import { $, action, ask, grow, make, toast } from "./dom.js";
import { live, on, request } from "./link.js";
import * as map from "./map.js";

const KINDS = { keep_out: "Keep out", private: "Private" };

async function draw(kind) {
  const outline = await map.pick("Pick the zone's corners in order.", true);
  const warning = kind === "private" ?
    ". This ends the current task, and deletes the remembered pictures that may show it and all of those in History" : "";
  let name = "";
  while (outline) {
    name = (await ask(`Name this zone${warning}`, "Save", name))?.text;
    if (!name) return;
    if (!live.marks?.zones.some((zone) => zone.name.toLowerCase() === name.trim().toLowerCase())) {
      return request("zones", { name, kind, outline });
    }
    toast("Another zone has that name.");
  }
}

async function remove({ name, kind }) {
  if (await ask(`Remove the zone ${name}?`, "Remove")) await request("zones", { name, kind });
}

let shown = "";
on("marks", ({ zones }) => {
  if (shown === (shown = JSON.stringify(zones.map((zone) => zone.name)))) return;
  $("zone-list").replaceChildren(...zones.map((zone) => make("li", {},
    grow(make("strong", {}, zone.name), make("span", { className: "hint" }, ` · ${KINDS[zone.kind]}`)),
    action("Remove", () => remove(zone)))));
});

$("draw-keep-out").onclick = () => draw("keep_out");
$("draw-private").onclick = () => draw("private");
$("somewhere-new").onclick = $("zones-elsewhere").onclick = async () => {
  const sure = "Are none of the robot's saved zones in this building? It will drive and take pictures as if there were none.";
  if (await ask(sure, "None is here")) await request("somewhere-new", {});
};
