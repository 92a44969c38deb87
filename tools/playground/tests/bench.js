// Times the page beside the same build under Node: node tests/bench.js [WORKLOAD...]
// It needs `scripts/cross wasm --build-only` and `scripts/build release workloads`.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { quote, split } from 'shlex';
import { build, startBrowser } from './browser.js';

const folder = '../../build/release/bench/workloads';
const chosen = process.argv.slice(2);
const workloads = readFileSync(`${folder}/workloads.tsv`, 'utf8')
  .split('\n')
  .map((line) => line.split('\t'))
  .filter(([group, name]) => (chosen.length > 0 ? chosen.includes(name) : group === 'core'));

/** Without Node's own start. */
function secondsUnderNode(script) {
  const words = ['--stats', './busybox', 'sh', '-c', script];
  const { stderr } = spawnSync(`${build}/run`, words, { cwd: folder, encoding: 'utf8', timeout: 600_000 });
  return Number(stderr.match(/^seconds: +(\S+)/m)[1]);
}

/** From Run to the end. */
async function secondsInPage(student, script) {
  const files = ['busybox', ...split(script)].map((word) => `${folder}/${word.replace(/^if=/, '')}`);
  await student.opens([...new Set(files.map((path) => resolve(path)).filter((path) => existsSync(path)))]);
  await student.seesState('paused');
  await student.page.getByRole('textbox', { name: 'Arguments' }).fill(`sh -c ${quote(script)}`);
  await student.page.keyboard.press('Enter');
  return student.page.evaluate(async () => {
    const state = async (pattern) => {
      while (!pattern.test(document.querySelector('output').value)) await new Promise((go) => setTimeout(go, 5));
    };
    await state(/paused/);
    const start = performance.now();
    dispatchEvent(new KeyboardEvent('keydown', { key: 'r' }));
    await state(/exited|killed|limit/);
    if (!document.querySelector('output').value.endsWith('status 0')) throw new Error('the workload failed');
    return (performance.now() - start) / 1000;
  });
}

/** From each key to the page's new layout: the median and the 95th percentile, in milliseconds. */
async function timeSteps(student, key) {
  const times = await student.page.evaluate(async (pressed) => {
    const all = [];
    while (all.length < 200) {
      await new Promise((go) => setTimeout(go, 30));
      const changed = new Promise((go) => {
        const observer = new MutationObserver(() => go(observer.disconnect()));
        observer.observe(document.body, { subtree: true, attributes: true, characterData: true });
      });
      const start = performance.now();
      dispatchEvent(new KeyboardEvent('keydown', { key: pressed }));
      await changed;
      document.body.getBoundingClientRect();
      all.push(performance.now() - start);
    }
    return all.sort((a, b) => a - b);
  }, key);
  return `${times[100].toFixed(1)} (${times[190].toFixed(1)}) ms`;
}

const browser = await startBrowser();
try {
  const student = await browser.open('#example=hello');
  await student.seesState('paused');
  console.log(`hello: step ${await timeSteps(student, 's')}, back ${await timeSteps(student, 'b')}`);
  let logSum = 0;
  for (const [, name, command] of workloads) {
    const script = `${command} >/dev/null`;
    const node = secondsUnderNode(script);
    const page = await secondsInPage(student, script);
    logSum += Math.log(page / node);
    console.log(`${name}: Node ${node.toFixed(2)} s, page ${page.toFixed(2)} s, ratio ${(page / node).toFixed(2)}`);
  }
  console.log(`geometric mean: ${Math.exp(logSum / workloads.length).toFixed(2)}`);
  const middle = Math.round((await student.step()) / 2);
  await student.page.getByRole('slider').fill(String(middle));
  await student.seesStep(middle);
  await student.seesState('paused');
  await student.page.getByRole('slider').blur();
  console.log(`halfway through the last: step ${await timeSteps(student, 's')}, back ${await timeSteps(student, 'b')}`);
} finally {
  await browser.stop();
}
