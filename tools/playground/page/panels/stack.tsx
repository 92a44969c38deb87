// The stack, frame by frame.
import { classes, count, digits } from '../format.ts';
import type { StackFrame, StackWord } from '../protocol.ts';
import type { Store } from '../store.ts';
import { Panel } from './panel.tsx';

// The rest are the same all over a stack.
const addressDigits = 4;

function Word({ store, word }: { store: Store; word: StackWord }) {
  const { address, value, role, label, hint, mark, pointers } = word;
  const isChosen = address === store.view?.thread?.selection?.address;
  return (
    <button
      class={classes('row', role, mark === 'w' && 'changed', mark === 'r' && 'read', isChosen && 'chosen')}
      tabIndex={-1}
      title={`${address}: ${value} ${label} ${hint}`}
      onClick={() => store.send({ verb: 'showMemory', place: address, size: 8 })}
    >
      <span class="address">{address.slice(-addressDigits)}</span> <span class="value">{digits(value)}</span>{' '}
      <span class="text">
        <span class="label">{label}</span> <span class="hint">{hint}</span>
      </span>
      {pointers.map((name) => (
        <span key={name} class="pointer">
          {name}
        </span>
      ))}
    </button>
  );
}

function Frame({ store, frame }: { store: Store; frame: StackFrame }) {
  return (
    <div class="frame">
      <button
        class={classes('row heading', frame.depth === 0 && 'anchor')}
        tabIndex={-1}
        onClick={() => store.send({ verb: 'showCode', place: frame.address })}
      >
        <span class="text">
          <b>{frame.function}</b> <span class="hint">{frame.isGuess ? '(a guess)' : frame.line}</span>
        </span>
      </button>
      {frame.words.map((word) =>
        'skipped' in word ? (
          <div key={word.address} class="row gap">
            ⋯ {count(word.skipped)} more words
          </div>
        ) : (
          <Word key={word.address} store={store} word={word} />
        ),
      )}
      {frame.folded > 0 && <div class="row gap">⋯ {count(frame.folded)} more frames of recursion</div>}
    </div>
  );
}

export function StackPanel({ store }: { store: Store }) {
  const stack = store.view?.thread?.stack;
  const frames = stack?.frames ?? [];
  return (
    <Panel
      store={store}
      name="stack"
      title="Stack"
      tools={<span class="subject">innermost first; addresses rise</span>}
      anchor={frames[0]?.function}
    >
      {frames.map((frame, index) => (
        <Frame key={frames.length - index} store={store} frame={frame} />
      ))}
      {stack?.hasMore && <div class="row gap">⋯ more frames</div>}
    </Panel>
  );
}
