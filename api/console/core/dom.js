// Views describe elements with h(), and patch() makes the page match. Strings only ever become text
// nodes. A node that has not changed is not touched, so focus and selection outlive a refresh.

/** @typedef {(event: Event) => unknown} Handler */
/** @typedef {string | number | boolean | null | undefined} Plain */

/**
 * `key` tells siblings apart in a list that changes. `vars` sets custom properties, since the
 * content security policy forbids style attributes. The rest are handlers and attributes.
 * @typedef {Record<string, Plain | Handler | Record<string, number>>} Props
 */

/** @typedef {Sketch | Plain | Children} Child */
/** @typedef {Child[]} Children */
/** @typedef {{ node: Text | HTMLElement | SVGElement, sketch: Sketch | string }} Drawn */

const SVG_TAGS = new Set(["svg", "path"]);
const LIVE_PROPERTIES = new Set(["value", "checked"]);

/** The description of one element. */
export class Sketch {
  /** @param {string} tag @param {Props} props @param {Children} children */
  constructor(tag, props, children) {
    this.tag = tag;
    this.props = props;
    this.children = children;
  }
}

/**
 * @param {string} selector a tag and its classes, such as "p.muted.small"
 * @param {Props | Child} [first] the props, if there are any
 * @param {Children} rest
 */
export function h(selector, first, ...rest) {
  const [tag = "div", ...classes] = selector.split(".");
  const named = classes.length ? { class: classes.join(" ") } : {};
  if (!first || typeof first !== "object" || first instanceof Sketch || Array.isArray(first))
    return new Sketch(tag, named, [first, ...rest]);
  return new Sketch(tag, { ...named, ...first }, rest);
}

/** @type {WeakMap<Element, Map<string, Drawn>>} */
const drawnIn = new WeakMap();

/**
 * A child with no key is known by its place, in which absent children count too.
 * @param {Child} child @param {string} place @param {Map<string, Sketch | string>} into
 */
function flatten(child, place, into) {
  if (Array.isArray(child)) child.forEach((item, i) => flatten(item, `${place}.${i}`, into));
  else if (child instanceof Sketch) into.set(`${child.tag} ${child.props.key ?? place}`, child);
  else if (typeof child === "string" || typeof child === "number") into.set(place, `${child}`);
  return into;
}

/** @param {HTMLElement | SVGElement} node @param {string} name @param {Props[string]} value */
function setProp(node, name, value) {
  if (name.startsWith("on")) Reflect.set(node, name, typeof value === "function" ? value : null);
  else if (LIVE_PROPERTIES.has(name)) {
    if (Reflect.get(node, name) !== value) Reflect.set(node, name, value ?? "");
  } else if (value === null || value === undefined) node.removeAttribute(name);
  else if (typeof value === "object")
    for (const [key, number] of Object.entries(value))
      node.style.setProperty(`--${key}`, `${number}`);
  else if (typeof value === "boolean" && !name.startsWith("aria-"))
    node.toggleAttribute(name, value);
  else node.setAttribute(name, `${value}`);
}

/** @param {Sketch | string} sketch @returns {Drawn["node"]} */
function create(sketch) {
  if (typeof sketch === "string") return new Text();
  return SVG_TAGS.has(sketch.tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", sketch.tag)
    : document.createElement(sketch.tag);
}

/** @param {Drawn["node"]} node @param {Sketch | string} sketch @param {Sketch | string} before */
function update(node, sketch, before) {
  if (node instanceof Text || typeof sketch === "string") {
    if (sketch !== before) node.textContent = `${sketch}`;
    return;
  }
  patch(node, sketch.children); // first, as a <select> needs its options before its value
  const old = typeof before === "string" ? {} : before.props;
  for (const name of Object.keys({ ...old, ...sketch.props }))
    if (name !== "key" && sketch.props[name] !== old[name]) setProp(node, name, sketch.props[name]);
}

/** @param {Element} parent @param {Child} content */
export function patch(parent, content) {
  const wanted = flatten(content, "", new Map());
  const drawn = drawnIn.get(parent) ?? new Map();
  drawnIn.set(parent, drawn);
  // Removing first means that what stays need not be moved, which would take its focus.
  for (const [key, { node }] of drawn) {
    if (wanted.has(key)) continue;
    drawn.delete(key);
    node.remove();
  }
  let next = parent.firstChild;
  for (const [key, sketch] of wanted) {
    const old = drawn.get(key);
    const node = old?.node ?? create(sketch);
    update(node, sketch, old?.sketch ?? "");
    drawn.set(key, { node, sketch });
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** The text of the control that an event came from. @param {Event} event */
export function valueOf(event) {
  return /** @type {HTMLInputElement} */ (event.currentTarget).value;
}
