import { posix } from 'node:path';
import { type Printed, readDiagnostics } from './diagnostics.ts';
import type { Traces } from './records.ts';
import type { Diagnostic } from './report.ts';
import { readManifest, type Step } from './steps.ts';

/** What pnpm and Turborepo put before each line of a package's script. */
const PREFIX = /^(?:[\w@./-]+ [\w:-]+|[\w@/-]+:[a-z][\w:-]*): /gm;

/** Gives each printed diagnostic its absolute path, and to the steps that may have printed it. */
export function placeDiagnostics(
  steps: Step[],
  output: string,
  traces: Traces,
): (step: Step) => Diagnostic[] {
  const isPrefixed = /^(Scope: .* workspace projects|• Running .* packages?)/m.test(output);
  const lines = output.split('\n');
  const plain = isPrefixed ? lines.map((line) => line.replace(PREFIX, '')).join('\n') : output;
  /** The output up to the end of the line that is at this offset of `plain`. */
  const upTo = (offset: number) => lines.slice(0, plain.slice(0, offset).split('\n').length).join('\n');

  function folderOf({ file, offset }: Printed, folders: string[]): string | undefined {
    const holding = folders.filter((folder) => traces.exists(posix.resolve(folder, file)));
    if (holding.length < 2) return holding[0];
    if (posix.isAbsolute(file))
      return (
        holding
          .filter((one) => file.startsWith(`${one}/`))
          .sort()
          .at(-1) ?? holding[0]
      );
    // Several packages have such a file. Package managers and Make say which one they turn to.
    const before = upTo(offset);
    const lastMention = (folder: string) => {
      const name = readManifest(traces, folder)?.name;
      const marks = [
        `> ${name}@`,
        `\n${name}:`,
        `\n${posix.relative(traces.root, folder)} `,
        `directory '${folder}'`,
      ];
      return Math.max(...marks.map((mark) => before.lastIndexOf(mark)));
    };
    return holding.toSorted((a, b) => lastMention(b) - lastMention(a))[0];
  }

  const placed = new Map<string, Diagnostic[]>();
  for (const tool of new Set(steps.flatMap((step) => step.tool ?? []))) {
    const folders = [...new Set(steps.filter((step) => step.tool === tool).map(({ cwd }) => cwd))];
    for (const printed of readDiagnostics(tool, plain)) {
      const folder = folderOf(printed, folders) ?? folders[0] ?? traces.root;
      const { offset, ...diagnostic } = printed;
      const list = placed.get(`${tool} ${folder}`) ?? [];
      list.push({ ...diagnostic, file: posix.resolve(folder, diagnostic.file) });
      placed.set(`${tool} ${folder}`, list);
    }
  }
  return ({ tool, cwd }) => placed.get(`${tool} ${cwd}`) ?? [];
}
