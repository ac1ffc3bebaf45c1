import { Archive, CirclePause, Pause, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import type { STATES } from '../../../src-main/model/ledger';
import type { UserAction } from '../../ui/Button';
import { renderHoldDialog, StateDialog } from './project-dialogs';

type State = (typeof STATES)[number];

/** Pausing, holding and archiving, for a project or an objective. */
export function buildLifecycleItems(
  kind: string,
  thing: { id: string; name: string; state: State; hold: string | null },
  edit: (state: State) => Promise<unknown>,
  show: (dialog: ReactNode) => void,
): UserAction[] {
  const to = (state: State) => (): void => show(<StateDialog name={thing.name} to={state} work={() => edit(state)} />);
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
