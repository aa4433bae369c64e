import { bullets, headAndTail } from '../../../core/base/text.ts';
import type { Assignment } from '../../../core/builds/assignment.ts';
import type { Account } from '../../../core/builds/ending.ts';
import type { Workspace } from '../editor/workspace.ts';
import { readPrompt } from '../prompts/read-prompt.ts';
import type { Section } from './section.ts';
import { list } from './task.ts';

const MAX_OUTPUT_BYTES = 12_000;
const TROUBLE = /error|fail|exception|panic|traceback|assert|expected|not ok|cannot|undefined|[✗✖×●]/i;
const PASSED = /^\s*([✓✔√]|ok\b|PASS\b)|\bPASSED\b|\.\.\. ok$/;
const LIBRARY_FRAME = /^\s+at .*(node_modules|node:internal)/;

/** Why earlier attempts failed: the last in detail, and the others in a line each. */
export function describeFailures(
  { failures, previousAccount }: Assignment,
  workspace: Workspace,
  maxTokens: number,
): Section[] {
  const last = failures.at(-1);
  const edited = workspace
    .change()
    .files.map(({ path, content }) => (content === null ? `${path} (deleted)` : path));
  const parts = last && [
    readPrompt('repair'),
    last.message,
    excerptOutput(last.detail, Math.min(MAX_OUTPUT_BYTES, maxTokens)),
    edited.length > 0 && `Files edited so far:\n${bullets(edited)}`,
    previousAccount ? describeAccount(previousAccount) : edited.length > 0 && readPrompt('repair-no-account'),
    failures.length > 1 &&
      `Attempts before that:\n${bullets(failures.slice(0, -1).map(({ message }) => message))}`,
  ];
  return [
    { tag: 'earlier_attempt', text: parts?.filter(Boolean).join('\n\n') ?? '', canCut: true },
    ...workspace.conflicts.map(({ path, text }) => ({
      tag: 'conflict',
      attributes: { path },
      text: `${readPrompt('conflict')}\n\n${text}`,
      canCut: true,
    })),
  ];
}

function describeAccount({ summary, caveats }: Account): string {
  return [readPrompt('repair-account'), `Summary: ${summary}`, list('Caveats', caveats)].join('\n').trimEnd();
}

export function describeOwed({ owed, excused }: Assignment): Section[] {
  const text = `Some tests, types or lint rules in these files failed before the build. Leave those failures, unless your task names them:\n${bullets(excused)}`;
  const sections = owed.map(({ command, output }) => ({
    tag: 'failing_check',
    attributes: { command },
    text: `This already fails, and must pass by the end of the plan.\n${excerptOutput(output, MAX_OUTPUT_BYTES / 2)}`,
    canCut: true,
  }));
  return excused.length > 0 ? [...sections, { tag: 'failing_before', text, canCut: true }] : sections;
}

/** Of a long output: its start, its end, and the lines around each sign of trouble. */
function excerptOutput(output: string, maxBytes: number): string {
  if (Buffer.byteLength(output) <= maxBytes) return output;
  const lines = output.split('\n').filter((line) => !LIBRARY_FRAME.test(line.slice(0, 500)));
  const kept: string[] = [];
  const isTrouble = (line = '') => TROUBLE.test(line) && !PASSED.test(line);
  let keepUntil = 4;
  for (const [index, line] of lines.entries()) {
    if (isTrouble(lines[index + 2])) keepUntil = index + 14;
    if (index <= keepUntil || index >= lines.length - 25) kept.push(headAndTail(line, 600));
    else if (kept.at(-1) !== '[…]') kept.push('[…]');
  }
  return headAndTail(kept.join('\n'), maxBytes);
}
