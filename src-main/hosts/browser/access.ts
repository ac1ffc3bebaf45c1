// Who may use the server: checks against DNS rebinding and cross-site requests, and of the access token.
import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';

/** Any port is allowed, since an SSH tunnel may end on another one. */
const LOOPBACK_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d{1,5})?$/i;

/** Why a request cannot have come from Cutpoint's own page, if it cannot. */
export function findForeignRequestReason({ host = '', origin }: IncomingHttpHeaders): string | undefined {
  if (!LOOPBACK_HOST.test(host)) {
    return 'Cutpoint answers only to localhost, 127.0.0.1 and [::1]. From another machine, use an SSH tunnel.';
  }
  if (origin !== undefined && origin.toLowerCase() !== `http://${host.toLowerCase()}`) {
    return 'Cutpoint answers only to its own page.';
  }
  return undefined;
}

/** Compares in constant time. */
export function isAccessToken(given: string | null | undefined, token: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(given ?? ''), digest(token));
}
