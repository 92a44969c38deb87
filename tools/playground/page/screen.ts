// The terminal. It outlives its panel, so that hiding the panel loses nothing.
import { FitAddon } from '@xterm/addon-fit';
import { Terminal } from '@xterm/xterm';
import type { TerminalSize } from './protocol.ts';

const hyperlink = 8;
const fullReset = '\x1bc';

export class Screen {
  readonly element = document.createElement('div');
  onKeys: (keys: Uint8Array) => void = () => undefined;
  onResize: (size: TerminalSize) => void = () => undefined;

  readonly #terminal = new Terminal({ scrollback: 5000, cursorInactiveStyle: 'outline', minimumContrastRatio: 4.5 });
  readonly #fitter = new FitAddon();
  #replaysPending = 0;

  constructor() {
    const terminal = this.#terminal;
    this.element.className = 'screen';
    terminal.loadAddon(this.#fitter);
    terminal.parser.registerOscHandler(hyperlink, () => true);
    // These two are the page's: the way out for the keyboard, and run or pause.
    terminal.attachCustomKeyEventHandler((event) => !(event.key === 'Tab' && event.shiftKey) && event.key !== 'F8');
    terminal.onData((keys) => {
      // Old output may ask where the cursor is, and the answer would be typed into the present.
      if (this.#replaysPending === 0 || !keys.startsWith('\x1b')) this.onKeys(new TextEncoder().encode(keys));
    });
    terminal.onResize(() => this.onResize(this.size));
    new ResizeObserver(() => this.fit()).observe(this.element);
  }

  get size(): TerminalSize {
    return { rows: this.#terminal.rows, columns: this.#terminal.cols };
  }

  /** Takes on the size, font and colours of the place where the element is. */
  fit(): void {
    if (this.element.clientHeight === 0) return;
    const { color, backgroundColor: background, fontFamily, fontSize } = getComputedStyle(this.element);
    const theme = { background, foreground: color, cursor: color, selectionBackground: '#7c9cff66' };
    this.#terminal.options = { fontFamily, fontSize: parseFloat(fontSize), theme };
    if (!this.#terminal.element) this.#terminal.open(this.element);
    this.#fitter.fit();
  }

  focus(): void {
    this.#terminal.focus();
  }

  clear(): void {
    this.#terminal.write(fullReset);
  }

  async write(bytes: Uint8Array, isReplay: boolean): Promise<void> {
    if (bytes.length === 0) return;
    this.#replaysPending += Number(isReplay);
    await new Promise<void>((resolve) => this.#terminal.write(bytes, resolve));
    this.#replaysPending -= Number(isReplay);
  }
}
