// The git commands in a log, and the parsing of their arguments.
import type { StepCause } from '../evidence/steps';
import { type GitCall, isLiteral, type ShellEffect } from '../shell/effects';

export interface LoggedGit {
  git: GitCall & ShellEffect;
  cause: StepCause;
}

/** A logged call of git that is known to have run in the project. */
export interface GitInProject {
  git: GitCall;
  /** Relative to the project. */
  cwd: string;
  cause: StepCause;
  /** Its time on the timeline. */
  time: number;
}

/** `git commit -a`, which commits every tracked file. */
export const COMMIT_ALL_OPTION = /^-[a-z]*a[a-z]*$|^--all$/;
const MESSAGE_OPTION = /^-[a-z]*m$|^--message$/;
const TAKES_VALUE = /^-[a-z]*[mF]$|^-[sbBcC]$|^--(message|source|file|author|date|trailer|fixup|squash|orphan)$/;

export const hasGitArg = ({ args }: GitCall, pattern: RegExp): boolean => args.some((arg) => pattern.test(arg));

/** A call's words before `--`, without its options and their values, and those after it. */
export function parseGitOperands({ args, verb }: GitCall): { words: string[]; paths?: string[] } {
  const split = args.indexOf('--');
  const isValue = (option = ''): boolean => TAKES_VALUE.test(option) && !(verb === 'commit' && option === '-s');
  const words = args.filter((arg, at) => (split < 0 || at < split) && !arg.startsWith('-') && !isValue(args[at - 1]));
  return { words, paths: split < 0 ? undefined : args.slice(split + 1) };
}

/** The message that `git commit` was given, if the command spells it out. */
export function commitMessage({ args, input }: GitCall): string | undefined {
  const paragraphs = args.flatMap((arg, at) => {
    if (MESSAGE_OPTION.test(args[at - 1] ?? '')) return arg;
    return arg.startsWith('--message=') ? arg.slice('--message='.length) : [];
  });
  const message = (paragraphs.length > 0 ? paragraphs.join('\n\n') : input)?.trim();
  return message && isLiteral(message) ? message : undefined;
}

export function commitSubject(git: GitCall): string | undefined {
  return commitMessage(git)?.split('\n\n')[0]?.replaceAll('\n', ' ');
}
