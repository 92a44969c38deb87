// The bar that moves through time.
import { useState } from 'preact/hooks';
import { type Command, keyName, leaveField, motions, restart, runOrPause } from './commands.ts';
import { classes, count } from './format.ts';
import { readStep } from './link.ts';
import type { View } from './protocol.ts';
import type { Store } from './store.ts';

const pause = { label: 'Pause', icon: 'M4.5 3h1v10h-1zM10.5 3h1v10h-1z' };

/** It is never disabled outright, since it would then lose the keyboard's focus. */
export function CommandButton({ store, command, kind }: { store: Store; command: Command; kind?: string }) {
  const isEnabled = command.isEnabled(store);
  return (
    <button
      class={kind}
      aria-disabled={!isEnabled}
      aria-label={command.label}
      title={`${command.help} (${keyName(command.keys[0])})`}
      onClick={() => isEnabled && command.perform(store)}
    >
      {command.icon && (
        <svg viewBox="0 0 16 16" aria-hidden="true">
          <path d={command.icon} />
        </svg>
      )}
      <span>{command.label}</span>
    </button>
  );
}

function Timeline({ store, view }: { store: Store; view: View | undefined }) {
  // While it is dragged, the handle follows the pointer and not the machine, which may lag.
  const [dragged, setDragged] = useState<number>();
  const { firstStep = 0, lastStep = 0, step = 0, marks = [] } = view ?? {};
  const value = dragged ?? step;
  const done = (1000 * (value - firstStep)) / Math.max(lastStep - firstStep, 1);
  return (
    <div class="timeline" title="Each mark is a syscall or a signal">
      <svg viewBox="0 0 1000 10" preserveAspectRatio="none" aria-hidden="true">
        <rect class="track" y="4" width="1000" height="2" />
        <rect class="done" y="4" width={Math.max(done, 0)} height="2" />
        <path d={marks.map((mark) => `M${mark} 1.5v7`).join('')} />
      </svg>
      <input
        type="range"
        aria-label="Timeline"
        min={firstStep}
        max={lastStep}
        value={value}
        disabled={!view}
        onInput={({ currentTarget }) => {
          setDragged(currentTarget.valueAsNumber);
          store.goTo(currentTarget.valueAsNumber);
        }}
        onPointerUp={() => setDragged(undefined)}
        onPointerCancel={() => setDragged(undefined)}
        onKeyUp={() => setDragged(undefined)}
        onBlur={() => setDragged(undefined)}
      />
    </div>
  );
}

function StepField({ store, view }: { store: Store; view: View }) {
  const [typed, setTyped] = useState<string>();
  const submit = (event: Event) => {
    event.preventDefault();
    const step = readStep(typed ?? '');
    if (step !== undefined) store.goTo(step === 'end' ? Number.MAX_SAFE_INTEGER : step);
    else if (typed) store.update({ notice: `"${typed}" is no step: give a number, or "end"` });
    leaveField();
  };
  const total = count(view.lastStep);
  return (
    <form class="step" onSubmit={submit}>
      step
      <input
        type="text"
        aria-label="Step"
        style={{ width: `${Math.max(total.length, 6) + 2}ch` }}
        value={typed ?? count(view.step)}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        onBlur={() => setTyped(undefined)}
      />
      of {total}
      {view.ending ? '' : '+'}
    </form>
  );
}

function StateChip({ store }: { store: Store }) {
  const { view } = store;
  const ending = view?.state === 'ended' ? view.ending : null;
  const text = ending?.summary ?? view?.state ?? (store.failure ? 'not running' : 'loading');
  const tone = ending ? (ending.isSuccess ? 'good' : 'bad') : view?.state;
  return (
    <output class={classes('state', tone)} aria-label="State" title={ending?.message}>
      {text}
    </output>
  );
}

export function Controls({ store }: { store: Store }) {
  const { view } = store;
  const showReport = () => {
    store.update({ showsReport: true });
    store.bringForward('calls');
  };
  return (
    <nav class="bar controls" aria-label="Execution">
      <CommandButton store={store} kind="primary run" command={{ ...runOrPause, ...(store.isMoving && pause) }} />
      <div class="group">
        {motions.map((command) => (
          <CommandButton key={command.label} store={store} command={command} />
        ))}
      </div>
      <CommandButton store={store} command={restart} />
      <Timeline store={store} view={view} />
      {view && <StepField store={store} view={view} />}
      {view?.ending?.crash && !store.showsReport && <button onClick={showReport}>Crash report</button>}
      <StateChip store={store} />
    </nav>
  );
}
