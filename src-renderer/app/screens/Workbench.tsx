// The screen of one session: its transcript, beside the project's files as they were at the cut.
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Lightbulb, MessagesSquare } from 'lucide-react';
import { type ReactNode, useCallback, useMemo, useState } from 'react';
import { unpackTree } from '../../../src-main/features/replay/shared/file-tree';
import { describeNotice } from '../../../src-main/features/sessions/shared/session';
import { SessionSuggestions } from '../../features/authoring/suggestions/SessionSuggestions';
import { DraftPane } from '../../features/cutting/DraftPane';
import { ScriptedBadge } from '../../features/sessions/badges';
import { type RequestRow, type SessionDetail, sessionQueries } from '../../features/sessions/queries';
import { Transcript } from '../../features/sessions/transcript/Transcript';
import { useTranscriptPosition } from '../../features/sessions/transcript/useTranscriptPosition';
import { BaseCommit } from '../../features/workspaces/BaseCommit';
import { FilePane } from '../../features/workspaces/FilePane';
import { workspaceQueries } from '../../features/workspaces/queries';
import { CutTimeline } from '../../features/workspaces/timeline/CutTimeline';
import { TREE_KEPT_MS, usePrefetchCuts } from '../../features/workspaces/usePrefetchCuts';
import { WorkspaceTree } from '../../features/workspaces/WorkspaceTree';
import { useDebounced } from '../../lib/useDebounced';
import { useCommands } from '../../state/commands';
import { links, setParams, useParam } from '../../state/route';
import { Button, LinkButton } from '../../ui/Button';
import { Callout, Empty, ErrorNote, Loaded } from '../../ui/feedback';
import { Panes, Screen } from '../../ui/layout';
import { Notices } from '../../ui/Notices';
import { WorkbenchActions } from './WorkbenchActions';

const PARENT = { title: 'Sessions', href: links.sessions() };
const DEBOUNCE_MS = 250;
const NO_CHANGES = { sincePrevious: [], next: [] };

export function Workbench({ id }: { id: string }): ReactNode {
  const session = useQuery(sessionQueries.get({ id }));
  const listed = useQuery(sessionQueries.requests({ session: id }));
  if (session.data && listed.data?.requests.length)
    return <AtCut session={session.data} requests={listed.data.requests} />;
  return (
    <Screen title={session.data?.title ?? 'Session'} parent={PARENT}>
      <Loaded query={session}>
        {() => (
          <Loaded query={listed} waiting="Reading the log…">
            {() => (
              <Empty
                icon={MessagesSquare}
                title="No request yet"
                actions={<LinkButton href={PARENT.href}>Pick another session</LinkButton>}
              >
                A task is cut at a request, and this log holds none.
              </Empty>
            )}
          </Loaded>
        )}
      </Loaded>
    </Screen>
  );
}

function AtCut({ session, requests }: { session: SessionDetail; requests: RequestRow[] }): ReactNode {
  const asked = useParam('at');
  const path = useParam('file');
  const entry = useParam('entry');
  // A live log must not move the cut, and so the transcript, under its reader.
  const [lastWhenOpened] = useState(requests.length);
  const at = requests[Number(asked) - 1]?.n ?? Math.min(lastWhenOpened, requests.length);
  const cut = useMemo(() => ({ session: session.id, at }), [session.id, at]);
  const total = requests.length;
  const moveTo = useCallback(
    (n: number) => setParams({ at: Math.max(1, Math.min(total, n)), entry: undefined, find: undefined }),
    [total],
  );
  const openFile = useCallback((file: string) => setParams({ at, file }), [at]);
  const [place, readAt] = useTranscriptPosition(at, total, entry, useParam('find'));
  const jumpTo = useCallback(
    (request: number) => {
      setParams({ side: undefined });
      readAt(request);
    },
    [readAt],
  );
  const suggesting = useParam('side') === 'suggestions';
  const toggleSuggestions = (): void => setParams({ side: suggesting ? undefined : 'suggestions' });
  useCommands([
    { title: suggesting ? 'Show the transcript' : 'Show suggested cuts', keys: 's', run: toggleSuggestions },
  ]);

  const tree = useQuery({ ...workspaceQueries.tree(cut), placeholderData: keepPreviousData, gcTime: TREE_KEPT_MS });
  const packed = tree.data?.files;
  const files = useMemo(() => unpackTree(packed ?? ''), [packed]);
  // The engine replays one cut at a time, so whatever needs other cuts waits until this one has come to rest.
  const resting = useDebounced(tree.data?.soundness.request, DEBOUNCE_MS) === at;
  const changes = useQuery({ ...workspaceQueries.changes(cut), enabled: resting });
  const treeState = tree.isPlaceholderData ? 'loading' : 'shown';
  usePrefetchCuts(cut, total, resting ? 'resting' : treeState);

  const transcript = (
    <Transcript
      session={session.id}
      root={tree.data?.root ?? session.root}
      cut={at}
      onCut={moveTo}
      onOpenFile={openFile}
      {...{ requests, place }}
    />
  );
  const workspace = (
    <Loaded query={tree} waiting="Replaying…">
      {({ leftOut, baseChoice, root }) => (
        <div className="fill" aria-busy={tree.isPlaceholderData}>
          <ErrorNote error={changes.error} retry={changes.refetch} />
          {root !== session.root && (
            <Callout>
              This request was worked in <code>{root}</code>.
            </Callout>
          )}
          <BaseCommit cut={cut} base={baseChoice} />
          <WorkspaceTree
            changes={changes.data ?? NO_CHANGES}
            selected={path}
            onSelect={openFile}
            {...{ files, leftOut }}
          />
        </div>
      )}
    </Loaded>
  );

  return (
    <Screen
      title={session.title}
      parent={PARENT}
      labels={session.scripted && <ScriptedBadge />}
      actions={
        <>
          <Notices
            about="this log and cut"
            notices={[...session.notices.map(describeNotice), ...(tree.data?.warnings ?? [])]}
          />
          <Button icon={Lightbulb} keys="s" aria-pressed={suggesting} onClick={toggleSuggestions}>
            Suggested cuts
          </Button>
          <WorkbenchActions session={session} cut={cut} files={files} onOpenFile={openFile} />
        </>
      }
    >
      {asked !== undefined && Number(asked) !== at && (
        <div className="banners">
          <Callout tone="warn">
            This session has no request {asked}, so the cut is at its last one, request {at}.
          </Callout>
        </div>
      )}
      <CutTimeline
        session={session.id}
        requests={requests}
        at={at}
        known={tree.data?.soundness}
        resting={resting}
        onMove={moveTo}
      />
      <Panes
        name="workbench"
        panes={[
          {
            label: suggesting ? 'Suggestions' : 'Transcript',
            share: 26,
            minWidth: 220,
            content: suggesting ? <SessionSuggestions session={session.id} at={at} onMove={moveTo} /> : transcript,
          },
          { label: 'Workspace', share: 17, minWidth: 180, content: workspace },
          {
            label: 'File',
            share: 36,
            minWidth: 300,
            content: <FilePane cut={cut} path={path} changes={changes.data} onOpenFile={openFile} onJump={jumpTo} />,
          },
          { label: 'Instruction', share: 21, minWidth: 200, content: <DraftPane cut={cut} onJump={jumpTo} /> },
        ]}
      />
    </Screen>
  );
}
