import type { ReactNode } from 'react';
import { reconnect, useConnection } from '../rpc/events';
import { type ConflictChoice, discardSaves, retrySaves, saveResolvingConflict, useSaves } from '../rpc/saves';
import { Button } from '../ui/Button';
import { Conflicts } from '../ui/Conflicts';
import { Callout } from '../ui/feedback';
import { LeftText } from './LeftText';

/** Errors that belong to no single screen: a lost connection, a failed save, failed background work. */
export function ErrorBanners(): ReactNode {
  const { lost, failure } = useConnection();
  const unsaved = useSaves((saves) => saves.failure);
  const conflict = useSaves((saves) => saves.conflict);
  // The error is not lost: it goes into the store, and shows here again.
  const keep = (whose: ConflictChoice): void => void saveResolvingConflict(whose).catch(() => undefined);
  const saveActions = (
    <>
      <Button onClick={retrySaves}>Save again</Button>
      <Button variant="quiet" onClick={discardSaves}>
        Discard them
      </Button>
    </>
  );
  return (
    <div className="banners">
      {lost && (
        <Callout tone="bad" button={{ title: 'Reconnect', run: reconnect }}>
          {lost}
        </Callout>
      )}
      {conflict && (
        <Callout tone="bad">
          {unsaved}
          <Conflicts conflicts={conflict.conflicts} onKeep={keep} />
        </Callout>
      )}
      {unsaved && !conflict && (
        <Callout tone="bad" action={saveActions}>
          {unsaved}
        </Callout>
      )}
      <LeftText />
      {failure && (
        <Callout tone="warn" button={{ title: 'Dismiss', run: () => useConnection.setState({ failure: undefined }) }}>
          {failure}
        </Callout>
      )}
    </div>
  );
}
