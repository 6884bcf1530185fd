// The map: drawing, panning, zooming, and picking spots by pointer or keyboard.

import { $ } from "./dom.js";

const svg = $("map");
const layers = { live: {}, replay: null };
let view = null; // {x, y, scale, turn} once the user has moved it
let picking = null, cursor = [0, 0], drawing = false;
export const idleClick = { handler: null };

function shape(tag, attributes, text) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.textContent = text ?? "";
  return element;
}

const scene = () => layers.replay ?? layers.live;

function turned([x, y], angle) {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return [x * cos - y * sin, x * sin + y * cos];
}

/** All of the map, with its walls along the page. The view is in the frame that is turned so. */
function fitted() {
  const { map } = scene();
  if (!map) return { x: 0, y: 0, scale: 40, turn: 0 };
  const turn = -map.walls, [left, bottom, right, top] = map.extent;
  const scale = Math.min(0.9 * svg.clientWidth / (right - left), 0.8 * svg.clientHeight / (top - bottom), 90);
  return { x: (left + right) / 2, y: (bottom + top) / 2, scale, turn };
}

function toScreen(point, { x: midX, y: midY, scale, turn }) {
  const [x, y] = turned(point, turn);
  return [svg.clientWidth / 2 + (x - midX) * scale, svg.clientHeight / 2 - (y - midY) * scale];
}

function toMap([left, top]) {
  const { x, y, scale, turn } = view ?? fitted();
  return turned([x + (left - svg.clientWidth / 2) / scale, y - (top - svg.clientHeight / 2) / scale], -turn);
}

function draw() {
  drawing = false;
  const { map, pose, trail, route, candidates, places, things, zones, found } = scene();
  const seen = view ?? fitted(), shapes = [], labels = [], taken = [];
  const points = (list) => list.map((point) => toScreen(point, seen).join()).join(" ");

  function label(text, [x, y], kind) {
    const half = 3.6 * text.length;
    if (taken.some(([u, v, other]) => Math.abs(u - x) < half + other && Math.abs(v - y) < 14)) return;
    taken.push([x, y, half]);
    labels.push(shape("text", { x, y: y - 9, class: kind }, text));
  }

  function mark(text, at, kind, r) {
    const [cx, cy] = toScreen(at, seen);
    shapes.push(shape("circle", { cx, cy, r, class: kind }));
    if (text) label(text.slice(0, 28), [cx, cy], kind);
  }

  if (map) {
    const [x, y] = toScreen(map.origin, seen), turn = (map.origin[2] + seen.turn) * 180 / Math.PI;
    const transform = `translate(${x} ${y}) scale(${seen.scale} ${-seen.scale}) rotate(${turn})`;
    shapes.push(shape("image", { href: map.picture, width: map.size[0], height: map.size[1], transform }));
  }
  if (found) mark(found.label, found.at, "found", 9);
  zones?.forEach((zone) => {
    shapes.push(shape("polygon", { points: points(zone.outline), class: zone.kind }));
    const middle = [0, 1].map((axis) => zone.outline.reduce((sum, p) => sum + p[axis], 0) / zone.outline.length);
    label(zone.name, toScreen(middle, seen), zone.kind);
  });
  shapes.push(shape("polyline", { points: points(trail ?? []), class: "trail" }));
  shapes.push(shape("polyline", { points: points(route ?? []), class: "route" }));
  places?.forEach((place) => mark(place.label, place.at, "place", 6));
  Object.entries(candidates ?? {}).forEach(([name, at]) => mark(name, at, "candidate", 5));
  things?.forEach((thing) => mark(seen.scale > 18 && thing.label, thing.at, "thing", 3.5));
  if (picking) {
    shapes.push(shape("polygon", { points: points(picking.points), class: "draft" }));
    picking.points.forEach((at) => mark("", at, "draft", 5));
  }
  if (pose) {
    const transform = `translate(${toScreen(pose, seen)}) rotate(${-(pose[2] + seen.turn) * 180 / Math.PI})`;
    labels.push(shape("polygon", { points: "14,0 -9,9 -4,0 -9,-9", class: "robot", transform }));
    const [left, top] = toScreen(pose, seen), { offsetLeft, offsetHeight } = $("camera");
    $("camera").classList.toggle("aside", left > offsetLeft - 20 && top < offsetHeight + 30);
  }
  const [x, y] = [svg.clientWidth / 2 + cursor[0], svg.clientHeight / 2 + cursor[1]];
  svg.replaceChildren(...shapes, ...labels, shape("path", { d: `M${x - 12} ${y}h24M${x} ${y - 12}v24`, class: "cursor" }));
  svg.classList.toggle("near", seen.scale > 60);
  svg.classList.toggle("picking", Boolean(picking || idleClick.handler));
}

function redraw() {
  if (!drawing) requestAnimationFrame(draw);
  drawing = true;
}

export function show(changes) {
  Object.assign(layers.live, changes);
  redraw();
}

/** A past task in place of the live map, until it is called with null. */
export function showReplay(past) {
  if (past?.map.picture !== layers.replay?.map.picture) view = null;
  layers.replay = past;
  if (past) finish(null);
  redraw();
}

export function point(label, at) {
  view ??= fitted();
  [view.x, view.y] = turned(at, view.turn);
  show({ found: { label, at } });
  $("view").scrollIntoView({ block: "nearest" });
}

/** Resolves to the picked points, or to null. For more than one, the user says when it is done. */
export function pick(text, many = false) {
  finish(null);
  $("picking-text").textContent = text;
  $("picking").hidden = false;
  Object.assign($("picking-done"), { hidden: !many, disabled: true });
  $("view").scrollIntoView({ block: "nearest" });
  svg.focus({ preventScroll: true });
  redraw();
  return new Promise((resolve) => { picking = { points: [], many, resolve }; });
}

function finish(points) {
  picking?.resolve(points);
  picking = null;
  $("picking").hidden = true;
  redraw();
}

function choose(onScreen) {
  if (layers.replay) return; // its frame is another day's
  if (!picking) return idleClick.handler?.(toMap(onScreen));
  picking.points.push(toMap(onScreen));
  $("picking-done").disabled = picking.points.length < 3;
  picking.many ? redraw() : finish(picking.points);
}

function zoom(factor) {
  view ??= fitted();
  view.scale = Math.min(Math.max(view.scale * factor, 2), 400);
  redraw();
}

function pan(right, down) {
  view ??= fitted();
  view.x -= right / view.scale;
  view.y += down / view.scale;
  redraw();
}

const fingers = new Map();
let dragged = 0;
const spread = () => { const [a, b] = fingers.values(); return Math.hypot(a[0] - b[0], a[1] - b[1]); };

svg.onpointerdown = (event) => {
  dragged = fingers.size ? Infinity : 0;
  fingers.set(event.pointerId, [event.clientX, event.clientY]);
  svg.setPointerCapture(event.pointerId);
};
svg.onpointermove = (event) => {
  if (!fingers.has(event.pointerId)) return;
  const [x, y] = fingers.get(event.pointerId), before = fingers.size === 2 && spread();
  fingers.set(event.pointerId, [event.clientX, event.clientY]);
  dragged += Math.hypot(event.clientX - x, event.clientY - y);
  if (before) zoom(spread() / before);
  else if (dragged > 8) pan(event.clientX - x, event.clientY - y);
};
svg.onpointercancel = (event) => fingers.delete(event.pointerId);
svg.onpointerup = (event) => {
  const { left, top } = svg.getBoundingClientRect();
  if (fingers.delete(event.pointerId) && dragged <= 8 && event.button === 0) {
    choose([event.clientX - left, event.clientY - top]);
  }
};
svg.addEventListener("wheel", (event) => { event.preventDefault(); zoom(event.deltaY < 0 ? 1.15 : 1 / 1.15); }, { passive: false });

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
svg.onkeydown = (event) => {
  const middle = [svg.clientWidth / 2, svg.clientHeight / 2];
  if (event.key in ARROWS) {
    const step = ARROWS[event.key].map((sign) => sign * (event.shiftKey ? 50 : 10));
    const next = cursor.map((offset, axis) => offset + step[axis]);
    if (next.some((offset, axis) => Math.abs(offset) > middle[axis] - 10)) pan(-step[0], -step[1]);
    else cursor = next;
  } else if (event.key === "Enter") choose(cursor.map((offset, axis) => offset + middle[axis]));
  else if (["+", "=", "-"].includes(event.key)) zoom(event.key === "-" ? 1 / 1.3 : 1.3);
  else if (event.key === "Escape") finish(null);
  else return;
  event.preventDefault();
  redraw();
};

$("zoom-in").onclick = () => zoom(1.4);
$("zoom-out").onclick = () => zoom(1 / 1.4);
$("fit").onclick = () => { view = null; show({ found: null }); };
$("picking-done").onclick = () => finish(picking.points);
$("picking-cancel").onclick = () => finish(null);
new ResizeObserver(redraw).observe(svg);
