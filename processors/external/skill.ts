import { readFile } from 'node:fs/promises';

export function readSkill(): Promise<string> {
  return readFile(new URL('./SKILL.md', import.meta.url), 'utf8');
}
