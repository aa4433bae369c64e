import { Component, type ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { Grades as GradeCounts } from '../../../core/builds/build.ts';
import type { Fault } from './api.ts';
import { inPageWords } from './wording.ts';

type Grade = keyof GradeCounts;

/** A state in words and in colour, so that neither has to carry it alone. */
export function State({ state, label = state, title }: { state: string; label?: string; title?: string }) {
  return (
    <span class="state" data-state={state} title={title}>
      {label}
    </span>
  );
}

export const GRADES: Record<Grade, { state: string; title: string }> = {
  proved: { state: 'completed', title: 'A test or check fails without the change and passes with it' },
  checked: { state: 'checked', title: 'The checks passed, but none is known to need the change' },
  unchecked: { state: 'skipped', title: 'No check passed on the commit' },
  doubted: {
    state: 'warning',
    title: 'It landed with a doubt, or with a requirement that the review found unmet',
  },
};

export const listGrades = (grades: GradeCounts) => Object.entries(grades) as [Grade, number][];

export function Grades({ grades }: { grades: GradeCounts }) {
  return (
    <p class="grades">
      {listGrades(grades).map(
        ([grade, count]) => count > 0 && <State key={grade} {...GRADES[grade]} label={`${count} ${grade}`} />,
      )}
    </p>
  );
}

/** A message from Specmill, whose commands and paths come between backticks. */
export function Words({ text }: { text: string }) {
  return (
    <>
      {inPageWords(text)
        .split(/`([^`\n]+)`/)
        .map((part, index) => (index % 2 ? <code>{part}</code> : part))}
    </>
  );
}

export function Notice({
  tone,
  text,
  children,
}: {
  tone: string;
  text?: string | false | null;
  children?: ComponentChildren;
}) {
  if (!text) return null;
  return (
    <p class="notice" data-state={tone} role={tone === 'failed' ? 'alert' : 'status'}>
      <Words text={text} />
      {children}
    </p>
  );
}

export function Problem({ error }: { error: Fault | null | undefined }) {
  return <Notice tone="failed" text={error?.message} />;
}

export function Empty({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** Stands in for a resource that has not come. */
export function Pending({ error }: { error: Fault | null | undefined }) {
  return error ? (
    <Problem error={error} />
  ) : (
    <p class="loading" role="status">
      Loading…
    </p>
  );
}

export function Meter({
  parts,
  total,
  label,
}: {
  parts: [state: string, amount: number][];
  total: number;
  label: string;
}) {
  const width = (amount: number) => `${Math.min(100, (amount / (total || 1)) * 100)}%`;
  return (
    <span class="meter" role="img" aria-label={label}>
      {parts.map(([state, amount]) => (
        <i key={state} data-state={state} style={{ width: width(amount) }} />
      ))}
    </span>
  );
}

export function Section({
  title,
  tools,
  children,
}: {
  title: string;
  tools?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {tools}
      </header>
      {children}
    </section>
  );
}

export function Tile({
  title,
  label = title,
  children,
}: {
  title: string;
  label?: string;
  children: ComponentChildren;
}) {
  return (
    <section class="card tile" aria-label={label}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

interface FoldProps {
  class?: string;
  summary: ComponentChildren;
  open?: boolean;
  children: ComponentChildren;
}

/** Its content is drawn, and so read from the server, only while it is open. */
export function Fold({ summary, children, open: atFirst = false, ...details }: FoldProps) {
  const [open, setOpen] = useState(atFirst);
  return (
    <details {...details} open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {open && children}
    </details>
  );
}

/** A component that is drawn again only when a prop changes, for what a page has thousands of. */
export function memo<P extends object>(draw: (props: P) => ComponentChildren) {
  return class extends Component<P> {
    override shouldComponentUpdate(next: P) {
      return (Object.keys(next) as (keyof P)[]).some((name) => next[name] !== this.props[name]);
    }
    override render() {
      return draw(this.props);
    }
  };
}
