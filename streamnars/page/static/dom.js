// Elements are built here and nowhere from markup, so a user's text always stays text.

export const byId = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (name === "style") Object.assign(element.style, value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const button = (attributes, ...children) =>
  html("button", { type: "button", ...attributes }, ...children);

// Narsese. A line may break at any hyphen, which would cut a copula in two.
export const code = (text) =>
  html("code", {}, text.split(/(-->|<->)/).map((piece, place) => (place % 2 ? html("span", {}, piece) : piece)));

export const hint = (...children) => html("p", { class: "hint" }, ...children);

export const percent = (share) => `${(100 * share).toFixed(2)}%`;

const HANDLERS = ["onclick", "onpointermove", "onpointerleave"];

// Make `parent` look as if it had these children. Nodes that can stay do, so that a refresh
// takes away neither the focus, nor a selection, nor a button in the middle of a click.
export function show(parent, ...children) {
  patch(parent, html("div", {}, ...children));
}

function patch(parent, model) {
  const wanted = [...model.childNodes];
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
  wanted.forEach((node, place) => {
    const old = parent.childNodes[place];
    if (!old) parent.append(node);
    else if (old.nodeName !== node.nodeName) old.replaceWith(node);
    else if (old.nodeType === Node.TEXT_NODE) {
      if (old.data !== node.data) old.data = node.data;
    } else {
      adopt(old, node);
      patch(old, node);
    }
  });
}

function adopt(old, node) {
  for (const name of old.getAttributeNames()) {
    if (!node.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of node.attributes) {
    if (old.getAttribute(name) === value) continue;
    // The content security policy allows styles only through the object model.
    if (name === "style") old.style.cssText = value;
    else old.setAttribute(name, value);
  }
  for (const name of HANDLERS) old[name] = node[name];
}
