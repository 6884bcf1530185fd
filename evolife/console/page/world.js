// The world tab, in simulation.

import { $, toast } from "./dom.js";
import { on, request } from "./link.js";
import * as map from "./map.js";

let shut = [];

function fill(select, options) {
  const chosen = select.value;
  select.replaceChildren(...options);
  if (options.some((option) => option.value === chosen)) select.value = chosen;
}

function showDoor() {
  $("toggle-door").textContent = shut.includes($("door").value) ? "Open it" : "Shut it";
}

export async function load() {
  const props = await request("world");
  shut = props.shut_doors;
  const doors = [...props.open_doors, ...shut].sort();
  fill($("door"), doors.map((room) => new Option(shut.includes(room) ? `${room} (shut)` : room, room)));
  fill($("object"), props.objects.map((name) => new Option(name)));
  $("toggle-door").disabled = !doors.length;
  $("move-object").disabled = !props.objects.length;
  showDoor();
}

$("door").onchange = showDoor;
$("toggle-door").onclick = async () => {
  await request("world/door", { room: $("door").value, shut: !shut.includes($("door").value) });
  await load();
};
$("move-object").onclick = async () => {
  const name = $("object").value, points = await map.pick(`Pick where the ${name} goes.`);
  if (!points) return;
  await request("world/move", { name, at: points[0] });
  toast(`The ${name} has been moved.`);
};
$("new-day").onclick = async () => {
  await request("world/new-day", {});
  toast("A new day has begun.");
};
on("status", ({ simulated, days }) => {
  $("tab-world").hidden = !simulated;
  $("days-only").hidden = !days;
});
