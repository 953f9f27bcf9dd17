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

/**
 * Wrap a fetch so that one runs at a time and only the newest call's result is shown.
 * The server cannot abandon a search, so typing or dragging must not pile requests on it.
 */
export function newest(fetchResult, show) {
  let running = false;
  let waiting = null;
  return async (...args) => {
    waiting = args;
    if (running) return;
    running = true;
    try {
      while (waiting) {
        const asked = waiting;
        waiting = null;
        const result = await fetchResult(...asked).catch((error) => {
          if (!waiting) throw error;
        });
        if (!waiting) show(result, ...asked);
      }
    } finally {
      running = false;
    }
  };
}
