// Serves the built page to the window under the `app:` scheme.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { net, protocol } from 'electron';
import { PAGE_HEADERS } from '../browser/headers';

export const PAGE_URL = 'app://cutpoint/';

/** Compares scheme and host, since Node gives every `app:` address the origin "null". */
export function isOwnPage(address: string): boolean {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  return url?.protocol === 'app:' && url.host === 'cutpoint';
}

/** Must run before the app is ready. */
export function registerScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: 'app', privileges: { standard: true, secure: true, supportFetchAPI: true } },
  ]);
}

export function servePage(folder: string): void {
  async function read(address: string): Promise<Response | undefined> {
    const name = decodeURIComponent(new URL(address).pathname);
    const file = path.join(folder, name === '/' ? 'index.html' : name);
    const inside = path.relative(folder, file);
    if (!isOwnPage(address) || inside.startsWith('..') || path.isAbsolute(inside)) return undefined;
    return net.fetch(pathToFileURL(file).href);
  }

  protocol.handle('app', async ({ url }) => {
    const found = await read(url).catch(() => undefined);
    if (!found?.ok) return new Response('There is nothing at this address.', { status: 404, headers: PAGE_HEADERS });
    return new Response(found.body, { headers: { ...Object.fromEntries(found.headers), ...PAGE_HEADERS } });
  });
}
