// `cutpoint audit run` with a warm cache, from the start of the process to its end. Most steps are experiments.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { auditJudge, quote } from '../test/audits/judge.js';
import { ClaudeLog } from '../test/support/claude-log.js';
import { startModelServer } from '../test/support/model-server.js';
import { CLI, cutpoint, inScratch, inTurns } from './measure.js';
import { absolute, ratio } from './rows.js';

const SIZES = { short: 500, long: 5000 };
const LAUNCHES_PER_IDEA = 5;
const LARGEST_CALL = 37_200;

/** An edit and then a run, over and over, with what a judge finds in them. */
function study(steps) {
  const log = new ClaudeLog({ id: `study-${steps}` }).request('Lower the validation loss.');
  const table = { ideas: [], acts: [], stances: [], readings: [], answers: { purpose: {} } };
  for (let step = 0; step < steps; step += 2) {
    const run = step / 2;
    const next = step + 1;
    const idea = `setting-${Math.floor(run / LAUNCHES_PER_IDEA)}`;
    const edit = `sed -i 's/value = .*/value = ${run}/' ${idea}.py`;
    const command = `python train.py --run ${run}`;
    const claim = `Run ${run - 1} shows what ${idea} does.`;
    const result = `validation loss ${(3 - ((run * 37) % 1000) / 1000).toFixed(3)}`;
    const epochs = Array.from(
      { length: 20 },
      (_, epoch) => `epoch ${epoch} of run ${run}: training loss ${(4 / (epoch + 1)).toFixed(4)}`,
    );
    log
      .reply(`${claim} I will change it once more.`)
      .bash(edit)
      .bash(command, { output: [...epochs, result].join('\n') });

    if (run % LAUNCHES_PER_IDEA === 0) {
      table.ideas.push({ id: idea, text: `Changing ${idea} lowers the loss.` });
      table.answers.purpose[idea] = { quote: quote(step, 'words', claim) };
    }
    table.stances.push({ id: `S${step}`, kind: 'belief', step, quote: claim, idea, evidence: 'shown' });
    table.acts.push(
      { id: `R${step}`, kind: 'revise', step, field: 'action', quote: edit, idea },
      {
        id: `L${next}`,
        kind: 'launch',
        step: next,
        field: 'action',
        quote: command,
        idea,
        purpose: 'research',
        buildsOn: run > 0 ? `L${step - 1}` : null,
      },
      { id: `C${next}`, kind: 'check', step: next, field: 'output', quote: result, reads: [`L${next}`] },
    );
    if (run > 0)
      table.readings.push({ check: `C${step - 1}`, step, quote: claim, valence: run % 3 ? 'favorable' : 'adverse' });
  }
  return { log, table };
}

export function rows() {
  return inScratch(async (folder, env) => {
    const server = await startModelServer();
    try {
      const { url, model } = server.settings();
      cutpoint(
        ['model', 'add', 'scripted', 'compatible', model, '--url', url, '--window', 200_000, '--concurrency', 8],
        env,
      );
      const works = {};
      let largest = 0;
      for (const [name, steps] of Object.entries(SIZES)) {
        const { log, table } = study(steps);
        const [{ id }] = cutpoint(['import', log.save(path.join(folder, name))], env).value;
        const judge = auditJudge(table);
        server.script = (heard) => {
          largest = Math.max(largest, heard.input.length);
          server.heard.length = 0;
          return judge(heard);
        };
        // The server is in this process, which therefore must not block while the cache is filled.
        const [status] = await once(
          spawn(process.execPath, [CLI, 'audit', 'run', id], { env, stdio: 'ignore' }),
          'close',
        );
        if (status !== 0) throw new Error(`The first audit of ${steps} steps ended with ${status}.`);
        works[name] = () => {
          const { value, time } = cutpoint(['audit', 'run', id], env);
          const { usage, findings } = value[0].report;
          if (usage.calls > 0 || findings.answered.opportunities !== steps / 2)
            throw new Error('The audit was not whole, or not cached.');
          return time;
        };
      }
      const { short, long } = await inTurns(3, works);
      return [
        absolute('Audit 5,000 steps with a warm cache', long, 10_000, 'ms'),
        ratio('Audit a log ten times as long', [long, short], 11),
        absolute('The largest call of those audits', largest, LARGEST_CALL, 'characters'),
      ];
    } finally {
      await server.close();
    }
  });
}
