import type { Diagnostic } from './report.ts';
import type { Tool } from './steps.ts';

/** A diagnostic with its file as the tool printed it, and where in the output it did so. */
export type Printed = Diagnostic & { offset: number };

interface Format {
  kind: Diagnostic['kind'];
  /** With the groups `file`, `line`, `rule` and `message`. */
  patterns: RegExp[];
  /** The rule of a diagnostic that names none. */
  rule?: string;
  /** What the tool prints when it did not look at everything, or did not show it. */
  givesUp?: RegExp;
  /** What it prints for an error that is in no file. */
  breaks?: RegExp;
}

const FORMATS: Partial<Record<Tool, Format>> = {
  tsc: {
    kind: 'type',
    patterns: [/^(?<file>\S.*?)[(:](?<line>\d+)(?:,\d+\):|:\d+ -) error (?<rule>TS\d+): (?<message>.*)/gm],
    // With a syntax error, or one in its config, it checks no types.
    givesUp: /error TS(10\d\d|11[0-6]\d|143[45]|17002|17008):|\.json[(:].* error TS/,
    breaks: /^error TS\d+:/m,
  },
  biome: {
    kind: 'lint',
    patterns: [
      /^(?<file>\S.*?)(?::(?<line>\d+):\d+)? (?<rule>[a-z][\w/]*) +(?:FIXABLE +)?━+\n\s*(?<level>[×✖!⚠]) (?<message>.*)/gm,
    ],
    givesUp: /^Diagnostics not shown: /m,
  },
  ruff: {
    kind: 'lint',
    patterns: [
      /^(?<file>\S.*?\.(?:pyi?|ipynb|toml))(?::cell \d+)?:(?<line>\d+):\d+: (?<rule>[A-Z]+\d+|[\w-]+(?=:)):? (?:\[\*\] )?(?<message>.*)/gm,
      /^(?<rule>[A-Z]+\d+|[a-z-]+(?=:)):? (?:\[\*\] )?(?<message>.*)\n *--> (?<file>.*?\.(?:pyi?|ipynb|toml|md)):(?<line>\d+)?/gm,
      /^(?<message>Would reformat): (?<file>.*)/gm,
    ],
    rule: 'unformatted',
    breaks: /^(ruff failed|error: Failed to )/m,
  },
  mypy: {
    kind: 'type',
    patterns: [
      /^(?<file>\S.*?\.pyi?)(?::(?<line>\d+)(?::\d+){0,3})?: error: (?<message>.*?)(?: {2}\[(?<rule>[\w-]+)\])?$/gm,
    ],
    givesUp: /errors prevented further checking/,
  },
  go: {
    kind: 'type',
    patterns: [/^(?:vet: )?(?<file>\S+\.go):(?<line>\d+):\d+: (?!too many errors)(?<message>.*)/gm],
    givesUp: /\.go:\d+:\d+: too many errors/,
  },
  cargo: {
    kind: 'type',
    patterns: [/^error(?:\[(?<rule>\w+)\])?: (?<message>.*)\n *--> (?<file>.*?):(?<line>\d+):\d+$/gm],
    givesUp: /^error: could not compile/m,
  },
  maven: {
    kind: 'type',
    patterns: [
      /^\[ERROR\] (?<file>\/.*?\.java):\[(?<line>\d+),\d+\] (?<message>.*)(?=[\s\S]{0,200000}?BUILD FAILURE)/gm,
    ],
    givesUp: /^\[INFO\] .* SKIPPED$|COMPILATION ERROR/m,
    breaks:
      /Failed to execute goal (?!.*(There (are|were) test failures|Compilation failure))|forked VM terminated/,
  },
  gradle: {
    kind: 'type',
    patterns: [
      /^(?<file>\/.*?\.java):(?<line>\d+): error: (?<message>.*)/gm,
      /^e: (?:file:\/\/)?(?<file>\/.*?\.kts?):(?<line>\d+):\d+ (?<message>.*)/gm,
    ],
    givesUp: /^> Compilation (failed|error)/m,
    breaks: /^\* What went wrong:\n(?!.*\n> (There were failing tests|Compilation (failed|error)))/m,
  },
};

const ESLINT_FILE = /^(\/.*)\n((?: +\d+:\d+ +(?:error|warning) [^\n]*\n(?:\S.*\n(?=.))*)+)/gm;
const ESLINT_LINE = /^ +(\d+):\d+ +(error|warning) +(.*?)(?: {2,}(\S+))? *$/gm;

/** The diagnostics of one tool that fail it, out of all that a check printed. */
export function readDiagnostics(tool: Tool, output: string): Printed[] {
  if (tool === 'eslint') return readEslint(output);
  const { kind = 'lint', patterns = [], rule: usual = 'error' } = FORMATS[tool] ?? {};
  const warningsFail = /Some warnings were emitted/.test(output);
  return patterns.flatMap((pattern) =>
    [...output.matchAll(pattern)].flatMap(({ groups = {}, index }) => {
      const { file = '', rule = usual, message = '', level = '' } = groups;
      return /[!⚠]/.test(level) && !warningsFail
        ? []
        : { kind, file, line: Number(groups.line) || undefined, rule, message, offset: index };
    }),
  );
}

export function readMishaps(tool: Tool, output: string): { cutShort: boolean; unexplained: boolean } {
  const { givesUp, breaks } = FORMATS[tool] ?? {};
  return { cutShort: givesUp?.test(output) ?? false, unexplained: breaks?.test(output) ?? false };
}

function readEslint(output: string): Printed[] {
  const warningsFail = output.includes('ESLint found too many warnings');
  return [...output.matchAll(ESLINT_FILE)].flatMap(({ 1: file = '', 2: lines = '', index }) =>
    [...lines.matchAll(ESLINT_LINE)]
      .filter(([, , level]) => level === 'error' || warningsFail)
      .map(
        ([, line, , message = '', rule = 'error']): Printed => ({
          kind: 'lint',
          file,
          line: Number(line),
          rule,
          message,
          offset: index,
        }),
      ),
  );
}
