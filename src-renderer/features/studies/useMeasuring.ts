import { useMutation } from '@tanstack/react-query';
import type { StudyReport } from '../../../src-main/features/studies/shared/study';
import { api } from '../../rpc/client';

export interface Measuring {
  /** A surface's measurements are made elsewhere. */
  possible: boolean;
  busy: boolean;
  error: unknown;
  measure(mask: string): void;
}

/** Buys one configuration. The run goes on if the page is left. */
export function useMeasuring({ study, running }: StudyReport, onSuccess: (answer: StudyReport) => void): Measuring {
  const { mutate, isPending, error } = useMutation({
    mutationFn: (mask: string) => api.studies.run({ study: study.id, masks: [mask], detach: true }),
    onSuccess,
  });
  return { possible: study.source.kind !== 'surface', busy: running || isPending, error, measure: mutate };
}
