// Messages are worded for a terminal, and stored so. Where a page has a control for the remedy, it names that instead.

const RESUME = /`?specmill resume \w+`?/.source;

const REWORDINGS: [string | RegExp, string][] = [
  [/Raise it with `specmill resume \w+ --budget USD`/g, 'Give a new budget and press Resume'],
  [new RegExp(`Go on with it \\(${RESUME}\\), stop it \\(.*?\\)`, 'g'), 'Resume or cancel it on its page'],
  [new RegExp(`Go on with ${RESUME}`, 'g'), 'Press Resume to go on'],
  [new RegExp(`go on with ${RESUME}`, 'g'), 'press Resume on its page'],
  [new RegExp(`To try again: ${RESUME}`, 'g'), 'Press Resume to try again.'],
  ['Answer with `specmill retry --hint`.', 'Answer in the box below.'],
  [/ `specmill status[^`]*` lists [^.]*\./g, ''],
  ['add -c to `specmill run` to go on with the build that made it', 'resume the build that made it'],
  [/(?<=hoose another(?: name)?) with --branch/g, ''],
  ['left out by --only', 'not among the chosen tasks'],
  // A form points at one field at a time.
  [/\nbody\.\w+: .*/g, ''],
  [/^(--only|body\.\w+): /g, ''],
  [/^--only\b/g, 'It'],
  [/^--pr needs/g, 'A pull request needs'],
  ['leave --pr out', 'untick “Open a pull request”'],
  ['Give it a path as --repo, and no --base.', 'Give a path as Repository, and no Base.'],
  ['--include-wip starts', '“Include uncommitted changes” starts'],
  ['another with --tag', 'another under Options, as Tag'],
  ['--tag picks', 'Tag, under Options, picks'],
  [' (--model)', ' (Model, under a new build’s Options)'],
  ['To choose, pass --model.', 'To choose, give a Model under a new build’s Options.'],
];

export function inPageWords(message: string): string {
  return REWORDINGS.reduce((text, [terminal, page]) => text.replaceAll(terminal, page), message);
}
