import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { count } from '../../../src-main/lib/words';
import type { ModelRoles } from '../../../src-main/platform/llm/shared/settings';
import { api } from '../../rpc/client';
import { queryClient } from '../../rpc/queries';
import { Button } from '../../ui/Button';
import { ErrorNote } from '../../ui/feedback';
import { SelectField } from '../../ui/fields';
import { Section } from '../../ui/layout';
import { modelsQuery } from './queries';

const VOTES = ['1', '2', '3', '4', '5', '6', '7', '8', '9'];

export function RoleFields({ roles: saved, names }: { roles: ModelRoles; names: string[] }): ReactNode {
  const assign = useMutation({
    scope: { id: 'roles' },
    mutationFn: ({ next, base }: Record<'next' | 'base', ModelRoles>) => api.models.assign({ ...next, base }),
    onSettled: () => queryClient.invalidateQueries(modelsQuery),
  });
  // A second change builds on the first, whether or not that has come back yet.
  const roles = assign.isPending ? assign.variables.next : saved;
  function change(fields: Partial<ModelRoles>): void {
    const next = { ...roles, ...fields };
    // Votes are stored with the judges, and the next change has to name what was stored.
    assign.mutate({ next: next.judge.length > 0 ? next : { ...next, votes: 1 }, base: roles });
  }
  const single = (role: 'draft' | 'audit', label: string, hint: string): ReactNode => (
    <SelectField
      value={roles[role] ?? ''}
      options={['', ...names]}
      nameOf={(name) => name || 'No model'}
      onChange={(name) => change({ [role]: name || undefined })}
      {...{ label, hint }}
    />
  );
  const toggle = (name: string): void =>
    change({ judge: names.filter((other) => roles.judge.includes(other) !== (other === name)) });
  const votes = roles.judge.length * roles.votes;

  return (
    <Section title="Roles" hint="A role without a model sends nothing anywhere.">
      <div className="card padded stack loose">
        <div className="fields">
          {single('draft', 'Draft', 'Backgrounds, rubric items and the titles of cuts.')}
          {single('audit', 'Audit', 'The habits of agents, in their logs.')}
        </div>
        <div className="fields">
          <div className="field" role="group" aria-label="Judges">
            <label>Judges</label>
            <div className="row wrap">
              {names.map((name) => (
                <Button key={name} aria-pressed={roles.judge.includes(name)} onClick={() => toggle(name)}>
                  {name}
                </Button>
              ))}
            </div>
            <p className="faint">
              {votes === 0 ? 'With none, judged items stay ungraded.' : 'Each one votes on every judged item.'}
            </p>
          </div>
          <SelectField
            label="Votes from each judge"
            hint={votes > 1 && `A verdict needs ${Math.floor(votes / 2) + 1} of ${count(votes, 'vote')}.`}
            value={`${roles.votes}`}
            options={roles.judge.length > 0 ? VOTES : ['1']}
            onChange={(text) => change({ votes: Number(text) })}
          />
        </div>
        <ErrorNote error={assign.error} />
      </div>
    </Section>
  );
}
