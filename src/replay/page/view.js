// One replay with its controls.
/* exported View */
'use strict';

const STEP_MS = 1400;
const STALL_MS = 4000;
const ZOOM_STEP = 2;
const ZOOM_LIMIT = 2 ** 24;

class View {
  /**
   * @param {HTMLElement} parent
   * @param {Data} data
   */
  constructor(parent, data) {
    const template = /** @type {HTMLTemplateElement} */ (findElement(document, '#view'));
    parent.append(template.content.cloneNode(true));
    this.root = /** @type {HTMLElement} */ (parent.lastElementChild);
    this.data = data;
    this.run = data.runs[0];
    this.track = this.run.tracks[0];
    this.start = 0;
    /** @type {LadderEvent[]} */
    this.events = [];
    /** @type {?Ladder} */
    this.ladder = null;
    this.index = 0;
    this.share = 0;
    this.zoom = 1;
    this.frame = 0; // the pending animation frame, while playing
    this.listen();
    new ResizeObserver(() => this.drawLadder()).observe(this.part('.diagram'));
  }

  /** @param {string} selector */
  part(selector) {
    return findElement(this.root, selector);
  }

  listen() {
    /** @type {Record<string, (event: MouseEvent) => void>} */
    const clicks = {
      '.back': () => this.goTo(this.index - 1),
      '.forward': () => this.goTo(this.index + 1),
      '.play': () => (this.frame ? this.pause() : this.play()),
      '.to-stall': () => this.goToStall(),
      '.zoom-in': () => this.zoomBy(ZOOM_STEP),
      '.zoom-out': () => this.zoomBy(1 / ZOOM_STEP),
      '.fold': () => this.zoomBy(1 / this.zoom),
      '.ladder': (event) => this.ladder && this.goTo(this.ladder.eventAt(event.clientY)),
      '.trace': (event) => this.showNearestClip(event.clientX),
    };
    for (const [selector, action] of Object.entries(clicks)) {
      this.part(selector).addEventListener('click', action);
    }
    const tracks = findSelect(this.root, '.track');
    tracks.addEventListener('change', () => this.showTrack(tracks.selectedIndex));
    const clips = findSelect(this.root, '.clip');
    clips.addEventListener('change', () => this.showClip(clips.selectedIndex));
  }

  /** @param {Run} run */
  showRun(run) {
    this.run = run;
    this.part('.heading').textContent = run.heading || 'Replay';
    this.part('.heading').title = run.heading || '';
    this.part('.heading').hidden = !run.heading;
    this.part('.overview').hidden = Boolean(run.seen);
    const headlines = this.part('.headlines');
    headlines.replaceChildren();
    add(headlines, 'strong', run.stalled ? 'verdict stalled' : 'verdict', run.verdict);
    for (const { metric, value, label } of run.headlines) {
      const headline = add(headlines, 'span');
      add(headline, 'b', '', value).dataset.metric = metric;
      headline.append(` ${label}`);
    }
    const tracks = findSelect(this.root, '.track');
    fillSelect(tracks, run.tracks.map((track) => track.name));
    tracks.hidden = run.tracks.length < 2;
    const stalls = run.tracks.map((track) => track.stall);
    this.showTrack(stalls.findIndex((stall) => stall >= 0.9 * Math.max(...stalls)));
  }

  /** @param {number} index */
  showTrack(index) {
    const { tracks, trackCount } = this.run;
    this.track = tracks[index];
    const { ends, clips, opening, kept, total } = this.track;
    findSelect(this.root, '.track').selectedIndex = index;
    fillSelect(findSelect(this.root, '.clip'), clips.map((clip) => clip.name));
    drawLaneHeads(this.part('.lane-heads'), ends);
    const events = kept < total
      ? `Left out: ${formatNumber(total - kept)} of ${formatNumber(total)} events.`
      : 'No event is left out.';
    const others = trackCount > tracks.length
      ? ` Shows ${tracks.length} of ${formatNumber(trackCount)} connections.` : '';
    this.part('.note').textContent = events + others;
    this.showClip(opening[0], opening[1]);
  }

  /** @param {number} clientX */
  showNearestClip(clientX) {
    const box = this.part('.trace').getBoundingClientRect();
    const time = (clientX - box.left) / box.width * this.run.end;
    const distances = this.track.clips.map((clip) => Math.abs(clip.start - time));
    this.showClip(distances.indexOf(Math.min(...distances)));
  }

  /**
   * @param {number} index
   * @param {number} [moment] by default its longest stall, or else its first event
   */
  showClip(index, moment) {
    this.pause();
    const clip = this.track.clips[index];
    findSelect(this.root, '.clip').selectedIndex = index;
    this.start = clip.start;
    this.events = eventsOf(this.data, clip);
    const stalls = this.events.map(({ from, until }) => (from === undefined ? 0 : (until || 0) - from));
    const longest = Math.max(0, ...stalls);
    this.index = moment === undefined ? stalls.indexOf(longest) : moment;
    this.share = 0;
    this.part('.to-stall').toggleAttribute('disabled', longest === 0);
    drawTrace(this.part('.trace'), this.track, this.run.end, index);
    this.drawLadder();
  }

  drawLadder() {
    this.ladder = null;
    if (this.events.length === 0) {
      this.part('.ladder').replaceChildren();
      this.part('.ends').replaceChildren();
      this.part('.sentence').textContent = 'Nothing happens here before the run ends.';
      return;
    }
    const scale = new Scale(this.events, findInput(this.root, '.fold').checked, this.zoom);
    this.ladder = new Ladder(this.part('.ladder'), this.events, this.start, scale);
    this.drawMoment(true);
  }

  drawMoment(centre = false) {
    if (!this.ladder) return;
    const event = this.events[this.index];
    const now = event.at + this.share * (this.ladder.scale.times[this.index + 1] - event.at);
    const sentence = this.part('.sentence');
    // A screen reader would repeat it on every frame.
    if (sentence.textContent !== event.sentence) sentence.textContent = event.sentence;
    sentence.classList.toggle('stalled', event.shape === 'stall');
    drawEnds(this.part('.ends'), this.track.ends, event.ends, now);
    this.ladder.point(this.index, this.share, centre);
  }

  /** @param {number} index */
  goTo(index, centre = false) {
    this.pause();
    this.index = Math.max(0, Math.min(this.events.length - 1, index));
    this.share = 0;
    this.drawMoment(centre);
  }

  goToStall() {
    const stalls = this.events.flatMap((event, i) => (event.shape === 'stall' ? [i] : []));
    if (stalls.length > 0) this.goTo(stalls.find((i) => i > this.index) || stalls[0], true);
  }

  /** @param {number} factor */
  zoomBy(factor) {
    this.zoom = Math.max(1 / 64, Math.min(ZOOM_LIMIT, this.zoom * factor));
    this.drawLadder();
  }

  play() {
    if (!this.ladder) return;
    if (this.index === this.events.length - 1) this.goTo(0);
    this.part('.play').textContent = 'Pause';
    let before = performance.now();
    const tick = () => {
      const now = performance.now();
      const length = this.events[this.index].shape === 'stall' ? STALL_MS : STEP_MS;
      this.share += (now - before) / length;
      before = now;
      this.frame = requestAnimationFrame(tick);
      if (this.share >= 1 && this.index + 1 === this.events.length) {
        this.goTo(this.index);
      } else if (this.share >= 1) {
        this.index++;
        this.share = 0;
      }
      this.drawMoment();
    };
    this.frame = requestAnimationFrame(tick);
  }

  pause() {
    cancelAnimationFrame(this.frame);
    this.frame = 0;
    this.part('.play').textContent = 'Play';
  }
}
