import type { Progress } from '../../lib/progress';
import type { Engine } from '../../rpc/engine';
import type { Sample } from './sample';

export async function addSampleProject(
  engine: Engine,
  { suite }: Sample,
  progress: Progress,
): Promise<{ project: string }> {
  progress.report('Adding the research project');
  const { openSampleProject } = await import('./ledger');
  return { project: openSampleProject(engine.library, suite) };
}
