// Adds steps for the git commands that restore files from a commit or a stash.
import { resolveRecorded } from '../../../lib/paths';
import type { Commit } from '../../../platform/git/objects';
import { GitError } from '../../../platform/git/run';
import { ABSENT, type FileStep, type ObservedFile, PRESENT, type StepCause } from '../evidence/steps';
import { isTooVague, toPathTarget } from '../shell/targets';
import type { Timeline } from '../timeline';
import type { HeadMove } from './head/head-history';
import type { GitHistory, GitStash } from './history';
import { type GitInProject, hasGitArg, parseGitOperands } from './logged-calls';

export class RestoreSteps {
  /** Whether anything was staged since the last commit, so that the index may differ from it. */
  staged = false;
  private readonly stack: { step?: FileStep; stash?: GitStash }[] = [];

  /** `unclaimed` are the stashes that the repository still has, oldest first. */
  constructor(
    private readonly timeline: Timeline,
    private readonly unclaimed: Commit[],
  ) {}

  /** False for a call that is not understood. `moves` are those that it made. */
  add(call: GitInProject, moves: HeadMove[]): boolean {
    const { git } = call;
    const { history } = this.timeline;
    if (git.verb === 'checkout' || git.verb === 'restore') return moves.length === 0 && this.addCheckout(call);
    if (history && git.verb === 'stash') return this.addStashCall(history, call);
    if (!history || git.verb !== 'reset' || !hasGitArg(git, /^--hard$/)) return false;
    const changes = moves.flatMap((move) => [...(history.trees.changes[history.moves.indexOf(move)] ?? [])]);
    for (const [path, entry] of changes) {
      if (entry === null)
        this.timeline.addStep(call.time, call.cause, path, { kind: 'delete', optional: true, unsure: true });
    }
    this.addRestore(call, [], true);
    return true;
  }

  addUnloggedStashes(): void {
    const { history } = this.timeline;
    if (!history) return;
    for (const commit of this.unclaimed) {
      const end = commit.time + 999;
      this.addStash(history, commit, { start: commit.time, end, what: 'a stash', request: 0 }, end);
    }
    history.stashes.sort((a, b) => a.commit.time - b.commit.time);
  }

  private toRecordedPath({ cwd }: GitInProject, word: string): string {
    return resolveRecorded(resolveRecorded(this.timeline.pathIndex.root, cwd), word);
  }

  private addCheckout(call: GitInProject): boolean {
    const { git } = call;
    const { history, pathIndex } = this.timeline;
    if (git.verb === 'restore' && hasGitArg(git, /^(--staged|-S)$/) && !hasGitArg(git, /^(--worktree|-W)$/))
      return true;
    const nameOf = (word: string): string => pathIndex.nameFor(this.toRecordedPath(call, word));
    const isPath = (word: string): boolean => git.verb === 'restore' || word === '.' || pathIndex.isFile(nameOf(word));
    const { words, paths = words.filter(isPath) } = parseGitOperands(git);
    if (paths.length === 0 || paths.some(isTooVague)) return false;
    const revision = hasGitArg(git, /^(-s|--source)/) ? 'another' : words.find((word) => !paths.includes(word));
    this.addRestore(call, paths, revision === 'HEAD' || (revision === undefined && !this.staged));
    return history !== undefined || paths.every((word) => !pathIndex.isFolder(nameOf(word)));
  }

  /** Without `words`, the whole project. Unless it is `fromHead`, the content is not known. */
  private addRestore(call: GitInProject, words: string[], fromHead: boolean): FileStep[] {
    const { timeline } = this;
    const { history, pathIndex } = timeline;
    const isStash = call.git.verb === 'stash';
    const untrackedToo = isStash && hasGitArg(call.git, /^(-u|--include-untracked)$/);
    const targets = words.flatMap((word) => toPathTarget(pathIndex, this.toRecordedPath(call, word)) ?? []);
    const paths = targets.flatMap((target) => ('path' in target ? target.path : pathIndex.matching(target.glob)));
    const isHeadGone = !isStash && history?.head.choiceAt(call.time).gone !== undefined;
    return (words.length > 0 ? paths : ['']).map((path) => {
      const seen = (file: string): ObservedFile | undefined => {
        const entry = history ? history.trees.at(file, history.indexAt(step.seq)) : null;
        // The lost commit may have held any of the logged changes.
        if (isHeadGone) return timeline.stepsAt.get(file)?.some(({ cause }) => cause.tool) ? PRESENT : undefined;
        if (entry !== null) return history?.rules.seen(file, fromHead ? entry : undefined);
        if (untrackedToo && history?.rules.isTrackable(file)) return ABSENT;
        return file === path && !isStash ? PRESENT : undefined;
      };
      const step: FileStep = timeline.addStep(call.time, call.cause, path, { kind: 'restore', seen, unsure: true });
      return step;
    });
  }

  private addStashCall(history: GitHistory, call: GitInProject): boolean {
    const { git, cause, time } = call;
    const { words, paths = [] } = parseGitOperands(git);
    const [action = 'push', ...named] = words;
    if (git.output?.includes('No local changes')) return true;
    if (action === 'push' || action === 'save') {
      const at = this.unclaimed.findIndex((commit) => commit.time <= cause.end && commit.time + 1000 > cause.start);
      const [commit] = at < 0 ? [] : this.unclaimed.splice(at, 1);
      const stash = commit && this.addStash(history, commit, cause, time);
      const steps = this.addRestore(call, action === 'push' ? [...named, ...paths] : [], true);
      this.stack.push({ step: steps.length === 1 ? steps[0] : undefined, stash });
      return true;
    }
    if (!/^(pop|apply|drop)$/.test(action)) return false;
    const at = this.stack.length - 1 - Number(/\{(\d+)\}/.exec(named.join())?.[1] ?? 0);
    const { step, stash } = this.stack[at] ?? {};
    if (action !== 'drop' && step)
      this.timeline.addStep(time, cause, step.path, { kind: 'unstash', stash: step, unsure: true });
    if (action !== 'apply' && at >= 0) this.stack.splice(at, 1);
    if (action !== 'apply' && stash) stash.gone = this.timeline.insert(time, { cause });
    return action === 'drop' || step !== undefined;
  }

  /** A stash holds the changed files as they were on disk, and in a third parent any untracked ones. */
  private addStash(history: GitHistory, commit: Commit, cause: StepCause, time: number): GitStash {
    const { timeline } = this;
    const { reader, rules } = history;
    const { prefix } = history.repository;
    try {
      const [base, , untracked] = reader.commits(commit.parents).map(({ tree }) => tree);
      const [changed = []] = base ? reader.changes([[base, commit.tree]], { prefix }) : [];
      for (const [path, entry] of [...changed, ...(untracked ? reader.files(untracked, { prefix }) : [])]) {
        timeline.pathIndex.addFile(path);
        timeline.addStep(time, cause, path, { kind: 'see', seen: () => rules.seen(path, entry) });
      }
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      timeline.warnings.push(`The stash ${commit.oid.slice(0, 7)} cannot be read: ${error.message}.`);
    }
    const stash = { commit, made: timeline.insert(time, { cause }) };
    history.stashes.push(stash);
    return stash;
  }
}
