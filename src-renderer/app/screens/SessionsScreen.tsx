import { useQuery } from '@tanstack/react-query';
import { ChevronDown, Download, File, Folder, FolderGit2, Lightbulb } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { count } from '../../../src-main/lib/words';
import { LibrarySuggestions } from '../../features/authoring/suggestions/LibrarySuggestions';
import { MakeSuiteButton, MiningOffer } from '../../features/mining/offers';
import { FirstRun } from '../../features/sessions/FirstRun';
import { chooseAndImport, useImporting } from '../../features/sessions/importing';
import { ImportOutcome, SkippedFiles } from '../../features/sessions/ImportOutcome';
import { sessionQueries } from '../../features/sessions/queries';
import { SampleButton } from '../../features/sessions/SampleButton';
import { SearchResults } from '../../features/sessions/SearchResults';
import { SessionList } from '../../features/sessions/SessionList';
import { useCommands } from '../../state/commands';
import { setParams, useParam } from '../../state/route';
import { Button } from '../../ui/Button';
import { Callout, ErrorNote, Loaded } from '../../ui/feedback';
import { SearchBox } from '../../ui/fields';
import { Screen } from '../../ui/layout';
import { Menu, Popover } from '../../ui/overlays';

function ImportMenu(): ReactNode {
  const busy = useImporting((importing) => importing.busy === 'logs');
  const items = [
    { title: 'A log…', icon: File, run: () => chooseAndImport('file') },
    { title: 'A folder of logs…', icon: Folder, run: () => chooseAndImport('folder') },
    { title: 'A repository with Entire checkpoints…', icon: FolderGit2, run: () => chooseAndImport('repository') },
  ];
  return (
    <Menu items={items}>
      <Button icon={Download} busy={busy}>
        Import <ChevronDown />
      </Button>
    </Menu>
  );
}

export function SessionsScreen(): ReactNode {
  const query = useParam('q') ?? '';
  const sessions = useQuery(sessionQueries.list());
  const found = useQuery(sessionQueries.found());
  const search = useRef<HTMLInputElement>(null);
  const suggesting = useParam('view') === 'suggestions' && !query.trim();
  const toggleSuggestions = (): void => setParams({ view: suggesting ? undefined : 'suggestions', q: undefined });
  useCommands([
    { title: 'Search sessions', keys: '/', run: () => search.current?.select() },
    { title: suggesting ? 'Show the sessions' : 'Show suggested cuts', keys: 's', run: toggleSuggestions },
  ]);
  const passedOver = found.data?.passedOver ?? [];

  function content(): ReactNode {
    if (query.trim()) return <SearchResults query={query} />;
    if (suggesting) return <LibrarySuggestions />;
    return (
      <Loaded query={sessions}>
        {(imported) =>
          imported.length > 0 || found.data?.sessions.length ? (
            <SessionList imported={imported} found={found.data?.sessions ?? []} />
          ) : (
            !found.isPending && <FirstRun />
          )
        }
      </Loaded>
    );
  }

  const actions = (
    <>
      {passedOver.length > 0 && (
        <Popover
          label="Files in the agents’ folders that were passed over"
          trigger={<Button variant="quiet">{count(passedOver.length, 'file')} passed over</Button>}
        >
          <SkippedFiles files={passedOver} />
        </Popover>
      )}
      <SearchBox
        ref={search}
        label="Search requests, replies, commands and paths"
        keys="/"
        value={query}
        onChange={(text) => setParams({ q: text || undefined })}
        // Down or Enter leaves the box for the hits, where J, K and Enter work.
        onKeyDown={({ key, currentTarget }) => (key === 'Enter' || key === 'ArrowDown') && currentTarget.blur()}
      />
      {(suggesting || !!sessions.data?.length) && (
        <Button icon={Lightbulb} keys="s" aria-pressed={suggesting} onClick={toggleSuggestions}>
          Suggested cuts
        </Button>
      )}
      <ImportMenu />
      <MakeSuiteButton />
    </>
  );
  return (
    <Screen title="Sessions" actions={actions}>
      <div className="banners">
        <ImportOutcome />
        <ErrorNote error={!sessions.error && found.error} retry={found.refetch} />
        {!!sessions.data?.length && <MiningOffer />}
        {sessions.data?.length === 0 && !!found.data?.sessions.length && (
          <Callout tone="accent" action={<SampleButton />}>
            These logs are on this machine. Make a suite of them, choose one to import it, or look at a finished task
            first.
          </Callout>
        )}
      </div>
      {content()}
    </Screen>
  );
}
