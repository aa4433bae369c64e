import { once } from 'node:events';
import { execa } from 'execa';

/**
 * Shows a page in the user's browser: `BROWSER` if it is set, else the system's choice. False if
 * nothing could be started, so that the caller can print the address. It never waits for the browser.
 */
export async function openInBrowser(url: string, env = process.env): Promise<boolean> {
  if (!/^https?:\/\//.test(url) || env.BROWSER === 'none') return false;
  const program = env.BROWSER || (process.platform === 'darwin' ? 'open' : 'xdg-open');
  const opener = execa(program, [url], { detached: true, stdio: 'ignore', reject: false });
  const started = once(opener, 'spawn');
  opener.unref();
  return started.then(
    () => true,
    () => false,
  );
}
