import { once } from 'node:events';
import { execa } from 'execa';

/**
 * Shows a page in the user's browser: `BROWSER` if it is set, else the system's choice. False if
 * nothing could be started, so that the caller can print the address. It never waits for the browser.
 */
export async function openInBrowser(url: string, env = process.env): Promise<boolean> {
  if (!/^https?:\/\//.test(url) || env.BROWSER === 'none') return false;
  const [file, ...args] = env.BROWSER ? [env.BROWSER] : findOpener();
  const opener = execa(file, [...args, url], { detached: true, stdio: 'ignore', reject: false });
  const started = once(opener, 'spawn');
  opener.unref();
  return started.then(
    () => true,
    () => false,
  );
}

function findOpener(): [string, ...string[]] {
  if (process.platform === 'darwin') return ['open'];
  return process.platform === 'win32' ? ['rundll32', 'url.dll,FileProtocolHandler'] : ['xdg-open'];
}
