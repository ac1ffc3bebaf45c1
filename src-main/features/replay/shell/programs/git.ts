// The parser for git. What a call does to files depends on the history, so most are only recorded here.
import {
  type GitCall,
  HOLE,
  knownText,
  type OutputPiece,
  type ProgramCall,
  type ProgramParser,
  wordSet,
} from '../effects';
import { parseMoveOrCopy, parseRemove } from './files';

/** These leave the work tree alone. */
const READ_ONLY_VERBS = wordSet(
  'add blame branch cat-file check-ignore config count-objects describe diff fetch for-each-ref fsck grep init log ' +
    'ls-files ls-remote ls-tree merge-base name-rev reflog remote rev-list rev-parse shortlog show show-ref status ' +
    'symbolic-ref tag version',
);
const QUIET_VERBS = wordSet('add tag checkout restore');
const STATUS_LINE = /^(?:[ MADRCUT][ MADRCUT]|\?\?|##|M) \S/;

function gitOutput(git: GitCall): OutputPiece[] {
  const { verb, args } = git;
  const has = (pattern: RegExp): boolean => args.some((arg) => pattern.test(arg));
  const isQuiet = QUIET_VERBS.has(verb) && args.length > 0 && (verb !== 'checkout' || has(/^--$/));
  const onOutput = (text: string): void => void (git.output = text);
  if (verb === 'status') return [{ onOutput, line: has(/^-b?sb?$|^--short|^--porcelain/) ? STATUS_LINE : undefined }];
  if (verb === 'log' && has(/^--oneline$/) && !has(/^(-p|--stat|--graph|--name)/))
    return [{ line: /^[\da-f]{7,} /, startOf: git }];
  if (isQuiet || has(/^-[a-z]*q[a-z]*$|^--quiet$/)) return [];
  return [{ onOutput, startOf: git }];
}

export const parseGit: ProgramParser = (given) => {
  const args = [...given.args];
  let { cwd } = given;
  while (args[0]?.startsWith('-')) {
    const option = args.shift();
    if (option === '-C') cwd = given.path(args.shift() ?? HOLE);
    else if (option === '-c' && /^(user|color|core\.(quotepath|pager)|commit|advice|init)\b/i.test(args[0] ?? ''))
      args.shift();
    else if (option !== '--no-pager' && option !== '-P') return option === '--version' ? [{}] : undefined;
  }
  const verb = args.shift() ?? 'version';
  const call: ProgramCall =
    cwd === given.cwd
      ? given
      : { ...given, path: (word) => given.path(word.startsWith('/') ? word : `${cwd}/${word}`) };
  const staging: ProgramCall = { ...call, record: (operation) => call.record({ ...operation, staged: true }) };
  if (verb === 'mv') return parseMoveOrCopy(staging, args, true);
  if (verb === 'rm') return args.includes('--cached') ? [{}] : parseRemove(staging, args) && [{ line: /^rm '/ }];

  const operation = call.record<GitCall>({ kind: 'git', verb, args, cwd, input: knownText(call.input) });
  const isReadOnly =
    READ_ONLY_VERBS.has(verb) ||
    /^(stash (list|show|drop|clear)|worktree (list|prune)|submodule status)$/.test(`${verb} ${args[0]}`);
  // The rest change files, or run hooks that may.
  if (!isReadOnly || args.some((arg) => arg.startsWith('--output') || (verb === 'config' && /^(-f|--file)/.test(arg))))
    call.record({ kind: 'run', argv: ['git', verb, ...args], cwd });
  return gitOutput(operation);
};
