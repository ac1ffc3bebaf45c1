// Adds steps from git's history and from the git commands in the log.
import { getOrCompute } from '../../../lib/maps';
import type { Commit } from '../../../platform/git/objects';
import { DOUBT } from '../evidence/steps';
import type { ParsedCommand } from '../shell/command-steps';
import { type GitCall, isLiteral, isSure, type ShellEffect } from '../shell/effects';
import { INSTANT, type Timeline } from '../timeline';
import { addCommitSteps, addHeadMoveSteps } from './commit-steps';
import { type HeadMove, SECOND } from './head/head-history';
import { COMMIT_ALL_OPTION, hasGitArg } from './logged-calls';
import { stashLostWorkOnSwitch } from './lost-commits';
import { RestoreSteps } from './restore-steps';
import { addDiffSteps, addStatusSteps } from './status-and-diff';

const CHANGES_FILES = /^(checkout|switch|restore|reset|stash|merge|pull|rebase|cherry-pick|revert|am|apply|clean)$/;

function leavesFilesAlone(git: GitCall): boolean {
  if (git.verb === 'reset') return !hasGitArg(git, /^--(hard|merge|keep)$/);
  if (git.verb === 'stash') return hasGitArg(git, /^(list|show|drop|clear)$/);
  return hasGitArg(git, /^(-b|-c|--check|--stat|--dry-run)$/) && git.args.length <= 2;
}

export class GitSteps {
  private readonly movesByCall = new Map<GitCall, HeadMove[]>();
  /** Each logged commit, by the call that staged its files. */
  private readonly stagedBy = new Map<GitCall, HeadMove>();
  private readonly restores: RestoreSteps;

  constructor(
    private readonly timeline: Timeline,
    stashes: Commit[],
    calls: GitCall[],
  ) {
    this.restores = new RestoreSteps(timeline, stashes);
    const { history } = timeline;
    for (const move of history?.moves ?? []) {
      const git = move.call?.git;
      if (git) getOrCompute(this.movesByCall, git, () => []).push(move);
      else if (history) addHeadMoveSteps(timeline, history, move);
      if (git?.verb !== 'commit') continue;
      const earlier = calls.slice(0, calls.indexOf(git));
      const before = earlier.findLast(({ verb }) => verb === 'add' || verb === 'commit' || CHANGES_FILES.test(verb));
      this.stagedBy.set(before?.verb === 'add' && !hasGitArg(git, COMMIT_ALL_OPTION) ? before : git, move);
    }
  }

  add(git: GitCall & ShellEffect, { cause, times }: ParsedCommand): void {
    const { timeline, restores } = this;
    const { history } = timeline;
    const call = { git, cause, time: times[0], cwd: isLiteral(git.cwd) ? timeline.pathIndex.nameFor(git.cwd) : '' };
    const staged = this.stagedBy.get(git);
    const moves = this.movesByCall.get(git) ?? [];
    if (history && staged) addCommitSteps(timeline, history, staged, call);
    if (history) for (const move of moves) addHeadMoveSteps(timeline, history, move, call);
    if (git.likelihood === 'unlikely' || call.cwd.startsWith('/')) return;

    if (git.verb === 'init' && history && call.cwd === '') history.created ??= timeline.insert(call.time, { cause });
    if (git.verb === 'add' || git.verb === 'commit') restores.staged = git.verb === 'add';
    const sure = isSure(git) && times.length === 1 && isLiteral(git.cwd);
    if (git.verb === 'status' && sure) addStatusSteps(timeline, call);
    if (git.verb === 'diff' && sure) addDiffSteps(timeline, call);
    if (!CHANGES_FILES.test(git.verb) || (sure && restores.add(call, moves))) return;
    if (moves.length > 0 || leavesFilesAlone(git)) return;
    for (const time of times) timeline.addDoubt(time, cause, DOUBT.formatter);
  }

  finish(): void {
    const { timeline } = this;
    this.restores.addUnloggedStashes();
    if (!timeline.history) return;
    stashLostWorkOnSwitch(timeline, timeline.history);
    // A command is ordered by its end, so a commit that a script made would seem to come before the script's changes.
    for (const { time } of timeline.history.moves.filter(({ call }) => !call)) {
      const running = timeline.barriers.during(time - SECOND, time + SECOND);
      if (running && running.end > time) timeline.addDoubt(time - INSTANT, running, DOUBT.command);
    }
  }
}
