// Imports can start from any screen, by a menu, the palette or a drop. Sessions shows how they went.
import { create } from 'zustand';
import { api, desktop, type RouteInput, type RouteOutput } from '../../rpc/client';
import { links, navigate, useRoute } from '../../state/route';
import { choosePath } from '../../ui/PathPicker';
import { readDroppedFiles } from './dropped-files';

export type ImportReport = RouteOutput<typeof api.sessions.import>;

interface ImportState {
  busy?: 'logs' | 'sample';
  report?: ImportReport;
  error?: unknown;
}

export const useImporting = create<ImportState>(() => ({}));
export const dismissImport = (): void => useImporting.setState({}, true);

/** `work` gives the link to go on to, or a report that needs reading first. */
function start(busy: ImportState['busy'], work: () => Promise<string | ImportReport>): void {
  navigate(links.sessions());
  useImporting.setState({ busy }, true);
  work().then(
    (outcome) => {
      useImporting.setState(typeof outcome === 'string' ? {} : { report: outcome }, true);
      // Someone who has moved on meanwhile is not pulled back.
      if (typeof outcome === 'string' && useRoute.getState().path.join() === 'sessions') navigate(outcome);
    },
    (error: unknown) => useImporting.setState({ error }, true),
  );
}

function toLinkOrReport(report: ImportReport): string | ImportReport {
  const [only, ...others] = report.sessions;
  // The workbench shows a log's notices, but not the remarks on copying its project.
  const plain =
    only && others.length + report.passedOver.length === 0 && !only.notices.some(({ kind }) => kind === 'project');
  return plain ? links.session(only.id) : report;
}

export function importLogs(input: RouteInput<typeof api.sessions.import>): void {
  start('logs', async () => toLinkOrReport(await api.sessions.import(input)));
}

const SOURCES = {
  file: { kind: 'file', title: 'Import a log' },
  folder: { kind: 'folder', title: 'Import a folder of logs' },
  repository: { kind: 'folder', title: 'Import the sessions in a repository' },
} as const;

export function chooseAndImport(source: keyof typeof SOURCES): void {
  choosePath(SOURCES[source]).then(
    (path) => path !== undefined && importLogs({ paths: [path] }),
    (error: unknown) => useImporting.setState({ error }, true),
  );
}

export function importDrop(drop: DataTransfer): void {
  const bridge = desktop;
  if (bridge) return importLogs({ paths: [...drop.files].map((file) => bridge.pathOf(file)) });
  start('logs', async () => toLinkOrReport(await api.sessions.upload({ files: await readDroppedFiles(drop) })));
}

export function importSample(): void {
  start('sample', async () => {
    const { session, request } = await api.sample.open();
    return links.session(session, { at: request });
  });
}
