// What Cursor's tools were asked to change. The transcript never says whether they did.
import { resolveRecorded } from '../../../../lib/paths';
import { fields, type JsonFields, string } from '../../files/json';
import type { SessionBuilder } from '../../reading/builder';
import type { FileEvent } from '../../shared/events';
import { addForeignTool } from '../../tools/foreign-tools';
import { parsePatchText } from '../../tools/patch-text';
import { TerminalFolder } from '../../tools/terminal-folder';
import { addCallEntry, addMissingSubAgent, addUnknownOutcome, type LoggedCall } from '../../tools/tool-calls';
import { addUnconfirmedChanges } from '../../tools/unconfirmed';

const EDIT_TOOLS = /^(Write|StrReplace|Edit|Delete|EditNotebook)$/;
const HARMLESS_TOOLS =
  /^(Read|ReadFile|ReadLints|Grep|rg|Glob|LS|SemanticSearch|Web(Search|Fetch)|TodoWrite|AskQuestion|CreatePlan|SwitchMode|Await|AwaitShell|UpdateCurrentStep)$/;

type CursorCall = Pick<LoggedCall, 'name' | 'input' | 'start' | 'end'>;

/** A patch comes as plain text in place of the arguments. */
export const toInput = ({ input }: JsonFields): JsonFields => (typeof input === 'string' ? { input } : fields(input));

function parseChange({ name, input, start, end }: CursorCall, path: string): FileEvent[] | undefined {
  if (name === 'Delete') return [{ kind: 'delete', start, end, path }];
  const text = string(input.contents ?? input.content);
  if (name === 'Write') return text === undefined ? undefined : [{ kind: 'write', start, end, path, text }];
  const old = string(input.old_string);
  const replacement = string(input.new_string);
  if (name === 'EditNotebook' || !old || replacement === undefined) return undefined;
  const replacements = [{ old, new: replacement, all: input.replace_all === true }];
  return [{ kind: 'edit', start, end, path, edit: { form: 'replace', replacements, hunks: [] } }];
}

/** Undefined for a tool that edits no file. `changes` is absent if the arguments do not settle them. */
export function parseEdits(call: CursorCall, root: string): { paths: string[]; changes?: FileEvent[] } | undefined {
  const { name, input } = call;
  if (name === 'ApplyPatch') {
    const { paths, events, whole } = parsePatchText(string(input.input ?? input.patch) ?? '', root, call);
    return { paths, changes: whole ? events : undefined };
  }
  if (!EDIT_TOOLS.test(name)) return undefined;
  const target = string(input.path ?? input.file_path ?? input.target_notebook);
  if (!target) return { paths: [] };
  const path = resolveRecorded(root, target);
  return { paths: [path], changes: parseChange(call, path) };
}

export class CursorTools {
  private readonly terminal: TerminalFolder;

  constructor(
    private readonly builder: SessionBuilder,
    private readonly root: string,
  ) {
    this.terminal = new TerminalFolder(builder);
  }

  add(call: LoggedCall): void {
    const { builder, root } = this;
    const { name, input, start, end } = call;
    const edits = parseEdits(call, root);
    const read = /^Read(File)?$/.test(name) ? string(input.path) : undefined;
    const text = name === 'Shell' ? string(input.command) : undefined;
    addCallEntry(builder, call, edits?.paths ?? (read ? [resolveRecorded(root, read)] : []), text);

    if (text !== undefined) this.terminal.addCommand({ start, end, text }, root, string(input.working_directory));
    else if (edits?.changes) addUnconfirmedChanges(builder, call, edits.changes, edits.paths);
    else if (edits) addUnknownOutcome(builder, call, edits.paths);
    else if (name === 'Task' || name === 'Subagent') {
      if (input.readonly !== true && !/^(explore|plan)$/i.test(string(input.subagent_type) ?? ''))
        addMissingSubAgent(builder, call);
    } else if (!HARMLESS_TOOLS.test(name)) addForeignTool(builder, name, call);
  }
}
