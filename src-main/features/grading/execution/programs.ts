// Finds the programs that a command calls, and whether they are installed. The exit code cannot tell: a missing script
// of the delivery gives 127 too, and `! missing` gives 0.
import { shellQuote } from '../../../platform/sandbox/process';
import { parseBashNodes } from './bash';

export const BARE_PROGRAM_NAME = /^\w[\w.+-]*$/;

/** Commands by which a script finds or chooses its programs itself. */
const LOOKS_FOR_PROGRAMS = new Set(['.', 'source', 'eval', 'alias', 'command', 'type', 'which', 'hash']);
/** Programs whose silent failure is a real answer about the files, and never a sign of a broken check. */
const BASIC = new Set('[ test true false exit cd echo printf cat grep cmp diff wc head tail sort cut tr'.split(' '));

export function listCalledPrograms(command: string): string[] {
  const nodes = parseBashNodes(command);
  const named = (kind: string): string[] =>
    nodes.flatMap(({ type, name }) => (type === kind ? (name?.value ?? name?.text ?? []) : []));
  const defined = named('Function');
  return [...new Set(named('Command'))].filter((name) => !defined.includes(name));
}

export const usesOnlyBasicTools = (command: string): boolean =>
  listCalledPrograms(command).every((name) => BASIC.has(name));

/** The programs that a command calls by name and cannot do without. */
export function listRequiredPrograms(command: string): string[] {
  const called = /\bPATH=/.test(command) ? [] : listCalledPrograms(command);
  return called.some((name) => LOOKS_FOR_PROGRAMS.has(name))
    ? []
    : called.filter((name) => BARE_PROGRAM_NAME.test(name));
}

/**
 * A script that prints the programs that are not installed, one a line. A version manager's shim can exist without its
 * program, which only starting it shows. That is slow, so it is done only if the programs are `suspected`.
 */
export function buildProbeScript(programs: string[], suspected: boolean): string {
  const testFor = (program: string): string => {
    if (program.includes(' -m ')) return program.replace(/ -m (\w+)/, " -c 'import $1'");
    const name = shellQuote(program);
    if (!suspected) return `command -v ${name}`;
    return `case $(command -v ${name}) in '') false ;; */shims/*) ${name} --version; [ $? != 127 ] ;; esac`;
  };
  return programs.map((program) => `${testFor(program)} >/dev/null 2>&1 || echo ${shellQuote(program)}`).join('\n');
}
