// Has the user's agent solve a mined task blind, to find tests that fail a sound solution.
import type { Progress } from '../../../lib/progress';
import { listSome, oneLine } from '../../../lib/words';
import type { Setup } from '../../agents/shared/setup';
import type { Item } from '../../grading/shared/rubric';
import type { TestBench } from '../checks/test-bench';
import { type AgentContext, AgentFailed, withAgentDelivery } from './run-setup';

const IS_SOUND: Item = {
  id: 'sound',
  text: 'The delivery does all that the instruction asks, correctly.',
  source: 'contract',
  dimension: 'correctness',
  check: { kind: 'judge' },
};

/** Returns the concerns that its delivery raises. Only a judge, or a person, can say whether that delivery is sound. */
export async function solveBlind(
  context: AgentContext,
  { bench, items, ...input }: { setup: Setup; bench: TestBench; items: Item[]; progress: Progress },
): Promise<string[]> {
  const { task, policy } = bench;
  if (!context.budget.takeRun()) return ['It was not solved blind, since the budget was spent.'];
  input.progress.report(`${input.setup.name} is solving it`);
  return withAgentDelivery(context, { ...input, task, policy }, async (delivery) => {
    const failed = (await bench.grade(delivery, items)).filter(({ verdict }) => verdict !== 'pass');
    if (failed.length === 0) return [];
    const [soundness] = await bench.grade(delivery, [IS_SOUND]);
    if (soundness?.verdict === 'fail') return [];
    const solution = `${input.setup.name}’s blind solution${soundness?.verdict === 'pass' ? ', which the judge finds sound,' : ''}`;
    return failed.map(({ id, evidence }) => {
      const tests = (evidence.match(/^(?:failed|missing|unloaded) .*/gm) ?? [evidence]).map((line) =>
        oneLine(line, 160),
      );
      return `Item ${id} may be unfair: ${solution} does not pass it. ${listSome(tests, 3)}`;
    });
  }).catch((error: unknown) => {
    if (error instanceof AgentFailed) return [`It was not solved blind. ${error.message}`];
    throw error;
  });
}
