// Small tools for the page. Text reaches it only as text nodes and attributes, never as markup.

export const $ = (id) => document.getElementById(id);

export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, children);
}

// Replaces the children. Lists are flattened, and what is false, null or empty is left out.
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

export function icon(outline) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", "0 0 24 24");
  path.setAttribute("d", outline);
  return fill(svg, path);
}

export function setOptions(select, values, chosen, label = (value) => value) {
  fill(
    select,
    values.map((value) => new Option(label(value), value)),
  );
  if (values.includes(chosen)) select.value = chosen;
}

// Shows the node with this text, or hides it if there is none.
export function say(node, text) {
  if (node.textContent !== (text ?? "")) node.textContent = text ?? "";
  node.hidden = !text;
}

export const press = (button, on) => button.setAttribute("aria-pressed", on);
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

let toastTimer;
export function toast(text, failed = false) {
  $("toast").classList.toggle("failed", failed);
  say($("toast"), text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => say($("toast"), ""), failed ? 9000 : 1500 + 40 * text.length);
}

// A dialog of text fields. It stays open, with the error, until `submit` resolves.
export function ask({ title, help, fields, action, submit }) {
  const inputs = fields.map(({ name, value, required }) =>
    el("input", { name, value, required, autocomplete: "off" }),
  );
  fill(
    $("ask-fields"),
    fields.map(({ label }, index) => el("label", {}, label, inputs[index])),
  );
  say($("ask-title"), title);
  say($("ask-help"), help);
  say($("ask-submit"), action);
  say($("ask-error"), "");
  $("ask-cancel").onclick = () => $("ask").close();
  $("ask-form").onsubmit = async (event) => {
    event.preventDefault();
    $("ask-submit").disabled = true;
    try {
      await submit(Object.fromEntries(inputs.map((input) => [input.name, input.value.trim()])));
      $("ask").close();
    } catch (error) {
      say($("ask-error"), error.message);
    }
    $("ask-submit").disabled = false;
  };
  $("ask").showModal();
  inputs[0].select();
}

// Hands the keys back to the shortcuts.
export function leaveOnEnter(input) {
  input.addEventListener("keydown", (event) => event.key === "Enter" && input.blur());
}

// A menu keeps the focus after it is used, and a letter would choose another of its options.
document.addEventListener("keypress", (event) => {
  if (event.target.matches("select") && /^\S$/u.test(event.key)) event.preventDefault();
});

// One-key shortcuts while `panel` is shown. A held key acts once, so it can't read unseen sheets.
export function shortcuts(panel, actions) {
  document.addEventListener("keydown", (event) => {
    if (
      event.defaultPrevented ||
      event.altKey ||
      panel.closest("[hidden]") ||
      document.querySelector("dialog[open]")
    )
      return;
    const typed = event.key.toLowerCase();
    const key = typed === "z" && event.shiftKey ? "y" : typed; // redo has two usual keys
    const isTyping = event.target.matches("input:not([type=range], [type=checkbox], [type=radio])");
    if (isTyping || (event.target.matches("select") && key.length > 1)) {
      if (key === "escape") event.target.blur();
      return;
    }
    if (((event.ctrlKey || event.metaKey) && key !== "z" && key !== "y") || !actions[key]) return;
    event.preventDefault();
    if (!event.repeat) actions[key]();
  });
}
