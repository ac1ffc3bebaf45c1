// Serves a ledger agent's operations as MCP tools, on standard input and output.
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import {
  CallToolRequestSchema,
  type CallToolResult,
  ListToolsRequestSchema,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js';
import { version } from '../../../package.json';
import { AGENT_INSTRUCTIONS } from '../../features/ledger/agent-api/openapi';
import { listOperations } from '../../features/ledger/agent-api/operations';
import { type AgentOperation, agentRouter } from '../../features/ledger/agent-api/router';
import type { AgentClient } from '../../features/ledger/client/client';
import { LedgerError } from '../../features/ledger/shared/errors';
import { CutpointError } from '../../lib/errors';

const toToolResult = (value: object, isError = false): CallToolResult => ({
  content: [{ type: 'text', text: JSON.stringify(value) }],
  structuredContent: value as Record<string, unknown>,
  isError,
});

/** Input is passed on unchecked, so that the ledger itself refuses it, with its code and an audit event. */
async function callTool(call: AgentClient, name: string, input: object): Promise<CallToolResult> {
  try {
    if (!Object.hasOwn(agentRouter, name)) throw new LedgerError('unknown-operation');
    return toToolResult(await call(name as AgentOperation, input));
  } catch (error) {
    if (error instanceof LedgerError)
      return toToolResult({ code: error.code, message: error.reason, remedy: error.remedy }, true);
    if (error instanceof CutpointError) return toToolResult({ code: error.code, message: error.message }, true);
    throw error;
  }
}

/** Ends when the client closes standard input, or `signal` aborts. */
export async function serveLedgerTools(call: AgentClient, signal: AbortSignal): Promise<void> {
  const tools = listOperations(agentRouter).map(({ name, summary, details = '', input, reads = false }) => ({
    name,
    description: `${summary}. ${details}`.trim(),
    inputSchema: input as Tool['inputSchema'],
    annotations: { readOnlyHint: reads, destructiveHint: false, openWorldHint: false },
  }));
  const server = new Server(
    { name: 'cutpoint-ledger', version },
    { capabilities: { tools: {} }, instructions: AGENT_INSTRUCTIONS },
  );
  const calls = new Set<Promise<unknown>>();
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
    const running = callTool(call, params.name, params.arguments ?? {}).finally(() => calls.delete(running));
    calls.add(running);
    return running;
  });
  const ended = new Promise((resolve) => {
    process.stdin.once('end', resolve);
    signal.addEventListener('abort', resolve);
  });
  await server.connect(new StdioServerTransport());
  await ended;
  await Promise.allSettled(calls);
  await new Promise(setImmediate);
  await server.close();
}
