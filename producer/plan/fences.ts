/** A fenced block or a comment, by the indexes of its first and last lines. */
export interface Fence {
  start: number;
  end: number;
  /** Null for an HTML comment. */
  language: string | null;
  closed: boolean;
}

interface Marker {
  index: number;
  run: string;
  language: string;
}

const MARKER = /^ *(?:(?:[-*+]|\d{1,9}[.)]) +)?(`{3,}(?=[^`]*$)|~{3,}(?!~)) *([\w+#-]*)(.?)/;
const TASK_START = /^(?:#{2,4} +(?:task|stage) +\d|[-*+] +\[[ xX]\] +(?:T\d|\d+\.))/i;

/**
 * Finds fences as their authors meant them. Plans often quote markdown that has fences of its own, at the
 * same length. CommonMark ends the outer one early, and can then take whole tasks for code.
 */
export function findFences(lines: readonly string[]): Fence[] {
  const markers: Marker[] = [];
  for (const [index, line] of lines.entries()) {
    const [, run, language, more] = MARKER.exec(line) ?? [];
    if (run) markers.push({ index, run, language: (language || more || '').toLowerCase() });
  }
  const nestedEnds = pairNested(markers);
  const fences: Fence[] = [];
  const neverClosed = new Set<string>();
  let next = 0;
  for (let start = 0; start < lines.length; start++) {
    while ((markers[next]?.index ?? start) < start) next++;
    const marker = markers[next]?.index === start ? markers[next] : undefined;
    const opener = marker?.run ?? (/^ *<!--/.test(lines[start] ?? '') ? '<!--' : null);
    if (!opener) continue;
    let end = -1;
    if (!neverClosed.has(opener)) {
      end = marker ? closeFence(markers, next, nestedEnds, lines) : findLine(lines, start, /-->/);
    }
    const closed = end >= 0;
    if (!closed) neverClosed.add(opener);
    if (!closed && !marker) continue;
    if (!closed) end = findLine(lines, start + 1, TASK_START) - 1;
    if (end < 0) end = lines.length - 1;
    fences.push({ start, end, language: marker?.language ?? null, closed });
    start = end;
  }
  return fences;
}

/** Pairs markers like brackets: one that names a language opens, and a bare one closes. */
function pairNested(markers: Marker[]): Map<Marker, number> {
  const ends = new Map<Marker, number>();
  const open: Marker[] = [];
  for (const marker of markers) {
    const top = open.at(-1);
    if (top && closes(marker, top)) ends.set(open.pop() ?? top, marker.index);
    else if (!top || (top.run === marker.run && marker.language)) open.push(marker);
  }
  return ends;
}

function closeFence(
  markers: Marker[],
  at: number,
  nested: Map<Marker, number>,
  lines: readonly string[],
): number {
  const opener = markers[at];
  if (!opener) return -1;
  let end = -1;
  for (let index = at + 1; end < 0 && index < markers.length; index++) {
    const marker = markers[index];
    if (marker && closes(marker, opener)) end = marker.index;
  }
  const nestedEnd = nested.get(opener) ?? end;
  // The wider reading never gets to hide a task that the standard one shows.
  for (let index = end + 1; end >= 0 && index < nestedEnd; index++) {
    if (TASK_START.test(lines[index] ?? '') && !/^(?:md|markdown)$/.test(opener.language)) return end;
  }
  return Math.max(end, nestedEnd);
}

function closes(marker: Marker, opener: Marker): boolean {
  return marker.language === '' && marker.run.startsWith(opener.run);
}

function findLine(lines: readonly string[], from: number, pattern: RegExp): number {
  for (let index = from; index < lines.length; index++) if (pattern.test(lines[index] ?? '')) return index;
  return -1;
}
