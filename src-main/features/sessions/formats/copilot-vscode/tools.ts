// What the tools of Copilot in VS Code changed. A tool reports failure only in its text, and reads are reformatted.
import { resolveRecorded } from '../../../../lib/paths';
import { type JsonFields, objects, string } from '../../files/json';
import type { SessionBuilder } from '../../reading/builder';
import type { FileEvent, Span } from '../../shared/events';
import { addForeignCall } from '../../tools/foreign-tools';
import { parsePatchText } from '../../tools/patch-text';
import { TerminalFolder } from '../../tools/terminal-folder';
import { addCallEntry, addUnknownOutcome, type LoggedCall } from '../../tools/tool-calls';
import { addUnconfirmedChanges } from '../../tools/unconfirmed';
import type { CopilotTools } from '../copilot-cli/reader';

const EDIT_TOOLS =
  /^(create_file|(multi_)?replace_string_in_file|insert_edit_into_file|edit_notebook_file|apply_patch)$/;
const HARMLESS_TOOLS =
  /^(read_file|list_dir|(file|grep|semantic|tool)_search|get_(errors|changed_files|terminal_output)|list_code_usages|fetch_webpage|manage_todo_list|think|memory|task_complete|create_directory|(vscode_)?ask_?[qQ]uestions)$/;
const SUCCESS = /^The following files were successfully edited:/;
const FAILURE = /^(ERROR\b|String replacement failed|Applying patch failed)/;
const SKIPPED = /^The user chose to skip the tool call/;

function parseChange(edit: JsonFields, cwd: string, { start, end }: Span): FileEvent | undefined {
  const { filePath, content, oldString, newString } = edit;
  if (typeof filePath !== 'string') return undefined;
  const path = resolveRecorded(cwd, filePath);
  if (typeof content === 'string') return { kind: 'write', start, end, path, text: content, probablyNew: true };
  if (typeof oldString !== 'string' || oldString === '' || typeof newString !== 'string') return undefined;
  const replacements = [{ old: oldString, new: newString, all: false }];
  return { kind: 'edit', start, end, path, edit: { form: 'replace', replacements, hunks: [] } };
}

/** `changes` is absent if the arguments do not settle them, as when a second LLM applies the edit. */
function parseEdits(call: LoggedCall, cwd: string): { paths: string[]; changes?: FileEvent[] } {
  const { name, input } = call;
  if (name === 'apply_patch') {
    const { paths, events, whole } = parsePatchText(string(input.input) ?? '', cwd, call);
    return { paths, changes: whole ? events : undefined };
  }
  const edits = 'replacements' in input ? objects(input.replacements) : [input];
  const paths = edits.flatMap(({ filePath }) => (typeof filePath === 'string' ? resolveRecorded(cwd, filePath) : []));
  const changes = edits.flatMap((edit) => parseChange(edit, cwd, call) ?? []);
  return { paths: [...new Set(paths)], changes: changes.length === edits.length ? changes : undefined };
}

export class VscodeTools implements CopilotTools {
  private readonly terminal: TerminalFolder;

  constructor(private readonly builder: SessionBuilder) {
    this.terminal = new TerminalFolder(builder);
  }

  add(given: LoggedCall, cwd: string): string[] {
    const { builder } = this;
    const { name, input, output, start, end } = given;
    const isEdit = EDIT_TOOLS.test(name);
    const call = { ...given };
    if (SKIPPED.test(output)) call.status = 'refused';
    else if (isEdit && FAILURE.test(output)) call.status = 'failed';
    const { paths, changes } = parseEdits(call, cwd);
    const text = name === 'run_in_terminal' ? string(input.command) : undefined;
    addCallEntry(builder, call, paths, text);
    if (call.status === 'refused' || HARMLESS_TOOLS.test(name)) return [];

    const isDetached = input.isBackground === true || input.mode === 'async';
    if (text !== undefined) this.terminal.addCommand({ start, end: isDetached ? Infinity : end, text }, cwd);
    else if (isEdit) this.addChanges(call, paths, changes);
    else addForeignCall(builder, { ...call, cwd });
    return paths;
  }

  private addChanges(call: LoggedCall, paths: string[], changes: FileEvent[] | undefined): void {
    const { builder } = this;
    const { name, status, output } = call;
    if (status === 'failed' && /^(replace_string_in|create)_file$/.test(name)) return;
    // No notice is due for an edit that is known to be beyond replay.
    if (!changes?.length || status === 'failed' || call.end === Infinity)
      return addUnknownOutcome(builder, { ...call, status: 'unfinished' }, paths);
    const isConfirmed = SUCCESS.test(output) && !/\b(failed|could not)\b/i.test(output);
    if (!isConfirmed) return addUnconfirmedChanges(builder, call, changes, paths);
    for (const change of changes) builder.event(change);
  }
}
