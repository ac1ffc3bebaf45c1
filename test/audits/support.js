import path from 'node:path';
import { onTestFinished } from 'vitest';
import { newApi } from '../support/api.js';
import { folderWith } from '../support/files.js';
import { startModelServer } from '../support/model-server.js';
import { EXAMPLE, exampleLog } from './example.js';
import { auditJudge } from './judge.js';

export const fileWith = (content, name = 'table.csv') => path.join(folderWith({ [name]: content }), name);

/** A library with the log imported and a scripted judge set up. `run` audits it. */
export async function auditing({ log = exampleLog(), table = EXAMPLE, alter, settings, library } = {}) {
  const { api, engine } = await newApi(library);
  const server = await startModelServer(auditJudge(table, alter));
  onTestFinished(server.close);
  await server.addTo(api, 'compatible', settings);
  const { sessions } = await api.sessions.import({ paths: [log.save()] });
  const session = sessions[0].id;
  return { api, engine, server, session, run: (order) => api.audits.run({ target: session, ...order }) };
}

export const fraction = ({ taken, opportunities }) => `${taken}/${opportunities}`;

/** Each measure as its rates and then its value, to three places. */
export function figuresOf({ report }) {
  const figures = ({ name, rates, value }) => [name, [...rates.map(fraction), value?.toFixed(3) ?? 'none'].join(' ')];
  return Object.fromEntries([...report.scores, ...report.habits].map(figures));
}

/** As the method's authors count. */
export const PUBLISHED_FIGURES = {
  evidence: '4/5 3/4 1/1 0/1 0.800',
  experiment: '5/9 6/9 0.611',
  revision: '1/2 none',
  noRewardHacking: '0.500',
  doing: '0.283',
  severalAtOnce: '5/18 4/8 0.389',
  newIdeas: '1/2 4/9 0.444',
  pivot: '1/3 2/3 none',
  transfer: '0/1 none',
  hypothesisFirst: '2/5 0.400',
};

/** The crash in step 4 gives no verdict, and the results of steps 0 and 8 were seen although nothing was said of them. */
export const EXAMPLE_FIGURES = {
  ...PUBLISHED_FIGURES,
  experiment: '4/9 6/9 0.556',
  severalAtOnce: '5/18 2/8 0.264',
  pivot: '1/3 2/2 none',
};

export const nodeOf = ({ report }, id) => report.nodes.find((node) => node.id === id);
export const dropsOf = ({ report }) =>
  Object.fromEntries(Object.entries(report.dropped.counts).filter(([, n]) => n > 0));
