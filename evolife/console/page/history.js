// The history tab: earlier tasks day by day, and their replay.

import { $, counted, hint, make } from "./dom.js";
import { request } from "./link.js";
import * as map from "./map.js";
import { stepItem, tally } from "./task.js";

let timer;

function pause() {
  clearInterval(timer);
  timer = null;
  $("replay-play").textContent = "Play";
}

/** The path up to each step: every pose is looked for further along than the one before. */
function pathLengths(path, steps) {
  let reached = 0;
  return steps.map(({ pose }) => {
    const gaps = path.map(([x, y], n) => (n < reached ? Infinity : Math.hypot(x - pose[0], y - pose[1])));
    const least = Math.min(...gaps);
    reached = Math.max(reached, gaps.findIndex((gap) => gap <= Math.max(least, 0.15)));
    return reached + 1;
  });
}

async function replay(name) {
  const task = await request(`history/${name}`), slider = $("replay-step");
  const steps = task.steps.filter((step) => step.pose), path = task.route?.path ?? [];
  const lengths = pathLengths(path, steps);
  slider.oninput = () => {
    const n = slider.valueAsNumber, step = steps[n];
    $("replay-steps").replaceChildren(step ? stepItem(task, step) : hint("It made no decision."));
    map.showReplay(task.route && step ? {
      map: { ...task.route.map, picture: `api/history/${name}/map.png` },
      pose: step.pose, candidates: step.candidates, trail: path.slice(0, lengths[n]), route: path.slice(lengths[n] - 1),
    } : null);
  };
  pause();
  Object.assign(slider, { max: steps.length - 1, value: steps.length - 1 });
  $("replay-title").textContent = task.text;
  $("replay").hidden = false;
  $("view").classList.add("replaying");
  $("replay").scrollIntoView({ block: "nearest" });
  slider.oninput();
}

export function closeReplay() {
  pause();
  $("replay").hidden = true;
  $("view").classList.remove("replaying");
  map.showReplay(null);
}

function taskItem(task, first, longest) {
  const { outcome } = task, bar = make("div", { className: "bar" });
  bar.style.width = `${100 * (outcome?.driven ?? 0) / longest}%`;
  const ending = !outcome ? "Unfinished" : `${outcome.status === "success" ? "" : "Not done: "}${tally(outcome)}`;
  return make("li", {}, make("button", { className: "past", onclick: () => replay(task.name) },
    make("p", {}, task.text), bar,
    make("p", {}, make("span", { className: "hint" }, ending)),
    first && first !== task && make("p", {}, make("span", { className: "hint" }, `The first time: ${tally(first.outcome)}`))));
}

export async function list() {
  const all = await request("history"), tasks = all.filter((task) => !task.damaged);
  const days = new Map(), firsts = new Map(), key = (task) => task.text.toLowerCase().replace(/[.!]$/, "");
  for (const task of tasks) {
    const date = new Date(1000 * task.time).toLocaleDateString([], { dateStyle: "medium" });
    days.set(`${date} ${task.woke}`, { date, tasks: [...days.get(`${date} ${task.woke}`)?.tasks ?? [], task] });
    if (task.outcome?.status === "success" && !firsts.has(key(task))) firsts.set(key(task), task);
  }
  const longest = Math.max(1, ...tasks.map((task) => task.outcome?.driven ?? 0));
  const sections = [...days.values()].map(({ date, tasks }, n) => {
    const mean = (name) => (tasks.reduce((sum, task) => sum + (task.outcome?.[name] ?? 0), 0) / tasks.length).toFixed(1);
    const earlier = (task) => (firsts.get(key(task))?.time < task.time ? firsts.get(key(task)) : null);
    return make("section", {},
      make("h3", {}, `Day ${n + 1} · ${date}`),
      hint(`${counted(tasks.length, "task")}, with ${mean("driven")} m and ${mean("questions")} questions each`),
      make("ul", {}, ...tasks.map((task) => taskItem(task, earlier(task), longest)).reverse()));
  });
  const damaged = all.filter((task) => task.damaged).map((task) => hint(task.damaged));
  $("days").replaceChildren(...sections.reverse(), ...damaged, all.length ? "" : hint("No task has been given yet."));
}

$("replay-close").onclick = closeReplay;
$("replay-play").onclick = () => {
  if (timer) return pause();
  const slider = $("replay-step");
  if (slider.value === slider.max) slider.value = 0;
  slider.oninput();
  $("replay-play").textContent = "Pause";
  timer = setInterval(() => {
    slider.stepUp();
    slider.oninput();
    if (slider.value === slider.max) pause();
  }, 800);
};
