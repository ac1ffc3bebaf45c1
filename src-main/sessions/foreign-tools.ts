import type { Span } from '../model/events';
import type { ToolStatus } from '../model/session';
import type { SessionBuilder } from './builder';
import { type McpCall, mcpEvents } from './mcp-tools';

const LOOKS_UP = /(^|[_.-])(get|list|search|read|fetch|query|find|resolve|view|describe)(?![a-z])/i;

/** A tool that no reader knows, such as one from an MCP server, may have done anything unless its name says it looks. */
export function addForeignTool(builder: SessionBuilder, name: string, { start, end }: Span): void {
  const looksOnly = LOOKS_UP.test(name.split('__').at(-1) ?? name);
  builder.notUnderstood('the effect on files of the tool', name);
  builder.event({ kind: 'barrier', start, end, what: `the tool ${name}`, paths: [], gap: !looksOnly });
}

/** For a call whose arguments and answer are in the log, by which the common file tools of MCP servers are known. */
export function addForeignCall(builder: SessionBuilder, call: McpCall & { status: ToolStatus }): void {
  const events = call.status === 'done' ? mcpEvents(call) : undefined;
  if (!events) return addForeignTool(builder, call.name, call);
  for (const event of events) builder.event(event);
}
