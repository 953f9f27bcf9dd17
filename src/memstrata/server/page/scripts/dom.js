// Elements are built from nodes and strings only. No string is ever read as markup.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    // The Content-Security-Policy forbids the attribute, and allows the properties.
    else if (name === "style") Object.assign(node.style, value);
    else node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, children);
}

/** Replace a node's children. Arrays are flattened, and false or null is left out. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return node;
}

/** `h("p.muted", { title: "..." }, "text", child)` */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  return filled(node, attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const drawn = new WeakMap();
// Strength falls a little between any two reads.
const rounded = (name, value) => (typeof value === "number" ? value.toFixed(2) : value);

/**
 * Make a node's children those of `parts`, each `[key, data, build]` or false. A child is built
 * again only if its data differs, so the others keep their focus, selection and place on screen.
 */
export function redraw(parent, parts) {
  const focused = [...parent.children].find((child) => child.contains(document.activeElement));
  const old = new Map([...parent.children].map((child) => [drawn.get(child)?.key, child]));
  const children = parts.filter(Boolean).map(([key, data, build]) => {
    const signature = JSON.stringify(data, rounded);
    if (old.has(key) && drawn.get(old.get(key)).signature === signature) return old.get(key);
    const child = build();
    drawn.set(child, { key, signature });
    return child;
  });
  const staying = new Set(children);
  for (const child of [...parent.children]) if (!staying.has(child)) child.remove();
  let next = parent.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else parent.insertBefore(child, next);
  }
  if (!focused || parent.contains(document.activeElement)) return;
  const heir = children.find((child) => drawn.get(child).key === drawn.get(focused)?.key) ?? parent;
  (heir.matches("li") ? heir.querySelector("a") : heir.closest("[tabindex]"))?.focus({ preventScroll: true });
}
