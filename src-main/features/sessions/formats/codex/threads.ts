// Reads a thread with all that belongs to it: the history that it was forked from, its rewinds and its sub-agents.
import path from 'node:path';
import { resolveRecorded } from '../../../../lib/paths';
import { isoTime, number } from '../../files/json';
import { UNKNOWN_ROOT } from '../../format';
import type { SessionBuilder, SessionHeader } from '../../reading/builder';
import { addMissingSubAgent } from '../../tools/tool-calls';
import { CodexThreadReader } from './reader';
import { type CodexLog, CodexLogFinder } from './rollouts';

const MAX_FORKS = 200;

export async function readCodexSession(log: string, builder: SessionBuilder): Promise<SessionHeader> {
  const rollouts = new CodexLogFinder(log, builder.files);
  const given = rollouts.open(log);
  const findSegments = (rollout: CodexLog): CodexLog[] => {
    // A copy of a file under another name is not a further segment.
    const others = rollouts
      .findById(rollout.id)
      .filter(({ file, time }) => file !== rollout.file && time !== rollout.time);
    return [rollout, ...others].sort((a, b) => a.time - b.time);
  };

  const main = new CodexThreadReader(builder);
  /** `until` is the fork that continues this thread. What came after it happened in another session. */
  const readThread = async (segments: CodexLog[], until?: CodexLog, depth = 0): Promise<void> => {
    const [first] = segments;
    const baseId = first?.base?.id ?? first?.forkedFrom;
    if (first && baseId !== undefined) {
      const base = rollouts.findById(baseId).find(({ id }) => id !== first.id);
      if (base && depth < MAX_FORKS) await readThread(findSegments(base), first, depth + 1);
      else if (first.base) {
        builder.notice(
          'missing',
          'The log that this one continues is missing, so requests are numbered from its own first',
        );
        builder.gap({ start: 0, end: first.time }, 'the missing earlier part of the log');
      }
    }
    const own = until ? segments.filter(({ time }) => time <= until.time) : segments;
    for (const segment of own) {
      if (segment !== first && segment.base) main.rewindTo(segment.base.end, segment.time);
      const end = segment === own.at(-1) ? until?.base?.end : undefined;
      await main.read(segment, (row) =>
        end === undefined
          ? !until || (isoTime(row.timestamp) ?? Infinity) <= until.time
          : (number(row.ordinal) ?? 0) < end,
      );
    }
    if (until) for (const request of builder.requests) request.inherited = true;
  };
  await readThread(findSegments(given));

  const readers = [main];
  const started = new Set([given.id]);
  for (const reader of readers) {
    reader.finish();
    for (const [id, span] of reader.subAgents) {
      if (started.has(id)) continue;
      started.add(id);
      const segments = rollouts.findById(id);
      if (segments.length === 0) {
        addMissingSubAgent(builder, span);
        continue;
      }
      const child = new CodexThreadReader(builder, { agent: id.slice(-8), turns: main.turns });
      for (const segment of segments) await child.read(segment);
      readers.push(child);
    }
  }
  return {
    nativeId: given.id || path.basename(log),
    root: given.cwd === undefined ? (main.firstCwd ?? UNKNOWN_ROOT) : resolveRecorded('/', given.cwd),
    agentVersion: given.version,
  };
}
