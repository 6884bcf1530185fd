// The task tab, and the robot's question.

import { $, action, counted, grow, hint, make, say } from "./dom.js";
import { live, on, request } from "./link.js";
import * as map from "./map.js";

export function tally({ driven, questions, decisions }) {
  return `${driven.toFixed(1)} m, ${counted(questions, "question")}, ${counted(decisions, "decision")}`;
}

const hide = ({ target }) => { target.parentElement.hidden = true; };

export function stepItem(task, step) {
  const said = Object.entries(step.tool === "stop" ? {} : step.arguments)
    .map(([, value]) => (typeof value === "object" ? JSON.stringify(value) : value));
  const picture = step.pictures?.[0] && `api/history/${task.name}/${step.pictures[0]}`;
  const result = step.text ?? (task.outcome ? "" : "In progress…");
  return make("li", {},
    make("span", { className: "number" }, String(step.number)),
    grow(
      make("p", {}, step.reason || (step.number ? "" : "A first look.")),
      make("p", {}, make("code", {}, [step.tool, ...said].join(" ")), step.skill && make("span", { className: "hint" }, ` · ${step.skill}`)),
      make("p", { className: (step.status ?? "ok") === "ok" ? "hint" : "hint setback" }, result)),
    picture && make("a", { href: picture, target: "_blank", rel: "noreferrer" },
      make("img", { src: picture, alt: `Picture of decision ${step.number}`, loading: "lazy", onerror: hide })));
}

let items = new Map(), heading = "";

function showTask() {
  const { task, status } = live;
  if (!task || !status) return $("current").replaceChildren(hint("Type where the robot should go."));
  const { outcome } = task, running = !outcome && status.busy;
  if (heading !== (heading = `${task.name} ${running} ${Boolean(outcome)}`)) {
    const done = outcome?.status === "success";
    $("current").replaceChildren(
      make("div", { className: "row" }, make("h2", {}, task.text), running && action("Cancel", () => request("cancel", {}))),
      outcome ? make("p", { className: done ? "success" : "setback" }, `${done ? "Done." : "Not done."} ${outcome.summary}`) : "",
      outcome ? hint(tally(outcome)) : "");
  }
  // Items that have not changed are kept, so that their pictures do not load again.
  const keyed = task.steps.map((step) => [`${task.name} ${step.number} ${step.kind} ${step.kind === "call" && running}`, step]);
  items = new Map(keyed.map(([key, step]) => [key, items.get(key) ?? stepItem(task, step)]));
  $("steps").replaceChildren(...[...items.values()].reverse());
  map.show({ candidates: running ? task.steps.findLast((step) => step.candidates)?.candidates : null });
}

let queued = "";

function showQueue(queue) {
  if (queued === (queued = JSON.stringify(queue))) return;
  $("queue").replaceChildren(...queue.map(({ id, text, state }) => make("li", {},
    grow(make("p", {}, text), make("span", { className: "hint" }, state === "held" ? "Held, since the robot was stopped" : "Queued")),
    state === "held" && action("Run", () => request(`tasks/${id}/resume`, {})),
    action("Remove", () => request(`tasks/${id}/cancel`, {})))));
}

let asked = 0;

function showQuestion({ id, text }) {
  $("question").hidden = !id;
  say("question-text", text);
  map.idleClick.handler = id ? (at) => request("answer", { id, at }) : null;
  if (asked === (asked = id) || !id) return;
  $("answer").value = "";
  if (!document.activeElement.value) $("answer").focus();
  $("question").scrollIntoView({ block: "center" });
}

on("task", showTask);
on("status", (status) => {
  showQuestion(status.question);
  showQueue(status.queue);
  showTask();
  say("refusal", status.busy ? "" : status.refusal);
  $("go").textContent = status.busy ? "Queue" : "Go";
});
on("camera", (picture) => { if (asked || !$("question-picture").src) $("question-picture").src = picture; });
on("status", ({ question }) => { if (question.id && live.camera) $("question-picture").src = live.camera; });

$("task-form").onsubmit = async (event) => {
  event.preventDefault();
  $("go").disabled = true;
  await request("tasks", { text: $("task-text").value }).finally(() => { $("go").disabled = false; });
  $("task-text").value = "";
};

$("answer-form").onsubmit = (event) => {
  event.preventDefault();
  request("answer", { id: asked, text: $("answer").value });
};
