import { Archive, CirclePause, Pause, Play } from 'lucide-react';
import type { PROJECT_STATES } from '../../../src-main/features/ledger/shared/records';
import type { UserAction } from '../../ui/Button';
import { LedgerDialog } from './form';
import { useProject } from './project';
import { renderHoldDialog } from './project-dialogs';

type State = (typeof PROJECT_STATES)[number];

const CHANGES = {
  paused: { verb: 'Pause', description: 'No new work is leased. Live leases can finish.' },
  active: { verb: 'Resume', description: 'Agents can lease work again.' },
  archived: { verb: 'Archive', description: 'This is final. Live leases end, and the history stays.' },
};

/** The menu items that pause, hold and archive a project or an objective. */
export function useLifecycleItems(
  kind: string,
  thing: { id: string; name: string; state: State; hold: string | null },
  edit: (state: State) => Promise<unknown>,
): UserAction[] {
  const { show } = useProject();
  const to = (state: State) => (): void => {
    const { verb, description } = CHANGES[state];
    show(<LedgerDialog title={`${verb} ${thing.name}?`} work={() => edit(state)} {...{ verb, description }} />);
  };
  return [
    thing.state === 'paused'
      ? { title: `Resume the ${kind}…`, icon: Play, run: to('active') }
      : { title: `Pause the ${kind}…`, icon: Pause, run: to('paused') },
    {
      title: thing.hold === null ? `Hold the ${kind}…` : `Lift the ${kind}’s hold…`,
      icon: CirclePause,
      run: () => show(renderHoldDialog(thing)),
    },
    { title: `Archive the ${kind}…`, icon: Archive, run: to('archived') },
  ].map((item) => ({ ...item, disabled: thing.state === 'archived' }));
}
