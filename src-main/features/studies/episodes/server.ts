// An episode's HTTP server on loopback: plain routes for the `cutpoint-study` script, and the same three as MCP tools.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { badInput, CutpointError, errorMessage } from '../../../lib/errors';
import { decodeText } from '../../../lib/node/text';
import { formatBytes } from '../../../lib/words';
import { sha256Hex } from '../../../platform/folders/folder';
import { isContainer } from '../../grading/data-file';
import { parseStudyJson } from '../sources/strict-json';
import type { EpisodeGame } from './game';
import { parseSubmission } from './submission';

const MAX_REQUEST_BYTES = 1024 * 1024;

/** Applies one of the agent's calls, and returns the new status or the reason for refusing the call. */
export type MoveHandler = (move: (game: EpisodeGame) => void) => { accepted: boolean; text: string };

export interface EpisodeServer {
  port: number;
  token: string;
  close(): void;
}

export function parseMaskList(given: unknown): unknown[] {
  const masks = isContainer(given) && !Array.isArray(given) ? given.masks : given;
  if (Array.isArray(masks) && masks.length > 0) return masks;
  throw badInput('Name one or more masks to measure.');
}

const ROUTES = new Map<string | undefined, (body: string, game: EpisodeGame) => void>([
  ['/status', () => undefined],
  [
    '/measure',
    (body, game) => game.buy(parseMaskList(/^\s*[[{]/.test(body) ? parseStudyJson(body) : body.match(/[^\s,]+/g))),
  ],
  ['/submit', (body, game) => game.submit(parseSubmission(body, game.reference))],
]);

/** Reads even an oversized body to its end, so that the client gets the error response. */
async function readBody(request: http.IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>)
    if ((size += chunk.length) <= MAX_REQUEST_BYTES) chunks.push(chunk);
  if (size > MAX_REQUEST_BYTES)
    throw new CutpointError('too-large', `A request may have at most ${formatBytes(MAX_REQUEST_BYTES)}.`);
  return decodeText(Buffer.concat(chunks));
}

export async function serveEpisode(handleMove: MoveHandler): Promise<EpisodeServer> {
  const token = randomBytes(24).toString('hex');
  const digest = (text = ''): Buffer => Buffer.from(sha256Hex([text]));
  const server = http.createServer((request, response) => {
    const reply = (status: number, text: string): void =>
      void response.writeHead(status, { 'content-type': 'application/json' }).end(`${text}\n`);
    const refuse = (status: number, error: string): void => reply(status, JSON.stringify({ error }));
    const answer = async (): Promise<void> => {
      const body = await readBody(request);
      if (!timingSafeEqual(digest(request.headers.authorization), digest(`Bearer ${token}`))) {
        return refuse(401, 'That is not the token of this episode.');
      }
      if (request.url === '/mcp') {
        if (request.method !== 'POST') return refuse(405, 'Send MCP messages with POST.');
        return (await import('./mcp-tools')).handleMcpRequest(handleMove, body, request, response);
      }
      const move = ROUTES.get(request.url);
      if (!move) return refuse(404, `There are only ${[...ROUTES.keys()].join(', ')} and /mcp.`);
      const { accepted, text } = handleMove((game) => move(body, game));
      reply(accepted ? 200 : 400, text);
    };
    answer().catch((error: unknown) =>
      response.headersSent
        ? response.destroy()
        : refuse(error instanceof CutpointError ? 400 : 500, errorMessage(error)),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { port: (server.address() as AddressInfo).port, token, close: () => server.close().closeAllConnections() };
}
