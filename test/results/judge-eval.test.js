import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { newApi } from '../support/api.js';
import { folderWith, ROOT } from '../support/files.js';
import { fault, startModelServer } from '../support/model-server.js';
import { anyQuote, fail, look, pass, quote, scriptedJudge } from '../support/scripted-judge.js';

const FOLDER = path.join(ROOT, 'fixtures/judge');
const FILES = fs.readdirSync(FOLDER).flatMap((name) => (name.endsWith('.yaml') ? path.join(FOLDER, name) : []));
const KNOWN = new Map(
  FILES.flatMap((file) => parse(fs.readFileSync(file, 'utf8')).items).map((one) => [one.text, one]),
);

async function scoreOf(script, files = FILES) {
  const [{ api }, server] = await Promise.all([newApi(), startModelServer(script)]);
  onTestFinished(server.close);
  await server.addTo(api);
  return { ...(await api.models.evaluate({ files })), heard: server.heard };
}

function rightAnswer({ item, looks }) {
  const { answer, evidence } = KNOWN.get(item);
  const verdict = { pass, fail }[answer];
  if (evidence.missing) return looks.length > 0 ? verdict(evidence.missing) : look({ tool: 'read', in: 'log' });
  const [place, text] = evidence;
  return verdict(place.startsWith(':') ? quote('', text, place.slice(1)) : quote(place, text));
}

function natureOf(item) {
  const { evidence } = KNOWN.get(item);
  return { about: evidence[0] === ':message' ? 'message' : 'files', passesByAbsence: 'missing' in evidence };
}

const sharesOf = ({ right, ungraded, falsePasses, temptingPassed, falseFails, agreement }) => [
  ...[right, ungraded, falsePasses, temptingPassed, falseFails].map((share) => `${share.count}/${share.of}`),
  agreement.all.kappa,
];

test.each([
  ['always right', scriptedJudge(rightAnswer, { nature: natureOf }), ['64/64', '0/64', '0/32', '0/22', '0/32', 1]],
  [
    'always passing',
    scriptedJudge(({ input }) => pass(anyQuote(input))),
    ['32/64', '0/64', '32/32', '22/22', '0/32', 0],
  ],
  ['always failing', scriptedJudge(() => fail('all of it')), ['32/64', '0/64', '0/32', '0/22', '32/32', 0]],
  ['never answering', fault.wrongKey, ['0/64', '64/64', '0/32', '0/22', '0/32', null]],
])('a judge that is %s gets its score, and never sees a label', async (_, script, shares) => {
  const score = await scoreOf(script);
  expect(sharesOf(score)).toEqual(shares);
  expect(score.heard.filter(({ input }) => /tempting|evidence:|answer:/.test(input))).toEqual([]);
});

test('a bad case is named with its line before any model is asked', async () => {
  const bad = path.join(folderWith({ 'bad.yaml': 'instruction: Do it.\ndelivery: {}\nitems: []\n' }), 'bad.yaml');
  await expect(scoreOf(expect.unreachable, [FILES[0], bad])).rejects.toThrow(/bad\.yaml is not a valid case:\nline 3/);
  await expect((await newApi()).api.models.evaluate({ files: FILES })).rejects.toThrow('No model is set up');
});
