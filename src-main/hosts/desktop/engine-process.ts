// Starts and stops the Electron utility process that holds the engine.
import { dialog, MessageChannelMain, type MessagePortMain, utilityProcess, type UtilityProcess } from 'electron';

const STOP_TIMEOUT_MS = 5000;
const MAX_STDERR_CHARS = 2000;

/** The engine turns Electron's asar support off, so a packaged app keeps the engine's files beside the archive. */
const toUnpackedPath = (file: string): string => file.replace(/([\\/]app\.asar)(?=[\\/]out[\\/])/, '$1.unpacked');

/** The process starts when a page first asks for a port, and again after a crash. */
export class EngineProcess {
  private child?: UtilityProcess;
  private stopping = false;

  constructor(
    private readonly script: string,
    private readonly env: Promise<NodeJS.ProcessEnv>,
  ) {}

  get running(): boolean {
    return this.child !== undefined;
  }

  connect(): MessagePortMain {
    const { port1, port2 } = new MessageChannelMain();
    // Until the environment is known, the port keeps what the page sends.
    void this.env.then((env) => (this.child ??= this.fork(env)).postMessage('connect', [port1]));
    return port2;
  }

  /** Lets the engine close the library, and ends it by force if it takes too long. */
  async stop(): Promise<void> {
    const { child } = this;
    if (!child) return;
    this.stopping = true;
    const overdue = setTimeout(() => child.kill(), STOP_TIMEOUT_MS);
    const exited = new Promise((resolve) => child.once('exit', resolve));
    child.postMessage('stop');
    await exited;
    clearTimeout(overdue);
  }

  private fork(env: NodeJS.ProcessEnv): UtilityProcess {
    const child = utilityProcess.fork(toUnpackedPath(this.script), [], {
      env,
      stdio: 'pipe',
      serviceName: 'Cutpoint',
    });
    let output = '';
    child.stdout?.resume();
    child.stderr?.on('data', (chunk: Buffer) => (output = `${output}${chunk.toString()}`.slice(-MAX_STDERR_CHARS)));
    child.once('exit', (code) => {
      this.child = undefined;
      if (this.stopping) return;
      dialog.showErrorBox(
        `Cutpoint’s engine stopped with code ${code}`,
        `Saved work is safe. Choose “Reconnect” in the window to start it again.\n\n${output}`,
      );
    });
    return child;
  }
}
