// Uses the playground as a student would. Screenshots go to the build's folder.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { after, afterEach, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { build, startBrowser } from './browser.js';

const lessons = `${build}/tools/playground/lessons`;
const browser = await startBrowser();
let student;

async function open(link, options) {
  student = await browser.open(link, options);
  return student.page;
}

async function openLesson(name, ...more) {
  const page = await open('');
  await student.sees('Source', 'hello.c');
  await student.opens([lessons, ...more], name);
  await student.sees('Calls and syscalls', 'main(argc=2');
  return page;
}

after(() => browser.stop());
afterEach(async (context) => {
  await student.page.screenshot({ path: `${build}/screenshots/${context.name.replace(/\W+/g, '-')}.png` });
  await student.page.close();
  assert.deepEqual(student.mishaps, []);
  const strangers = student.requests.filter(
    (request) => request.method() !== 'GET' || !request.url().startsWith(browser.site),
  );
  assert.deepEqual(strangers, []);
});

test('the first load is small, and stops at main', async () => {
  await open('');
  await student.sees('Disassembly', 'push %rbp');
  await student.sees('Source', 'hello.c:8');
  await student.sees('Terminal', 'before main');
  await student.sees('Pages', 'r-x .text');
  const paths = student.requests.map((request) => new URL(request.url()).pathname.replace(/\/$/, '/index.html'));
  assert.ok(paths.includes('/assets/engine.wasm.gzip'));
  const size = paths.reduce((sum, path) => sum + gzipSync(readFileSync(`${build}/playground${path}`)).length, 0);
  assert.ok(size < 2e6, `${size} bytes`);
});

test('every example ends as it does on the command line', async () => {
  const page = await open('');
  await student.seesState('paused');
  const names = await page.getByRole('option').evaluateAll((options) => options.map((option) => option.value));
  assert.ok(names.length > 10);
  for (const name of names.filter((each) => each !== 'shell')) {
    const { stdout, status } = spawnSync(`${build}/run`, [`${build}/programs/${name}`], {
      encoding: 'utf8',
      timeout: 60_000,
    });
    await page.goto(`${browser.site}#example=${name}&step=end`);
    await student.sees('Terminal', stdout.trim().split('\n').at(-1));
    await student.seesState(status === 139 ? 'killed by SIGSEGV' : `exited with status ${status}`);
  }
});

test('a link restores a view, and the address follows the view', async () => {
  const page = await open('#example=hello&step=120');
  await student.seesStep(120);
  const registers = await student.panel('Registers').innerText();
  await student.press('Step');
  await student.seesStep(121);
  await page.waitForURL(/step=121/);
  await student.press('Back');
  await student.seesStep(120);
  assert.equal(await student.panel('Registers').innerText(), registers);

  await page.goto(`${browser.site}#example=hello&args=%22dear+class%22&step=end&syntax=intel`);
  await student.sees('Terminal', 'Hello, dear class!');
  await student.seesState('exited with status 0');
  await student.sees('Disassembly', 'mov eax, ');
  await page.goto(`${browser.site}#example=hello&break=main+4`);
  await student.sees('Source', 'hello.c:8');
  await student.press('Run');
  await student.sees('Disassembly', 'main+4');
  await page.goto(`${browser.site}#example=nothing`);
  await page.getByText('there is no example "nothing"').waitFor();
});

test('the keyboard is enough', async () => {
  const page = await open('#example=calling_convention');
  await student.sees('Stack', 'main');
  for (const key of 'lll') await page.keyboard.press(key);
  await student.sees('Stack', 'f = 6');
  await student.sees('Calls and syscalls', 'add_eight(a=1, b=2');
  await page.keyboard.press('o');
  await student
    .panel('Registers')
    .locator('.changed', { hasText: /rax +24 +36/ })
    .waitFor();

  await student.panel('Source').locator('.body').focus();
  for (const key of ['ArrowDown', 'ArrowDown', 'Enter', 'r']) await page.keyboard.press(key);
  await student.panel('Source').locator('.next [aria-pressed=true]').waitFor();
  await student.types('');
  await page.keyboard.press('Shift+Tab');
  await page.keyboard.press('r');
  await student.seesState('exited');
  await page.keyboard.press('Shift+R');
  await student.panel('Disassembly').locator('.next [aria-pressed=true]').waitFor();
});

test('the timeline takes the terminal back too', async () => {
  const page = await open('#example=hello&step=end');
  await student.sees('Terminal', 'after main');
  const { x, y, width, height } = await page.getByRole('slider').boundingBox();
  await page.mouse.move(x + width - 5, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width / 4, y + height / 2, { steps: 30 });
  await page.mouse.up();
  await student.panel('Terminal').filter({ hasNotText: 'main' }).waitFor();
  await student.panel('Calls and syscalls').getByRole('button', { name: 'brk(NULL)' }).first().click();
  await student.panel('Disassembly').locator('.next', { hasText: 'syscall' }).waitFor();
});

test('a crash is explained, and any byte says who wrote it', async () => {
  const page = await open('', { colorScheme: 'dark' });
  await page.getByRole('combobox', { name: 'Example' }).selectOption('overflow');
  await student.sees('Source', 'overflow.c');
  await student.press('Run');
  await student.sees('Crash report', 'the return address of greet');
  await student.sees('Source', 'overflow.c:6');
  await student.press('Go to the crash');
  await student.seesState('killed by SIGSEGV');
  await student.panel('Stack').getByRole('button', { name: 'overwritten' }).click();
  await student.press('Who last wrote this?');
  await student.sees('Memory', 'Written by copy+');
  await student.panel('Memory').getByRole('button', { name: 'step' }).click();
  await student.panel('Disassembly').locator('.next', { hasText: 'mov %dl, (%rax)' }).waitFor();
});

test('the shell has pipes, files and Ctrl-C', async () => {
  const page = await open('#example=shell');
  await student.sees('Terminal', '$');
  await student.types('seq 1000 | sort -r | head -n 1 >f; echo "top $(cat f)"; ./hello_without_libc\n');
  await student.sees('Terminal', 'top 999');
  await student.sees('Terminal', 'Hello from _start');
  await student.types('echo go$((1+1)); yes >/dev/null\n');
  await student.sees('Terminal', 'go2');
  await student.seesState('running');
  await page.keyboard.press('Control+c');
  await student.seesState('waiting');
  await student.types('sleep 0.2; exit 3\n');
  await student.seesState('exited with status 3');
});

test('an endless loop leaves the page alive', async () => {
  const page = await openLesson('forever', '../../tests/playground/lessons.c');
  await student.press('Run');
  await page.waitForFunction(() => document.querySelector('[type=range]').valueAsNumber > 2e7);
  await student.press('Pause');
  await student.seesState('paused');
  await student.panel('Source').locator('.next', { hasText: 'counter++' }).waitFor();
  const step = await student.step();
  await student.press('Back');
  await student.seesStep(step - 1);
});

test('input comes from its field or from the terminal', async () => {
  const page = await openLesson('echo');
  await student.sees('Source', 'To see lessons.c, drop it here');
  await student.opens(['../../tests/playground/lessons.c']);
  await student.sees('Source', 'int main(');
  await student.press('Run');
  await student.seesState('waiting');
  await student.types('née\n');
  await student.sees('Terminal', 'got née');
  await page.getByRole('textbox', { name: 'Input', exact: true }).fill('given');
  await student.press('Apply');
  await student.seesState('paused');
  await student.press('Run');
  await student.sees('Terminal', 'got given');
});

test("a guest's text stays text", async () => {
  const page = await openLesson('markup');
  await student.press('Run');
  await student.sees('Terminal', '<b>bold</b> link');
  await page.getByRole('textbox', { name: 'Go to code' }).fill('<img src=x onerror=alert(1)>');
  await page.keyboard.press('Enter');
  await student.sees('Disassembly', '<img src=x onerror=alert(1)>');
  assert.equal(await page.locator('img, a, .screen b, .xterm-underline-5').count(), 0);
});

test("bad files that are dropped get the command line's messages", async () => {
  const page = await open('');
  await student.seesState('paused');
  const program = readFileSync(`${build}/programs/hello_without_libc`);
  const forArm = Buffer.from(program).fill(183, 18, 19);
  for (const [name, bytes] of Object.entries({ notes: 'text\n', empty: '', short: program.subarray(0, 100), forArm })) {
    writeFileSync(`${build}/${name}`, bytes);
    const { stderr } = spawnSync(`${build}/run`, [`./${name}`], { cwd: build, encoding: 'utf8', timeout: 60_000 });
    assert.match(stderr, /^rex64: /);
    await student.drops(name, bytes);
    await page.getByText(stderr.trim(), { exact: true }).waitFor();
  }
  await student.drops('a program', program);
  await student.sees('Disassembly', 'syscall');
});

test('at every size, each panel can be reached without scrolling the page', async () => {
  const page = await open('#example=heap');
  await student.seesState('paused');
  for (const [width, height, link] of [
    [390, 800, ''],
    [800, 600, ''],
    [1920, 1080, ''],
    [1280, 720, '&large=1'],
  ]) {
    await page.setViewportSize({ width, height });
    await page.goto(`${browser.site}#example=heap${link}`);
    await student.seesState('paused');
    for (const name of ['Source', 'Disassembly', 'Terminal', 'Registers', 'Stack', 'Pages', 'Memory']) {
      if (!(await student.panel(name).isVisible())) await student.press(name.toLowerCase());
      const box = await student.panel(name).boundingBox();
      assert.ok(box.x + box.width <= width && box.y + box.height <= height && box.height > 100, `${name} at ${width}`);
    }
  }
});

test('another site can embed it', async () => {
  const page = await open('licences.txt', { viewport: { width: 1024, height: 768 } });
  const link = `${browser.site.replace('127.0.0.1', 'localhost')}#example=heap&embed=1&panels=source,terminal,stack&step=end`;
  await page.setContent(`<iframe src="${link}" width="900" height="500"></iframe>`);
  const frame = page.frameLocator('iframe');
  await frame.getByText('exited with status 0').first().waitFor();
  assert.equal(await frame.getByRole('region').count(), 3);
  assert.equal(await frame.getByRole('combobox', { name: 'Example' }).count(), 0);
  student.requests = [];
});
