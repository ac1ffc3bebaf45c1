// The loopback HTTP server of `cutpoint serve`. The access token comes in the page's address, and the page repeats it
// in a header. A cookie would not do: browsers send it to every port of localhost, and so to any program there.
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { RPCHandler } from '@orpc/server/node';
import sirv from 'sirv';
import { router } from '../../app';
import { badInput, notFound } from '../../lib/errors';
import { packageFile } from '../../platform/locations';
import type { Engine } from '../../rpc/engine';
import { findForeignRequestReason, isAccessToken } from './access';
import { PAGE_HEADERS } from './headers';
import { handleLedgerHttp, LEDGER_API_PATH } from './ledger';

const LOOPBACK = '127.0.0.1';
/** Below the ports that systems hand out by themselves. */
const USUAL_PORTS = { first: 20_000, count: 12_000 };
const NO_TOKEN = 'This address has no valid access token. Open the whole address that `cutpoint serve` printed.';
const SIGN_IN_PAGE = `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="color-scheme" content="light dark"><link rel="icon" href="data:,">
<title>Sign in again · Cutpoint</title>
<main style="max-width: 32em; margin: 20vh auto; font: 15px/1.5 system-ui, sans-serif">
<h1>Sign in again</h1>
<p>Cutpoint’s server takes a new access token at each start. Open the whole address that <code>cutpoint serve</code> printed.</p>
<p>If Cutpoint was open in this browser, you will be back where you were, with any edits that were not saved yet.</p>
</main></html>
`;

export interface WorkbenchServer {
  url: string;
  close(): Promise<void>;
}

export async function startServer({ engine, port }: { engine: Engine; port?: number }): Promise<WorkbenchServer> {
  const folder = packageFile('out', 'renderer');
  if (!fs.existsSync(path.join(folder, 'index.html'))) {
    throw notFound('The workbench has not been built. Run `npm run build`.');
  }
  const token = randomBytes(24).toString('base64url');
  const rpc = new RPCHandler(router);
  // `dev` looks at the disk for each request, so a rebuild under a running server does not crash it.
  const files = sirv(folder, { dev: true, etag: true });

  async function handleRequest(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    for (const [name, value] of Object.entries(PAGE_HEADERS)) response.setHeader(name, value);
    const refuse = (status: number, reason: string): void => {
      response.writeHead(status, { 'Content-Type': 'text/plain; charset=utf-8' }).end(`${reason}\n`);
    };
    const refusal = findForeignRequestReason(request.headers);
    if (refusal) return refuse(403, refusal);

    const { pathname, searchParams } = new URL(`http://${LOOPBACK}${request.url}`);
    if (LEDGER_API_PATH.test(pathname)) return handleLedgerHttp(engine, pathname, request, response);
    const given = request.headers.authorization?.replace(/^Bearer /, '') ?? searchParams.get('token');
    // Scripts and styles hold nothing of the user's, and a browser asks for them without the token.
    const isAsset = /^\/assets\/\w[\w.-]*$/.test(request.url ?? '');
    if (!isAsset && !isAccessToken(given, token)) {
      if (!request.headers.accept?.includes('text/html')) return refuse(401, NO_TOKEN);
      return void response.writeHead(401, { 'Content-Type': 'text/html; charset=utf-8' }).end(SIGN_IN_PAGE);
    }

    const missing = (): void => refuse(404, 'There is nothing at this address.');
    if (isAsset || pathname === '/') return files(request, response, missing);
    response.setHeader('Cache-Control', 'no-store');
    const { matched } = await rpc.handle(request, response, { prefix: '/rpc', context: { engine } });
    if (!matched) missing();
  }

  const server = http.createServer((request, response) => {
    // The error is not logged, as it may quote the address and the token in it.
    handleRequest(request, response).catch(() =>
      response.headersSent ? response.destroy() : response.writeHead(400).end(),
    );
  });
  // At the default of 5 s, a busy server drops connections on which an agent's next request already waits.
  server.keepAliveTimeout = 120_000;
  if (port === undefined) await listen(server, pickUsualPort(engine.folder)).catch(() => listen(server, 0));
  else await listen(server, port);

  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/?token=${token}`,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

/** A browser keeps a page's place and unsaved edits for one port only, so a library comes back on the same if it can. */
function pickUsualPort(library: string): number {
  return USUAL_PORTS.first + (createHash('sha256').update(library).digest().readUInt32BE() % USUAL_PORTS.count);
}

async function listen(server: http.Server, port: number): Promise<void> {
  try {
    await once(server.listen(port, LOOPBACK), 'listening');
  } catch (error) {
    const causes: Record<string, string> = {
      EADDRINUSE: 'is already in use',
      EACCES: 'needs more privileges than you have',
      ERR_SOCKET_BAD_PORT: 'is not a number from 0 to 65535',
    };
    const cause = causes[(error as NodeJS.ErrnoException).code ?? ''];
    if (!cause) throw error;
    throw badInput(`Port ${port} ${cause}. Pass another --port, or none to take a free one.`);
  }
}
