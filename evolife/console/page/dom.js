// Everything is put on the page as text. The server's policy forbids parsing markup.

export const $ = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const hint = (text) => text && make("p", { className: "hint" }, text);
export const action = (text, onclick) => make("button", { className: "small", onclick }, text);
export const grow = (...children) => make("div", { className: "grow" }, ...children);
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function say(id, text) {
  $(id).hidden = !text;
  if ($(id).textContent !== text) $(id).textContent = text;
}

let toastTimer;
export function toast(text) {
  say("toast", text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => say("toast", ""), 6000);
}

export function dated(seconds) {
  return new Date(1000 * seconds).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

/** Resolves to null if cancelled. With no `text` it only asks for a confirmation. */
export function ask(title, verb, text = null, choices = []) {
  const [dialog, input, choice] = [$("dialog"), $("dialog-text"), $("dialog-choice")];
  dialog.onclose?.();
  $("dialog-title").textContent = title;
  $("dialog-ok").textContent = verb;
  Object.assign(input, { value: text ?? "", hidden: text === null, required: text !== null });
  choice.replaceChildren(...choices.map((one) => new Option(one)));
  choice.hidden = !choices.length;
  dialog.returnValue = "";
  dialog.show();
  input.select();
  dialog.onkeydown = ({ key }) => { if (key === "Escape") dialog.close(""); };
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue ? { text: input.value, choice: choice.value } : null);
  });
}
