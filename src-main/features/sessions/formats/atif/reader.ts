// Reads an ATIF trajectory, with its continuations and its sub-agents' trajectories.
import path from 'node:path';
import { resolveRecorded } from '../../../../lib/paths';
import {
  contentText,
  fields,
  isoTime,
  type JsonFields,
  list,
  objects,
  parseFields,
  string,
  strings,
} from '../../files/json';
import { readWholeFile } from '../../files/log-files';
import { UNKNOWN_ROOT } from '../../format';
import type { SessionBuilder, SessionHeader } from '../../reading/builder';
import { LogClock, TICK } from '../../reading/clock';
import { parseDataUrls, toImages } from '../../reading/images';
import { isMachineMessage, unwrapMessage } from '../../reading/wrappers';
import type { Span } from '../../shared/events';
import type { RequestImage } from '../../shared/session';
import { addMissingSubAgent } from '../../tools/tool-calls';
import { AtifTools, SHELL_PROMPT } from './tools';

const INJECTED =
  /^\s*(<(environment_context|user_instructions|system-reminder|local-command-\w+|task-notification|turn_aborted)>[^]*<\/\2>\s*$|# AGENTS\.md instructions|This session is being continued from a previous conversation)/;
const HAND_OFF = /summari[sz]|hand-?off/i;
const MAX_DEPTH = 50;

const listSteps = (trajectory: JsonFields): JsonFields[] => objects(trajectory.steps);
const listResults = (step: JsonFields): JsonFields[] => objects(fields(step.observation).results);

/** Times are ISO 8601, and a harness that gives no zone runs in a container on UTC. */
function stepTime(step: JsonFields | undefined): number | undefined {
  const stamp = string(step?.timestamp);
  return isoTime(stamp && /T[\d:.]+$/.test(stamp) ? `${stamp}Z` : stamp);
}

/** The project folder. ATIF has no field for it, but converters put it under `extra`, and a shell prompt shows it. */
export function findTrajectoryRoot(trajectory: JsonFields): string {
  const steps = listSteps(trajectory);
  const extras = [fields(trajectory.agent), trajectory, ...steps].map(({ extra }) => fields(extra));
  const stated = strings(extras.flatMap((extra) => [extra.cwd, extra.working_directory, ...list(extra.cwds)]))[0];
  const shown = (): string | undefined =>
    steps
      .slice(0, 20)
      .flatMap((step) => [step.message, ...listResults(step).map((result) => result.content)].map(contentText))
      .map((text) => /<cwd>(.+)<\/cwd>/.exec(text)?.[1] ?? SHELL_PROMPT.exec(text)?.[1])
      .find((folder) => folder !== undefined && folder !== '/');
  return resolveRecorded('/', stated || (shown() ?? UNKNOWN_ROOT));
}

interface Thread {
  trajectory: JsonFields;
  tools: AtifTools;
  clock: LogClock;
  /** How many sub-agents deep it is. */
  depth: number;
}

class TrajectoryReader {
  header?: SessionHeader;
  private readonly clock = new LogClock();
  /** Files, and trajectories within them, that were read. */
  private readonly started = new Set<unknown>();
  private readonly waiting: { file: string; span?: Span; agent?: string }[] = [];

  constructor(
    private readonly log: string,
    private readonly builder: SessionBuilder,
  ) {}

  async read(): Promise<void> {
    this.started.add(this.log);
    this.waiting.push({ file: this.log });
    for (const { file, span, agent } of this.waiting) {
      const clock = span ? clockFrom(span) : this.clock;
      await this.builder.readFile(file, clock, (row) => {
        if (!Array.isArray(row.steps))
          return this.builder.notUnderstood('a record with the field', Object.keys(row)[0]);
        const nativeId = string(row.trajectory_id ?? row.session_id) ?? path.basename(file);
        this.header ??= { nativeId, root: findTrajectoryRoot(row), agentVersion: string(fields(row.agent).version) };
        this.readSteps(row, clock, agent, 0);
        const next = string(row.continued_trajectory_ref);
        if (next === undefined || this.follow(next, span, agent)) return;
        this.builder.notice('missing', 'The trajectory that continues this one is not beside it');
        this.builder.gap({ start: clock.now + TICK, end: Infinity }, 'the missing later part of the log');
      });
    }
  }

  /** A path in a trajectory is followed only if it stays in the trajectory's folder. */
  private findBeside(name: string): string | undefined {
    const folder = path.dirname(this.log);
    const files = this.builder.files.list(folder, 2);
    const candidates = [name, path.posix.basename(name)].map((relative) => path.join(folder, relative));
    return candidates.find((file) => files.includes(file));
  }

  private follow(name: string, span: Span | undefined, agent: string | undefined): boolean {
    const file = this.findBeside(name);
    if (file !== undefined && !this.started.has(file)) this.waiting.push({ file, span, agent });
    this.started.add(file);
    return file !== undefined;
  }

  private readSteps(trajectory: JsonFields, clock: LogClock, owner: string | undefined, depth: number): void {
    const { builder } = this;
    const tools = new AtifTools(builder, this.header?.root ?? UNKNOWN_ROOT);
    const steps = listSteps(trajectory);
    // Copied steps repeat what was read already, unless the session opens with them.
    let opening = !owner && builder.requests.length === 0;
    for (const [index, step] of steps.entries()) {
      const copied = step.is_copied_context === true;
      opening &&= copied;
      if (copied && !opening) continue;
      const key = `${owner ?? 'step'}-${index + 1}`;
      const text = contentText(step.message);
      const logged = stepTime(step);
      const agent = owner ?? (fields(step.extra).is_sidechain === true ? 'sub-agent' : undefined);
      const before = steps[index - 1];
      const handOff =
        before?.source === 'system' && index > 1 && HAND_OFF.test(contentText(before.message).slice(0, 200));

      const isPrompt = step.source === 'user' && !agent && !handOff && !INJECTED.test(text);
      if (isPrompt && isMachineMessage(text)) builder.machineTurn({ key, text, time: clock.startTurn(logged) });
      else if (isPrompt) {
        const pictures = objects(step.message).filter(({ type }) => type === 'image');
        const images = pictures.flatMap(({ source }) => this.readImage(fields(source)));
        const missingImages = pictures.length - images.length;
        builder.request({
          key,
          ...unwrapMessage(text),
          time: clock.startTurn(logged),
          inherited: copied,
          images,
          missingImages,
        });
      } else if (step.source === 'agent') {
        builder.addModel(step.model_name ?? fields(trajectory.agent).model_name, agent);
        const thoughts = string(step.reasoning_content) ?? '';
        builder.entry({ key, kind: 'thinking', time: clock.advance(logged), text: thoughts, agent });
        builder.entry({ key, kind: 'reply', time: clock.advance(logged), text, agent });
        this.readCalls(step, stepTime(steps[index + 1]), agent, { trajectory, tools, clock, depth });
      } else if (step.source === 'user' || step.source === 'system')
        builder.entry({ key, kind: 'note', time: clock.advance(logged), text, agent });
      else builder.unknownMessage('a step from', step.source, clock, logged);
    }
  }

  private readCalls(step: JsonFields, nextTime: number | undefined, agent: string | undefined, thread: Thread): void {
    const { trajectory, tools, clock, depth } = thread;
    const results = listResults(step);
    const calls = objects(step.tool_calls);
    const unnamed = results.filter((result) => !result.source_call_id);
    for (const [index, logged] of calls.entries()) {
      const key = string(logged.tool_call_id) ?? '';
      const named = results.filter((result) => result.source_call_id === key);
      // A terminal gives one screen for all the calls of a step.
      const own = named.length === 0 && index === calls.length - 1 ? unnamed : named;
      const start = clock.advance(undefined);
      const refs = own.flatMap((result) => objects(result.subagent_trajectory_ref));
      // A call's end is not logged, but it came before the next step. A sub-agent's steps need room within it.
      const end = Math.max(refs.length > 0 ? clock.advance(start + 1) : start, (nextTime ?? 0) - 1);
      const output = own.map((result) => contentText(result.content)).join('\n');
      const status = named.length + unnamed.length > 0 ? 'done' : 'unfinished';
      const name = string(logged.function_name) ?? '';
      const input = parseFields(logged.arguments);
      tools.add({ key, name, input, output, status, start, end, agent, where: this.builder.where }, refs.length > 0);
      for (const ref of refs) this.readSubAgent(ref, { start, end }, trajectory, depth);
    }
    // Some harnesses take commands from the text of a reply, and log only what came back.
    if (calls.length === 0 && results.some((result) => contentText(result.content) !== '')) {
      const start = clock.advance(undefined);
      this.builder.notice('not-understood', 'A step has a result but names no tool');
      this.builder.gap({ start, end: Math.max(start, (nextTime ?? 0) - 1) }, 'a step that names no tool');
    }
  }

  private readSubAgent(ref: JsonFields, span: Span, parent: JsonFields, depth: number): void {
    const id = string(ref.trajectory_id ?? ref.session_id);
    const agent = (id ?? 'sub-agent').slice(-12);
    const embedded = objects(parent.subagent_trajectories).find(
      (child) => id !== undefined && (child.trajectory_id ?? child.session_id) === id,
    );
    if (embedded && depth < MAX_DEPTH) {
      if (!this.started.has(embedded)) this.readSteps(embedded, clockFrom(span), agent, depth + 1);
      this.started.add(embedded);
    } else if (!this.follow(string(ref.trajectory_path) ?? '', span, agent)) addMissingSubAgent(this.builder, span);
  }

  private readImage(source: JsonFields): RequestImage[] {
    const name = string(source.path) ?? '';
    if (name.startsWith('data:')) return parseDataUrls([name]);
    const file = /\.(png|jpe?g|gif|webp)$/i.test(name) ? this.findBeside(name) : undefined;
    if (file === undefined) return [];
    return toImages(source.media_type, readWholeFile(this.builder.files, file).toString('base64'));
  }
}

function clockFrom({ start }: Span): LogClock {
  const clock = new LogClock();
  clock.advance(start);
  return clock;
}

export async function readTrajectory(log: string, builder: SessionBuilder): Promise<SessionHeader> {
  const reader = new TrajectoryReader(log, builder);
  await reader.read();
  return reader.header ?? { nativeId: path.basename(log), root: UNKNOWN_ROOT };
}
