// Translates OpenCode 2's messages into version 1's, a message with its parts, so that one reader serves both.
import { resolveRecorded } from '../../../../lib/paths';
import { contentText, fields, type JsonFields, objects, string } from '../../files/json';
import { parsePatchText } from '../../tools/patch-text';

/** Settings, and what OpenCode itself told the model. */
const IGNORED_TYPES = /^(agent-switched|model-switched|location-switched|synthetic|system|idle)$/;

export const isVersion2 = (message: JsonFields): boolean => 'type' in message && !('info' in message);

const locationFolder = (holder: unknown): string | undefined => string(fields(fields(holder).location).directory);

/** A session's record has only its latest folder. Its first move says where it began. */
export function findFirstFolder(messages: JsonFields[]): string | undefined {
  return locationFolder(messages.find(({ type }) => type === 'location-switched')?.previous);
}

function translatePatchFiles(patchText: string, files: JsonFields[], cwd: string): JsonFields[] {
  const { events } = parsePatchText(patchText, cwd, { start: 0, end: 0 });
  return files.map(({ file, patch, status }) => {
    // `file` is where a moved file went. The diff's heading says where it was.
    const filePath = resolveRecorded(cwd, /^Index: (.+)/.exec(string(patch) ?? '')?.[1] ?? string(file) ?? '');
    const [movePath] = events.flatMap((event) => (event.kind === 'move' && event.path === filePath ? event.to : []));
    const type = { added: 'add', deleted: 'delete' }[string(status) ?? ''];
    return { filePath, patch, movePath, type };
  });
}

function translateTool({ id, name, state: logged, time }: JsonFields, cwd: string): JsonFields {
  const state = fields(logged);
  const input = fields(state.input);
  const metadata = { ...fields(state.metadata) };
  // What follows a command's output is OpenCode's remark on how it ended.
  const content = name === 'shell' ? objects(state.content).slice(0, 1) : state.content;
  const output = state.status === 'error' ? undefined : contentText(content);
  if (name === 'write' && /^(Created|Wrote) file /.test(output ?? '')) metadata.exists = output?.startsWith('Wrote');
  if (name === 'subagent') metadata.sessionId = metadata.sessionID;
  if (name === 'shell' && state.status === 'error') metadata.output = contentText(content);
  if (name === 'patch')
    metadata.files = translatePatchFiles(string(input.patchText) ?? '', objects(metadata.files), cwd);
  // Where a file is missing, `read` may show one of a similar name.
  const shownPath = name === 'read' ? /^Read file (.+), lines? \d/.exec(output ?? '')?.[1] : undefined;
  const { path, ...others } = input;
  const { created, ran, completed } = fields(time);
  return {
    type: 'tool',
    id,
    tool: name === 'subagent' ? 'task' : name,
    state: {
      status: state.status === 'streaming' ? 'pending' : state.status,
      input: /^(read|write|edit)$/.test(string(name) ?? '') ? { filePath: shownPath ?? path, ...others } : input,
      output,
      error: fields(state.error).message,
      metadata,
      time: { start: ran ?? created, end: completed },
    },
  };
}

function translateAnswer({ content, snapshot }: JsonFields, cwd: string): JsonFields[] | undefined {
  if (!Array.isArray(content)) return undefined;
  const { start, end, files } = fields(snapshot);
  const parts = objects(content).map((part) =>
    part.type === 'tool'
      ? translateTool(part, cwd)
      : { type: part.type, text: part.text, damaged: part.damaged, time: { start: fields(part.time).created } },
  );
  return [
    { type: 'step-start', snapshot: start },
    ...parts,
    { type: 'step-finish', snapshot: end },
    { type: 'patch', files },
  ];
}

function translatePrompt({ text, files, skills }: JsonFields): JsonFields[] {
  const attached = objects(files).map(({ mime, data, uri }) => {
    const isInline = typeof mime === 'string' && mime.startsWith('image/') && typeof data === 'string';
    return { type: 'file', mime, url: isInline ? `data:${mime};base64,${data}` : uri };
  });
  const invoked = objects(skills).map((skill) => ({ type: 'skill', text: skill.text ?? skill.name }));
  return [{ type: 'text', text }, ...attached, ...invoked];
}

function translateUserCommand({ command, status, exit, output, time }: JsonFields): JsonFields {
  const { created, completed } = fields(time);
  const state = {
    status: status === 'running' ? 'running' : 'completed',
    input: { command },
    output: fields(output).output,
    metadata: { exit, truncated: fields(output).truncated !== false },
    time: { start: created, end: completed },
  };
  return { type: 'tool', tool: 'shell', state, byUser: true };
}

/** Takes the messages of one session, in order. */
export class Version2Translator {
  constructor(private cwd: string) {}

  translate(message: JsonFields): JsonFields {
    const { id, type, time, damaged } = message;
    if (type === 'location-switched') this.cwd = resolveRecorded('/', locationFolder(message) ?? this.cwd);
    const { cwd } = this;
    const info = { id, time, path: { cwd, root: cwd } };
    const answer = (parts?: JsonFields[], more?: JsonFields): JsonFields => ({
      info: { ...info, role: 'assistant', ...more },
      parts,
    });
    if (damaged) return { info: { id, damaged }, parts: [] };
    if (type === 'user') return { info: { ...info, role: 'user' }, parts: translatePrompt(message) };
    if (type === 'skill') {
      const parts = translatePrompt({ text: `/${string(message.name) ?? ''}`, skills: [message] });
      return { info: { ...info, role: 'user' }, parts };
    }
    if (type === 'shell') return answer([translateUserCommand(message)]);
    if (type === 'compaction' && message.status === 'completed')
      return answer([{ type: 'text', text: message.summary }], { summary: true });
    if (type === 'assistant') {
      const error = message.error ? { data: { message: fields(message.error).message } } : undefined;
      return answer(translateAnswer(message, cwd), { modelID: fields(message.model).id, error });
    }
    const isIgnored = type === 'compaction' || IGNORED_TYPES.test(string(type) ?? '');
    return { info: { ...info, role: isIgnored ? 'system' : type }, parts: [] };
  }
}
