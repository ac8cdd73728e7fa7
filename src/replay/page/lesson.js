// A lesson's pages, questions and switches around one or two views.
/* exported LessonPanel */
'use strict';

/**
 * @param {HTMLElement} element
 * @param {string} text a blank line parts paragraphs, and backticks mark code
 */
function addParagraphs(element, text) {
  for (const paragraph of text.split('\n\n').filter(Boolean)) {
    const block = add(element, 'p');
    paragraph.split('`').forEach((piece, i) => add(block, i % 2 ? 'code' : 'span', '', piece));
  }
}

class LessonPanel {
  /**
   * @param {Data} data
   * @param {Lesson} lesson
   * @param {View[]} views two
   */
  constructor(data, lesson, views) {
    this.data = data;
    this.lesson = lesson;
    this.views = views;
    this.page = 0;
    this.selects = views.map((view, i) => this.addSwitches(view, i));
    this.compare = findInput(document, '#compare');
    this.compare.addEventListener('change', () => this.showSecondView(this.compare.checked));
    findElement(document, '#compare-label').hidden = lesson.switches.length === 0;
    findElement(document, '#previous').addEventListener('click', () => this.turn(-1));
    findElement(document, '#next').addEventListener('click', () => this.turn(1));
    for (const view of views) view.part('.reveal').addEventListener('click', () => this.reveal(-1));
    findElement(document, '#lesson').hidden = false;
    findElement(document, '#pager').hidden = false;
    this.showPage(0);
  }

  /**
   * @param {View} view
   * @param {number} position
   */
  addSwitches(view, position) {
    return this.lesson.switches.map(({ name, label, options }) => {
      const holder = add(view.part('.switches'), 'label');
      add(holder, 'span', '', label);
      const select = add(holder, 'select');
      select.name = name;
      fillSelect(select, options);
      select.addEventListener('change', () => this.showSetting(position));
      return select;
    });
  }

  /** @param {number} position of a view */
  showSetting(position) {
    const run = this.selects[position].reduce(
      (sum, select) => sum * select.length + select.selectedIndex, 0);
    this.views[position].showRun(this.data.runs[run]);
  }

  /** @param {boolean} shown */
  showSecondView(shown) {
    this.compare.checked = shown;
    this.views[1].root.hidden = !shown;
    this.views[1].pause();
  }

  /** @param {number} by */
  turn(by) {
    if (this.lesson.pages[this.page + by]) this.showPage(this.page + by);
  }

  /** @param {number} index */
  showPage(index) {
    const { pages } = this.lesson;
    const { title, text, settings, question } = pages[index];
    this.page = index;
    findElement(document, '#position').textContent = `${index + 1} of ${pages.length}`;
    findElement(document, '#previous').toggleAttribute('disabled', index === 0);
    findElement(document, '#next').toggleAttribute('disabled', index === pages.length - 1);
    findElement(document, '#page-title').textContent = title;
    for (const id of ['#page-text', '#choices', '#explanation']) findElement(document, id).replaceChildren();
    addParagraphs(findElement(document, '#page-text'), text);
    findElement(document, '#question').hidden = !question;
    if (question) this.ask(question);
    this.showSecondView(settings.length > 1);
    this.veil(question ? settings.length - 1 : -1);
    this.selects.forEach((selects, position) => {
      const setting = settings[position] || settings[0];
      selects.forEach((select, i) => { select.selectedIndex = setting[i]; });
      this.showSetting(position);
    });
    window.scrollTo(0, 0);
  }

  /** @param {Question} question */
  ask(question) {
    findElement(document, '#question-text').textContent = question.text;
    question.choices.forEach((choice, i) => {
      const button = add(findElement(document, '#choices'), 'button', '', choice);
      button.addEventListener('click', () => this.reveal(i));
    });
  }

  /**
   * Nothing can be switched while a question is open, since that would give the answer away.
   * @param {number} position of the view to cover, or -1
   */
  veil(position) {
    this.compare.disabled = position >= 0;
    this.views.forEach((view, i) => {
      view.part('.veil').hidden = i !== position;
      view.part('.replay').hidden = i === position;
      for (const select of this.selects[i]) select.disabled = position >= 0;
    });
  }

  /** @param {number} chosen a choice, or -1 */
  reveal(chosen) {
    const { question } = this.lesson.pages[this.page];
    if (!question) return;
    [...findElement(document, '#choices').children].forEach((button, i) => {
      button.toggleAttribute('disabled', true);
      button.classList.toggle('right', i === question.answer);
      button.classList.toggle('wrong', i === chosen && i !== question.answer);
    });
    addParagraphs(findElement(document, '#explanation'), question.explanation);
    this.veil(-1);
  }
}
