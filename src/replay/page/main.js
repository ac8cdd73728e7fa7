// Builds the page, and passes keys to the view that was last used.
'use strict';

/**
 * @param {View} view
 * @param {?LessonPanel} panel
 * @returns {Map<string, () => void>}
 */
function keyActions(view, panel) {
  const press = (/** @type {string} */ selector) => () => view.part(selector).click();
  /** @type {[string, () => void][]} */
  const replay = [
    ['ArrowLeft', press('.back')], ['ArrowRight', press('.forward')], [' ', press('.play')],
    ['s', press('.to-stall')], ['f', press('.fold')],
    ['+', press('.zoom-in')], ['=', press('.zoom-in')], ['-', press('.zoom-out')],
    ['Home', () => view.goTo(0)], ['End', () => view.goTo(Infinity)],
  ];
  const actions = new Map(view.part('.replay').hidden ? [] : replay);
  if (panel) actions.set('PageUp', () => panel.turn(-1)).set('PageDown', () => panel.turn(1));
  return actions;
}

/** @param {KeyboardEvent} event */
function belongsToBrowser(event) {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return true;
  if (target instanceof HTMLSelectElement) return !['ArrowLeft', 'ArrowRight', 'PageUp', 'PageDown'].includes(key);
  return key === ' ' && (target instanceof HTMLButtonElement || target instanceof HTMLInputElement);
}

function main() {
  const data = loadData();
  findElement(document, '#title').textContent = data.title;
  const holder = findElement(document, '#views');
  const views = Array.from({ length: data.lesson ? 2 : data.runs.length }, () => new View(holder, data));
  const panel = data.lesson ? new LessonPanel(data, data.lesson, views) : null;
  if (!panel) views.forEach((view, i) => view.showRun(data.runs[i]));

  let active = views[0];
  for (const view of views) {
    for (const type of ['pointerdown', 'focusin']) {
      view.root.addEventListener(type, () => { active = view; });
    }
  }
  document.addEventListener('keydown', (event) => {
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const action = keyActions(active.root.hidden ? views[0] : active, panel).get(key);
    if (!action || belongsToBrowser(event)) return;
    event.preventDefault();
    action();
  });
}

document.addEventListener('DOMContentLoaded', main);
