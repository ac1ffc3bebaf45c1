// How requests reach an LLM provider: through the user's proxy if there is one, and never through a redirect.
const PROXY_VARIABLES = ['https_proxy', 'HTTPS_PROXY', 'http_proxy', 'HTTP_PROXY'];
const LOOPBACK = /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/** A proxy cannot reach a server on this machine, and must not be sent its text. */
export const mayUseProxy = (address: string): boolean =>
  PROXY_VARIABLES.some((name) => process.env[name]) && !LOOPBACK.test(new URL(address).hostname);

/** A redirect would carry the key and the text to an address that the user did not name. */
export async function createFetch(address: string): Promise<typeof fetch> {
  if (!mayUseProxy(address)) return (url, init) => fetch(url, { ...init, redirect: 'manual' });
  // Node's own fetch ignores the proxy variables.
  const undici = await import('undici');
  const dispatcher = new undici.EnvHttpProxyAgent();
  const proxied: typeof undici.fetch = (url, init) => undici.fetch(url, { ...init, redirect: 'manual', dispatcher });
  return proxied as unknown as typeof fetch;
}
