// Finds errors in a task's own check scripts. The output suggests one, and the script itself has to confirm it.
import { escapeRegExp } from '../../../lib/words';
import { readSmallText } from './dependencies';
import type { CommandRun, CommandRunner } from './runner';

const NOT_THERE = /No such file|not found|Cannot find module|can't open|cannot open/i;

/** Whether Python or Node stopped at a mistake in the script itself, rather than in code that it called. */
function hasOwnError(output: string, file: string, script: string): boolean {
  const at = escapeRegExp(file);
  // After `import *`, a name may be one that the delivery was to define.
  const errors = `SyntaxError|IndentationError|TabError${/import \*|\bexec\(/.test(script) ? '' : '|NameError'}`;
  const python = `File "${at}", line \\d+.*\\n(?: {4}.*\\n)*(?:E +)?(?:${errors}):`;
  const node = `${at}:\\d+\\n.*\\n.*\\n+(?:SyntaxError: (?!The requested module|Named export)|ReferenceError:)`;
  return new RegExp(`${python}|${node}`).test(output);
}

export async function findScriptError(
  command: string,
  run: CommandRun,
  runner: CommandRunner,
): Promise<string | undefined> {
  const { output, places, exitCode } = run;
  const { checks } = runner.context;
  const folder = `(?:${escapeRegExp(places.checks)}|\\$\\{?CUTPOINT_CHECKS\\}?"?)/`;
  const namesIn = (text: string): string[] =>
    [...text.matchAll(new RegExp(`${folder}([^\\s"'\`:;|&<>(),]+)`, 'g'))].map(([, name = '']) => name);
  const called = namesIn(command);
  const existing = [...checks.entries.keys()];
  const spaced = existing.filter((name) => output.includes(`${places.checks}/${name}`));

  for (const name of new Set([...called, ...namesIn(output), ...spaced])) {
    const file = `${places.checks}/${name}`;
    const shown = `private/checks/${name}`;
    const lines = output.split('\n').filter((line) => line.includes(file));
    const says = (words: RegExp): boolean => lines.some((line) => words.test(line));
    const entry = checks.entries.get(name);
    if (!entry) {
      // The command may have had the delivery write it.
      const isMade = command.split(name).length > 2;
      const isPart = existing.some((other) => other.startsWith(name.replace(/\/\.?$/, '')));
      const isScript = /\.(sh|bash|py|[cm]?[jt]s|R|rb|pl)$/.test(name);
      if (!isMade && !isPart && says(NOT_THERE) && (isScript || called.includes(name)))
        return `${shown} does not exist.`;
      continue;
    }
    const script = readSmallText(checks, name) ?? '';
    const isShell = /\.(ba)?sh$/.test(name) || /^#!.*\b(ba|da)?sh\b/.test(script);
    if (entry.kind === 'file' && !entry.executable && says(new RegExp(`${escapeRegExp(file)}'?: Permission denied`)))
      return `${shown} is not executable. Run \`chmod +x\` on it.`;
    if (script.includes('\r\n') && (isShell || (script.startsWith('#!') && [126, 127].includes(exitCode ?? 0))))
      return `${shown} has Windows line endings. Save it with LF.`;
    const [, interpreter] = /^#! ?(\/\S+)/.exec(script) ?? [];
    if (
      interpreter &&
      says(/not found|bad interpreter/) &&
      (await runner.findMissingPrograms([interpreter], false)).length > 0
    )
      return `${shown} needs ${interpreter}, which is not installed or not visible in the sandbox.`;
    if (isShell && says(/syntax error|unexpected EOF/i) && !(await runner.isValidBash(script)))
      return `${shown} is not a valid shell script.`;
    if (isShell && says(/: \d+: (Syntax error|Bad substitution|set: Illegal option|(\[\[|source): not found)/))
      return `${shown} is written for Bash, but was run by \`sh\`.`;
    if (hasOwnError(output, file, script)) return `${shown} has an error of its own.`;
  }
  return undefined;
}
