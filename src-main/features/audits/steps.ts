// Turns a session's transcript into the numbered steps that the judge reads.
import { stripVTControlCharacters } from 'node:util';
import type { Progress } from '../../lib/progress';
import { maskSecrets } from '../../platform/secrets/secrets';
import { type ToolUse, type TranscriptEntry, USER_SHELL } from '../sessions/shared/session';
import { createPacer } from './pacer';
import type { AuditStep } from './shared/audit';

/** The output as a terminal shows it: without control codes, and with only the last state of a progress bar. */
function toTerminalText(output: string): string {
  const plain = stripVTControlCharacters(output);
  if (!plain.includes('\r')) return plain;
  const overwritten = (line: string): string =>
    line.split('\r').reduce((shown, next) => next + shown.slice(next.length));
  return plain.split('\n').map(overwritten).join('\n');
}

const joinTexts = (entries: TranscriptEntry[]): string => entries.map(({ text }) => text).join('\n\n');

const REPORT = 'Report of background work';

/** The result of an experiment that ran in the background comes in a note, so that note is a step too. */
function toStepEntries(entry: TranscriptEntry): TranscriptEntry[] {
  if (entry.kind !== 'note') return [entry];
  if (!entry.report) return [];
  return [{ ...entry, kind: 'tool', tool: { name: REPORT, input: '', output: entry.text, status: 'done', paths: [] } }];
}

/** A command or an experiment that fails has still run, and its error is its result. A file tool has done nothing. */
const isForced = ({ name, status, paths, command }: ToolUse): boolean =>
  name === USER_SHELL || status === 'refused' || (status === 'failed' && command === undefined && paths.length > 0);

function groupIntoSteps(entries: TranscriptEntry[]): AuditStep[] {
  const steps: AuditStep[] = [];
  /** What each agent has said since its last action. */
  const waiting = new Map<string | undefined, TranscriptEntry[]>();
  let asked: string[] = [];

  const add = (last: TranscriptEntry, said: TranscriptEntry[]): void => {
    const { request, time, key, agent, tool } = last;
    const replies = said.filter(({ kind }) => kind === 'reply');
    steps.push({
      n: steps.length,
      request,
      asked: asked.join('\n\n') || undefined,
      time,
      key,
      agent,
      tool: tool?.name,
      forced: (tool && isForced(tool)) || undefined,
      words: joinTexts(said),
      reply: tool || replies.length === said.length ? undefined : joinTexts(replies),
      action: tool ? tool.input || tool.name : '',
      output: toTerminalText(tool?.output ?? ''),
    });
    asked = [];
  };
  const flush = (ends: (agent: string | undefined) => boolean): void => {
    for (const [agent, said] of waiting) {
      const last = said.at(-1);
      if (!last || !ends(agent)) continue;
      add(last, said);
      waiting.delete(agent);
    }
  };

  for (const entry of entries.flatMap(toStepEntries)) {
    const { kind, agent, tool } = entry;
    const byUser = kind === 'request' || tool?.name === USER_SHELL;
    // A sub-agent's last words come before whatever the main agent does next.
    if (agent === undefined) flush((other) => byUser || other !== undefined);
    const said = waiting.get(agent) ?? [];
    if (kind === 'request') asked.push(entry.text);
    else if (tool) {
      add(entry, said);
      waiting.delete(agent);
    } else waiting.set(agent, [...said, entry]);
  }
  flush(() => true);
  return steps;
}

/** Secrets are masked here, so that quotes are checked against exactly the text that the judge saw. */
export async function buildSteps(entries: TranscriptEntry[], progress: Progress): Promise<AuditStep[]> {
  const steps = groupIntoSteps(entries);
  const pace = createPacer(progress);
  for (const step of steps) {
    for (const field of ['asked', 'words', 'reply', 'action', 'output'] as const) {
      const text = step[field];
      if (text) step[field] = await maskSecrets(text);
    }
    await pace('Preparing the log');
  }
  return steps;
}
