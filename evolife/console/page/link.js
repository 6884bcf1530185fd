// Requests to the robot, and the stream of what it shows.

import { say, toast } from "./dom.js";

const STALE_AFTER = 3000;
const listeners = {};
export const live = {};

export function on(topic, listener) {
  (listeners[topic] ??= []).push(listener);
}

class Refused extends Error {}

/** With a body it is a POST. A failure is shown, and ends whatever awaited it. */
export async function request(path, body, patience = 40000) {
  const headers = { "Content-Type": "application/json" };
  const post = body && { method: "POST", headers, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, { ...post, signal: AbortSignal.timeout(patience) }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (response?.ok) return answer;
  toast(answer?.message ?? "The robot did not answer, so that may not have been done.");
  throw new Refused();
}

addEventListener("unhandledrejection", (event) => event.reason instanceof Refused && event.preventDefault());

function publish(topic, value) {
  live[topic] = value;
  listeners[topic]?.forEach((listener) => listener(value));
}

let socket;

export function halt() {
  if (socket.readyState === WebSocket.OPEN) socket.send("halt");
  return request("halt", { on: true }, 4000);
}

export function connect() {
  let heardAt = Date.now(), openedAt = 0;

  function open() {
    socket?.close();
    openedAt = Date.now();
    socket = new WebSocket(new URL("live", location.href).href.replace(/^http/, "ws"));
    socket.onmessage = ({ data, target }) => {
      heardAt = Date.now();
      target.send("more");
      if (!live.online) publish("online", true);
      JSON.parse(data).forEach(({ topic, value }) => publish(topic, value));
    };
  }

  open();
  setInterval(() => {
    const stale = socket.readyState > WebSocket.OPEN || Date.now() - heardAt > STALE_AFTER;
    if (stale && live.online !== false) publish("online", false);
    const since = new Date(heardAt).toLocaleTimeString();
    say("stale", live.online === false ? `No connection to the robot. This view is from ${since}. Reconnecting.` : "");
    const patience = socket.readyState === WebSocket.CLOSED ? 1000 : 3 * STALE_AFTER;
    if (stale && Date.now() - openedAt > patience) open();
  }, 250);
}
