// Usage: node pages.test.js STALLSIM. Drives the pages in Chromium, and prints TAP.
'use strict';

const assert = require('assert/strict');
const { execFileSync } = require('child_process');
const fs = require('fs');
const os = require('os');
const path = require('path');
const { Browser } = require('./browser');

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'stallsim-pages-'));
const cases = [];
const test = (name, body) => cases.push({ name, body });
let browser;
let pageCount = 0;

const stallsim = (words, input) => execFileSync(process.argv[2], words, { input, encoding: 'utf8' });
const newFile = () => path.join(folder, `${pageCount++}.html`);
const sentence = () => browser.text('.sentence');
const tops = (selector) => browser.call((wanted) => [...document.querySelectorAll(wanted)]
  .map((element) => [element.textContent, parseFloat(element.style.top)]), selector);

// `scenario` is a name or an object. Returns the summary.
async function openRun(scenario, ...words) {
  const file = newFile();
  const named = typeof scenario === 'string';
  const summary = stallsim(['run', named ? scenario : '-', '--html', file, '--json', ...words],
    named ? '' : JSON.stringify(scenario));
  await browser.open(file);
  return JSON.parse(summary);
}

async function assertFigures(summary, view = '.view') {
  const shown = await browser.call((within) => [...document.querySelector(within)
    .querySelectorAll('[data-metric]')].map((b) => [b.dataset.metric, b.textContent]), view);
  assert.ok(shown.length > 0);
  for (const [metric, text] of shown) {
    const value = metric.split('.').reduce((node, key) => node[key], summary);
    assert.ok(Math.abs(Number(text.replace(/,/g, '')) - value) <= value * 5e-4, `${metric}: ${text}, not ${value}`);
  }
  const verdict = (await browser.text(`${view} .verdict`)).replace(/,/g, '');
  assert.match(verdict, new RegExp(`^${summary.stalls.count || 'No'} stall`));
}

const forever = (...steps) => [{ repeat: 'forever', do: steps }];

function pair(client, server, changes = {}, type = 'tcp') {
  return {
    duration: '2s',
    hosts: { box: { kernel: 'linux-2.4.16' } },
    connections: { c: { type, client: { process: 'a' }, server: { process: 'b' } } },
    processes: { a: { host: 'box', program: client }, b: { host: 'box', program: server } },
    ...changes,
  };
}

test('opens on the stall, with the figures of the summary', async () => {
  await assertFigures(await openRun('moskal'));
  assert.match(await sentence(), /^A stall of 39\.9\d* ms: Nagle held data/);
  const [client, server] = await browser.texts('.end');
  assert.match(client, /app waits for data from daemon.*Nagle holds 100 bytes.*CPU: idle.*8 unacknowledged100 unsent/);
  assert.match(server, /delayed ACK in 39\.9 ms/);
});

test('steps by mouse and keyboard through the sentences of the text ladder', async () => {
  await openRun('moskal');
  const ladder = stallsim(['run', 'moskal', '--ladder']).split('\n').map((line) => line.slice(49)).join(' ');
  await browser.press('Home');
  const seen = [];
  for (let i = 0; i < 40; i++) {
    seen.push(await sentence());
    await (i % 8 ? browser.press('ArrowRight') : browser.click('.forward'));
  }
  assert.ok(ladder.includes(seen.join(' ')), seen.join('\n'));
  await browser.click('.back');
  await browser.press('ArrowLeft');
  assert.equal(await sentence(), seen[38]);
  await browser.press('s');
  assert.match(await sentence(), /^A stall/);
});

test('plays, with the timer counting down, and pauses', async () => {
  await openRun('moskal');
  const before = await browser.text('.ack-timer');
  await browser.press(' ');
  while (await browser.text('.ack-timer') === before) await browser.settle();
  while ((await sentence()).startsWith('A stall')) await browser.settle();
  await browser.click('.play');
  assert.equal(await browser.text('.play'), 'Play');
  const paused = await tops('.cursor');
  await browser.settle();
  assert.deepEqual(await tops('.cursor'), paused);
});

test('is to scale when unfolded, and zooms', async () => {
  await openRun('moskal');
  await browser.click('.fold');
  const slopes = async () => {
    const [first, ...rest] = await tops('.time');
    return rest.map(([time, top]) => (top - first[1]) / (time - first[0]));
  };
  const usual = await slopes();
  assert.ok(usual.length > 3 && usual.every((slope) => Math.abs(slope / usual[0] - 1) < 0.01));
  await browser.click('.zoom-in');
  assert.ok(Math.abs((await slopes())[0] / usual[0] - 2) < 0.02);
});

test('offers other parts of a long run, and says what it left out', async () => {
  await openRun('moskal', '--set', 'duration=1000s');
  assert.match(await browser.text('.note'), /^Left out: [\d,]+ of [\d,]+ events/);
  await browser.click('.trace');
  const [[time]] = await tops('.time');
  assert.ok(time > 300e3 && time < 700e3, time);
});

test('offers the copies of a connection', async () => {
  await openRun('moskal', '--set', 'processes.*.copies=20', '--set', 'duration=1s');
  assert.match(await browser.text('.note'), /Shows 8 of 20 connections/);
  await browser.choose('.track', 7);
  assert.match(await browser.text('.track'), /rpc:7$/);
  assert.match(await sentence(), /^A stall/);
});

test('draws a loss between two hosts', async () => {
  await openRun(pair([{ write: 100 }, { read: 1 }], [{ read: 100 }, { write: 1 }], {
    duration: '10s',
    hosts: { box: { kernel: 'linux-2.4.16' }, far: { kernel: 'freebsd-4.4' } },
    links: { l: { between: ['box', 'far'], rate: '10Mbit/s', delay: '5ms', drop: { box: [3] } } },
  }), '--set', 'processes.b.host=far');
  assert.match(await sentence(), /a link or its queue dropped data/);
  assert.deepEqual(await browser.texts('.lane-heads small'), ['linux-2.4.16', 'freebsd-4.4']);
  assert.deepEqual(await browser.texts('.label.drop'), ['✕ dropped: link-loss']);
  assert.deepEqual(await browser.texts('.label.data'), ['100 bytes', '100 bytes again', '1 byte']);
});

for (const type of ['unix', 'udp']) {
  test(`draws a ${type} socket`, async () => {
    await assertFigures(await openRun(pair(forever({ write: 9 }, { read: 9 }),
      forever({ read: 9 }, { write: 9 }), { duration: '10ms' }, type)));
    assert.equal(await sentence(), 'a writes 9 bytes.');
    assert.ok((await browser.texts('.label.read.side-1')).includes('read 9'));
  });
}

test('draws a deadlock', async () => {
  await openRun(pair([{ read: 1 }], [{ read: 1 }]));
  assert.match(await sentence(), /^A deadlock/);
  assert.deepEqual(await browser.texts('.status'), ['a waits for data from b', 'b waits for data from a']);
});

test('draws a scenario without a connection', async () => {
  const alone = (program) => pair([], [], { connections: {}, processes: { a: { host: 'box', program } } });
  await assertFigures(await openRun(alone(forever({ sleep: '50ms' }, { mark: 'nap' }))));
  assert.ok((await browser.texts('.label.mark')).includes('✓ nap done'));
  await openRun(alone(forever({ compute: '1s' })));
  assert.match(await sentence(), /^Nothing happens/);
});

test('sets a capture beside its rebuild and its cure', async () => {
  const name = '<img src=x>&amp;.pcap.gz';
  const capture = path.join(folder, name);
  fs.copyFileSync(path.join(__dirname, '../evidence/captures/programs/pyhttp.pcap.gz'), capture);
  const file = newFile();
  const found = JSON.parse(stallsim(['diagnose', capture, '--html', file, '--json']));
  await browser.open(file, 1500, 900);
  assert.equal(await browser.text('h1'), `${name}, connection 0`);
  assert.deepEqual(await browser.texts('.heading'), ['Captured', 'Simulated', `Cured: ${found.fixes[0].description}`]);
  const [captured, simulated, cured] = await browser.texts('.verdict');
  assert.match(captured, new RegExp(`^${found.connections[0].stalls.count} stalls`));
  assert.match(simulated, /^\d+ stalls/);
  assert.equal(cured, 'No stalls');
  const labels = await browser.texts('.label');
  assert.ok(labels.includes('#2 SYN-ACK') && labels.includes(`#${found.stall.frames[2]} 500 bytes`));
  assert.deepEqual(await browser.call(layoutFaults), []);
});

test("keeps users' words as text", async () => {
  const words = '</script></title><!--<script>document.title=1</script><img src=x> @SCRIPT@ &amp; "';
  const file = newFile();
  stallsim(['lesson', '-', '--out', file], JSON.stringify({
    title: words,
    scenario: 'moskal',
    headlines: [{ metric: 'simulated_s', label: words }],
    switches: { s: { label: words, options: { a: { label: words }, b: {} } } },
    pages: [{ title: words, text: words, question: { text: words, choices: [words, 'b'], answer: words, explanation: words } }],
  }));
  await browser.open(file);
  await browser.click('.reveal');
  assert.equal(await browser.call(() => document.title), words);
  for (const selector of ['h1', 'h2', '#page-text', '#question-text', '#choices button', '#explanation', '.switches span']) {
    assert.equal(await browser.text(selector), words);
  }
  assert.equal(await browser.call(() => document.images.length), 0);
});

test('has a policy that refuses loads and foreign scripts', async () => {
  await openRun('moskal');
  const outcome = await browser.call(async () => {
    document.body.append(Object.assign(document.createElement('script'), { textContent: 'window.ran = 1' }));
    return [window.ran || 0, await fetch('data:,x').then(() => 'loaded', () => 'refused')];
  });
  assert.deepEqual(outcome, [0, 'refused']);
  await browser.settle();
  assert.ok(browser.errors.splice(0).length > 0);
});

// The summary of `run --json` for the options that one view's switches show.
async function summaryOfView(lesson, view) {
  const chosen = await browser.call((within) => [...document.querySelector(within)
    .querySelectorAll('.switches select')].map((select) => [select.name, select.selectedIndex]), view);
  const options = chosen.map(([name, index]) => Object.values(lesson.switches[name].options)[index]);
  const words = [lesson, ...options].flatMap(({ set }) => Object.entries(set || {}))
    .flatMap(([key, value]) => ['--set', `${key}=${JSON.stringify(value)}`]);
  const named = typeof lesson.scenario === 'string';
  return JSON.parse(stallsim(['run', named ? lesson.scenario : '-', '--json', ...words],
    named ? '' : JSON.stringify(lesson.scenario)));
}

// Text that is cut short or sticks out of the window, and labels that overlap.
function layoutFaults() {
  const visible = (selector) => [...document.querySelectorAll(selector)].filter((e) => e.offsetParent);
  const faults = visible('.label, .sentence, .stall-band, .ends, h1')
    .filter((e) => e.scrollWidth > e.clientWidth + 1 || e.scrollHeight > e.clientHeight + 2)
    .map((e) => `cut: ${e.textContent}`);
  if (document.documentElement.scrollWidth > window.innerWidth) faults.push('too wide');
  for (const sheet of visible('.sheet')) {
    const boxes = [...sheet.querySelectorAll('.label, .stall-band, .fold-mark')]
      .map((e) => [e.getBoundingClientRect(), e.textContent]).sort((a, b) => a[0].top - b[0].top);
    boxes.slice(1).forEach(([box, text], i) => {
      if (box.top < boxes[i][0].bottom - 1) faults.push(`overlap: ${text}`);
    });
  }
  return faults;
}

async function walkThrough(lesson) {
  for (const { title, question, beside } of lesson.pages) {
    assert.equal(await browser.text('h2'), title);
    if (question) {
      assert.equal((await browser.texts('.verdict')).length, beside ? 1 : 0);
      await browser.click('#choices button');
      assert.equal(await browser.text('#choices .right'), question.answer);
    }
    assert.equal((await browser.texts('.verdict')).length, beside ? 2 : 1);
    assert.deepEqual(await browser.call(layoutFaults), [], title);
    await browser.press('PageDown');
    await browser.settle();
  }
}

for (const name of stallsim(['list', 'lessons', '--names']).trim().split('\n')) {
  const lesson = JSON.parse(stallsim(['show', name]));
  const file = newFile();

  test(`${name} is true, small, and fits a projector and a phone`, async () => {
    assert.ok(lesson.pages.every((page) => page.expect.length > 0));
    stallsim(['lesson', name, '--out', file]);
    assert.ok(fs.statSync(file).size < 2e6);
    for (const size of [[1280, 720], [390, 844]]) {
      await browser.open(file, ...size);
      await walkThrough(lesson);
    }
  });

  test(`${name} shows the figures of run --json as switches are flipped`, async () => {
    await browser.open(file);
    const first = await summaryOfView(lesson, '.view');
    await browser.click('#compare');
    for (const [key, { options }] of Object.entries(lesson.switches)) {
      await browser.choose(`.view + .view [name=${key}]`, Object.keys(options).length - 1);
      await assertFigures(await summaryOfView(lesson, '.view + .view'), '.view + .view');
    }
    await assertFigures(first);
  });
}

async function main() {
  console.log(`1..${cases.length}`);
  browser = await Browser.launch();
  for (const [i, { name, body }] of cases.entries()) {
    browser.errors.length = browser.requests.length = 0;
    try {
      await body();
      assert.deepEqual(browser.errors, []);
      assert.deepEqual(browser.requests.filter((url) => !/^(file:.*\/\d+\.html$|data:)/.test(url)), []);
      console.log(`ok ${i + 1} ${name}`);
    } catch (error) {
      console.log(`not ok ${i + 1} ${name}\n${error.stack.replace(/^/gm, '# ')}`);
      process.exitCode = 1;
    }
  }
  await browser.close();
}

main().finally(() => fs.rmSync(folder, { recursive: true }));
