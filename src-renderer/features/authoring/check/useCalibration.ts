// The engine stores a calibration's result. A run in progress is kept here, since the author may leave the panel.
import { useQuery } from '@tanstack/react-query';
import { create } from 'zustand';
import type { LlmUsage } from '../../../../src-main/platform/llm/shared/settings';
import { api, type RouteInput, type RouteOutput } from '../../../rpc/client';
import { routeQueries } from '../../../rpc/queries';
import { saveNow } from '../../../rpc/saves';
import type { OpenTask } from '../../tasks/useTask';

export type StoredCalibration = NonNullable<RouteOutput<typeof api.calibration.get>>;

interface RunState {
  running?: boolean;
  usage?: LlmUsage;
  error?: unknown;
}

const useRuns = create<Record<string, RunState>>(() => ({}));

const toTaskKey = ({ id, pinned }: OpenTask): string => `${id} ${pinned}`;
const calibrationQueries = routeQueries('tasks', 'calibration', ['get']);

type Options = Omit<RouteInput<typeof api.calibration.run>, 'task' | 'version'>;

async function calibrate({ id, pinned: version }: OpenTask, options: Options): Promise<RunState> {
  await saveNow();
  return { usage: (await api.calibration.run({ task: id, version, ...options })).usage };
}

export function runCalibration(task: OpenTask, options: Options): void {
  const setRun = (run: RunState): void => useRuns.setState({ [toTaskKey(task)]: run });
  setRun({ running: true });
  calibrate(task, options).then(setRun, (error: unknown) => setRun({ error }));
}

export function useCalibration(task: OpenTask): RunState & { outcome?: StoredCalibration } {
  const run = useRuns((all) => all[toTaskKey(task)]);
  const { data, error } = useQuery(calibrationQueries.get({ task: task.id, version: task.pinned }));
  return { ...run, error: run?.error ?? error, outcome: data ?? undefined };
}
