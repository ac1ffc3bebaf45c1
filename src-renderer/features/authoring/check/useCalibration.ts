// The engine keeps the outcome. The page holds a run that is under way, since the author may leave the panel meanwhile.
import { useQuery } from '@tanstack/react-query';
import { create } from 'zustand';
import type { Usage } from '../../../../src-main/model/models';
import { type Answer, api, type Order } from '../../../rpc/client';
import { reading } from '../../../rpc/queries';
import { saveNow } from '../../../rpc/saves';
import type { OpenTask } from '../../tasks/useTask';

export type Kept = NonNullable<Answer<typeof api.calibration.get>>;

interface Held {
  running?: boolean;
  usage?: Usage;
  error?: unknown;
}

const useHeld = create<Record<string, Held>>(() => ({}));

const keyOf = ({ id, pinned }: OpenTask): string => `${id} ${pinned}`;
const readKept = reading('tasks', 'calibration', api.calibration.get);

type Options = Omit<Order<typeof api.calibration.run>, 'task' | 'version'>;

async function calibrate({ id, pinned: version }: OpenTask, options: Options): Promise<Held> {
  await saveNow();
  return { usage: (await api.calibration.run({ task: id, version, ...options })).usage };
}

export function runCalibration(task: OpenTask, options: Options): void {
  const hold = (held: Held): void => useHeld.setState({ [keyOf(task)]: held });
  hold({ running: true });
  calibrate(task, options).then(hold, (error: unknown) => hold({ error }));
}

export function useCalibration(task: OpenTask): Held & { outcome?: Kept } {
  const held = useHeld((all) => all[keyOf(task)]);
  const { data, error } = useQuery(readKept({ task: task.id, version: task.pinned }));
  return { ...held, error: held?.error ?? error, outcome: data ?? undefined };
}
