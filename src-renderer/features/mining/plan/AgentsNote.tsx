// The agents that a run may use, and its budget for them. The plan says what they would cost and reach.
import { useQuery } from '@tanstack/react-query';
import { Bot, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { isControl } from '../../../../src-main/features/agents/shared/setup';
import { DEFAULT_BUDGET } from '../../../../src-main/features/mining/shared/mining';
import { count } from '../../../../src-main/lib/words';
import type { api, RouteInput } from '../../../rpc/client';
import { setParams, useParam } from '../../../state/route';
import { Button } from '../../../ui/Button';
import { Choice } from '../../../ui/Choice';
import { SelectField, TextField, validateInteger } from '../../../ui/fields';
import { Section } from '../../../ui/layout';
import { Dialog } from '../../../ui/overlays';
import { useForm } from '../../../ui/useForm';
import { setupQueries } from '../../agents/queries';
import { SetupDialog } from '../../agents/SetupDialog';

const MAX_BUDGET = 10_000;

type Agents = Pick<RouteInput<typeof api.mining.plan>, 'author' | 'solver' | 'budget' | 'maxCost' | 'model'>;
export const NO_AGENTS: Agents = {};

interface AgentsProps {
  agents: Agents;
  onChange: (agents: Agents) => void;
}

function AgentsDialog({ agents, onChange, onClose }: AgentsProps & { onClose: () => void }): ReactNode {
  const setups = useQuery({ ...setupQueries.list(), staleTime: 0 });
  const [isAdding, setAdding] = useState(false);
  const [form, bind] = useForm({
    author: agents.author ?? '',
    solver: agents.solver ?? '',
    budget: `${agents.budget ?? DEFAULT_BUDGET}`,
    maxCost: `${agents.maxCost ?? ''}`,
    noModel: agents.model === false,
  });
  const maxCost = form.maxCost.trim() ? Number(form.maxCost) : undefined;
  const problems = {
    budget: validateInteger(form.budget, 1, MAX_BUDGET),
    maxCost: maxCost === undefined || (maxCost > 0 && maxCost < Infinity) ? undefined : 'A number above 0.',
  };
  const run = (): void => {
    const chosen = { author: form.author || undefined, solver: form.solver || undefined };
    onChange({ ...chosen, budget: Number(form.budget), maxCost, model: form.noModel ? false : undefined });
    onClose();
  };
  const choices = {
    options: ['', ...(setups.data ?? []).flatMap((setup) => (isControl(setup) ? [] : setup.name))],
    nameOf: (name: string) => name || 'None',
  };
  return (
    <Dialog
      title="Agents and models"
      description="Mining needs none. You see the estimate before anything starts."
      submit={{ label: 'Save', run, disabled: !!(problems.budget ?? problems.maxCost) }}
      error={setups.error}
      onClose={onClose}
    >
      <div className="field-row row">
        <SelectField label="Writes checks for work that has no fair tests" {...choices} {...bind('author')} />
        <Button icon={Plus} onClick={() => setAdding(true)}>
          New setup…
        </Button>
      </div>
      <SelectField label="Solves each task blind, to flag unfair tests" {...choices} {...bind('solver')} />
      <div className="fields">
        <TextField label="Most runs of an agent" {...bind('budget')} problem={problems.budget} />
        <TextField
          label="Start none after this cost, in USD"
          placeholder="No limit"
          {...bind('maxCost')}
          problem={problems.maxCost}
        />
      </div>
      <Choice
        label="Use no model"
        hint="Otherwise the models under Settings, if there are any, draft and judge."
        checked={form.noModel}
        onChange={bind('noModel').onChange}
      />
      {isAdding && <SetupDialog onSaved={bind('author').onChange} onClose={() => setAdding(false)} />}
    </Dialog>
  );
}

function describeAgents({ author, solver, budget = DEFAULT_BUDGET, maxCost, model }: Agents): string {
  const sentences = [
    author ? `${author} writes checks.` : 'No agent writes checks, so only work that came with tests gives tasks.',
    solver && `${solver} solves each task blind.`,
    (author ?? solver) && `The budget is ${count(budget, 'run')}${maxCost ? ` and $${maxCost}` : ''}.`,
    model === false && 'No model is used.',
  ];
  return sentences.filter(Boolean).join(' ');
}

export function AgentsNote({ agents, onChange }: AgentsProps): ReactNode {
  const isChoosing = useParam('dialog') === 'agents';
  const choose = (
    <Button icon={Bot} onClick={() => setParams({ dialog: 'agents' })}>
      Choose…
    </Button>
  );
  return (
    <Section title="Agents and models" hint={describeAgents(agents)} tools={choose}>
      {isChoosing && <AgentsDialog {...{ agents, onChange }} onClose={() => setParams({ dialog: undefined })} />}
    </Section>
  );
}
