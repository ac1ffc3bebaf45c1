// The dialogs in which the administrator adds objectives, baselines, hypotheses, reviews and outcomes.
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import {
  ADOPTION_OUTCOMES,
  type AdoptionOutcome,
  type LedgerDecision,
  type LedgerRecord,
  SUITE_SCORES,
} from '../../../src-main/features/ledger/shared/records';
import { api } from '../../rpc/client';
import { setParams } from '../../state/route';
import { Callout } from '../../ui/feedback';
import { SelectField, TextField } from '../../ui/fields';
import { useForm } from '../../ui/useForm';
import { suiteQueries } from '../rollouts/queries';
import { LedgerDialog, parseNumberField } from './form';
import { formatFigure, formatLabel } from './labels';
import { useProject } from './project';
import { ledgerQueries, type Objective, type ObjectiveProgress } from './queries';

const SCORES = {
  isr: 'ISR: every item passes',
  csr: 'CSR: share of items',
  request: 'Request scope',
  context: 'Context scope',
};

export function ObjectiveDialog({ objective }: { objective?: Objective['id'] }): ReactNode {
  const { project, objectives } = useProject();
  const old = objectives.find(({ id }) => id === objective);
  const suites = useQuery(suiteQueries.list()).data ?? [];
  const {
    metric = '',
    unit = '',
    direction = 'lower',
    procedure = '',
    constraints = [],
    suite,
    score,
  } = old?.definition ?? {};
  const [values, bind] = useForm({
    name: old?.name ?? '',
    metric,
    unit,
    direction,
    procedure,
    constraints: constraints.join('\n'),
    suite: suite ?? '',
    score: score ?? 'isr',
  });
  const save = (): Promise<{ id: string }> => {
    const shared = {
      name: values.name,
      procedure: values.procedure,
      constraints:
        values.constraints === constraints.join('\n')
          ? constraints
          : values.constraints.split('\n').filter((line) => line.trim()),
    };
    const measure = values.suite
      ? { suite: values.suite, score: values.score }
      : { suite: null, metric: values.metric, unit: values.unit, direction: values.direction };
    return old
      ? api.ledger.editObjective({
          objective: old.id,
          ...shared,
          ...measure,
          base: { name: old.name, version: old.version },
        })
      : api.ledger.addObjective({ project: project.id, ...shared, ...measure });
  };
  return (
    <LedgerDialog
      wide
      title={old ? 'Edit the objective' : 'New objective'}
      description={
        old
          ? `Changing anything but its name makes version ${old.version + 1}, with no baseline and no results.`
          : 'One thing to measure, and to make better.'
      }
      verb={old ? 'Save' : 'Add'}
      ready={Boolean(values.name.trim() && (values.suite || values.metric.trim()))}
      work={save}
      then={({ id }) => setParams({ tab: 'objectives', objective: id, version: undefined, pages: undefined })}
    >
      <div className="ledger-fields">
        <TextField label="Name" {...bind('name')} />
        <SelectField
          label="Measured by"
          options={['', ...suites.map(({ id }) => id)]}
          nameOf={(id) =>
            id ? `The score on ${suites.find((other) => other.id === id)?.name}` : 'A metric of your own'
          }
          {...bind('suite')}
        />
      </div>
      {values.suite ? (
        <SelectField label="Score" options={SUITE_SCORES} nameOf={(name) => SCORES[name]} {...bind('score')} />
      ) : (
        <div className="ledger-fields" data-narrow>
          <TextField label="Metric" placeholder="Wall time" {...bind('metric')} />
          <TextField label="Unit" placeholder="s" {...bind('unit')} />
          <SelectField
            label="Better is"
            options={['lower', 'higher'] as const}
            nameOf={formatLabel}
            {...bind('direction')}
          />
        </div>
      )}
      <TextField
        label="Procedure"
        hint="How to measure it, so that any two trials compare."
        lines={3}
        {...bind('procedure')}
      />
      <TextField
        label="Constraints"
        hint="What must still hold, one on each line."
        lines={2}
        {...bind('constraints')}
      />
    </LedgerDialog>
  );
}

export function BaselineDialog({ progress }: { progress: ObjectiveProgress }): ReactNode {
  const { objective, version, unit } = progress.definition;
  const { definition, baseline, baselineNote, suite } =
    useQuery(ledgerQueries.progress({ objective, version, limit: 1 })).data ?? progress;
  const [{ value, setup, note }, bind] = useForm({ value: `${baseline ?? ''}`, setup: '', note: baselineNote });
  const setups =
    useQuery({ ...suiteQueries.get({ suite: suite?.id ?? '' }), enabled: suite?.gone === false }).data?.setups ?? [];
  return (
    <LedgerDialog
      title="Set the canonical baseline"
      description={`For version ${version} only. It is never taken from a trial.`}
      verb="Set"
      work={() =>
        api.ledger.setBaseline({
          objective,
          version,
          // The old note does not say how another setup's score was measured.
          note: setup && note === baselineNote ? '' : note,
          ...(setup ? { setup } : { value: parseNumberField(value, 'The value') }),
          base: { baseline, baselineNote },
        })
      }
    >
      {setups.length > 0 && (
        <SelectField
          label="Take it from"
          hint={setup && baseline !== null ? `It replaces ${formatFigure(baseline, unit)}.` : undefined}
          options={['', ...setups.map(({ name }) => name)]}
          nameOf={(name) => (name ? `The score of ${name}` : 'The value below')}
          {...bind('setup')}
        />
      )}
      {!setup && (
        <TextField
          label="Value"
          hint={`${definition.score ? 'A fraction from 0 to 1. ' : unit && `In ${unit}. `}Leave it empty to mark the baseline as missing.`}
          {...bind('value')}
        />
      )}
      <TextField label="How it was measured" {...bind('note')} />
    </LedgerDialog>
  );
}

export function ProposeDialog({ objective }: { objective: string }): ReactNode {
  const gated = useProject().project.hypothesisGate === 'required';
  const [values, bind] = useForm({ title: '', rationale: '' });
  return (
    <LedgerDialog
      title="Propose a hypothesis"
      description={
        gated
          ? 'It waits at the gate for a reviewer agent, since nobody reviews their own work.'
          : 'The gate is off, so it goes straight to the experimenters.'
      }
      verb="Propose"
      ready={values.title.trim() !== ''}
      work={() => api.ledger.propose({ objective, ...values })}
      then={({ id }) => setParams({ open: id })}
    >
      <TextField label="Hypothesis" {...bind('title')} />
      <TextField label="Why it should help" lines={3} {...bind('rationale')} />
    </LedgerDialog>
  );
}

interface ReviewDialogProps {
  subject: string;
  decision: LedgerDecision;
  verb: string;
}

export function ReviewDialog({ subject, decision, verb }: ReviewDialogProps): ReactNode {
  const { reviewInstructions } = useProject().project;
  const [{ reason }, bind] = useForm({ reason: '' });
  const description =
    verb === 'Accept'
      ? 'It becomes evidence to integrate. That does not make it adopted.'
      : 'One review decides, and it cannot be undone.';
  return (
    <LedgerDialog
      title={`${verb}: ${subject}`}
      {...{ verb, description }}
      ready={reason.trim() !== ''}
      work={() => api.ledger.review({ subject, decision, reason })}
    >
      {reviewInstructions && <Callout>{reviewInstructions}</Callout>}
      <TextField label="Reason" {...bind('reason')} />
    </LedgerDialog>
  );
}

export function OutcomeDialog({
  changeSet,
  corrects,
}: {
  changeSet: string;
  corrects?: LedgerRecord<'outcome'>;
}): ReactNode {
  const [{ outcome, reason }, bind] = useForm({ outcome: '', reason: '' });
  return (
    <LedgerDialog
      title={corrects ? 'Append correction' : 'Record external outcome'}
      description={
        corrects
          ? `The report of “${corrects.outcome}” stays in the history, and this one counts in its place. A later report stays the current one.`
          : `What the target project did with ${changeSet}. Progress stays as it is.`
      }
      verb={corrects ? 'Append' : 'Record'}
      ready={Boolean(outcome && reason.trim())}
      work={() => api.ledger.report({ changeSet, outcome: outcome as AdoptionOutcome, reason, corrects: corrects?.id })}
    >
      <SelectField<string> label="Outcome" options={ADOPTION_OUTCOMES} nameOf={formatLabel} {...bind('outcome')} />
      <TextField label="Reason" hint="How you know, such as a commit or a maintainer’s word." {...bind('reason')} />
    </LedgerDialog>
  );
}
