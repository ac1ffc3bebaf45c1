import type { Progress } from '../../model/job';
import type { Sample } from '../../sample/sample';
import type { Engine } from '../engine';

export async function addSampleProject(
  engine: Engine,
  { suite }: Sample,
  progress: Progress,
): Promise<{ project: string }> {
  progress.report('Adding the research project');
  const { openSampleProject } = await import('../../sample/ledger');
  return { project: openSampleProject(engine.library, suite) };
}
