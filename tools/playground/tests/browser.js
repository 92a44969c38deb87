// Serves the built site and opens it in headless Chromium. REX64_BUILD names the wasm build's folder.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { chromium } from 'playwright-core';

export const build = resolve(process.env.REX64_BUILD ?? '../../build/wasm');

export async function startBrowser() {
  const server = spawn(process.execPath, ['site/serve.ts', `${build}/playground`, '0']);
  const [greeting] = await once(server.stdout, 'data');
  const site = String(greeting).match(/http\S+/)[0];
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: ['--disable-gpu', '--disable-quic'],
  });

  async function open(link, options = {}) {
    const page = await browser.newPage({ viewport: { width: 1366, height: 680 }, ...options });
    page.setDefaultTimeout(60_000);
    const student = new Student(page);
    await page.goto(site + link);
    return student;
  }

  async function stop() {
    await browser.close();
    server.kill();
  }
  return { site, open, stop };
}

/** Uses the page by what it shows. */
class Student {
  mishaps = [];
  requests = [];

  constructor(page) {
    this.page = page;
    page.on('pageerror', (error) => this.mishaps.push(error.message));
    page.on('dialog', (dialog) => this.mishaps.push(dialog.message()));
    page.on('console', (message) => message.type() === 'error' && this.mishaps.push(message.text()));
    page.context().on('request', (request) => this.requests.push(request));
  }

  panel(name) {
    return this.page.getByRole('region', { name, exact: true });
  }

  sees(panel, text) {
    return this.panel(panel).filter({ hasText: text }).waitFor();
  }

  seesState(text) {
    return this.page.getByRole('status', { name: 'State' }).filter({ hasText: text }).waitFor();
  }

  seesStep(step) {
    return this.page.waitForFunction(
      (text) => document.querySelector('[aria-label=Step][type=text]')?.value === text,
      step.toLocaleString('en'),
    );
  }

  async step() {
    return Number((await this.page.getByRole('textbox', { name: 'Step' }).inputValue()).replaceAll(',', ''));
  }

  press(name) {
    return this.page.getByRole('button', { name, exact: true }).click();
  }

  async opens(files, args) {
    await this.page.locator('input[type=file]').setInputFiles(files);
    if (!args) return;
    await this.page.getByRole('textbox', { name: 'Arguments' }).fill(args);
    await this.page.keyboard.press('Enter');
  }

  drops(name, bytes) {
    const drop = ([fileName, numbers]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(numbers)], fileName));
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
    };
    return this.page.evaluate(drop, [name, [...Buffer.from(bytes)]]);
  }

  async types(keys) {
    await this.panel('Terminal').locator('.screen').click();
    await this.page.keyboard.type(keys);
  }
}
