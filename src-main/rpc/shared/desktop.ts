// What the desktop host and its page agree on.

export const CHANNELS = { port: 'cutpoint:port', choose: 'cutpoint:choose', menu: 'cutpoint:menu' } as const;

export const PATH_KINDS = ['file', 'folder', 'new-folder'] as const;
export interface PathQuestion {
  title: string;
  kind: (typeof PATH_KINDS)[number];
}

export type MenuCommand = 'import-file' | 'import-folder' | 'sample' | 'palette' | 'sessions' | 'tasks' | 'results';

/** All that the preload exposes, as `window.cutpoint`. */
export interface DesktopBridge {
  /** Asks for a port to the engine, which arrives as a window message tagged `CHANNELS.port`. */
  requestPort(): void;
  choosePath(question: PathQuestion): Promise<string | undefined>;
  pathOf(file: File): string;
  onMenu(listener: (command: MenuCommand) => void): () => void;
}
