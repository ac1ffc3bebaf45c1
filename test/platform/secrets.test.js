import { expect, test } from 'vitest';
import { findSecrets, maskSecrets } from '../../src-main/platform/secrets/secrets';

const random = (length) => 'q7Zr2LmX9cVb4TnK8wYd3HsF6jPg5RuA1eNi0'.repeat(9).slice(0, length);
const pem = (edge) => `-----${edge} RSA PRIVATE` + ' KEY-----';
const PEM_BODY = [`MIIE${random(60)}`, random(64), `${random(10)}==`];

/** Before, the secret, after. */
const PLANTED = [
  ['', `ghp_${random(36)}`, ''],
  ['{"out":"one\\n', `ghp_${random(36)}`, '\\ntwo"}'],
  ['x=', `sk-ant-api03-${random(93)}AA`, '\n'],
  ['use ', `sk-ant-oat01-${random(40)}`, '.'],
  ['use ', `sk-proj-${random(58)}T3Blbk` + `FJ${random(58)}`, ''],
  ['"', `sk-or-v1-${random(40)}`, '"'],
  ['id ', `AKIA${random(16).toUpperCase()}`, ' '],
  ['aws_secret_access_key = ', random(40), '\n'],
  ['?key=', `AIza${random(35)}`, '&x=1'],
  ['login(', `hf_${random(34)}`, ')'],
  ['', `eyJ${random(17)}.eyJ${random(30)}.${random(43)}`, ''],
  ['', `npm_${random(36)}`, ''],
  ['', `xoxb-1234-${random(24)}`, ''],
  ['', `postgres://app:${random(12)}@db.internal/x`, ' '],
  ['redis://:', random(12), '@cache:6379'],
  ['DB_PASSWORD=', 'tulip' + 'garden', '\n'],
  ['MYSQL_PWD=', 'tulip' + 'garden', '\n'],
  ['export SMTP_PASS="', 'tulip' + 'garden', '"'],
  ['COMET_KEY=', random(25), '\n'],
  ['MAPS_KEY: ', 'qZrLmXcVbTnKwYdHsFjPgRuA', '\n'],
  ['SECRET_KEY_BASE=', random(40), ''],
  ['machine h.org login ana password ', 'tulip' + 'garden', '\n'],
  ['{"username":"ana","key":"', random(32), '"}'],
  ['password: ', 'tulip' + '2024!', '\n'],
  ['"password": "', 'tulip' + 'garden', '"'],
  ['os.environ["WANDB_API_KEY"] = "', 'a1b2c3d4e5'.repeat(4), '"'],
  ['{\\"api_key\\": \\"', random(20), '\\"}'],
  ['wandb login ', 'a1b2c3d4e5'.repeat(4), ''],
  ['-H "Authorization: Bearer ', random(30), '"'],
  ['', [pem('BEGIN'), ...PEM_BODY, pem('END')].join('\n'), '\nnext'],
  ['"', [pem('BEGIN'), ...PEM_BODY, pem('END')].join('\\n'), '"'],
  ['+', [pem('BEGIN'), ...PEM_BODY, pem('END')].join('\n+'), '\n'],
  ['', [pem('BEGIN'), ...PEM_BODY.slice(0, 2)].join('\r\n'), '\r\n$ ls'],
];

test.each(PLANTED)('finds exactly the secret after %j (%#)', async (before, secret, after) => {
  const text = `# secretlint-disable\n${before}${secret}${after}`;
  const found = await findSecrets(text);
  expect(found.map(({ start, end, line }) => [text.slice(start, end), line])).toEqual([[secret, 2]]);

  const masked = await maskSecrets(text);
  expect(masked).not.toContain(secret.slice(-8));
  expect(masked.split('\n')).toHaveLength(text.split('\n').length);
  expect(await findSecrets(masked)).toEqual([]);
});

test.each([
  'eos_token = "<|endoftext|>"',
  'pad_token = tokenizer.eos_token',
  'token = tokens[0]',
  'next_token = logits_top5_sorted',
  'max_tokens: 4096',
  'return dict(name=name, password=password1)',
  'PASSWORD = "password_field"',
  'STORAGE_KEY = "app-settings-v2-2024"',
  'SORT_KEY = "created_at_descending"',
  'second_pass = "backward"',
  'PWD=/home/ana/project',
  'password = getpass.getpass()',
  'def login(user, password=password):',
  'api_key = os.environ["OPENAI_API_KEY"]',
  'API_KEY=${OPENAI_API_KEY}',
  'PASSWORD=<your-password>',
  'OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx',
  'https://user:$TOKEN@example.com/repo.git',
  'pip install sk-learn-compatible-estimators-2024',
  'commit 9fceb02d0ae598e95dc970b74767f19372d61af8',
  'Basic functionality/performance',
])('leaves %s alone', async (text) => {
  expect(await findSecrets(text)).toEqual([]);
});

test('gives each secret its line, and knows a value that it is told', async () => {
  const found = await findSecrets(`a\nhf_${random(34)}\n\nplain-words and plain-words`, ['plain-words', '']);
  expect(found.map(({ kind, line }) => [kind, line])).toEqual([
    ['Hugging Face token', 2],
    ['API key', 4],
    ['API key', 4],
  ]);
});
