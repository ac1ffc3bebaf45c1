// A sandboxed command's network access. Each command has its own proxy and port relays, and so its own allowlist.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { badInput, notFound } from '../../lib/errors';
import { shellQuote } from './process';
import { findProgram } from './toolchains';

export interface NetworkPolicy {
  /** As `example.com`, `*.example.com` or `example.com:8443`. */
  hosts: string[];
  /** On this machine's loopback address. */
  ports: number[];
  /** Called with each `host:port` that the proxy refused. */
  onRefused?: (place: string) => void;
}

export interface NetworkGateway {
  env: Record<string, string>;
  /** The loopback ports that the command connects to, the proxy's included. */
  ports: number[];
  /** On Linux: starts the relays inside the sandbox's own network, and then acts as `sh`. */
  shell?: string;
  close(): void;
}

const LINUX = process.platform === 'linux';
const LOOPBACK = /^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0)(?::(\d+))?$/;
const FIRST_PROXY_PORT = 31_280;

/** A loopback address among the hosts becomes a port, since clients send no loopback traffic to a proxy. */
export function normalizeNetwork({ hosts, ports }: NetworkPolicy): NetworkPolicy {
  const local = hosts.flatMap((host) => {
    const match = LOOPBACK.exec(host);
    if (match && !match[1]) throw badInput(`The host ${host} would open every port of this machine. Name the port.`);
    return match ? Number(match[1]) : [];
  });
  return { hosts: hosts.filter((host) => !LOOPBACK.test(host)), ports: [...new Set([...ports, ...local])] };
}

/** Why a sandbox on this machine can have no network, if it cannot. */
export function checkNetworkSupport(): string | undefined {
  if (!LINUX || findProgram('socat')) return undefined;
  return 'To let hosts or ports into the sandbox, install socat (`sudo apt-get install socat`).';
}

async function createProxy({ hosts, onRefused }: NetworkPolicy, proxyAuthToken?: string): Promise<net.Server> {
  const [{ createHttpProxyServer }, { matchesDomainPatternWithPort }, parent, guards] = await Promise.all([
    import('@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js'),
    import('@anthropic-ai/sandbox-runtime/dist/sandbox/domain-pattern.js'),
    import('@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js'),
    import('@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js'),
  ]);
  // An allowed name must not lead to this machine or to a link-local address.
  const guard = guards.createResolvedAddressGuard({ allowedDomains: hosts });
  return createHttpProxyServer({
    proxyAuthToken,
    parentProxy: parent.resolveParentProxy(),
    lookupFor: (port) => guard.lookupFor(port),
    filter(port, given) {
      const host = parent.isValidHost(given) ? parent.canonicalizeHost(given) : undefined;
      const allowed = host !== undefined && hosts.some((entry) => matchesDomainPatternWithPort(host, port, entry));
      if (!allowed) onRefused?.(`${given}:${port}`);
      return allowed;
    },
  });
}

function createForwarder(port: number): net.Server {
  return net.createServer({ allowHalfOpen: true }, (inside) => {
    const outside = net.connect({ host: 'localhost', port, allowHalfOpen: true, autoSelectFamily: true });
    inside.on('error', () => outside.destroy()).on('close', () => outside.destroySoon());
    outside.on('error', () => inside.destroy());
    inside.pipe(outside).pipe(inside);
  });
}

function proxyVariables(url: string): Record<string, string> {
  const values = { HTTP_PROXY: url, HTTPS_PROXY: url, ALL_PROXY: url, NO_PROXY: 'localhost,127.0.0.1,::1' };
  const lower = Object.entries(values).map(([name, value]) => [name.toLowerCase(), value] as const);
  return { ...values, ...Object.fromEntries(lower), NODE_USE_ENV_PROXY: '1' };
}

/** The runtime calls its shell twice: before it filters system calls, when Unix sockets still work, and after. */
function buildRelayScript(folder: string, ports: number[]): string {
  const socat = shellQuote(findProgram('socat') ?? 'socat');
  const start = (port: number): string =>
    `${socat} -t 3600 TCP4-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr,backlog=512 UNIX-CONNECT:${port} </dev/null >/dev/null 2>&1 &
  until grep -q ':${port.toString(16).toUpperCase().padStart(4, '0')} 00000000:0000 0A' /proc/net/tcp; do
    kill -0 $! 2>/dev/null || { echo 'Port ${port} cannot be opened inside the sandbox.'; exit 1; }
    sleep 0.01
  done`;
  return `#!/bin/sh
if [ -z "$CUTPOINT_RELAYS" ]; then
  (cd ${shellQuote(folder)} || exit
  ${ports.map(start).join('\n  ')}) || exit
  export CUTPOINT_RELAYS=started
fi
exec /bin/sh "$@"
`;
}

/** `folder` is an empty one that the command can read but not change. */
export async function openNetworkGateway(network: NetworkPolicy, folder: string): Promise<NetworkGateway> {
  const missing = checkNetworkSupport();
  if (missing) throw notFound(missing);
  const { hosts, ports } = normalizeNetwork(network);
  const servers = [] as net.Server[];
  const connections = new Set<net.Socket>();
  const handle = fs.openSync(folder, 'r');
  const close = (): void => {
    for (const server of servers) server.close();
    for (const connection of connections) connection.destroy();
    fs.closeSync(handle);
  };
  const listen = async (server: net.Server, where: net.ListenOptions): Promise<void> => {
    servers.push(server);
    server.on('connection', (connection) => {
      connections.add(connection.on('close', () => connections.delete(connection)));
    });
    await once(server.listen(where), 'listening');
  };

  try {
    if (!LINUX) {
      // Here the proxy shares the machine's loopback address, so it asks for a password.
      const token = randomBytes(16).toString('hex');
      const proxy = await createProxy({ ...network, hosts }, token);
      await listen(proxy, { host: '127.0.0.1', port: 0 });
      const { port } = proxy.address() as net.AddressInfo;
      return { env: proxyVariables(`http://srt:${token}@127.0.0.1:${port}`), ports: [...ports, port], close };
    }
    // A socket's path may have only 107 bytes, and the temporary folder's can be longer.
    const socketFor = (port: number): net.ListenOptions => ({ path: `/proc/self/fd/${handle}/${port}` });
    let proxyPort = FIRST_PROXY_PORT;
    while (ports.includes(proxyPort)) proxyPort++;
    await listen(await createProxy({ ...network, hosts }), socketFor(proxyPort));
    for (const port of ports) await listen(createForwarder(port), socketFor(port));
    const shell = path.join(folder, 'sh');
    fs.writeFileSync(shell, buildRelayScript(folder, [...ports, proxyPort]), { mode: 0o755 });
    return { env: proxyVariables(`http://127.0.0.1:${proxyPort}`), ports: [...ports, proxyPort], shell, close };
  } catch (error) {
    close();
    throw error;
  }
}
