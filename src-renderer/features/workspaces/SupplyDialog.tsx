import { type ReactNode, useState } from 'react';
import { createFileMerge, type MergeSide, runMerge } from '../../../src-main/lib/merge';
import type { FileView } from '../../../src-main/platform/folders/shared/views';
import type { api, RouteInput } from '../../rpc/client';
import { readConflict } from '../../rpc/saves';
import { useWork } from '../../rpc/useWork';
import { useEntered } from '../../state/entered';
import { Code } from '../../ui/code';
import { Conflicts } from '../../ui/Conflicts';
import { Callout } from '../../ui/feedback';
import { TextField } from '../../ui/fields';
import { FileContent } from '../../ui/files/FileContent';
import { FileDiff } from '../../ui/files/FileDiff';
import { Dialog } from '../../ui/overlays';
import { PathField } from '../../ui/PathField';

type SupplyInput = Pick<RouteInput<typeof api.workspace.decide>, 'path' | 'choose' | 'note'>;

interface SupplyDialogProps {
  title: string;
  description: string;
  /** Absent for a new file, whose path is then asked for. */
  path?: string;
  /** Paths that a new file may not have. */
  taken?: readonly string[];
  current?: FileView;
  candidates?: { label: string; view: FileView }[];
  /** Names the folder that the file goes into, so that what was entered is kept for that one. */
  subject: (string | number)[];
  /** `base` is the file's text as the dialog found it, or null if it had none. */
  supply: (input: SupplyInput, base: string | null) => Promise<unknown>;
  onClose: () => void;
}

/** A candidate is named by its index. */
type Source = number | 'file' | 'text';

interface Entered {
  name: string;
  source: Source;
  file: string;
  text: string;
  base: string | null;
}

function toChoice({ source, file, text }: Entered): SupplyInput['choose'] {
  if (typeof source === 'number') return { choice: 'candidate', index: source };
  return source === 'file' ? { choice: 'file', file: file.trim() } : { choice: 'text', text };
}

export function SupplyDialog(props: SupplyDialogProps): ReactNode {
  const { title, description, current, candidates = [], taken, subject, supply } = props;
  const [found] = useState(current?.form === 'text' ? current.text : null);
  const [entered, setEntered] = useEntered<Entered>(JSON.stringify(['supply', ...subject, props.path]), {
    name: '',
    source: candidates.length > 0 ? 0 : 'file',
    file: '',
    text: found ?? '',
    base: found,
  });
  const { name, source, file, text, base } = entered;
  function onClose(): void {
    props.onClose();
    setEntered(undefined);
  }
  const path = props.path ?? name.trim();
  const clash = props.path === undefined && taken?.includes(path) ? 'There is a file of this name already.' : undefined;
  const candidate = typeof source === 'number' ? candidates[source] : undefined;
  const sources: [Source, string][] = [
    ...candidates.map(({ label }, index): [Source, string] => [index, label]),
    ['file', 'A file on this machine'],
    ['text', 'Text that I type'],
  ];
  const isEdited = text !== (base ?? '');
  const disabled = !path || !!clash || (source === 'file' && !file.trim());

  const { mutate, reset, error, isPending } = useWork(
    (_, sent: Entered) => supply({ path, choose: toChoice(sent) }, sent.base),
    onClose,
  );
  const conflict = readConflict<string | null>(error);

  function enter(fields: Partial<Entered>): void {
    setEntered({ ...entered, ...fields });
    // The conflict on screen was about what had been entered before.
    if (conflict) reset();
  }

  function settle(keep: MergeSide, theirs: string | null): void {
    const merged = source === 'text' ? runMerge(createFileMerge(path), { base, mine: text, theirs }, keep) : undefined;
    if (keep === 'theirs' && (merged ?? theirs) === theirs) return onClose();
    const settled = { ...entered, base: theirs, text: merged ?? text };
    setEntered(settled);
    mutate(settled);
  }

  function preview(): ReactNode {
    if (!candidate) return <Code path={path || 'New file'} text={text} onChange={(typed) => enter({ text: typed })} />;
    const { view } = candidate;
    if (current?.form !== 'text' || view.form !== 'text' || current.text === view.text)
      return <FileContent source path={path} view={view} />;
    const before = { label: 'As it is now', view: current };
    return <FileDiff path={path} before={before} after={{ label: 'This candidate', view }} />;
  }

  return (
    <Dialog
      wide
      {...{ title, description, onClose }}
      unsaved={isEdited}
      code={isEdited ? { label: path || 'New file', text } : undefined}
      error={conflict ? undefined : error}
      submit={{ label: 'Supply', busy: isPending, disabled, run: () => mutate(entered) }}
    >
      {conflict && (
        <Callout tone="bad">
          Another window or command has changed this file since you opened it.
          <Conflicts conflicts={conflict.conflicts} onKeep={(keep) => settle(keep, conflict.theirs)} />
        </Callout>
      )}
      {props.path === undefined && (
        <TextField
          label="Name"
          placeholder="A relative path"
          mono
          problem={clash}
          value={name}
          onChange={(typed) => enter({ name: typed })}
        />
      )}
      <fieldset className="stack" aria-label="Take its content from">
        {sources.map(([value, label]) => (
          <label key={value} className="row">
            <input type="radio" name="source" checked={value === source} onChange={() => enter({ source: value })} />
            {label}
          </label>
        ))}
      </fieldset>
      {source === 'file' ? (
        <PathField label="File" kind="file" value={file} onChange={(typed) => enter({ file: typed })} />
      ) : (
        <div className="supply-preview card">{preview()}</div>
      )}
    </Dialog>
  );
}
