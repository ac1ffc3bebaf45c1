// Reads the user's own registry settings, so that a set-up which names a public registry reaches the user's mirror.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parse as parseToml, stringify as toToml } from 'smol-toml';
import { tryStat } from '../../lib/node/disk';
import { asTable, pick, pickText, type Table } from './recipe/manifests';
import { REGISTRIES } from './shared/registries';

type Settings = Record<string, string>;

/** The settings for one language's tools. */
interface Mirror {
  /** Variables, and files by their paths in the set-up's home. */
  env: Settings;
  files?: Settings;
  /** The addresses that the settings name, and the public hosts that these take the place of. */
  urls: string[];
  replaced: string[];
}

export interface RegistryAccess {
  /** What the set-up will really reach. */
  hosts: string[];
  /** Local folders of packages. */
  folders: string[];
  secrets: string[];
  /** The hosts whose credentials are held back, since the user has not allowed them. */
  withheld: string[];
  configure: (home: string) => { env: Settings; temporary: string[] };
}

const URLS = /\b(?:https?|file):\/\/[^\s,|"']+/g;
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;
const NPM_CREDENTIAL = /^\/\/([^/]+).*:(_authToken|_auth|_password|username)$/;
/** Cargo finds its downloads by the mirror's address, so checks need this file too. It holds no credential. */
const CARGO_CONFIG = '.cargo/config.toml';

const inHome = (name: string): string => path.join(os.homedir(), name);
const inConfig = (name: string): string => path.join(process.env.XDG_CONFIG_HOME || inHome('.config'), name);
const readIfPresent = (file = ''): string => (tryStat(file)?.isFile() ? fs.readFileSync(file, 'utf8') : '');
const findUrls = (values: (string | undefined)[]): string[] => values.flatMap((value) => value?.match(URLS) ?? []);

function compact(settings: Record<string, string | undefined>): Settings {
  return Object.fromEntries(Object.entries(settings).flatMap(([name, value]) => (value ? [[name, value]] : [])));
}

/** The `name = value` lines of these files, of which the last wins. */
function readSettings(...files: (string | undefined)[]): Settings {
  const lines = files.flatMap((file) => [
    ...readIfPresent(file).matchAll(/^([^\s#;=[]+) *=(.*(?:\r?\n[ \t]+\S.*)*)/gm),
  ]);
  return Object.fromEntries(
    lines.map(([, name = '', value = '']) => [
      name,
      value
        .trim()
        .replace(/^"(.*)"$/, '$1')
        .replace(/\s+/g, ' '),
    ]),
  );
}

function readToml(file: string | undefined): Table {
  try {
    return parseToml(readIfPresent(file));
  } catch {
    return {};
  }
}

const readCertificates = (file?: string): string | undefined => readIfPresent(file).match(CERTIFICATE)?.join('\n');

function readNpm(): Mirror {
  const { env } = process;
  const own = env.NPM_CONFIG_USERCONFIG ?? env.npm_config_userconfig ?? inHome('.npmrc');
  const saved = readSettings('/etc/npmrc', '/usr/etc/npmrc', '/usr/local/etc/npmrc', own);
  const registry =
    env.npm_config_registry ??
    env.NPM_CONFIG_REGISTRY ??
    saved.registry ??
    env.BUN_CONFIG_REGISTRY ??
    env.YARN_REGISTRY;
  const expand = (value: string): string => value.replace(/\$\{(\w+)\}/g, (_, name: string) => env[name] ?? '');
  const lines = Object.entries(saved)
    .filter(([name]) => /^@.+:registry$/.test(name) || NPM_CREDENTIAL.test(name))
    .map(([name, value]) => `${name}=${expand(value)}`);
  const url = registry && expand(registry);
  return {
    env: compact({ npm_config_registry: url, YARN_REGISTRY: url, YARN_NPM_REGISTRY_SERVER: url }),
    files: compact({ '.npmrc': lines.join('\n'), npm_config_cafile: readCertificates(readSettings(own).cafile) }),
    urls: findUrls([url, ...lines.filter((line) => line.startsWith('@'))]),
    replaced: url ? REGISTRIES.js : [],
  };
}

function readPython(command: string): Mirror {
  const { env } = process;
  const places = ['/etc/pip.conf', inHome('.pip/pip.conf'), inHome('Library/Application Support/pip/pip.conf')];
  const saved = readSettings(...places, inConfig('pip/pip.conf'), env.PIP_CONFIG_FILE);
  const pip = (name: string): string | undefined =>
    env[`PIP_${name.toUpperCase().replaceAll('-', '_')}`] ?? saved[name];
  const uv = readToml(env.UV_CONFIG_FILE ?? inConfig('uv/uv.toml'));
  const indexes = (isDefault: boolean): string =>
    [uv.index ?? []]
      .flat()
      .flatMap((one) => (Boolean(pick(one, 'default')) === isDefault ? (pickText(one, 'url') ?? []) : []))
      .join(' ');
  const uvIndex = env.UV_DEFAULT_INDEX ?? env.UV_INDEX_URL ?? (indexes(true) || pickText(uv, 'index-url'));
  const settings = compact({
    PIP_INDEX_URL: pip('index-url') ?? uvIndex,
    PIP_EXTRA_INDEX_URL: pip('extra-index-url'),
    PIP_FIND_LINKS: pip('find-links')?.replace(/(?<!\S)\//g, 'file:///'),
    PIP_NO_INDEX: pip('no-index'),
    PIP_TRUSTED_HOST: pip('trusted-host'),
    UV_DEFAULT_INDEX: uvIndex ?? pip('index-url'),
    UV_INDEX: env.UV_INDEX ?? env.UV_EXTRA_INDEX_URL ?? indexes(false),
    UV_INSECURE_HOST: env.UV_INSECURE_HOST ?? pip('trusted-host'),
  });
  // These tools go by the project's own sources. Lock files and mirrors may both link to the public host of files.
  const isReplaced = settings.PIP_INDEX_URL !== undefined && !/\b(poetry|pdm|pipenv|pixi)\b/.test(command);
  return {
    env: settings,
    files: compact({ PIP_CERT: env.PIP_CERT ? undefined : readCertificates(saved.cert) }),
    urls: findUrls(Object.values(settings)),
    replaced: isReplaced ? REGISTRIES.python.slice(0, 1) : [],
  };
}

function readGo(): Mirror {
  const saved = readSettings(inHome('Library/Application Support/go/env'), inConfig('go/env'), process.env.GOENV);
  const names = ['GOPROXY', 'GOSUMDB', 'GONOSUMDB', 'GONOPROXY', 'GOPRIVATE', 'GOINSECURE'];
  const env = compact(Object.fromEntries(names.map((name) => [name, process.env[name] ?? saved[name]])));
  const [proxy = '', sums = ''] = REGISTRIES.go;
  const replaced = [...(env.GOPROXY ? [proxy] : []), ...(env.GOSUMDB === 'off' ? [sums] : [])];
  return { env, urls: findUrls([env.GOPROXY, env.GOSUMDB]), replaced };
}

function readCargo(): Mirror {
  const config = readToml(path.join(process.env.CARGO_HOME ?? inHome('.cargo'), 'config.toml'));
  const name = pickText(config, 'source', 'crates-io', 'replace-with') ?? '';
  const mirror = pickText(config, 'source', name, 'registry') ?? pickText(config, 'registries', name, 'index');
  const others = Object.entries(asTable(config.registries)).flatMap(([key, one]) => {
    const index = pickText(one, 'index');
    return index && key !== name ? [[key, { index }] as const] : [];
  });
  const source = mirror ? { 'crates-io': { 'replace-with': 'mirror' }, mirror: { registry: mirror } } : {};
  const text = mirror || others.length > 0 ? toToml({ source, registries: Object.fromEntries(others) }) : '';
  return {
    env: {},
    files: compact({
      [CARGO_CONFIG]: text.replace(/(?<=:\/\/)[^/@\s]+@/g, ''),
      CARGO_HTTP_CAINFO: readCertificates(pickText(config, 'http', 'cainfo')),
    }),
    urls: findUrls([text]),
    replaced: mirror ? REGISTRIES.rust.slice(0, 1) : [],
  };
}

function toHost(url: URL): string {
  const isLocal = /^(localhost|127\.)/.test(url.hostname);
  return isLocal && !url.port ? `${url.hostname}:${url.protocol === 'https:' ? 443 : 80}` : url.host;
}

const READERS = { js: readNpm, python: readPython, go: readGo, rust: readCargo };

/**
 * A task may come from anyone, and its set-up can read whatever it is given. So a registry's credential is passed on
 * only if its host is among those that the user has `allowed`.
 */
export function readRegistryAccess(setup: { command: string; hosts: string[] }, allowed: string[]): RegistryAccess {
  const mirrors = (['js', 'python', 'go', 'rust'] as const)
    .filter((language) => REGISTRIES[language].some((host) => setup.hosts.includes(host)))
    .map((language) => READERS[language](setup.command));
  const urls = mirrors.flatMap((mirror) => mirror.urls.flatMap((url) => (URL.canParse(url) ? new URL(url) : [])));
  const remote = urls.filter(({ protocol }) => protocol !== 'file:').map(toHost);
  const replaced = mirrors.flatMap((mirror) => mirror.replaced);
  const hosts = [...new Set([...setup.hosts.filter((host) => !replaced.includes(host)), ...remote])];

  const secrets: string[] = [];
  const withheld = new Set<string>();
  const vet = (text: string, host: string, secret: string): string => {
    if (!allowed.includes(host)) {
      if (remote.includes(host)) withheld.add(host);
      return '';
    }
    secrets.push(secret);
    return hosts.includes(host) ? text : '';
  };
  const vetAll = (text: string): string =>
    text
      .replace(/(?<=:\/\/)([^/\s]+)@(?=([^/\s,|]+))/g, (all, user: string, host: string) =>
        vet(all, host, user.replace(/^[^:]*:(?=.)/, '')),
      )
      .replace(/^\/\/([^/]+)\S*:(\w+)=(.*)$/gm, (all, host: string, name: string, value: string) =>
        vet(all, host, name === 'username' ? '' : value),
      );
  const vetted = (settings: (Settings | undefined)[]): [string, string][] =>
    settings
      .flatMap((one) => Object.entries(one ?? {}))
      .map(([name, text]) => [name, text.startsWith('-----') ? text : vetAll(text)]);
  const variables = vetted(mirrors.map(({ env }) => env));
  const files = vetted(mirrors.map((mirror) => mirror.files));

  const configure: RegistryAccess['configure'] = (home) => {
    const env = Object.fromEntries(variables);
    for (const [name, text] of files) {
      fs.mkdirSync(path.dirname(path.join(home, name)), { recursive: true });
      fs.writeFileSync(path.join(home, name), `${text}\n`);
      // A file of certificates is named after the variable that points to it.
      if (!name.startsWith('.')) env[name] = path.join(home, name);
    }
    return { env, temporary: files.flatMap(([name]) => (name === CARGO_CONFIG ? [] : path.join(home, name))) };
  };
  const folders = urls.flatMap(({ protocol, pathname }) => (protocol === 'file:' && tryStat(pathname) ? pathname : []));
  return { hosts, folders, secrets: secrets.filter(Boolean), withheld: [...withheld], configure };
}

/** The hosts that a set-up will really reach on this machine. */
export const listReachedHosts = (setup: { command: string; hosts: string[] }): string[] =>
  readRegistryAccess(setup, []).hosts;
