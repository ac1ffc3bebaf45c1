import type { ReactNode } from 'react';
import { reconnect, useConnection } from '../rpc/events';
import { type ConflictChoice, discardSaves, retrySaves, saveResolvingConflict, useSaves } from '../rpc/saves';
import { Button } from '../ui/Button';
import { Conflicts } from '../ui/Conflicts';
import { Callout } from '../ui/feedback';
import { LeftText } from './LeftText';

const MAX_FAILURES_SHOWN = 4;

function describeFailures(failures: string[]): string {
  const earlier = failures.length - MAX_FAILURES_SHOWN;
  return [...failures.slice(-MAX_FAILURES_SHOWN), ...(earlier > 0 ? [`And ${earlier} before these.`] : [])].join('\n');
}

/** Errors that belong to no single screen: a lost connection, a failed save, failed background work. */
export function ErrorBanners(): ReactNode {
  const { lost, failures } = useConnection();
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
      {failures.length > 0 && (
        <Callout tone="warn" button={{ title: 'Dismiss', run: () => useConnection.setState({ failures: [] }) }}>
          {describeFailures(failures)}
        </Callout>
      )}
    </div>
  );
}
