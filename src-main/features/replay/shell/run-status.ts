// Infers which parts of a command ran, from its exit status and its error lines.
import type { AndOr, CommandNode, Pipeline } from 'unbash';
import { hasErrorFrom } from './bind-output';
import type { FileOperation, Likelihood } from './effects';
import { isCondition, reportsFailure } from './programs/registry';

/** `failed`: it ran, and something in it failed. */
export type RunStatus = Likelihood | 'failed';
export type ShellNode = CommandNode | Pipeline | AndOr;

const BY_CERTAINTY: RunStatus[] = ['certain', 'likely', 'failed', 'maybe', 'unlikely'];
export const capStatus = (status: RunStatus, limit: RunStatus): RunStatus =>
  BY_CERTAINTY.indexOf(status) > BY_CERTAINTY.indexOf(limit) ? status : limit;
/** The status of a part that ran before the one whose exit status was logged. */
export const unconfirmed = (status: RunStatus): RunStatus =>
  status === 'certain' || status === 'failed' ? 'likely' : status;

/** The status of one link of a chain that stops at its first failure, where the chain is known to have failed. */
export function statusInFailedChain(links: readonly ShellNode[], at: number, output: string | undefined): RunStatus {
  const plain = (link: ShellNode): boolean => link.type === 'Command' && reportsFailure(link.name?.value);
  const fallible = links.flatMap((link, index) => (plain(link) ? [] : index));
  const blamed = links.findIndex((link) => link.type === 'Command' && hasErrorFrom(link, output));
  const first = blamed >= 0 ? blamed : (fallible[0] ?? 0);
  const last = blamed >= 0 ? blamed : (fallible.at(-1) ?? links.length - 1);
  if (at < first) return 'likely';
  if (at > last) return 'unlikely';
  return at === first && (first === last || !plain(links[at] as ShellNode)) ? 'failed' : 'maybe';
}

/** The status of each link of a chain of `&&` and `||`. */
export function chainStatuses(
  { commands, operators }: AndOr,
  status: RunStatus,
  output: () => string | undefined,
): RunStatus[] {
  const firstOr = operators.indexOf('||');
  const complains = (link: ShellNode): boolean => link.type === 'Command' && hasErrorFrom(link, output());
  const failed = status === 'failed' || (status === 'likely' && commands.some(complains));
  let own = firstOr < 0 ? status : unconfirmed(status);
  return commands.map((_, at) => {
    const before = commands[at - 1];
    const afterTest = before?.type === 'TestCommand' || (before?.type === 'Command' && isCondition(before.name?.value));
    if (firstOr >= 0 && at > firstOr) own = capStatus(own, 'maybe');
    else if (failed && firstOr < 0) own = statusInFailedChain(commands, at, output());
    else if (afterTest && own !== 'certain') own = capStatus(own, 'maybe');
    return own;
  });
}

/** A program that failed may have done some of its work if it had several files to process. */
export function toLikelihood(operation: FileOperation, status: RunStatus): Likelihood {
  if (status !== 'failed') return status;
  if (operation.kind === 'transfer') return operation.sources.length > 1 ? 'maybe' : 'unlikely';
  return operation.kind === 'link' || operation.kind === 'mkdir' ? 'unlikely' : 'maybe';
}
