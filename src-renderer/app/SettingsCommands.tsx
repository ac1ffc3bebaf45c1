import { useQuery } from '@tanstack/react-query';
import { type ComponentType, type ReactNode, useState } from 'react';
import { LIBRARY_ACTIONS } from '../features/maintenance/LibraryPanel';
import { ModelDialog } from '../features/models/ModelDialog';
import { modelsQuery } from '../features/models/queries';
import { useCommands } from '../state/commands';
import { links, navigate } from '../state/route';
import { Dialog } from '../ui/overlays';

function NewModelDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { data, error } = useQuery(modelsQuery);
  if (data) return <ModelDialog taken={data.models.map(({ settings }) => settings.name)} onClose={onClose} />;
  return error && <Dialog title="Add a model" description="The models could not be read." {...{ error, onClose }} />;
}

const DIALOGS: { title: string; Dialog: ComponentType<{ onClose: () => void }> }[] = [
  { title: 'Add a model…', Dialog: NewModelDialog },
  ...LIBRARY_ACTIONS,
];

const TABS = {
  models: 'Settings: models, judges and their cache',
  recorder: 'Settings: install or prune the recorder',
  library: 'Settings: the library and its trash',
  doctor: 'Settings: check this machine with Doctor',
};

/** Offers what Settings can do in the palette of every screen. */
export function SettingsCommands(): ReactNode {
  const [opened, setOpened] = useState<(typeof DIALOGS)[number]>();
  const commands = [
    ...DIALOGS.map((dialog) => ({ title: dialog.title, run: () => setOpened(dialog) })),
    ...Object.entries(TABS).map(([tab, title]) => ({ title, run: () => navigate(links.settings({ tab })) })),
  ];
  useCommands(commands.map((command) => ({ ...command, everywhere: true })));
  return opened && <opened.Dialog onClose={() => setOpened(undefined)} />;
}
