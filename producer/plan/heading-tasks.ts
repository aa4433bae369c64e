import type { Reading } from './dialect.ts';
import { type Draft, newDraft } from './draft.ts';
import { ID } from './ids.ts';
import { plainText } from './inline.ts';
import { type Block, sectionsOf } from './markdown.ts';
import { isTicked, saysOptional, splitDoneMark } from './marks.ts';
import type { Reader } from './set-field.ts';
import { limitTasks } from './source.ts';
import { readBody } from './task-body.ts';

export interface TaskHeading {
  block: Block;
  id: string;
  /** The heading without its noun and id. */
  words: string;
}

export const TASK_NOUN = 'task|tarea|tarefa|tâche|aufgabe|задача|任务|任務|タスク|태스크|작업';

const SUMMARY =
  /summary|progress|status|\blog\b|notes|results|report|review|record|history|tracking|dependenc/i;
const GROUP = /^\W{0,6}(?:phase|track|chunk|part|wave|milestone|batch|sprint|fase|ws\d|阶段|フェーズ)/i;

/** The headings such as "Task 3: Title" that start a task. With `bareIds`, "T-003: Title" is one too. */
export function findTaskHeadings(blocks: readonly Block[], nouns: string, bareIds = false): TaskHeading[] {
  const named = String.raw`(?:${nouns})(?!s)[ -]?#?(?<named>${ID}(?:-\d{1,3}(?=[:：]))?|[A-Z](?:\.\d{1,3})?(?= ?[:：.—–]|$))`;
  const bare = bareIds ? String.raw`|(?<bare>T-?\d{1,6}[a-z]?(?:\.\d{1,3})?|TASK-\d{1,6})` : '';
  const pattern = new RegExp(
    String.raw`^(?<before>[^\p{L}\p{N}]{0,8}(?:\d{1,3}\. )?)(?:${named}${bare})(?![a-z\d]|[-–]\d|'s)\]?(?<after>.*)`,
    'iu',
  );
  const found: TaskHeading[] = [];
  const seen = new Map<string, Block>();
  for (const block of blocks) {
    const match = block.kind === 'heading' ? pattern.exec(plainText(block.text)) : null;
    if (!match) continue;
    const { before = '', named: namedId, bare: bareId, after = '' } = match.groups ?? {};
    const id = bareId ?? namedId ?? '';
    const first = seen.get(id);
    const sections = sectionsOf(block);
    const separated = /^ ?[:：.—–-]|^$/.test(after);
    const recaps =
      first?.section !== block.section &&
      SUMMARY.test(block.section?.text ?? '') &&
      !GROUP.test(block.section?.text ?? '');
    if (first && (recaps || !separated || sections.includes(first))) continue;
    seen.set(id, block);
    found.push({
      block,
      id,
      words: `${after.replace(/^[ :：.)—–-]+/, '')}${/[✅✓✔☑]/u.test(before) ? ' ✅' : ''}`,
    });
  }
  // A heading with tasks under it is their group, as "Task 1" is for "Task 1.1".
  const groups = new Set(found.flatMap(({ block }) => sectionsOf(block)));
  const tasks = found.filter(({ block }) => !groups.has(block));
  // A lone top heading, such as "# Task 7: Login", is the title of the document.
  return tasks.length === 1 && tasks[0]?.block.level === 1 && blocks.some(({ box }) => box !== undefined)
    ? []
    : tasks;
}

/** Reads each heading's task. `readMore` may take blocks out of the body first. */
export function readHeadingTasks(
  reader: Reader,
  blocks: Block[],
  headings: TaskHeading[],
  readMore: (draft: Draft, body: Block[]) => Block[] = (_, body) => body,
): Reading {
  limitTasks(
    reader,
    headings.map(({ block }) => block),
  );
  const position = new Map(blocks.map((block, index) => [block, index]));
  const taken = new Set<Block>();
  const ticksSteps = blocks.some(({ level, text }) => level && /sub-?tasks/i.test(text));
  const drafts = headings.map(({ block, id, words }, index) => {
    const start = position.get(block) ?? 0;
    const next = headings[index + 1]?.block;
    const span = blocks.slice(start + 1, next && position.get(next));
    const end = block.level ? endOfBody(block, span) : 0;
    const body = span.slice(0, end);
    for (const each of [block, ...body]) taken.add(each);
    const { title, done } = splitDoneMark(words);
    const draft = newDraft({
      id,
      title,
      line: block.line,
      done: done || isTicked(block.box),
      optional: !!block.starred || saysOptional(title),
      phase: phaseOf(block),
      text: sourceText(reader, block.line, (span[end] ?? next)?.line),
    });
    readBody(reader, draft, readMore(draft, block.level ? body : [block]));
    const boxes = body.filter(({ box }) => box !== undefined);
    const stepBoxes = boxes.filter(({ text }) => ticksSteps || /^\W{0,2}step \d/i.test(text));
    draft.done ||= stepBoxes.length > 0 && boxes.every(({ box }) => isTicked(box));
    draft.title ||= draft.requirements[0]?.split('\n', 1)[0] ?? draft.files[0]?.path ?? `Task ${draft.id}`;
    return draft;
  });
  return { drafts: qualifyRestarts(drafts), rest: blocks.filter((block) => !taken.has(block)) };
}

export function phaseOf(block: Block): string | null {
  const sections = sectionsOf(block).filter(({ level }) => level !== 1);
  const phase = sections.find(({ text }) => GROUP.test(plainText(text.slice(0, 40))));
  return phase ? plainText(phase.text.slice(0, 200)) : null;
}

/** The lines from `first` up to `next`, less the rule and blank lines that end them. */
export function sourceText(reader: Reader, first: number, next: number | undefined): string {
  const lines = reader.lines.slice(first - 1, next && next - 1);
  return lines.slice(0, lines.findLastIndex((line) => !/^[ -]*$/.test(line)) + 1).join('\n');
}

/** A heading that has leaked out of a nested fence does not end a task whose numbered steps go on after it. */
function endOfBody(heading: Block, span: Block[]): number {
  const lastStep = span.findLastIndex(
    ({ kind, text }) => kind !== 'fence' && /^\*\*Step (?!1\b)\d/.test(text),
  );
  const firstEnd = span.findIndex(({ level = 7 }) => level <= (heading.level ?? 0));
  const restarts = span.slice(firstEnd).some(({ text }) => /^\*\*Step 1\b/.test(text));
  if (firstEnd < 0) return span.length;
  if (restarts || lastStep < firstEnd) return firstEnd;
  const end = span.findIndex(({ level = 7 }, index) => index > lastStep && level <= (heading.level ?? 0));
  return end < 0 ? span.length : end;
}

/** Where each phase counts its tasks from the start again, the second phase's Task 1 is 2.1. */
function qualifyRestarts(drafts: Draft[]): Draft[] {
  const phases = new Map(
    [...new Set(drafts.map(({ phase }) => phase))].map((phase, index) => [phase, index + 1]),
  );
  const restarts = drafts.some(
    (draft, index) => index > 0 && draft.id === drafts[0]?.id && draft.phase !== drafts[index - 1]?.phase,
  );
  if (!restarts) return drafts;
  return drafts.map((draft) => {
    const prefix = `${phases.get(draft.phase)}.`;
    const qualify = (text: string) =>
      text.replace(/(?<![\w.#]|phase )\d+(?![\w]|\.\d)/gi, (id) => prefix + id);
    return {
      ...draft,
      id: prefix + draft.id,
      needs: draft.needs.map((need) => ({ ...need, text: qualify(need.text) })),
    };
  });
}
