// Gives a command with network access the CA certificates that the user's own tools trust, such as a company proxy's.
import fs from 'node:fs';
import path from 'node:path';
import { tryStat } from '../../lib/node/disk';

/** Without these, uv, Node and Python's requests go by a list of their own, and not by the system's. */
const ALWAYS_SET = ['SSL_CERT_FILE', 'NODE_EXTRA_CA_CERTS', 'REQUESTS_CA_BUNDLE'];
const PASSED_ON = [
  ...['SSL_CERT_DIR', 'CURL_CA_BUNDLE', 'PIP_CERT', 'GIT_SSL_CAINFO', 'CARGO_HTTP_CAINFO', 'CONDA_SSL_VERIFY'],
  ...['npm_config_cafile', 'NPM_CONFIG_CAFILE', 'AWS_CA_BUNDLE', 'DENO_CERT', 'NIX_SSL_CERT_FILE'],
];
const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt'];
const CERTIFICATE = /-----BEGIN (TRUSTED )?CERTIFICATE-----[^-]+-----END \1CERTIFICATE-----/g;

/** Only the certificates, since such a file may hold a private key too. Returns whether there were any. */
function copyCertificates(from: string, to: string): boolean {
  try {
    const found = tryStat(from)?.isFile() ? fs.readFileSync(from, 'latin1').match(CERTIFICATE) : undefined;
    if (found) fs.writeFileSync(to, `${found.join('\n')}\n`);
    return Boolean(found);
  } catch {
    return false;
  }
}

function copyFileOrFolder(source: string, copy: string): string | undefined {
  if (!tryStat(source)?.isDirectory()) return copyCertificates(source, copy) ? copy : undefined;
  // The system's own are already visible in the sandbox, and there are hundreds of them.
  if (/^\/(etc|usr)\//.test(fs.realpathSync(source))) return source;
  fs.mkdirSync(copy);
  for (const name of fs.readdirSync(source)) copyCertificates(path.join(source, name), path.join(copy, name));
  return copy;
}

/** Copies the certificates into `folder`, and returns the variables that name them. */
export function shareCertificates(folder: string): Record<string, string> {
  const usual = process.env.SSL_CERT_FILE || SYSTEM_BUNDLES.find((file) => tryStat(file));
  const copies = new Map<string, string | undefined>();
  const env: Record<string, string> = {};
  for (const name of [...ALWAYS_SET, ...PASSED_ON]) {
    const source = process.env[name] || (ALWAYS_SET.includes(name) ? usual : undefined);
    if (!source) continue;
    const copy = copies.get(source) ?? copyFileOrFolder(source, path.join(folder, `${copies.size}.pem`));
    copies.set(source, copy);
    if (copy) env[name] = copy;
  }
  return env;
}
