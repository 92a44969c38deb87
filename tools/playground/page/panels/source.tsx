// The source file around the current line, with its breakpoints.
import { classes } from '../format.ts';
import type { SourcePlace } from '../protocol.ts';
import { fileName, type Piece } from '../source-files.ts';
import type { Store } from '../store.ts';
import { Panel } from './panel.tsx';

// A long file is drawn in overlapping parts of about three times this many lines.
const linesPerPart = 150;

function Lines({ store, place, lines }: { store: Store; place: SourcePlace; lines: Piece[][] }) {
  const first = Math.max(Math.floor(place.line / linesPerPart) - 1, 0) * linesPerPart;
  const withCode = new Set(place.withCode);
  return lines.slice(first, first + 3 * linesPerPart).map((pieces, index) => {
    const line = first + index + 1;
    const hasBreakpoint = place.withBreakpoints.includes(line);
    return (
      <div key={line} class={classes('row', line === place.line && `anchor ${place.role}`)}>
        {withCode.has(line) ? (
          <button
            class="gutter"
            tabIndex={-1}
            aria-label={`Breakpoint at line ${line}`}
            aria-pressed={hasBreakpoint}
            onClick={() => store.send({ verb: 'toggleBreakpoint', path: place.path, line })}
          >
            {line}
          </button>
        ) : (
          <span class="gutter">{line}</span>
        )}
        <span class="text">
          {pieces.map(({ text, kind }) => (kind === 'plain' ? text : <span class={kind}>{text}</span>))}
        </span>
      </div>
    );
  });
}

export function SourcePanel({ store }: { store: Store }) {
  const thread = store.view?.thread;
  const place = thread?.source;
  const lines = place && store.sources.linesOf(place.path);
  const name = place ? fileName(place.path) : '';
  const remark = { next: '', focus: '', caller: ', in a call', none: ', not running' }[place?.role ?? 'next'];
  return (
    <Panel
      store={store}
      name="source"
      title="Source"
      tools={
        place && (
          <span class="subject">
            {place.role === 'none' ? name : `${name}:${place.line}`}
            {remark}
          </span>
        )
      }
      anchor={`${name}:${place?.line ?? 0}`}
    >
      {place && lines && <Lines store={store} place={place} lines={lines} />}
      {place && !lines && <p class="empty">To see {name}, drop it here.</p>}
      {thread && !place && (
        <p class="empty">This code has no source lines. Compile with -g, and open the sources with the program.</p>
      )}
    </Panel>
  );
}
