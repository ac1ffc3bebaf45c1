import { Paperclip } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import type { Instruction } from '../../../../src-main/features/tasks/shared/task';
import { setParams, useParam } from '../../../state/route';
import { Button } from '../../../ui/Button';
import { TextField } from '../../../ui/fields';
import { Audience, Section } from '../../../ui/layout';
import type { NewItem } from '../../tasks/new-items';
import type { OpenTask } from '../../tasks/useTask';
import { BackgroundEditor } from './BackgroundEditor';

interface InstructionEditorProps {
  task: OpenTask;
  onAddItem?: (item: NewItem) => void;
  onJump?: (request: number) => void;
  onOpenFile: (path: string, part: 'attachments') => void;
}

export function InstructionEditor({ task, onAddItem, onJump, onOpenFile }: InstructionEditorProps): ReactNode {
  const { text, edit, attachments, originalRequest } = task;
  const readOnly = task.pinned !== undefined;
  const sheet = useRef<HTMLDivElement>(null);
  const point = useParam('point');
  // A problem leads here. The address then forgets it, so that the same problem can lead here again.
  useEffect(() => {
    if (point === undefined) return;
    const place = sheet.current?.querySelector<HTMLElement>(`[data-place="${CSS.escape(point)}"]`);
    place?.scrollIntoView({ block: 'center' });
    (place?.querySelector('textarea') ?? place)?.focus();
    setParams({ point: undefined });
  }, [point]);
  const field = (name: Exclude<keyof Instruction, 'background'>, label: string, placeholder: string): ReactNode => (
    <div data-place={name}>
      <TextField
        lines={2}
        value={text[name]}
        onChange={(value) => edit({ [name]: value })}
        {...{ label, placeholder, readOnly }}
      />
    </div>
  );
  const restore = !readOnly && (
    <Button variant="quiet" onClick={() => edit({ request: originalRequest })}>
      Restore
    </Button>
  );
  const manage = (
    <Button variant="quiet" onClick={() => setParams({ side: 'files', part: 'attachments', file: undefined })}>
      {readOnly ? 'Show' : 'Add or remove'}
    </Button>
  );

  return (
    <Audience is="seen">
      <div ref={sheet} className="sheet scroll stack loose">
        {field('request', 'Request', 'What the agent is asked to do')}
        {originalRequest !== undefined && originalRequest !== text.request && (
          <Section title="As it was asked" hint="Kept in the provenance. The agent does not see it." tools={restore}>
            <p className="the-request verbatim">{originalRequest}</p>
          </Section>
        )}
        <BackgroundEditor
          redraftable={task.hasSession ? task.id : undefined}
          statements={text.background}
          cited={task.cited}
          onChange={(background) => edit({ background })}
          {...{ readOnly, onAddItem, onJump }}
        />
        {field('inReplyTo', 'In reply to', 'What was said earlier, if the request points to it')}
        {field('requirements', 'Requirements', 'What the delivery must hold, where the request does not say')}
        {field('environment', 'Environment', 'What is installed, and what is not to be had')}
        <Section
          title="Attachments"
          hint={attachments.length === 0 ? 'Images and outside files that the request relies on.' : undefined}
          tools={manage}
        >
          {attachments.map((name) => (
            <button key={name} type="button" className="link row" onClick={() => onOpenFile(name, 'attachments')}>
              <Paperclip /> {name}
            </button>
          ))}
        </Section>
      </div>
    </Audience>
  );
}
