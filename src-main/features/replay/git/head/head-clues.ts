// Collects what the log says about HEAD: the ids that git printed, the branch, and the commands that moved it.
import { isRedacted } from '../../../sessions/reading/exactness';
import type { HeadEvent } from '../../../sessions/shared/events';
import type { CausedEvent } from '../../evidence/merge-sessions';
import type { StepCause } from '../../evidence/steps';
import type { ParsedCommand } from '../../shell/command-steps';
import { type GitCall, isLiteral, isSure } from '../../shell/effects';
import { hasGitArg, type LoggedGit, parseGitOperands } from '../logged-calls';

/** `noted` by the agent as soon as it changes, `printed` by git at some later time, or changed by a logged command. */
type BranchSource = 'noted' | 'printed' | 'switched' | 'created';

export type HeadClue = { time: number; cause: StepCause } & (
  | { kind: 'head'; ids: string[] } // HEAD, then as many of its ancestors as were listed
  | { kind: 'branch'; name: string; how: BranchSource; call?: LoggedGit }
  | { kind: 'move'; sure: boolean; call?: LoggedGit }
  | { kind: 'commit'; id?: string; call: LoggedGit; redated: boolean }
);
export type HeadClueOf<Kind extends HeadClue['kind']> = HeadClue & { kind: Kind };

const MAX_LISTED_IDS = 50;
const ID = '[\\da-f]{7,64}';
const LISTED_ID = new RegExp(`^(?:\\* )?(?:commit )?(${ID})(?![\\w.-])`, 'gm');
const COMMITTED = new RegExp(`^\\[(\\S+|detached HEAD) (?:\\(root-commit\\) )?(${ID})\\] `, 'gm');
const LISTS_IDS = /^(log|show|rev-parse|rev-list|reflog|blame|merge-base|ls-remote|show-ref|for-each-ref|cherry)$/;
/** Options of `log`, `show` and `rev-parse` with which HEAD still comes first, and its id starts a line. */
const KEEPS_HEAD_FIRST =
  /^(-n?\d*|\d+|-[ps]|--(oneline|stat.*|shortstat|numstat|name-\w+|(no-)?(decorate.*|patch|color)|graph|first-parent|short.*|verify|abbrev-commit|max-count=\d+|date=.*|(format|pretty)=(t?format:)?(%[hH]\b.*|oneline|short|medium|fuller|full)))$/;
const MOVES_HEAD = /^(checkout|switch|pull|merge|rebase|reset|cherry-pick|revert|am|bisect)$/;

export const isCommitId = (text: string): boolean => new RegExp(`^${ID}$`).test(text);

/** Whether the first id that the call prints is that of HEAD. `alone`: no other part of its command prints ids. */
function listsHeadFirst({ verb, args, shown }: GitCall, alone: boolean): boolean {
  if (!shown || !/^(log|show|rev-parse)$/.test(verb)) return false;
  const [revision, ...more] = args.filter((arg) => !KEEPS_HEAD_FIRST.test(arg));
  if (revision === undefined) return verb !== 'rev-parse';
  // A range may be empty, and the first id is then another call's.
  return more.length === 0 && (revision === 'HEAD' || (alone && /^[^-.]\S*[^.]\.\.(HEAD)?$/.test(revision)));
}

class CommandClues {
  readonly clues: HeadClue[] = [];
  private readonly output: string;
  private readonly committed: RegExpExecArray[];
  private readonly idListingCalls: GitCall[];

  constructor(
    private readonly command: ParsedCommand,
    calls: LoggedGit[],
    private readonly isPath: (word: string, call: GitCall) => boolean,
  ) {
    this.output = command.output() ?? '';
    this.committed = [...this.output.matchAll(COMMITTED)];
    this.idListingCalls = command.effects.flatMap((git) => (git.kind === 'git' && LISTS_IDS.test(git.verb) ? git : []));
    for (const call of calls) this.read(call);
  }

  private add(clue: DistributiveOmit<HeadClue, 'time' | 'cause'>): void {
    const { cause } = this.command;
    this.clues.push({ ...clue, time: cause.end, cause });
  }

  private addHead(id: string | undefined): void {
    if (id !== undefined) this.add({ kind: 'head', ids: [id] });
  }

  private addBranch(name: string | undefined, how: BranchSource = 'printed', call?: LoggedGit): void {
    if (name !== undefined && isLiteral(name) && !isRedacted(name)) this.add({ kind: 'branch', name, how, call });
  }

  private matchOutput(pattern: string): (string | undefined)[] {
    return new RegExp(pattern, 'm').exec(this.output)?.slice(1) ?? [];
  }

  private read(call: LoggedGit): void {
    const { git } = call;
    if (git.verb === 'commit') this.readCommit(call);
    else if (MOVES_HEAD.test(git.verb)) this.readMove(call);
    else if (git.verb === 'status' && git.output !== undefined) {
      this.addBranch(/^(?:On branch |## (?!HEAD |No commits))(\S+?)(?:\.\.\.|\s|$)/.exec(git.output)?.[1]);
      this.addHead(new RegExp(`^HEAD detached at (${ID})$`, 'm').exec(git.output)?.[1]);
    } else if (git === this.idListingCalls[0] && isSure(git) && listsHeadFirst(git, this.idListingCalls.length === 1)) {
      const ids = [...this.output.matchAll(LISTED_ID)].map(([, id = '']) => id);
      if (ids.length > 0)
        this.add({ kind: 'head', ids: ids.slice(0, this.idListingCalls.length === 1 ? MAX_LISTED_IDS : 1) });
    }
  }

  private readCommit(call: LoggedGit): void {
    if (hasGitArg(call.git, /^--dry-run$/)) return;
    const [, branch, id] = (hasGitArg(call.git, /^-[a-z]*q|^--quiet$/) ? undefined : this.committed.shift()) ?? [];
    if (branch !== 'detached HEAD') this.addBranch(branch);
    this.add({ kind: 'commit', id, call, redated: /_DATE=/.test(this.command.text) });
  }

  private readMove(call: LoggedGit): void {
    const { git } = call;
    const { words, paths = [] } = parseGitOperands(git);
    const sure = isSure(git) && !/^(error|fatal): /m.test(this.output);
    const onlyFiles = paths.length > 0 || words.some((word) => this.isPath(word, git));
    if (git.verb === 'checkout' || git.verb === 'switch') return onlyFiles ? undefined : this.readSwitch(call, sure);
    if (git.verb === 'reset' && (onlyFiles || words.every((word) => word === 'HEAD'))) return;
    if (/^(pull|merge)$/.test(git.verb) && /^Already up.to.date/m.test(this.output)) return;

    const [from, to] =
      /^(pull|merge)$/.test(git.verb) && sure ? this.matchOutput(`^Updating (${ID})\\.\\.(${ID})$`) : [];
    this.addHead(from);
    this.add({ kind: 'move', sure, call });
    this.addHead(git.verb === 'reset' ? this.matchOutput(`^HEAD is now at (${ID}) `)[0] : to);
  }

  private readSwitch(call: LoggedGit, sure: boolean): void {
    const { git } = call;
    const [target] = parseGitOperands(git).words;
    const option = git.args.findIndex((arg) => /^-[a-z]*[bBcC]$|^--(create|orphan)$/.test(arg));
    const created = option < 0 ? undefined : git.args[option + 1];
    const start = [target].find((word) => word !== created && word !== 'HEAD');
    if (created !== undefined && start === undefined)
      return sure ? this.addBranch(created, 'created', call) : undefined;

    const [switched] = this.matchOutput("^Switched to (?:a new )?branch '(.+)'$");
    const name = created ?? (target === undefined || /[~^@]/.test(target) || isCommitId(target) ? switched : target);
    if (sure) this.addBranch(name, 'switched', call);
    this.add({ kind: 'move', sure, call });
    if (sure)
      this.addHead(
        target !== undefined && isCommitId(target) ? target : this.matchOutput(`^HEAD is now at (${ID}) `)[0],
      );
  }
}

type DistributiveOmit<Union, Key extends PropertyKey> = Union extends unknown ? Omit<Union, Key> : never;

/** GitHub's and GitLab's own commands check out a branch, or go back to the default one after a merge. */
const movesHeadViaForgeCli = ({ effects }: ParsedCommand): boolean =>
  effects.some((run) => run.kind === 'run' && /^(gh pr|glab mr) (checkout|merge)\b/.test(run.argv.join(' ')));

/** In time order. `calls` are those of each command that ran in the project's own repository. */
export function collectHeadClues(
  heads: CausedEvent<HeadEvent>[],
  commands: Map<ParsedCommand, LoggedGit[]>,
  isPath: (word: string, call: GitCall) => boolean,
): HeadClue[] {
  const clues: HeadClue[] = [];
  for (const [command, calls] of commands) {
    if (movesHeadViaForgeCli(command))
      clues.push({ kind: 'move', time: command.cause.end, cause: command.cause, sure: true });
    if (calls.length > 0) clues.push(...new CommandClues(command, calls, isPath).clues);
  }
  // The agent logs a new branch in the same row as the command that changed it, so these have to come second.
  for (const { event, cause } of heads) {
    const { start: time, branch, commit } = event;
    if (branch !== undefined && branch !== 'HEAD' && !isRedacted(branch))
      clues.push({ kind: 'branch', time, cause, name: branch, how: 'noted' });
    if (commit !== undefined && isCommitId(commit)) clues.push({ kind: 'head', time, cause, ids: [commit] });
  }
  return clues.sort((a, b) => a.time - b.time);
}
