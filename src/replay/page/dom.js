// Small helpers. Text only ever enters the page as text, never as markup.
/* exported findElement, findInput, findSelect, add, addShape, fillSelect, formatNumber, formatTime */
'use strict';

/**
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {HTMLElement}
 */
function findElement(parent, selector) {
  return /** @type {HTMLElement} */ (parent.querySelector(selector));
}

const findInput =
  /** @type {(parent: ParentNode, selector: string) => HTMLInputElement} */ (findElement);
const findSelect =
  /** @type {(parent: ParentNode, selector: string) => HTMLSelectElement} */ (findElement);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function add(parent, tag, className = '', text = '') {
  const element = document.createElement(tag);
  element.className = className;
  element.textContent = text;
  return parent.appendChild(element);
}

/**
 * @param {Element} parent
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @returns {SVGElement}
 */
function addShape(parent, tag, attributes) {
  const shape = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, String(value));
  return parent.appendChild(shape);
}

/**
 * @param {HTMLSelectElement} select
 * @param {string[]} labels
 */
function fillSelect(select, labels) {
  select.replaceChildren(...labels.map((label) => new Option(label)));
}

/** @param {number} value */
function formatNumber(value) {
  const rounded = Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3));
  return rounded.toLocaleString('en-US', { maximumFractionDigits: 9 });
}

/** @param {number} nanoseconds */
function formatTime(nanoseconds) {
  if (nanoseconds >= 1e9) return `${formatNumber(nanoseconds / 1e9)} s`;
  if (nanoseconds >= 1e6) return `${formatNumber(nanoseconds / 1e6)} ms`;
  return `${formatNumber(nanoseconds / 1e3)} us`;
}
