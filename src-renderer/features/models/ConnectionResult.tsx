import type { ReactNode } from 'react';
import { describeUsage } from '../../../src-main/platform/llm/shared/settings';
import type { api, RouteOutput } from '../../rpc/client';
import { Callout } from '../../ui/feedback';

/** What “Test connection” found. */
export function ConnectionResult({ outcome }: { outcome: RouteOutput<typeof api.models.test> | undefined }): ReactNode {
  if (!outcome) return null;
  const { failure, model, milliseconds, usage } = outcome;
  if (failure) return <Callout tone="bad">{failure.message}</Callout>;
  return (
    <Callout tone="good">{`${model} answered in ${milliseconds.toLocaleString('en')} ms: ${describeUsage(usage)}.`}</Callout>
  );
}
