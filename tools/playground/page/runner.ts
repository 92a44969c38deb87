// In the worker: drives one program in short slices, and sends views no faster than the page draws them.
import { catalogue, fetchFile } from './assets.ts';
import { type Engine, Refusal } from './engine.ts';
import type { FromWorker, GuestFile, Launch, Request, Status, View, ViewOptions } from './protocol.ts';

const sliceMilliseconds = 15;
const waitMilliseconds = 15;
const millisecondsBetweenRunningViews = 120;

export class Runner {
  readonly #engine: Engine;
  readonly #post: (message: FromWorker) => void;
  // A timer would wait some milliseconds between slices.
  readonly #soon = new MessageChannel();
  #options: ViewOptions;
  #status: Status = { state: 'paused', step: 0, stepOfMain: 0 };
  #slice = 100_000;
  #isSliceDue = false;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #restingSince = 0;
  #outputShown = 0;
  #isViewStale = true;
  #isPageDrawing = false;
  #nextRunningViewAt = 0;

  constructor(engine: Engine, options: ViewOptions, post: (message: FromWorker) => void) {
    this.#engine = engine;
    this.#options = options;
    this.#post = post;
    this.#soon.port1.onmessage = () => {
      this.#isSliceDue = false;
      this.#proceed();
    };
  }

  /** Throws Refusal if the program cannot be loaded. */
  async launch(launch: Launch): Promise<void> {
    const added = launch.files.map((file) => ({ path: file.path, ...this.#add(file) }));
    const programs = added.filter((file) => file.isProgram && !/\.so(\.|$)/.test(file.path));
    const program = launch.program ?? `./${(programs[0] ?? added[0])?.path ?? ''}`;
    if (added.some((file) => file.interpreter === catalogue.libraries[0]?.path)) {
      for (const library of await Promise.all(catalogue.libraries.map(fetchFile))) this.#add(library);
    }
    const { input, rows, columns, step, memory } = launch;
    const command = [program, ...launch.arguments];
    this.#status = this.#engine.call({ verb: 'load', command, input, rows, columns }) as Status;

    for (const place of launch.breakpoints) this.#ask({ verb: 'toggleBreakpoint', place });
    if (memory) this.#ask({ verb: 'showMemory', place: memory });
    const target = step === 'end' ? Number.MAX_SAFE_INTEGER : (step ?? this.#status.stepOfMain);
    this.handle(
      target === 'running' ? { verb: 'move', motion: 'run' } : { verb: 'move', motion: 'goTo', step: target },
    );
  }

  handle(request: Request): void {
    this.#ask(request);
    this.#isViewStale = true;
    // A motion that ends soon is drawn only once.
    if (request.verb === 'move') this.#nextRunningViewAt = performance.now() + millisecondsBetweenRunningViews;
    // While the timeline is dragged, only the last of the jumps that have queued up needs to be made.
    if (request.verb === 'move' && request.motion === 'goTo') this.#scheduleSlice();
    else this.#proceed();
  }

  setOptions(options: ViewOptions): void {
    this.#options = options;
    this.#isViewStale = true;
    this.#offerView();
  }

  noteDrawn(): void {
    this.#isPageDrawing = false;
    this.#offerView();
  }

  #add({ path, contents, isLink }: GuestFile) {
    return this.#engine.call({ verb: 'addFile', path, isLink }, contents) as {
      isProgram: boolean;
      interpreter: string;
    };
  }

  #ask(request: Request | { verb: 'advance'; instructions: number; elapsed: number }): void {
    try {
      const answer =
        request.verb === 'type' ? this.#engine.call({ verb: 'type' }, request.keys) : this.#engine.call(request);
      this.#status = answer as Status;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#post({ kind: 'refusal', message: error.message });
      if (request.verb === 'advance') this.#ask({ verb: 'pause' });
    }
  }

  #proceed(): void {
    clearTimeout(this.#timer);
    if (this.#status.state === 'running' || this.#status.state === 'waiting') this.#runSlice();
    if (this.#status.state === 'running') this.#scheduleSlice();
    if (this.#status.state === 'waiting') this.#timer = setTimeout(() => this.#proceed(), waitMilliseconds);
    this.#offerView();
  }

  #scheduleSlice(): void {
    if (!this.#isSliceDue) this.#soon.port2.postMessage(null);
    this.#isSliceDue = true;
  }

  #runSlice(): void {
    const before = this.#status;
    const start = performance.now();
    const elapsed = before.state === 'waiting' ? Math.round(start - this.#restingSince) : 0;
    this.#ask({ verb: 'advance', instructions: this.#slice, elapsed });
    this.#restingSince = performance.now();
    this.#isViewStale ||= this.#status.step !== before.step || this.#status.state !== before.state;
    if (this.#status.state !== 'running') return;
    const growth = Math.min(sliceMilliseconds / (this.#restingSince - start), 2);
    this.#slice = Math.round(Math.min(Math.max(this.#slice * growth, 10_000), 50_000_000));
  }

  #offerView(): void {
    const isRunning = this.#status.state === 'running';
    const now = performance.now();
    if (this.#isPageDrawing || !(isRunning ? now >= this.#nextRunningViewAt : this.#isViewStale)) return;
    const view = this.#engine.call({ verb: 'view', outputShown: this.#outputShown, ...this.#options }) as View;
    this.#outputShown = view.output.end;
    this.#isViewStale = false;
    this.#isPageDrawing = true;
    // A view that is dear, as that of a very deep stack is, must not slow the run.
    this.#nextRunningViewAt = now + Math.max(millisecondsBetweenRunningViews, 20 * (performance.now() - now));
    this.#post({ kind: 'view', view, output: this.#engine.output() });
  }
}
