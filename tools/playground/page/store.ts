// The page's state, and all that changes it. The components only draw this.
import { split } from 'shlex';
import { catalogue, compileEngine, fetchFile } from './assets.ts';
import type { Example } from './catalogue.ts';
import { currentLayout } from './layout.ts';
import { type Look, type PanelName, readLink, type Scene, writeLink } from './link.ts';
import type { FromWorker, GuestFile, Launch, Motion, Request, ToWorker, View, ViewOptions } from './protocol.ts';
import { Screen } from './screen.ts';
import { fileName, SourceFiles } from './source-files.ts';

// As engine/recording.hpp has it. Checking here saves reading a huge file.
const largestUpload = 128 * 2 ** 20;
// Browsers limit how often the address may change.
const linkDelayMilliseconds = 200;

export class Store {
  readonly screen = new Screen();
  scene: Scene;
  look: Look;
  /** The user's own, in place of the example. */
  uploads: File[] = [];
  sources = new SourceFiles([]);
  view: View | undefined;
  /** Why there is no view. */
  failure = '';
  /** Why the latest request was turned down. */
  notice = '';
  layout = currentLayout();
  enlarged: PanelName | undefined;
  /** Of panels that share a place, the first in this list is in front. */
  recentPanels: PanelName[] = [];
  showsReport = true;
  isSearching = false;

  readonly #redraw: () => void;
  readonly #engine = compileEngine();
  #worker: Worker | undefined;
  #launches = 0;
  /** No link can restore what follows the first key. */
  #stepOfFirstKey = Infinity;
  #linkTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(redraw: () => void) {
    this.#redraw = redraw;
    ({ scene: this.scene, look: this.look } = readLink(location.hash));
    this.screen.onKeys = (keys) => {
      if (this.view) this.#stepOfFirstKey = Math.min(this.#stepOfFirstKey, this.view.lastStep);
      this.send({ verb: 'type', keys });
    };
    this.screen.onResize = (size) => this.#post({ kind: 'request', request: { verb: 'resize', ...size } });
  }

  followLink(): void {
    const { scene, look, complaint } = readLink(location.hash);
    this.look = look;
    this.#start(scene, [], complaint);
  }

  openExample(example: string): void {
    const args = catalogue.examples.find(({ name }) => name === example)?.suggestedArguments ?? '';
    this.#start({ ...readLink('').scene, example, args }, []);
  }

  openFiles(files: File[]): void {
    const [first] = files;
    if (!first) return;
    const isOwn = this.uploads.length > 0;
    if (isOwn && files.length === 1 && first.name === fileName(this.view?.thread?.source?.path ?? '')) {
      // It is the source that the running program lacks.
      this.uploads = [...this.uploads.filter(({ name }) => name !== first.name), first];
      this.restart({ step: this.view?.step });
    } else {
      // Arguments and input stay for another upload, since that is often the same program rebuilt.
      const { args, input } = isOwn ? this.scene : readLink('').scene;
      this.#start({ ...readLink('').scene, args, input }, files);
    }
  }

  restart(changes: Partial<Scene> = {}): void {
    const breakpoints = this.view?.breakpoints ?? [];
    this.#start({ ...this.scene, step: undefined, memory: undefined, breakpoints, ...changes }, this.uploads);
  }

  send(request: Request): void {
    this.notice = '';
    this.isSearching = request.verb === 'findWriter';
    this.#post({ kind: 'request', request });
    if (request.verb === 'showMemory' || request.verb === 'findWriter') this.bringForward('memory');
    if (request.verb === 'showCode') this.bringForward('disassembly');
  }

  move(motion: Motion): void {
    this.send({ verb: 'move', motion });
  }

  goTo(step: number): void {
    this.send({ verb: 'move', motion: 'goTo', step });
  }

  get isMoving(): boolean {
    return this.view?.state === 'running' || this.view?.state === 'waiting';
  }

  get isInteractive(): boolean {
    return this.#example?.isInteractive ?? false;
  }

  runOrPause(): void {
    if (this.isMoving) this.send({ verb: 'pause' });
    else this.move('run');
  }

  bringForward(name: PanelName): void {
    this.recentPanels = [name, ...this.recentPanels.filter((other) => other !== name)];
    this.#redraw();
  }

  changeLook(changes: Partial<Look>): void {
    this.look = { ...this.look, ...changes };
    this.#post({ kind: 'options', options: this.#viewOptions });
    this.update({});
  }

  update(changes: Partial<Pick<Store, 'enlarged' | 'showsReport' | 'notice'>>): void {
    Object.assign(this, changes);
    const root = document.documentElement;
    root.style.colorScheme = this.look.theme ?? '';
    root.classList.toggle('large', this.look.isLarge);
    this.layout = currentLayout(this.isInteractive);
    this.#redraw();
    this.screen.fit();
    this.#scheduleLink();
  }

  /** The address that restores this view. */
  get link(): string {
    const { view } = this;
    let scene = this.scene;
    if (view) {
      const step = view.state === 'ended' ? 'end' : view.step;
      const canRestore = !this.isMoving && view.step <= this.#stepOfFirstKey;
      const memory = view.thread?.selection?.address;
      scene = { ...scene, step: canRestore ? step : undefined, breakpoints: view.breakpoints, memory };
    }
    return new URL(writeLink(this.uploads.length > 0 ? undefined : scene, this.look), location.href).href;
  }

  get #example(): Example | undefined {
    return this.uploads.length > 0 ? undefined : catalogue.examples.find(({ name }) => name === this.scene.example);
  }

  get #viewOptions(): ViewOptions {
    return { syntax: this.look.syntax, showsLibraries: this.look.showsLibraries };
  }

  #post(message: ToWorker): void {
    this.#worker?.postMessage(message);
  }

  #scheduleLink(): void {
    clearTimeout(this.#linkTimer);
    const from = location.hash;
    this.#linkTimer = setTimeout(() => {
      if (location.hash === from) history.replaceState(null, '', this.link);
    }, linkDelayMilliseconds);
  }

  #start(scene: Scene, uploads: File[], notice = ''): void {
    this.#stop('');
    Object.assign(this, { scene, uploads, enlarged: undefined, recentPanels: scene.memory ? ['memory'] : [] });
    this.#stepOfFirstKey = Infinity;
    this.screen.clear();
    this.update({ notice, showsReport: true });
    const launch = ++this.#launches;
    Promise.all([this.#engine, this.#prepare()]).then(
      ([engine, prepared]) => {
        if (launch === this.#launches) this.#launch(engine, prepared);
      },
      (error: unknown) => {
        if (launch === this.#launches) this.#stop(error instanceof Error ? error.message : String(error));
      },
    );
  }

  #stop(failure: string): void {
    this.#worker?.terminate();
    this.#worker = this.view = undefined;
    this.isSearching = false;
    this.failure = failure;
    this.#redraw();
  }

  async #prepare(): Promise<Launch> {
    const { example: name, args, input, step, breakpoints, memory } = this.scene;
    const example = this.#example;
    if (!example && this.uploads.length === 0) throw new Error(`there is no example "${name}": pick one from the list`);
    return {
      arguments: splitArguments(args),
      files: await (example ? Promise.all(example.files.map(fetchFile)) : readUploads(this.uploads)),
      program: example?.program,
      // As at a terminal, the last line ends too.
      input: input ? input.replace(/\r\n/g, '\n').replace(/\n?$/, '\n') : undefined,
      step: step ?? (example?.isInteractive ? 'running' : undefined),
      breakpoints,
      memory,
      ...this.screen.size,
    };
  }

  #launch(engine: WebAssembly.Module, launch: Launch): void {
    this.sources = new SourceFiles(launch.files);
    const worker = new Worker(new URL('worker.js', import.meta.url), { type: 'module' });
    this.#worker = worker;
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => void this.#receive(worker, data);
    worker.onerror = (event) => this.#stop(`the emulator has failed: ${event.message || 'its worker did not load'}`);
    this.#post({ kind: 'launch', engine, launch, options: this.#viewOptions });
    if (launch.step === 'running' && !this.look.isEmbedded) this.screen.focus();
  }

  async #receive(worker: Worker, message: FromWorker): Promise<void> {
    if (worker !== this.#worker) return;
    this.isSearching = false;
    if (message.kind === 'failure') this.#stop(message.message);
    if (message.kind === 'refusal') this.update({ notice: message.message });
    if (message.kind !== 'view') return;

    const { view, output } = message;
    const isNewCrash = view.ending?.crash && !this.view?.ending?.crash;
    this.view = view;
    if (isNewCrash) this.bringForward('calls');
    else this.#redraw();
    this.#scheduleLink();
    if (view.output.startsAfresh) this.screen.clear();
    await this.screen.write(output, view.output.startsAfresh || !this.isMoving);
    worker.postMessage({ kind: 'drawn' } satisfies ToWorker);
  }
}

function splitArguments(text: string): string[] {
  try {
    return split(text);
  } catch {
    throw new Error('the arguments end inside a quotation, or with a backslash');
  }
}

function readUploads(files: File[]): Promise<GuestFile[]> {
  if (files.reduce((size, file) => size + file.size, 0) > largestUpload) {
    throw new Error(`the files are larger than ${largestUpload / 2 ** 20} MiB`);
  }
  const read = async (file: File) => {
    const contents = await file.arrayBuffer().catch(() => {
      throw new Error(`${file.name}: cannot be read: it is a folder, or has changed since it was opened`);
    });
    return { path: file.name, contents: new Uint8Array(contents) };
  };
  return Promise.all(files.map(read));
}
