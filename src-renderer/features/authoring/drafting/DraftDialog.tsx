import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { count } from '../../../../src-main/lib/words';
import { api, type CallOptions, type RouteInput } from '../../../rpc/client';
import { saveNow } from '../../../rpc/saves';
import { useWork } from '../../../rpc/useWork';
import { links } from '../../../state/route';
import { LinkButton } from '../../../ui/Button';
import { Callout, Loaded } from '../../../ui/feedback';
import { Dialog } from '../../../ui/overlays';
import { ModelOffer } from '../../models/ModelOffer';
import { modelsQuery } from '../../models/queries';

type DraftTarget = RouteInput<typeof api.drafting.estimate>;

const WORDS = {
  background: {
    title: 'Draft the Background',
    description: 'You see the draft before it replaces anything.',
    withModel: 'Sees nothing from after the cut',
    without: 'Follows the rules by their wording',
  },
  items: {
    title: 'Propose items',
    description: 'The task stays as it is until you accept one.',
    withModel: 'Sees the workspace, the delivery and later feedback',
    without: 'From the Background and the files that the request names',
  },
};

function Estimate({ subject }: { subject: DraftTarget }): ReactNode {
  const query = useQuery({
    queryKey: ['draft-estimate', subject],
    queryFn: ({ signal }) => saveNow().then(() => api.drafting.estimate(subject, { signal })),
    gcTime: 0,
  });
  return (
    <Loaded query={query} waiting="Estimating…">
      {({ calls, inputTokens }) => (
        <Callout tone="accent">
          {`This takes ${count(calls, 'call')} and about ${count(inputTokens, 'token')} of input: less what is cached, and more if the model looks further or has to correct a quote. Secrets are masked.`}
        </Callout>
      )}
    </Loaded>
  );
}

interface DraftDialogProps<Draft> {
  subject: DraftTarget;
  work: (input: { id: string; model: boolean }, call: CallOptions) => Promise<Draft>;
  onDrafted: (draft: Draft) => void;
  onClose: () => void;
}

/** The author chooses whether a model is asked, with an estimate of what that would send. */
export function DraftDialog<Draft>({ subject, work, onDrafted, onClose }: DraftDialogProps<Draft>): ReactNode {
  const { title, description, withModel, without } = WORDS[subject.of];
  const models = useQuery(modelsQuery);
  const drafter = models.data?.roles.draft;
  const [wanted, setWanted] = useState(true);
  const model = wanted && drafter !== undefined;
  const { mutate, error, isPending } = useWork(
    (call) => saveNow().then(() => work({ id: subject.id, model }, call)),
    onDrafted,
  );
  const choices = [
    { value: true, name: `With ${drafter ?? 'a model'}`, about: withModel, disabled: !drafter },
    { value: false, name: 'Without a model', about: without, disabled: false },
  ];
  return (
    <Dialog
      submit={{ label: 'Draft', busy: isPending, disabled: models.isPending, run: mutate }}
      {...{ title, description, error, onClose }}
    >
      <fieldset className="choices card" disabled={isPending}>
        {choices.map(({ value, name, about, disabled }) => (
          <label key={name} className="row">
            <input
              type="radio"
              name="drafter"
              checked={value === model}
              disabled={disabled}
              onChange={() => setWanted(value)}
            />
            <strong>{name}</strong>
            <span className="faint truncate">{about}</span>
          </label>
        ))}
      </fieldset>
      <Loaded query={models}>
        {() =>
          model ? (
            <Estimate subject={subject} />
          ) : (
            <Callout action={!drafter && <LinkButton href={links.settings()}>Set up a model</LinkButton>}>
              Nothing leaves this machine.
            </Callout>
          )
        }
      </Loaded>
      <ModelOffer />
    </Dialog>
  );
}
