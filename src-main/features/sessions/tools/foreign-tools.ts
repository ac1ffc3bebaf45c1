// Tool calls that a format's reader does not know.
import type { SessionBuilder } from '../reading/builder';
import type { Span } from '../shared/events';
import type { ToolStatus } from '../shared/session';
import { type McpCall, parseMcpCall } from './mcp-tools';

const READ_ONLY_NAME = /(^|[_.-])(get|list|search|read|fetch|query|find|resolve|view|describe)(?![a-z])/i;

/** An unknown tool, such as an MCP server's, may have done anything, unless its name says that it only reads. */
export function addForeignTool(builder: SessionBuilder, name: string, span: Span): void {
  const isReadOnly = READ_ONLY_NAME.test(name.split('__').at(-1) ?? name);
  builder.notUnderstood('the effect on files of the tool', name);
  builder.barrier(span, `the tool ${name}`, [], !isReadOnly);
}

/** Like `addForeignTool`, but uses the arguments and result to recognize the common file tools of MCP servers. */
export function addForeignCall(builder: SessionBuilder, call: McpCall & { status: ToolStatus }): void {
  const events = call.status === 'done' ? parseMcpCall(call) : undefined;
  if (!events) return addForeignTool(builder, call.name, call);
  for (const event of events) builder.event(event);
}
