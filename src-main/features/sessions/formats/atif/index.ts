// Harbor's Agent Trajectory Interchange Format, versions 1.0 to 1.8.
import path from 'node:path';
import { CutpointError } from '../../../../lib/errors';
import { contentText, type JsonFields, objects, string } from '../../files/json';
import type { LogFormat } from '../../format';
import { findTrajectoryRoot, readTrajectory } from './reader';

const isTrajectory = (row: JsonFields): boolean => string(row.schema_version)?.startsWith('ATIF-') ?? false;

export const atifFormat: LogFormat = {
  name: 'atif',
  documentMark: /"ATIF-v|"step_id"/,

  detect(rows, log) {
    const trajectory = rows.find(isTrajectory);
    if (!trajectory) return undefined;
    const version = String(trajectory.schema_version).slice(0, 20);
    if (!version.startsWith('ATIF-v1.'))
      throw new CutpointError('newer-format', `${log} is in ${version}; Cutpoint reads ATIF-v1.`);
    const request = objects(trajectory.steps).find(({ source }) => source === 'user');
    return {
      nativeId: string(trajectory.trajectory_id ?? trajectory.session_id) ?? '',
      root: findTrajectoryRoot(trajectory),
      title: request && contentText(request.message),
      // The format does not mark a sub-agent's trajectory, but Harbor names those of a hand-off.
      subAgent: /^trajectory\.summarization-/.test(path.basename(log)),
    };
  },

  read: readTrajectory,
};
