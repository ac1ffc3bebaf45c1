import { Bug, Compass } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { errorMessage } from '../../src-main/lib/errors';
import type { MenuCommand } from '../../src-main/rpc/shared/desktop';
import { UndoRemoval } from '../features/maintenance/UndoRemoval';
import { chooseAndImport, importSample } from '../features/sessions/importing';
import { desktop } from '../rpc/client';
import { type Command, useCommands } from '../state/commands';
import { href, links, navigate, useRoute } from '../state/route';
import { toggleTheme } from '../state/theme';
import { Button, LinkButton } from '../ui/Button';
import { Empty, ErrorBoundary } from '../ui/feedback';
import { PathPicker } from '../ui/PathPicker';
import { DropZone } from './DropZone';
import { ErrorBanners } from './ErrorBanners';
import { Jobs } from './Jobs';
import { Navigation } from './Navigation';
import { openPalette, Palette } from './Palette';
import { findScreen, SCREENS } from './screens';
import { SettingsCommands } from './SettingsCommands';

const MENU: Record<MenuCommand, () => void> = {
  'import-file': () => chooseAndImport('file'),
  'import-folder': () => chooseAndImport('folder'),
  sample: importSample,
  palette: openPalette,
  sessions: () => navigate(links.sessions()),
  tasks: () => navigate(links.tasks()),
  results: () => navigate(links.results()),
};

const COMMANDS: Command[] = [
  { title: 'Make a suite', run: () => navigate(links.makeSuite()) },
  ...SCREENS.map(({ name, title }, index) => ({
    title: `Go to ${title}`,
    keys: `${index + 1}`,
    run: () => navigate(href([name])),
  })),
  { title: 'Import a log…', run: MENU['import-file'] },
  { title: 'Import a folder of logs…', run: MENU['import-folder'] },
  { title: 'Open the sample', run: importSample },
  { title: 'Switch between light and dark', run: toggleTheme },
  { title: 'Show all commands', keys: 'Mod+k', run: openPalette },
].map((command) => ({ ...command, everywhere: true }));

function Crashed({ error }: { error: unknown }): ReactNode {
  return (
    <Empty
      icon={Bug}
      title="This screen could not be shown"
      actions={<Button onClick={() => location.reload()}>Reload</Button>}
    >
      {errorMessage(error)}
    </Empty>
  );
}

function CurrentScreen({ name, id }: { name: string; id?: string }): ReactNode {
  const screen = findScreen(name);
  const One = screen?.kinds?.[name] ?? screen?.One;
  if (screen) return id === undefined || !One ? <screen.List /> : <One id={id} />;
  const back = <LinkButton href={links.sessions()}>Go to Sessions</LinkButton>;
  return <Empty icon={Compass} title="There is no screen at this address" actions={back} />;
}

export function App(): ReactNode {
  const name = useRoute(({ path }) => path[0] ?? 'sessions');
  const id = useRoute(({ path }) => path[1]);
  useEffect(() => desktop?.onMenu((command) => MENU[command]()), []);
  useCommands(COMMANDS);

  return (
    <div className="app">
      <Navigation current={findScreen(name)?.name ?? name} />
      <div className="fill">
        <main className="fill">
          <ErrorBanners />
          <UndoRemoval />
          <ErrorBoundary key={`${name}/${id}`} fallback={(error) => <Crashed error={error} />}>
            <CurrentScreen name={name} id={id} />
          </ErrorBoundary>
        </main>
        <Jobs />
      </div>
      <SettingsCommands />
      <Palette />
      <PathPicker />
      <DropZone />
    </div>
  );
}
