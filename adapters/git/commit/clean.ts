import type { Change, FileEdit } from '../../../core/files/change.ts';
import { isLfsPointer } from '../../../core/files/file-kinds.ts';
import { readFile } from '../objects/files.ts';
import type { Objects } from '../objects/objects.ts';
import { pushLfs, storeInLfs } from '../remote/lfs.ts';
import { readTreatments } from './treatments.ts';

/** Edits are in the repository's encoding already, so only line endings and Git LFS are left to do. */
export async function cleanChange(objects: Objects, origin: string, change: Change): Promise<Change> {
  const treatments = await readTreatments(objects, change, { heeded: ['.gitattributes'] });
  const large: string[] = [];

  async function clean({ path, mode }: FileEdit, bytes: Buffer): Promise<Buffer | null> {
    const { filter, text } = treatments.get(path) ?? {};
    if (!mode.startsWith('100')) return null;
    if (filter === 'lfs') {
      if (bytes.length === 0 || isLfsPointer(bytes)) return bytes;
      const pointer = await storeInLfs(objects, bytes);
      large.push(...(/(?<=^oid sha256:)\w+/m.exec(pointer.toString()) ?? []));
      return pointer;
    }
    if (!text || !bytes.includes('\r\n')) return bytes;
    // With "auto", git leaves alone what is binary, and what was committed with CRLF before.
    const isLeft =
      text === 'auto' &&
      (/\0|\r(?!\n)/.test(bytes.toString('latin1')) ||
        (await readFile(objects, change.base, path))?.content.includes('\r\n'));
    return isLeft ? bytes : Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
  }

  const files: FileEdit[] = [];
  for (const file of change.files) {
    const cleaned = file.content && (await clean(file, Buffer.from(file.content, 'base64')));
    files.push(cleaned ? { ...file, content: cleaned.toString('base64') } : file);
  }
  // Other pods get them from the origin, as they do the repository's own.
  if (large.length > 0) await pushLfs(objects, origin, ['--object-id', ...large]);
  return { ...change, files };
}
