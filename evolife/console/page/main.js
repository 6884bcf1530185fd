// The header, the tabs, and what the map shows live.

import { $, say } from "./dom.js";
import * as history from "./history.js";
import { connect, halt, live, on, request } from "./link.js";
import * as map from "./map.js";
import * as memory from "./memory.js";
import * as skills from "./skills.js";
import * as world from "./world.js";
import "./task.js";
import "./zones.js";

function showState() {
  const { online, status } = live;
  const states = [[!online, "Offline"], [status?.halted, "Halted"], [status?.question.id, "Asking"], [status?.busy, "Working"], [true, "Ready"]];
  $("state").className = $("state").textContent = states.find(([holds]) => holds)[1];
  document.body.classList.toggle("offline", !online);
  document.title = status?.question.id ? "A question · EvoLife" : "EvoLife";
  $("release").hidden = !status?.halted;
  $("veiled").hidden = !status?.veiled;
  say("trouble", (online && status?.trouble) || "");
}

const showRobot = () => live.robot && map.show({ ...live.robot, route: live.status?.busy ? live.robot.route : null });

on("online", showState);
on("status", showState);
on("status", showRobot);
on("robot", showRobot);
on("map", (grid) => map.show({ map: grid }));
on("marks", map.show);
on("marks", (marks) => ($("unplaced").hidden = !marks.unplaced));
on("camera", (src) => Object.assign($("camera"), { src, hidden: false }));

$("halt").onclick = halt;
$("release").onclick = () => request("halt", { on: false });
addEventListener("keydown", (event) => {
  if (!event.altKey || event.code !== "KeyH") return;
  event.preventDefault();
  $("halt").click();
});

const tabs = [...document.querySelectorAll("[role=tab]")];
const loaders = { "tab-memory": memory.search, "tab-skills": skills.load, "tab-history": history.list, "tab-world": world.load };

function select(chosen) {
  for (const tab of tabs) {
    tab.ariaSelected = tab === chosen;
    tab.tabIndex = tab === chosen ? 0 : -1;
    $(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  history.closeReplay();
  loaders[chosen.id]?.();
}

for (const tab of tabs) {
  tab.onclick = () => select(tab);
  tab.onkeydown = ({ key }) => {
    const shown = tabs.filter((one) => !one.hidden), step = { ArrowRight: 1, ArrowLeft: -1 }[key];
    const next = step && shown.at((shown.indexOf(tab) + step) % shown.length);
    if (next) {
      next.focus();
      select(next);
    }
  };
}
select(tabs[0]);
connect();
