// A session as the numbered steps that the judge reads.
import { stripVTControlCharacters } from 'node:util';
import type { Step } from '../model/audit';
import type { Progress } from '../model/job';
import { type Entry, USER_SHELL } from '../model/session';
import { maskSecrets } from '../platform/secrets';
import { pacer } from './pacer';

/** A progress bar leaves only its last state on a terminal. */
function asOnTerminal(output: string): string {
  const plain = stripVTControlCharacters(output);
  if (!plain.includes('\r')) return plain;
  const overwritten = (line: string): string =>
    line.split('\r').reduce((shown, next) => next + shown.slice(next.length));
  return plain.split('\n').map(overwritten).join('\n');
}

const textOf = (entries: Entry[]): string => entries.map(({ text }) => text).join('\n\n');

function stepsIn(entries: Entry[]): Step[] {
  const steps: Step[] = [];
  /** The words that wait for an action, by agent. */
  const waiting = new Map<string | undefined, Entry[]>();
  let asked: string[] = [];

  const add = (last: Entry, said: Entry[]): void => {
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
      forced: tool?.name === USER_SHELL || tool?.status === 'refused' || undefined,
      words: textOf(said),
      reply: tool || replies.length === said.length ? undefined : textOf(replies),
      action: tool ? tool.input || tool.name : '',
      output: asOnTerminal(tool?.output ?? ''),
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

  for (const entry of entries) {
    const { kind, agent, tool } = entry;
    if (kind === 'note') continue;
    const byPerson = kind === 'request' || tool?.name === USER_SHELL;
    // A sub-agent's last words come before whatever the main agent does next.
    if (agent === undefined) flush((other) => byPerson || other !== undefined);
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

/** Masked here, so that quotes are checked against the very text that the judge saw. */
export async function recordOf(entries: Entry[], progress: Progress): Promise<Step[]> {
  const steps = stepsIn(entries);
  const pace = pacer(progress);
  for (const step of steps) {
    for (const field of ['asked', 'words', 'reply', 'action', 'output'] as const) {
      const text = step[field];
      if (text) step[field] = await maskSecrets(text);
    }
    await pace('Preparing the log');
  }
  return steps;
}
