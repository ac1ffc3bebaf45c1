// Describes a router's operations, for the hosts that generate commands and tools from it.
import type { AnyProcedure } from '@orpc/server';
import { z } from 'zod';
import type { RefusalCode } from '../shared/errors';

export interface OperationMeta {
  summary: string;
  /** For the OpenAPI document and the MCP tool. */
  details?: string;
  /** What follows the command's name. An operation without one has no generated command. */
  example?: string;
  /** The field that the command takes without a flag. */
  argument?: string;
  /** The fields of its rows that a terminal shows. */
  columns?: string[];
  reads?: boolean;
  /** Besides those that any request can get. */
  refusals?: RefusalCode[];
  bodyBytes?: number;
}

export type HandlerOptions<Context, Input> = { context: Context; input: Input; path: readonly string[] };

export type OperationSchema = z.core.JSONSchema.JSONSchema;

export interface LedgerOperation extends OperationMeta {
  name: string;
  input: OperationSchema;
}

export const getOperationMeta = (procedure: AnyProcedure): OperationMeta => procedure['~orpc'].meta as OperationMeta;

export function listOperations(router: Record<string, AnyProcedure>): LedgerOperation[] {
  return Object.entries(router).map(([name, procedure]) => {
    const schema = (procedure['~orpc'].inputSchema as z.ZodType | undefined) ?? z.strictObject({});
    return { name, ...getOperationMeta(procedure), input: z.toJSONSchema(schema, { io: 'input' }) };
  });
}
