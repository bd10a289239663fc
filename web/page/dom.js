/**
 * Returns an element that the page is known to have.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} within
 * @returns {T}
 */
export function find(selector, type, within = document) {
  const element = within.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`no ${type.name} matches ${selector}`);
  return element;
}

/**
 * Sets an element's text, unless it is unchanged: a rewrite would undo a selection and wake a screen reader.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Sets an element's text, and the tone that colours it.
 * @param {HTMLElement} element
 * @param {string} text
 * @param {string} tone good, warn, bad or empty
 */
export function setReading(element, text, tone = "") {
  setText(element, text);
  element.dataset.tone = tone;
}

/** @param {HTMLButtonElement} button */
export function isPressed(button) {
  return button.getAttribute("aria-pressed") === "true";
}

/**
 * @param {HTMLButtonElement} button
 * @param {boolean} pressed
 */
export function setPressed(button, pressed) {
  button.setAttribute("aria-pressed", String(pressed));
}

/**
 * Returns a copy of a template's element.
 * @param {string} selector
 */
export function stamp(selector) {
  return find("*", HTMLElement, document.importNode(find(selector, HTMLTemplateElement).content, true));
}

/**
 * Returns a new element that holds some text.
 * @param {string} tag
 * @param {string} text
 * @param {Record<string, string>} style
 */
export function make(tag, text = "", style = {}) {
  const element = document.createElement(tag);
  element.textContent = text;
  for (const [property, value] of Object.entries(style)) element.style.setProperty(property, value);
  return element;
}
