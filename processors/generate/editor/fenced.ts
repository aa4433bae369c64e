import { toLf } from './lines.ts';

interface Fence {
  index: number;
  indent: number;
  marks: string;
  info: string;
}

/**
 * The content of a reply's only fenced block, or null. Models often fence a file that has fences of
 * its own without making the outer one longer, so the block runs from the first fence to the last
 * provided that those between pair up.
 */
export function readFencedBlock(
  reply: string,
  { isProse }: { isProse: boolean },
): { info: string; text: string } | null {
  const lines = toLf(reply).split('\n');
  const [open, ...rest] = lines.flatMap((line, index): Fence[] => {
    const [, indent = '', marks, info = ''] = /^( *)(`{3,}|~{3,})([^`]*)$/.exec(line) ?? [];
    return marks ? [{ index, indent: indent.length, marks, info: info.trim() }] : [];
  });
  const close = rest.pop();
  if (!open || !close || !closes(close, open)) return null;

  let nested: Fence | null = null;
  for (const fence of rest.filter(
    ({ marks, indent }) => marks.startsWith(open.marks) && indent < open.indent + 4,
  )) {
    if (nested) {
      if (!closes(fence, nested)) return null;
      nested = null;
    } else if (fence.info || isProse) nested = fence;
    else return null;
  }
  if (nested) return null;
  const margin = new RegExp(`^ {0,${open.indent}}`);
  const body = lines.slice(open.index + 1, close.index).map((line) => `${line.replace(margin, '')}\n`);
  return { info: open.info, text: body.join('') };
}

function closes(fence: Fence, open: Fence): boolean {
  return fence.info === '' && fence.marks.startsWith(open.marks);
}
