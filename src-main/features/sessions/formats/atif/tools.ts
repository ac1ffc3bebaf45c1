// The effects of a trajectory's tool calls. ATIF keeps each agent's own tools and has no flag for failure, so a tool is
// recognized by its name and arguments, and a change counts only if the result reads like a success.
import { resolveRecorded } from '../../../../lib/paths';
import { string } from '../../files/json';
import type { SessionBuilder } from '../../reading/builder';
import type { ChangeEvent } from '../../shared/events';
import { toCommandLine } from '../../tools/command-line';
import { addForeignCall } from '../../tools/foreign-tools';
import { parsePatchText } from '../../tools/patch-text';
import { findCommandLine, isRefusalText } from '../../tools/shell-tools';
import { addCallEntry, addUnknownOutcome, type LoggedCall } from '../../tools/tool-calls';

/** A shell's prompt, with its folder. */
export const SHELL_PROMPT = /^[\w.-]+@[\w.-]+:(\/[^\n#$]*)[#$](?: |$)/m;

const SHELLS = /^(bash|bash_command|execute_bash|shell|shell_command|exec_command|run_shell_command|terminal)$/i;
/** These start each command in the project folder. The others keep one shell, which follows `cd`. */
const FRESH_SHELLS = /^(shell|shell_command|exec_command|run_shell_command)$/;
const FILE_TOOLS =
  /^(write|write_file|edit|multiedit|replace|apply_patch|str_replace_(based_)?edit(or|_tool)|file_editor)$/i;
const READ_ONLY_TOOLS =
  /^(read|read_file|glob|grep|ls|think|finish|submit|mark_task_complete|todo_?write|update_plan|task_tracker|web_?(search|fetch))$/i;
const SUCCESS =
  /^(File created successfully|Successfully |Success\. |Wrote file successfully|Edit applied successfully|The file .+ has been (updated|edited))/m;

export class AtifTools {
  /** Undefined once a command may have gone elsewhere, until a prompt shows where. */
  private cwd: string | undefined;

  constructor(
    private readonly builder: SessionBuilder,
    private readonly root: string,
  ) {
    this.cwd = root;
  }

  /** `delegated`: what it did is in a sub-agent's trajectory. */
  add(call: LoggedCall, delegated: boolean): void {
    const { builder, root } = this;
    const { name, input } = call;
    const text = SHELLS.test(name)
      ? toCommandLine(input.keystrokes ?? input.command ?? input.cmd)?.replace(/\n$/, '')
      : undefined;
    const target = string(input.file_path ?? input.filePath ?? input.path);
    const patchText = string(input.input ?? input.patch ?? input.patchText) ?? '';
    const patch = /^apply_patch$/i.test(name) ? parsePatchText(patchText, root, call) : undefined;
    const paths = patch?.paths ?? (target ? [resolveRecorded(root, target)] : []);
    const refused = (text ?? findCommandLine(name, input)) !== undefined && isRefusalText(call.output);
    addCallEntry(builder, refused ? { ...call, status: 'refused' } : call, paths, text);

    if (text !== undefined) return this.addCommand(call, text);
    if (delegated || READ_ONLY_TOOLS.test(name) || input.command === 'view') return;
    if (!FILE_TOOLS.test(name)) return addForeignCall(builder, { ...call, cwd: root });
    const events = patch ? patch.whole && patch.events : parseChange(call, paths[0]);
    if (events && SUCCESS.test(call.output.slice(0, 400))) events.forEach((event) => builder.event(event));
    else addUnknownOutcome(builder, call, paths);
  }

  private addCommand(call: LoggedCall, text: string): void {
    const { input, output, start, end } = call;
    const given = string(input.workdir ?? input.dir_path ?? input.cwd);
    const fresh = given !== undefined || FRESH_SHELLS.test(call.name);
    const cwd = fresh ? resolveRecorded(this.root, given ?? '.') : this.cwd;
    if (cwd === undefined) this.builder.gap(call, 'a command whose working folder is not in the log');
    else if (text.trim() !== '') this.builder.event({ kind: 'command', start, end, text, cwd });
    if (fresh) return;
    const lines = output.trimEnd().split('\n');
    const prompt = lines.findLast((line) => SHELL_PROMPT.test(line)) ?? '';
    const shown = SHELL_PROMPT.exec(prompt)?.[1];
    // The last prompt on the screen may be the one at which a `cd` was typed.
    if (shown !== undefined) this.cwd = folderAfter(resolveRecorded('/', shown), prompt.replace(SHELL_PROMPT, ''));
    else this.cwd = folderAfter(this.cwd, text);
  }
}

/** Follows one plain `cd` at the start of a command. Any other leaves the folder unknown. */
function folderAfter(cwd: string | undefined, command: string): string | undefined {
  const [opening = '', folder] = /^\s*cd +([\w./+-]+) *(?:&&|;|\n|$)/.exec(command) ?? [];
  if (/(^|[\s;&|(])(cd|pushd|popd)(\s|$)/.test(command.slice(opening.length)) || folder === '-') return undefined;
  if (folder === undefined) return cwd;
  return cwd !== undefined || folder.startsWith('/') ? resolveRecorded(cwd ?? '/', folder) : undefined;
}

function parseChange({ input, start, end }: LoggedCall, path: string | undefined): ChangeEvent[] | undefined {
  if (path === undefined) return undefined;
  const text = string(input.content ?? input.file_text);
  if (text !== undefined) return [{ kind: 'write', start, end, path, text }];
  const old = string(input.old_string ?? input.old_str ?? input.oldString ?? input.oldText);
  const replacement = string(input.new_string ?? input.new_str ?? input.newString ?? input.newText);
  if (!old || replacement === undefined) return undefined;
  const all = (input.replace_all ?? input.replaceAll ?? input.allow_multiple) === true;
  const replacements = [{ old, new: replacement, all }];
  return [{ kind: 'edit', start, end, path, edit: { form: 'replace', replacements, hunks: [] } }];
}
