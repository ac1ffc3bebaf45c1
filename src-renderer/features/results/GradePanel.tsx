import { useMutation, useMutationState, useQuery } from '@tanstack/react-query';
import { Play } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Rubric } from '../../../src-main/features/grading/shared/rubric';
import { describeShare } from '../../../src-main/features/grading/shared/verdict';
import { type BuiltInDelivery, DELIVERY_NAMES } from '../../../src-main/features/tasks/shared/task';
import type { ParsedYaml } from '../../../src-main/lib/yaml';
import { describeAge } from '../../lib/time';
import { api } from '../../rpc/client';
import { queryClient } from '../../rpc/queries';
import { saveNow } from '../../rpc/saves';
import { useCommands } from '../../state/commands';
import { useEntered } from '../../state/entered';
import { links, navigate, setParams } from '../../state/route';
import { Button } from '../../ui/Button';
import { Callout, ErrorNote, Loaded } from '../../ui/feedback';
import { Audience, Section } from '../../ui/layout';
import { SandboxFields, useSandboxAccess } from '../../ui/SandboxFields';
import { OutcomeBadge } from '../grading/verdicts';
import { type FolderDelivery, FolderDeliveryFields } from '../tasks/FolderDeliveryFields';
import type { OpenTask } from '../tasks/useTask';
import { JudgeEstimate } from './JudgeEstimate';
import { resultQueries } from './queries';

function EarlierResults({ task }: { task: string }): ReactNode {
  return (
    <Loaded query={useQuery(resultQueries.list({ task }))}>
      {(results) =>
        results.length > 0 && (
          <Section title="Results">
            <div className="earlier card">
              {results.map(({ id, delivery, version, score, time }) => (
                <a key={id} className="list-row row" href={links.result(id)}>
                  <div className="grow">
                    <p className="truncate">{delivery}</p>
                    <p className="faint truncate">
                      {describeShare(score)} · version {version} · {describeAge(time)}
                    </p>
                  </div>
                  <OutcomeBadge score={score} />
                </a>
              ))}
            </div>
          </Section>
        )
      }
    </Loaded>
  );
}

export function GradePanel({ task, rubric }: { task: OpenTask; rubric: ParsedYaml<Rubric> }): ReactNode {
  const { original, reference } = task.provenance;
  const usual = task.changes.original ? 'original' : 'folder';
  const [choice, setChoice] = useEntered<BuiltInDelivery | 'folder'>(`delivery to grade ${task.id}`, usual);
  const [folder, setFolder] = useEntered<FolderDelivery>(`folder to grade ${task.id}`, { folder: '' });
  const [noSandbox, setNoSandbox] = useState(false);
  const delivery = choice === 'folder' ? folder : choice;
  const mutationKey = ['grade', task.id];
  // Grading goes on while another tab is shown, and its end has to be seen on coming back.
  const latest = useMutationState({ filters: { mutationKey } }).at(-1);
  const grade = useMutation({
    mutationKey,
    async mutationFn() {
      await saveNow();
      return api.results.grade({
        task: task.id,
        version: task.pinned,
        delivery,
        noSandbox,
        ...useSandboxAccess.getState(),
      });
    },
  });
  const choices = [
    { value: 'original', name: DELIVERY_NAMES.original, about: original?.label, missing: !task.changes.original },
    { value: 'reference', name: DELIVERY_NAMES.reference, about: reference?.label, missing: !task.changes.reference },
    { value: 'workspace', name: DELIVERY_NAMES.workspace, about: 'An agent that did nothing', missing: false },
    { value: 'folder', name: 'A folder', about: 'Where another agent has worked', missing: false },
  ] as const;
  const obstacle = !rubric.value
    ? 'The rubric is not valid yet.'
    : rubric.value.items.length === 0 && 'The rubric has no items yet.';
  const busy = latest?.status === 'pending';
  const start = {
    title: 'Grade the delivery',
    keys: 'Mod+Enter',
    disabled: busy || !!obstacle || (choice === 'folder' && !folder.folder),
    run() {
      // `busy` turns true only at a later render, by when a second press may have come.
      if (queryClient.isMutating({ mutationKey }) > 0) return;
      // Given here, the callback is dropped if the user has moved on, and so does not pull them back.
      grade.mutate(undefined, { onSuccess: ({ id }) => id && navigate(links.result(id)) });
    },
  };
  useCommands([start]);

  return (
    <Audience is="hidden">
      <div className="sheet scroll stack loose">
        <form
          className="stack"
          onSubmit={(event) => {
            event.preventDefault();
            start.run();
          }}
        >
          <Section title="Delivery to grade">
            <fieldset className="choices card">
              {choices.map(({ value, name, about, missing }) => (
                <label key={value} className="row">
                  <input
                    type="radio"
                    name="delivery"
                    disabled={missing}
                    checked={value === choice}
                    onChange={() => setChoice(value)}
                  />
                  <strong>{name}</strong>
                  <span className="faint truncate">{missing ? 'This task has none' : about}</span>
                </label>
              ))}
            </fieldset>
          </Section>
          {choice === 'folder' && <FolderDeliveryFields value={folder} onChange={setFolder} />}
          <SandboxFields off={noSandbox} onOff={setNoSandbox} />
          {rubric.value?.items.some(({ check }) => check.kind === 'judge') && <JudgeEstimate {...{ task, delivery }} />}
          {obstacle && (
            <Callout tone="warn" action={<Button onClick={() => setParams({ tab: 'rubric' })}>Open the rubric</Button>}>
              {obstacle}
            </Callout>
          )}
          <ErrorNote error={latest?.error} />
          <div className="row">
            <Button type="submit" variant="primary" icon={Play} keys={start.keys} busy={busy} disabled={start.disabled}>
              Grade delivery
            </Button>
            <span className="faint">
              {task.version === undefined
                ? `The draft becomes version ${task.versions.length + 1}.`
                : `Against version ${task.version}.`}
            </span>
          </div>
        </form>
        <EarlierResults task={task.id} />
      </div>
    </Audience>
  );
}
