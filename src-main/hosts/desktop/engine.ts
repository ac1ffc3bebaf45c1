// The entry point of the utility process: the router, served on each port that the main process hands over.
import { RPCHandler } from '@orpc/server/message-port';
import { createEngine, router, startFollowing } from '../../app';

// Electron would otherwise read an `.asar` file in a workspace as a folder. So this script must be packaged unpacked.
process.noAsar = true;
// A utility process only warns of an unhandled rejection, and would carry on in an unknown state.
process.on('unhandledRejection', (error) => {
  throw error;
});

const engine = createEngine();
const handler = new RPCHandler(router);

process.parentPort.on('message', ({ data, ports }) => {
  if (data === 'stop') void engine.close().finally(() => process.exit());
  for (const port of ports) {
    handler.upgrade(port, { context: { engine } });
    port.start();
  }
});
startFollowing(engine);
