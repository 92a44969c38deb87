// The worker's entry point. Each run has a worker of its own.
import { Engine } from './engine.ts';
import type { FromWorker, ToWorker } from './protocol.ts';
import { Runner } from './runner.ts';

function post(message: FromWorker): void {
  postMessage(message);
}

async function launch(message: Extract<ToWorker, { kind: 'launch' }>): Promise<Runner> {
  const started = new Runner(await Engine.start(message.engine), message.options, post);
  await started.launch(message.launch);
  return started;
}

let runner: Promise<Runner> | undefined;

async function receive(message: ToWorker): Promise<void> {
  if (message.kind === 'launch') runner = launch(message);
  const ready = await runner;
  if (message.kind === 'request') ready?.handle(message.request);
  if (message.kind === 'options') ready?.setOptions(message.options);
  if (message.kind === 'drawn') ready?.noteDrawn();
}

onmessage = ({ data }: MessageEvent<ToWorker>) => {
  receive(data).catch((error: unknown) => {
    post({ kind: 'failure', message: error instanceof Error ? error.message : String(error) });
  });
};
