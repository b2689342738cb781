// Building the document. Strings only ever become text nodes and attribute values, never markup.

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {...Child} children
 */
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) setAttribute(made, name, value);
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

/** @param {HTMLElement} target @param {string} name @param {string} value */
function setAttribute(target, name, value) {
  // The policy forbids the style attribute, but not the style object.
  if (name === "style") target.style.cssText = value;
  else target.setAttribute(name, value);
}

/**
 * Changes only what differs, so that focus, selected text and scrolling survive a refresh.
 * @param {HTMLElement} parent
 * @param {Node[]} wanted
 */
function patch(parent, wanted) {
  wanted.forEach((fresh, index) => {
    const old = parent.childNodes[index];
    if (!old) parent.append(fresh);
    else if (old.isEqualNode(fresh)) return;
    else if (
      old instanceof HTMLElement &&
      fresh instanceof HTMLElement &&
      old.tagName === fresh.tagName
    ) {
      for (const name of old.getAttributeNames()) {
        if (!fresh.hasAttribute(name)) old.removeAttribute(name);
      }
      for (const { name, value } of fresh.attributes) setAttribute(old, name, value);
      patch(old, [...fresh.childNodes]);
    } else old.replaceWith(fresh);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild?.remove();
}

/** Fills a part of the page, or hides it. @param {string} id @param {...(Node | false)} children */
function show(id, ...children) {
  const wanted = children.filter((child) => child !== false);
  patch(byId(id), wanted);
  byId(id).hidden = wanted.length === 0;
}

/** @param {string} text */
function note(text) {
  return element("p", { class: "quiet" }, text);
}

/** @param {string} name */
function shownName(name) {
  return name === "" ? element("i", { class: "quiet" }, "(the empty name)") : name;
}

/** @param {string} name */
function nameText(name) {
  return element("span", { class: "name", title: name }, shownName(name));
}

/** @param {string} key */
function keyButton(key) {
  const attributes = { class: "name", title: key, "data-action": "key", "data-value": key };
  return element("button", attributes, shownName(key));
}

/** @param {string} action @param {string} value @param {string} label @param {boolean} pressed */
function choice(action, value, label, pressed) {
  const attributes = { "data-action": action, "data-value": value, "aria-pressed": `${pressed}` };
  return element("button", attributes, label);
}

/** @param {string} tone @param {string} text */
function badge(tone, text) {
  return element("span", { class: `badge ${tone}` }, text);
}

/** @param {number} share */
function shareBar(share) {
  if (share === 0) return "–";
  return [percent(share), element("span", { class: "bar", style: `--share: ${share * 100}%` })];
}

/**
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 * @param {(row: Row) => Record<string, string>} attributesOf
 */
function table(rows, columns, attributesOf = () => ({})) {
  const titles = columns.map(({ title, kind = "" }) => element("th", { class: kind }, title));
  const lines = rows.map((row) => {
    const cells = columns.map(({ cell, kind = "" }) =>
      element("td", { class: kind }, ...[cell(row)].flat()),
    );
    return element("tr", attributesOf(row), ...cells);
  });
  const head = element("thead", {}, element("tr", {}, ...titles));
  return element(
    "div",
    { class: "scroll" },
    element("table", {}, head, element("tbody", {}, ...lines)),
  );
}
