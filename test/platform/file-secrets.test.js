import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { findPersonalValues } from '../../src-main/features/authoring/check/private-values';
import { findCredentials } from '../../src-main/platform/secrets/credential-files';
import { maskFile, findFileSecrets } from '../../src-main/platform/secrets/file-secrets';
import { toContent } from '../../src-main/platform/folders/folder';
import { SECRET } from '../authoring/support.js';

const KEY = 'Vb4TnK8wYd3HsF6jPg5RuA1e';
const PEM = ['-----BEGIN PRIVATE' + ' KEY-----', KEY.repeat(2), '-----END PRIVATE' + ' KEY-----'].join('\n');
const found = async (path, data) => (await findFileSecrets(path, toContent(data))).map(({ value }) => value);

test.each([
  ['.env.local', `export A_KEY="two words" # old\r\n# B_TOKEN=${KEY}\r\nODD=tu!ip\r\n`, ['two words', KEY, 'tu!ip']],
  ['.env', 'CURRENCY=EUR\nOPTIMIZER=AdamW\nARCH=resnet50\nLC=en_US\nWIFI_PSK=tulip\nODD=x7Kq2p\n', ['tulip', 'x7Kq2p']],
  ['.env', 'PORT=8080\nDEBUG=true\nDB_HOST=db.lab\nMAX_TOKENS=4096\nA_KEY=\nB_KEY=${A_KEY}\n# Note: staging\n', []],
  ['.env', 'DATABASE_URL=postgres://app:tulip@db/x\nADMIN_PIN=4821\nDB_PASS=$tr0ng', ['tulip', '4821', '$tr0ng']],
  ['deploy/prod.env', `HOOK_URL=https://h.org/${KEY}\nSIGN="${PEM}"\n`, [`https://h.org/${KEY}`, PEM]],
  ['.env', 'SEED=20240101\nLR=3e-4\nA_KEY=ab:cd=ef\n', ['ab:cd=ef']],
  ['auth.json', '{"title":"Welcome","password":"Type it here"}', []],
  ['.env.example', `A_KEY=${KEY}`, []],
  ['_netrc', 'machine a.org\n login ana\n password tulip\n', ['tulip']],
  ['.npmrc', `registry=https://r.org/\n//r.org/:_authToken=${KEY}\n`, [KEY]],
  ['.pgpass', 'db:5432:*:ana:tulip\n', ['tulip']],
  ['.aws/credentials', `[default]\naws_secret_access_key = ${KEY}\nregion = eu-west-1\n`, [KEY]],
  ['kaggle.json', '{"username":"ana","key":"tulip"}', ['tulip']],
  ['keys/id_ed25519', `${PEM}\n`, [PEM]],
  ['config/master.key', `${KEY}\n`, [KEY]],
  ['ca.pem', `-----BEGIN CERTIFICATE-----\n${KEY}\n-----END CERTIFICATE-----\n`, []],
])('knows the values of %s (%#)', (path, text, values) => {
  expect(findCredentials(path, text).map(({ start, end }) => text.slice(start, end))).toEqual(values);
});

test.each([
  ['auth_test.go', 'password: "hunter22"'],
  ['tests/test_api.py', `key = "sk-test-${KEY}"`],
  ['testdata/tls.key', PEM],
  ['docker-compose.yml', 'url: postgres://app:' + 'postgres@db:5432/app'],
  ['guide.txt', 'postgresql://admin:' + 'password123@db.lab.internal/x'],
  ['locales/es.json', '"password": "Contraseña"'],
  ['hash.py', 'token = sha256Digest4Login'],
])('takes nothing in %s for a secret', async (path, text) => {
  expect(await found(path, text)).toEqual([]);
});

test.each([
  ['tests/test_api.py', `Client("${SECRET}")`, SECRET],
  ['app.py', 'password = "hunter22"', 'hunter22'],
  ['run.log.gz', gzipSync(`T=${SECRET}`), SECRET],
  ['state.db', Buffer.from(`\0\0${SECRET}\0`), SECRET],
])('finds the secret in %s', async (path, data, value) => {
  expect(await found(path, data)).toEqual([value]);
});

test('masks a credential that only its file tells, and keeps plain words', async () => {
  expect(await maskFile('.env', 'LAB=Tulip-9\nFLAVOUR=beta\n')).toBe('LAB=[masked credential]\nFLAVOUR=beta\n');
});

test.each([
  ['net.py', 'y = q@keys.to\nz = f"{a@weights.me}"  # by ana@uni-lab.de', ['ana@uni-lab.de']],
  ['n.ipynb', '{"cell_type": "code", "source": ["y = q@keys.to\\n", "m = \\"ana@uni-lab.de\\""]}', ['ana@uni-lab.de']],
  ['app.ts', 'router.get("/home/settings", f); read("/home/ana/x");', ['/home/ana']],
  ['README.md', 'Mail bob@example.com or ops@mail.example.org.', []],
  ['package-lock.json', '"deprecated": "write to ana@uni-lab.de"', []],
])('tells people from code and examples in %s', (path, text, values) => {
  expect(findPersonalValues(path, text).map(({ value }) => value)).toEqual(values);
});
