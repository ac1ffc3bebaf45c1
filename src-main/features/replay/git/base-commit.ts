// The base commit of a cut, with the evidence for it and the warnings that the author has to see.
import { listSome } from '../../../lib/words';
import type { Commit } from '../../../platform/git/objects';
import { type CommitSummary, describeCommit, LOST_COMMIT, type ResolvedBase } from '../shared/workspace';
import type { Moment } from '../timeline';
import { type HeadChoice, shortCommitId } from './head/head-history';
import type { GitHistory } from './history';

const summarize = ({ oid, subject, time }: Commit): CommitSummary => ({ commit: oid, subject, time });

/** Puts the commit that the history has chosen for a moment into the form that users see, with its evidence. */
export function summarizeBaseCommit(
  history: GitHistory,
  { seq, time }: Moment,
  warnings: string[],
): ResolvedBase | undefined {
  const commit = history.commitAt(seq);
  if (!commit) return undefined;
  const { chosenBy, evidence, alternatives } = history.head.choiceAt(time);
  const branch = history.branchAt(time);
  return { ...summarize(commit), branch, chosenBy, evidence, alternatives: alternatives.map(summarize), warnings };
}

function explainMissingBase({ repository }: GitHistory, { gone }: HeadChoice, timesReliable: boolean): string {
  const lacks =
    gone?.id === undefined ? 'has no commit from before the cut' : `lacks ${gone.id}, which was checked out`;
  if (repository.shallow.length > 0)
    return `The project is a shallow clone that ${lacks}. Run \`git fetch --unshallow\` in it`;
  return timesReliable || gone
    ? `The project’s repository ${lacks}`
    : 'The log’s times do not tell which commit was checked out, so name it with --base';
}

export function listBaseWarnings(history: GitHistory, moment: Moment, timesReliable: boolean): string[] {
  const { seq, time } = moment;
  const commit = history.commitAt(seq);
  const choice = history.head.choiceAt(time);
  if (!commit) {
    // The repository was created later, so nothing is missing.
    if (choice.chosenBy === 'reflog' || history.created || history.isUnborn(seq, time)) return [];
    return [
      `${explainMissingBase(history, choice, timesReliable)}. The workspace has no .git, and only the files that other evidence shows.`,
    ];
  }

  const { gone, ties, chosenBy } = choice;
  const warnings = choice.warning === undefined ? [] : [choice.warning];
  if (gone) {
    const offer = gone.rebased
      ? ` Its rebased copy, ${shortCommitId(gone.rebased)}, may hold later work, and is used only if you name it as the base.`
      : '';
    warnings.push(
      `The commit that was checked out${gone.id ? `, ${gone.id},` : ''} ${LOST_COMMIT}, as after a rebase or a squash merge. ` +
        `The workspace is the older commit ${shortCommitId(commit)} with the logged changes.${offer}`,
    );
  }
  if (ties.length > 0) {
    const names = listSome(ties.map((tie) => describeCommit(summarize(tie))));
    warnings.push(
      `The evidence fits ${names} as well as the base commit, ${shortCommitId(commit)}. The files in which they differ are doubtful.`,
    );
  }
  if (chosenBy === 'author' && commit.time > time)
    warnings.push(
      `The base commit ${shortCommitId(commit)} was made after the cut, so the workspace may hold later work.`,
    );
  const lacking = history.submodulesAt(seq).flatMap(({ folder, found }) => (found ? [] : folder));
  if (lacking.length > 0) {
    warnings.push(
      `The project lacks the commits that its submodules were at: ${listSome(lacking)}. ` +
        'Run `git submodule update --init --recursive` in it, and import again.',
    );
  }
  return warnings;
}
