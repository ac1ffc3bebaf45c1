// Sub-agents' rows lie inline, inside progress records, or in files of their own, depending on the version.
import path from 'node:path';
import { sum } from '../../../../lib/statistics';
import { parseFields, string } from '../../files/json';
import { readWholeFile } from '../../files/log-files';
import type { SessionBuilder } from '../../reading/builder';
import { isRealId } from './calls';
import type { Delegation } from './tools';

export interface SubAgentLog {
  file: string;
  agentId: string;
  callId?: string;
  /** In this session's own folder, not in that of a session which it was forked from. */
  own: boolean;
}

export function findSubAgentLogs({ files }: SessionBuilder, log: string, sessionIds: string[]): SubAgentLog[] {
  const folder = path.dirname(log);
  const own = new Set([path.basename(log).replace(/\.jsonl(\.zst)?$/, ''), sessionIds.at(-1)]);
  const places = [...new Set([...own, ...sessionIds])].flatMap((id) =>
    id ? { own: own.has(id), found: files.list(path.join(folder, id, 'subagents'), 3) } : [],
  );
  return [...places, { own: false, found: files.list(folder) }].flatMap(({ own, found }) =>
    found.flatMap((file) => {
      const agentId = /^agent-(.+)\.jsonl$/.exec(path.basename(file))?.[1];
      if (agentId === undefined || file === log) return [];
      const meta = file.replace(/\.jsonl$/, '.meta.json');
      const callId = found.includes(meta)
        ? string(parseFields(readWholeFile(files, meta).toString().trim()).toolUseId)
        : undefined;
      return { file, agentId, callId, own };
    }),
  );
}

/** What was seen of each sub-agent, to tell which delegated work is missing from the log. */
export class SubAgentActivity {
  private readonly toolCalls = new Map<string, number>();
  private readonly agentOfCall = new Map<string, string>();
  private readonly inline: { time: number; toolCalls: number }[] = [];

  link(callId: string | undefined, agentId: string): void {
    if (callId !== undefined && isRealId(callId)) this.agentOfCall.set(callId, agentId);
  }

  /** The oldest logs do not say which sub-agent a row is from. */
  addActivity(agentId: string | undefined, time: number, toolCalls: number): void {
    if (agentId === undefined) this.inline.push({ time, toolCalls });
    else this.toolCalls.set(agentId, (this.toolCalls.get(agentId) ?? 0) + toolCalls);
  }

  isMissing({ agentId, callId, toolCalls: expected, start, end }: Delegation): boolean {
    const inline = this.inline.filter(({ time }) => time >= start && time <= end);
    const seenInline = inline.length > 0 ? sum(inline.map(({ toolCalls }) => toolCalls)) : undefined;
    const seen = this.toolCalls.get(this.agentOfCall.get(callId) ?? agentId ?? '') ?? seenInline;
    return expected === undefined ? seen === undefined : (seen ?? 0) < expected;
  }
}
