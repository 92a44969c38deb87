// The explained report of a crash. It takes the place of the calls.
import type { Store } from '../store.ts';
import { Panel, StepLink } from './panel.tsx';

export function CrashPanel({ store }: { store: Store }) {
  const { view } = store;
  const crash = view?.ending?.crash;
  const close = (
    <button class="quiet" aria-label="Close the report" onClick={() => store.update({ showsReport: false })}>
      ✕
    </button>
  );
  const ways = (
    <div class="ways">
      {crash && crash.cause < view.lastStep && (
        <button onClick={() => store.send({ verb: 'goToCause' })}>Go to the cause</button>
      )}
      <button onClick={() => store.goTo(view?.lastStep ?? 0)}>Go to the crash</button>
    </div>
  );
  return (
    <Panel store={store} name="calls" title="Crash report" tools={close} footer={ways}>
      <div class="report" role="alert">
        <p class="verdict">{view?.ending?.message}</p>
        {crash?.findings.map(({ step, isInstruction, text }) => (
          <p class={isInstruction ? 'instruction' : 'finding'}>
            {isInstruction && <StepLink store={store} step={step} />} {text}
          </p>
        ))}
        <pre>{crash?.details.join('\n')}</pre>
      </div>
    </Panel>
  );
}
