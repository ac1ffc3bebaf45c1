// Reads a VS Code chat. It dates only the start and end of a turn, so each call may have run at any time between them.
import path from 'node:path';
import { epochMs, fields, type JsonFields, number, objects, string } from '../../files/json';
import type { SessionBuilder, SessionHeader } from '../../reading/builder';
import { LogClock, TICK } from '../../reading/clock';
import { addRewind } from '../../reading/rewinds';
import type { Span } from '../../shared/events';
import { parseVariables } from './attachments';
import { ChatState, type ChatTurn } from './chat-state';
import { countShownCalls, listEditedFiles, parseResponse } from './response';
import { findWorkspaceFolder, parseUri } from './root';
import { VscodeTools } from './tools';

/** The `eventKind` of an edit that the person kept. The others are edits that they undid or changed. */
const KEPT = 1;

function findTurnEnd({ timestamp, modelState, result }: JsonFields): number | undefined {
  const elapsed = number(fields(fields(result).timings).totalElapsed) ?? NaN;
  return epochMs(fields(modelState).completedAt) ?? epochMs((epochMs(timestamp) ?? NaN) + elapsed);
}

class ChatReader {
  private readonly tools: VscodeTools;
  /** The latest request at or before each turn. */
  private readonly requestAt = new Map<ChatTurn | undefined, number>();
  private readonly touched: { time: number; paths: string[] }[] = [];

  constructor(
    private readonly builder: SessionBuilder,
    private readonly clock: LogClock,
    private readonly root: string,
  ) {
    this.tools = new VscodeTools(builder);
  }

  readTurn(turn: ChatTurn, next: ChatTurn | undefined): void {
    const { builder, clock } = this;
    const { id: key, request } = turn;
    const pause = {
      start: clock.now + TICK / 2,
      end: Math.max(clock.now + TICK / 2, (epochMs(request.timestamp) ?? 0) - TICK),
    };
    const parent = this.requestAt.get(turn.parent) ?? 0;
    this.addUndoing(request, parent, pause);

    const time = clock.startTurn(epochMs(request.timestamp));
    const text = string(request.message) ?? string(fields(request.message).text) ?? '';
    // VS Code also sends a request when a button such as Continue is pressed, and when a background command ends.
    const isFromPerson = !request.confirmation && request.isSystemInitiated !== true;
    if (isFromPerson) builder.request({ key, text, time, parent, ...parseVariables(request) });
    else builder.entry({ key, kind: 'note', time, text });
    this.requestAt.set(turn, isFromPerson ? builder.requests.length : parent);
    builder.addModel(string(request.modelId)?.replace(/^copilot\/(auto$)?/, ''));

    const beforeNext = (epochMs(next?.request.timestamp) ?? Infinity) - 1;
    const end = Math.min(findTurnEnd(request) ?? Infinity, beforeNext);
    this.readResponse(turn, end < Infinity ? end : undefined);
  }

  private addUndoing({ editedFileEvents }: JsonFields, parent: number, pause: Span): void {
    const { builder } = this;
    const undone = builder.requests.findLast((request) => request.parent === parent);
    const since = this.touched.filter(({ time }) => undone && time >= undone.time);
    if (undone)
      addRewind(
        builder,
        undone,
        pause,
        since.flatMap(({ paths }) => paths),
      );
    const changed = objects(editedFileEvents).filter(({ eventKind }) => eventKind !== KEPT);
    const paths = changed.flatMap(({ uri }) => parseUri(uri) ?? []);
    if (paths.length > 0) builder.barrier(pause, 'the user’s undoing or changing of an edit', paths);
  }

  private readResponse({ id: key, request }: ChatTurn, ended: number | undefined): void {
    const { builder, clock } = this;
    const steps = parseResponse(request).map((step) => ({ step, start: clock.advance(undefined) }));
    const start = steps[0]?.start ?? clock.now;
    const paths: string[] = [];
    for (const { step, start: time } of steps) {
      const end = clock.advance(ended);
      if (typeof step === 'string') builder.entry({ key, kind: 'reply', time, text: step });
      else paths.push(...this.tools.add({ ...step, start: time, end }, this.root));
    }
    const span = { start, end: clock.advance(ended) };
    const unexplained = listEditedFiles(request).filter(
      (file) => !paths.some((own) => own.toLowerCase() === file.toLowerCase()),
    );
    if (unexplained.length > 0) builder.barrier(span, 'an edit of which the log has only the ranges', unexplained);
    if (countShownCalls(request) > steps.filter(({ step }) => typeof step !== 'string').length) {
      builder.notice('missing', 'The log does not have the arguments of every tool call');
      builder.gap(span, 'a tool call whose arguments are not in the log');
    }
    this.touched.push({ time: start, paths: [...paths, ...unexplained] });
    const error = string(fields(fields(request.result).errorDetails).message) ?? '';
    builder.entry({ key, kind: 'note', time: span.end, text: error });
  }
}

export async function readChat(log: string, builder: SessionBuilder): Promise<SessionHeader> {
  const state = new ChatState(log, builder);
  const clock = new LogClock();
  // The builder asks the clock whether its times are reliable as soon as the file ends.
  await builder.readFile(log, clock, (row) => {
    if (!state.add(row)) return;
    const times = [...state.turns.values()].map(({ request }) => epochMs(request.timestamp) ?? NaN);
    clock.isReliable = times.every((time, at) => time >= (times[at - 1] ?? 0));
  });
  const turns = [...state.turns.values()];
  const root = findWorkspaceFolder(
    log,
    builder.files,
    turns.map(({ request }) => request),
  );
  const reader = new ChatReader(builder, clock, root);
  for (const [at, turn] of turns.entries()) reader.readTurn(turn, turns[at + 1]);
  return {
    nativeId: string(state.chat.sessionId) ?? path.parse(log).name,
    root,
    title: string(state.chat.customTitle),
  };
}
