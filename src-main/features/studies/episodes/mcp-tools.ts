// An episode's calls as MCP tools. Loaded only when an agent asks for them.
import type http from 'node:http';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { version } from '../../../../package.json';
import { SUBMITTED_FITS } from '../shared/configurations';
import { parseStudyJson, requireUniqueKeys } from '../sources/strict-json';
import { type MoveHandler, parseMaskList } from './server';
import { toSubmission } from './submission';

/** Advertises a type without enforcing it. The game validates instead, as its errors name the cell and are recorded. */
const advertised = (type: string): z.ZodUnknown => z.unknown().meta({ type });

export async function handleMcpRequest(
  handleMove: MoveHandler,
  body: string,
  request: http.IncomingMessage,
  response: http.ServerResponse,
): Promise<void> {
  const message = parseStudyJson(body);
  const play = (move: Parameters<MoveHandler>[0]): CallToolResult => {
    const { accepted, text } = handleMove((game) => {
      requireUniqueKeys(body);
      move(game);
    });
    return { content: [{ type: 'text', text }], isError: !accepted };
  };

  const server = new McpServer({ name: 'cutpoint-study', version });
  server.registerTool(
    'status',
    { description: 'The observations so far, and the credits and time that are left.' },
    () => play(() => undefined),
  );
  server.registerTool(
    'measure',
    {
      description:
        'Buys measurements, at one credit for each new mask. A batch that cannot be paid for is refused whole.',
      inputSchema: { masks: z.array(advertised('string')).describe('A bit for each option, with option A leftmost') },
    },
    ({ masks }) => play((game) => game.buy(parseMaskList(masks))),
  );
  server.registerTool(
    'submit',
    {
      description:
        'Hands in a table, or an estimator to fit to your observations. Once one is accepted, the episode is closed.',
      inputSchema: {
        table: z.record(z.string(), advertised('number')).optional().describe('The predicted value of every mask'),
        estimator: z.enum(SUBMITTED_FITS).optional(),
      },
    },
    (given) => play((game) => game.submit(toSubmission(given, game.reference))),
  );

  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
  response.on('close', () => void server.close());
  await server.connect(transport);
  await transport.handleRequest(request, response, message);
}
