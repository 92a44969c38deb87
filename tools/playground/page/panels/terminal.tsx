// The place of the terminal.
import { useCallback } from 'preact/hooks';
import type { Store } from '../store.ts';
import { Panel } from './panel.tsx';

export function TerminalPanel({ store }: { store: Store }) {
  const { screen, view } = store;
  const mount = useCallback((place: HTMLElement | null) => place?.append(screen.element), [screen]);
  const remark = view?.state === 'waiting' ? 'the program is waiting; type here' : '';
  return (
    <Panel
      store={store}
      name="terminal"
      title="Terminal"
      tools={<span class="subject">{view?.state === 'ended' ? view.ending?.summary : remark}</span>}
      onKeyDown={() => undefined}
    >
      <div class="mount" ref={mount} />
    </Panel>
  );
}
