// The ledger's HTTP API for agents, under /api. It accepts only an agent's token, which is valid nowhere else.
import type http from 'node:http';
import { handleAgentRequest } from '../../features/ledger/agent-api/endpoint';
import { LedgerError, REFUSALS } from '../../features/ledger/shared/errors';
import { errorMessage } from '../../lib/errors';
import type { Engine } from '../../rpc/engine';

export const LEDGER_API_PATH = /^\/api(\/|$)/;
const OPERATIONS = '/api/ledger/';
const OPENAPI = '/api/openapi.json';

let document: Promise<unknown> | undefined;

/** A body over the limit is read and discarded, or the caller would see a broken connection and not the refusal. */
function readBody(request: http.IncomingMessage, limit: number): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let length = 0;
    request.on('data', (chunk: Buffer) => {
      length += chunk.length;
      if (length <= limit) chunks.push(chunk);
      else resolve(void (chunks.length = 0));
    });
    request.on('end', () => resolve(Buffer.concat(chunks))).on('error', reject);
  });
}

export async function handleLedgerHttp(
  engine: Engine,
  pathname: string,
  request: http.IncomingMessage,
  response: http.ServerResponse,
): Promise<void> {
  const send = (status: number, body: unknown): void => {
    const challenge = status === 401 && { 'WWW-Authenticate': 'Bearer' };
    response
      .writeHead(status, { 'Content-Type': 'application/json', 'Cache-Control': 'no-store', ...challenge })
      .end(JSON.stringify(body));
  };
  try {
    if (pathname === OPENAPI && ['GET', 'HEAD'].includes(request.method ?? '')) {
      document ??= import('../../features/ledger/agent-api/openapi').then(({ buildOpenApiDocument }) =>
        buildOpenApiDocument(),
      );
      return send(200, await document);
    }
    const isOperation = request.method === 'POST' && pathname.startsWith(OPERATIONS);
    const reply = await handleAgentRequest(engine, {
      token: /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1],
      operation: isOperation ? pathname.slice(OPERATIONS.length) : `${request.method} ${pathname}`,
      body: (limit) => readBody(request, limit),
    });
    send(200, reply);
  } catch (error) {
    if (error instanceof LedgerError)
      return send(REFUSALS[error.code].status, { code: error.code, message: error.reason, remedy: error.remedy });
    // The cause may reveal the library's contents, so only the administrator sees it.
    if (!request.errored) engine.publish({ failed: `An agent’s request to the ledger failed: ${errorMessage(error)}` });
    send(500, {
      code: 'internal',
      message: 'The ledger could not answer.',
      remedy: 'Repeat the request later, with the same request id.',
    });
  }
}
