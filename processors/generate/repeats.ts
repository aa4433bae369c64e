import { createHash } from 'node:crypto';
import { FINISH_TOOL } from './editor/finish.ts';
import type { Call, ToolResult } from './editor/tool.ts';
import { hasEffects } from './editor/tool.ts';
import type { Workspace } from './editor/workspace.ts';

/** Returns a function that counts, for each call of a turn, the turns in which it has failed in just this way. */
export function countRepeats({ tools, change }: Workspace) {
  const counts = new Map<string, number>();
  return (calls: readonly Call[], results: readonly ToolResult[]): number[] => {
    const keys = calls.map(({ name, input }, index) => {
      const result = results[index];
      if (!result?.isError) return null;
      // Running a red test again after an edit is work, not a loop. Its output may vary, if only in its timings.
      const isCommand = hasEffects(tools, { name });
      const circumstances = isCommand
        ? change()
        : name === FINISH_TOOL
          ? [result.text, change()]
          : result.text;
      return createHash('sha256')
        .update(JSON.stringify([name, input, circumstances]))
        .digest('hex');
    });
    for (const key of new Set(keys)) if (key) counts.set(key, (counts.get(key) ?? 0) + 1);
    return keys.map((key) => (key && counts.get(key)) || 0);
  };
}
