// The instructions around rip, with their breakpoints.
import { classes, digits } from '../format.ts';
import type { Disassembly } from '../protocol.ts';
import type { Store } from '../store.ts';
import { Panel, PlaceField } from './panel.tsx';

// The rest are the same all over a file.
const addressDigits = 6;

function Rows({ store, code }: { store: Store; code: Disassembly }) {
  return code.rows.map(({ address, bytes, text, target, line, hasBreakpoint }, index) => {
    const [mnemonic, ...operands] = text.split(' ');
    const startsLine = line !== 0 && line !== code.rows[index - 1]?.line;
    const role = address === code.next ? 'next' : address === code.focus && 'focus';
    return (
      <div key={address} class={classes('row', role, address === code.focus && 'anchor', startsLine && 'starts-line')}>
        <button
          class="gutter"
          tabIndex={-1}
          aria-label={`Breakpoint at ${address}`}
          title={address}
          aria-pressed={hasBreakpoint}
          onClick={() => store.send({ verb: 'toggleBreakpoint', place: address })}
        >
          {digits(address).slice(-addressDigits)}
        </button>
        <span class="bytes">{bytes}</span>
        <span class="mnemonic">{mnemonic} </span>
        <span
          class={classes('text', target && 'link')}
          title={`${text}  [${bytes}]`}
          onClick={() => target && store.send({ verb: 'showCode', place: target })}
        >
          {operands.join(' ')}
        </span>
        {startsLine && <span class="line">line {line}</span>}
      </div>
    );
  });
}

export function DisassemblyPanel({ store }: { store: Store }) {
  const code = store.view?.thread?.disassembly;
  const show = (place: string) => store.send({ verb: 'showCode', place });
  const tools = code && (
    <>
      <span class="subject">{code.place}</span>
      {code.focus !== code.next && (
        <button class="link" onClick={() => show('rip')}>
          to rip
        </button>
      )}
      <PlaceField label="Go to code" go={show} />
    </>
  );
  return (
    <Panel store={store} name="disassembly" title="Disassembly" tools={tools} anchor={code?.focus}>
      {code && <Rows store={store} code={code} />}
      {code?.rows.length === 0 && <p class="empty">Nothing is mapped at {code.focus}.</p>}
    </Panel>
  );
}
