// A browser cannot name a path, and over SSH it is not even on the engine's machine. So the page lists folders itself.
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ArrowUp, File, Folder } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { create } from 'zustand';
import type { PathQuestion } from '../../src-main/rpc/shared/desktop';
import { desktop } from '../rpc/client';
import { systemQueries } from '../rpc/queries';
import { IconButton } from './Button';
import { TextField } from './fields';
import { Dialog } from './overlays';
import { VirtualList } from './VirtualList';

interface PendingQuestion extends PathQuestion {
  answer: (path?: string) => void;
}

const usePicker = create<{ asking?: PendingQuestion; lastFolder?: string }>(() => ({}));

/** Undefined if the user cancels. */
export function choosePath(question: PathQuestion): Promise<string | undefined> {
  if (desktop) return desktop.choosePath(question);
  return new Promise((answer) => usePicker.setState({ asking: { ...question, answer } }));
}

export function PathPicker(): ReactNode {
  const { asking } = usePicker();
  return asking && <Picker {...asking} />;
}

const DESCRIPTIONS = {
  file: 'Choose a file on the machine where Cutpoint runs.',
  folder: 'Open a folder on the machine where Cutpoint runs, and choose it.',
  'new-folder': 'Open the folder that is to hold the new one, and name it.',
};

const getKey = (entry: { path: string }): string => entry.path;

function Picker({ title, kind, answer }: PendingQuestion): ReactNode {
  const [folder, setFolder] = useState(usePicker.getState().lastFolder);
  const [typed, setTyped] = useState<string>();
  const [file, setFile] = useState('');
  const [name, setName] = useState('');
  const separator = useQuery(systemQueries.info()).data?.separator ?? '/';
  const listing = useQuery({ ...systemQueries.browse({ folder }), staleTime: 0, placeholderData: keepPreviousData });
  const here = listing.isPlaceholderData || listing.error ? undefined : listing.data?.folder;
  const entries = (listing.data?.entries ?? []).filter(({ isFolder }) => isFolder || kind === 'file');

  const inside = here && name.trim() ? `${here}${here.endsWith(separator) ? '' : separator}${name.trim()}` : here;
  const chosen = kind === 'file' ? file : inside;
  function open(next: string | undefined): void {
    setFolder(next);
    setTyped(undefined);
    setFile('');
  }
  function finish(path?: string): void {
    usePicker.setState({ asking: undefined, lastFolder: here });
    answer(path);
  }
  const submit =
    typed === undefined
      ? { label: 'Choose', disabled: !chosen, run: () => finish(chosen) }
      : { label: 'Open folder', run: () => open(typed) };

  return (
    <Dialog
      title={title}
      description={DESCRIPTIONS[kind]}
      error={listing.error}
      submit={submit}
      onClose={() => finish()}
    >
      <div className="field-row row">
        <TextField label="In folder" mono value={typed ?? here ?? folder ?? ''} onChange={setTyped} />
        <IconButton
          label="Up one folder"
          repeats
          icon={ArrowUp}
          disabled={!listing.data?.parent}
          onClick={() => open(listing.data?.parent)}
        />
      </div>
      <div className="picker-list card">
        {here && entries.length === 0 && (
          <p className="faint padded">{kind === 'file' ? 'It is empty.' : 'It holds no folders.'}</p>
        )}
        <VirtualList key={listing.data?.folder} rows={entries} getKey={getKey} rowHeight={26}>
          {(entry) => (
            <button
              type="button"
              className="row"
              aria-pressed={entry.isFolder ? undefined : entry.path === file}
              onClick={() => (entry.isFolder ? open(entry.path) : setFile(entry.path))}
              onDoubleClick={() => entry.isFolder || finish(entry.path)}
            >
              {entry.isFolder ? <Folder /> : <File />}
              <span className="truncate">{entry.name}</span>
            </button>
          )}
        </VirtualList>
      </div>
      {kind === 'file' && (
        <TextField
          label="Chosen file"
          placeholder="Pick one above, or paste its path"
          mono
          value={file}
          onChange={setFile}
        />
      )}
      {kind === 'new-folder' && <TextField label="Name of the new folder" mono value={name} onChange={setName} />}
    </Dialog>
  );
}
