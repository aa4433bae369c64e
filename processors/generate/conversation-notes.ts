import { readFile } from 'node:fs/promises';

type Note = `reply-${'cut-off' | 'malformed' | 'paused'}` | `answer-${'format' | 'repair'}`;

/** What Specmill itself says in the course of a conversation. */
export async function readNote(name: Note): Promise<string> {
  return (await readFile(new URL(`./prompts/${name}.md`, import.meta.url), 'utf8')).trim();
}
