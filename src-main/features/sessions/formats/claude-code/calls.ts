// Pairs tool calls with their results, which may come late, early or never.
import { getOrCompute } from '../../../../lib/maps';
import type { JsonFields } from '../../files/json';
import { isRedacted } from '../../reading/exactness';

export interface ClaudeCall {
  key: string;
  name: string;
  input: JsonFields;
  cwd: string;
  start: number;
  /** Its place in the transcript. */
  time: number;
  agent?: string;
  /** A shell line that the person typed. */
  byUser?: boolean;
  where?: string;
}

export interface ClaudeResult {
  end: number;
  text: string;
  failed: boolean;
  /** The row's `toolUseResult`, which sub-agents often lack. */
  details: JsonFields;
  deniedBeforeRun: boolean;
  /** The version of Claude Code that logged it. */
  version?: string;
  where?: string;
}

/** Publishers of logs replace many ids with the same word, and such an id identifies nothing. */
export function isRealId(id: string): boolean {
  return id !== '' && !isRedacted(id);
}

export class CallPairs {
  private readonly calls = new Map<string, ClaudeCall[]>();
  private readonly results = new Map<string, ClaudeResult[]>();
  private readonly seen = { call: new Set<string>(), result: new Set<string>() };

  constructor(private readonly onPair: (call: ClaudeCall, result?: ClaudeResult) => void) {}

  has(id: string): boolean {
    return this.seen.call.has(id);
  }

  /** The call that waits for a result with this id. */
  findOpen(id: string): ClaudeCall | undefined {
    return this.calls.get(id)?.[0];
  }

  /** False if this call was already read from another record. */
  addCall(id: string, call: ClaudeCall): boolean {
    if (!this.isNew('call', id)) return false;
    const result = dequeue(this.results, id);
    if (result) this.onPair(call, result);
    else getOrCompute(this.calls, id, () => []).push(call);
    return true;
  }

  /** False if this result was already read from another record. */
  addResult(id: string, result: ClaudeResult): boolean {
    if (!this.isNew('result', id)) return false;
    const call = dequeue(this.calls, id);
    if (call) this.onPair(call, result);
    else getOrCompute(this.results, id, () => []).push(result);
    return true;
  }

  /** Reports the calls that have no result, and returns the results that have no call. */
  finish(): ClaudeResult[] {
    for (const call of [...this.calls.values()].flat()) this.onPair(call);
    return [...this.results.values()].flat();
  }

  private isNew(kind: 'call' | 'result', id: string): boolean {
    if (isRealId(id) && this.seen[kind].has(id)) return false;
    this.seen[kind].add(id);
    return true;
  }
}

function dequeue<T>(queues: Map<string, T[]>, id: string): T | undefined {
  const first = queues.get(id)?.shift();
  if (queues.get(id)?.length === 0) queues.delete(id);
  return first;
}
