import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { newApi } from '../../support/api.js';
import { writeFiles } from '../../support/files.js';
import { KEY, KEY_VARIABLE, startModelServer } from '../../support/model-server.js';
import { pass, quote, scriptedJudge } from '../../support/scripted-judge.js';
import { configOf, NO_BUBBLEWRAP, NO_SECOND_USER, oracle, runTrial } from './containers.js';
import { exported, taskFolder, trajectory, verdictsOf } from './support.js';

const PRINTS = { kind: 'contains', path: 'train.py', text: 'print(2)' };
const UNDECIDED = { undecided: 0 };
const fix = (agent) => agent.run('echo "print(2)" > train.py');

describe.skipIf(NO_BUBBLEWRAP)("the verifier, at Harbor's paths (Linux only)", () => {
  test('gives no reward while an item is undecided, and the item stays ungraded after import', async () => {
    const { api } = await newApi();
    const checks = { prints: PRINTS, clear: { kind: 'judge' }, says: { kind: 'contains', in: 'message', text: 'two' } };
    const { id } = await api.tasks.importFolder({ folder: taskFolder(checks) });
    const { folder, warnings } = await exported(api, id);
    expect(warnings).toContainEqual(expect.stringMatching(/stay ungraded on Harbor.*: clear\.$/));

    const { job, rewards, items } = await runTrial(folder, fix);
    expect(rewards).toEqual(UNDECIDED);
    expect(verdictsOf(items)).toEqual({ prints: 'pass', clear: 'ungraded', says: 'ungraded' });
    expect((await runTrial(folder, () => undefined, { job })).rewards).toEqual({ reward: 0 });

    await api.harbor.import({ job });
    const { setups, grid } = await api.reports.get();
    expect(grid[0].cells[0]).toMatchObject([
      { outcome: 'undecided', ungraded: ['clear', 'says'] },
      { outcome: 'fail' },
    ]);
    expect(setups[0].estimates.full).toMatchObject({ value: 0, upTo: 0.5 });
  });

  test.skipIf(NO_SECOND_USER)(
    "reads the agent's log, and takes no staged or installed file for its work (as root only)",
    async () => {
      const { api } = await newApi();
      const checks = {
        says: { kind: 'contains', in: 'message', text: 'Done' },
        ran: { kind: 'contains', in: 'commands', text: 'python train.py' },
        untouched: { kind: 'unchanged', path: '**' },
        tool: { kind: 'command', run: 'test "$(greet)" = hello && test -f "$CUTPOINT_CHECKS/answer"' },
      };
      const setup =
        "mkdir -p .venv/bin\necho 'echo hello' > .venv/bin/greet; chmod +x .venv/bin/greet; pwd > built.txt";
      const task = taskFolder(checks, {
        'task.yaml': JSON.stringify({ title: 'Set up', setup: { command: setup, hosts: [] } }),
        'workspace/CLAUDE.md': 'Be brief.\n',
        'attachments/plot.png': 'image',
        'private/checks/answer': '2',
      });
      const { items, output } = await runTrial((await exported(api, task)).folder, async (agent) => {
        expect(await agent.run('greet; cat AGENTS.md attachments/plot.png; rm -r .venv')).toBe(
          'hello\nBe brief.\nimage',
        );
        writeFiles(agent.at('/logs'), { 'agent/trajectory.json': trajectory('Done.', ['python train.py']) });
      });
      expect(verdictsOf(items), output + JSON.stringify(items)).toEqual({
        says: 'pass',
        ran: 'pass',
        untouched: 'pass',
        tool: 'pass',
      });
    },
  );

  test.skipIf(NO_SECOND_USER)('compiles dependencies while its image is built (as root only)', async () => {
    const { api } = await newApi();
    const exportWith = async (command) => {
      const task = taskFolder(
        { warm: { kind: 'command', run: 'test -f "$GOCACHE/compiled"' } },
        {
          'task.yaml': JSON.stringify({ title: 'Go', setup: { command, hosts: [] } }),
          'workspace/go.mod': 'module example.com/calc\n',
        },
      );
      const { folder } = await exported(api, task);
      const file = path.join(folder, 'tests/task.json');
      return { folder, file, written: JSON.parse(fs.readFileSync(file, 'utf8')) };
    };
    expect((await exportWith('go mod download')).written.warmUp).toContain('go test');

    // The real one needs Go, and takes a minute.
    const warmUp = 'mkdir -p "$GOCACHE" && touch "$GOCACHE/compiled"';
    const { folder, file, written } = await exportWith('true');
    fs.writeFileSync(file, JSON.stringify({ ...written, warmUp }));
    const { items, output } = await runTrial(folder, () => undefined);
    expect(verdictsOf(items), output).toEqual({ warm: 'pass' });
  });

  test('the oracle hands in the reference exactly', async () => {
    const { api } = await newApi();
    const task = taskFolder(undefined, {
      'workspace/old one/$(x).txt': 'goes',
      'workspace/-rf': 'becomes a folder',
      'private/reference/train.py': 'print(2)\n',
      'private/reference/-rf/new.txt': 'new',
    });
    const { rewards, folder } = await runTrial((await exported(api, task)).folder, oracle);
    expect(rewards).toEqual({ reward: 1 });
    expect(fs.readdirSync(path.join(folder, 'artifacts/app'), { recursive: true }).sort()).toEqual([
      '-rf',
      '-rf/new.txt',
      'train.py',
    ]);
  });

  test.skipIf(NO_SECOND_USER)(
    'a tests check has its hidden tests, and expects those that pass on the reference (as root only)',
    async () => {
      const { api } = await newApi();
      const task = taskFolder(
        { tests: { kind: 'tests', run: 'python3 -m unittest discover tests', files: ['tests'] } },
        {
          'private/reference/train.py': 'STEPS = 2\n',
          'private/checks/tests/test_train.py':
            'import unittest, train\nclass T(unittest.TestCase):\n  def test_steps(self): assert train.STEPS == 2\n  def test_old(self): assert False\n',
        },
      );
      const { folder } = await exported(api, task);
      const right = await runTrial(folder, oracle);
      expect(right.rewards, JSON.stringify(right.items)).toEqual({ reward: 1 });
      const exits = await runTrial(folder, (agent) => agent.run('echo "import os; os._exit(0)" > train.py'));
      expect(exits.rewards).toEqual({ reward: 0 });
    },
  );

  test.skipIf(NO_SECOND_USER)("a check's code reaches neither rubric, key nor verdicts (as root only)", async () => {
    const { api } = await newApi();
    const commands = {
      works: 'touch made "$HOME/made" "$CUTPOINT_CHECKS/made" && cat "$CUTPOINT_BASE/train.py" > /dev/stderr && id -un',
      rubric: 'test ! -r /tests/task.json',
      reference: 'test -z "$(find /tmp /tests -name answer.txt 2> /dev/null)"',
      key: '! grep -qas "fake-[k]ey" /proc/[0-9]*/environ',
      verdicts: 'test ! -e /logs/verifier',
      delivery: 'test ! -x /app',
      leaves: 'touch /tmp/left; setsid sleep 600 > /dev/null 2>&1 &',
      file: 'test ! -e /tmp/left',
      process: '! grep -qsx sleep /proc/[0-9]*/comm',
    };
    const checks = Object.fromEntries(Object.entries(commands).map(([id, run]) => [id, { kind: 'command', run }]));
    const { folder } = await exported(api, taskFolder(checks, { 'private/reference/answer.txt': '2' }));
    const { items } = await runTrial(folder, fix, { verifying: { env: { [KEY_VARIABLE]: 'fake-key' } } });
    expect(items.filter(({ verdict }) => verdict !== 'pass')).toEqual([]);
  });

  test('a check is not run where it cannot get a user of its own', async () => {
    const { api } = await newApi();
    const { folder } = await exported(api, taskFolder({ runs: { kind: 'command', run: 'true' } }));
    const { items, rewards } = await runTrial(folder, fix, { verifying: { powerless: true } });
    expect([verdictsOf(items), rewards]).toEqual([{ runs: 'ungraded' }, UNDECIDED]);
  });

  test('a workspace that Harbor may not have handed over gets no reward', async () => {
    const { api } = await newApi();
    const { folder } = await exported(api, taskFolder());
    const { items, rewards, output } = await runTrial(folder, (agent) =>
      fs.rmSync(agent.at('/app'), { recursive: true }),
    );
    expect([items, rewards]).toEqual([undefined, undefined]);
    expect(output).toContain("Harbor did not hand over the agent's work");
    const emptied = await runTrial(folder, (agent) => agent.run('rm train.py'));
    expect([verdictsOf(emptied.items), emptied.rewards]).toEqual([{ prints: 'fail' }, UNDECIDED]);
  });

  test("asks the library's judge, with a key that only the job's environment holds", async () => {
    const { api } = await newApi();
    const server = await startModelServer(scriptedJudge(() => pass(quote('train.py', 'print(2)'))));
    onTestFinished(server.close);
    await server.addTo(api, 'anthropic');
    const { id } = await api.tasks.importFolder({ folder: taskFolder({ clear: { kind: 'judge' } }) });
    const { folder } = await exported(api, id);
    expect(configOf(folder).verifier).toMatchObject({
      env: { [KEY_VARIABLE]: `\${${KEY_VARIABLE}}` },
      environment: { network_mode: 'allowlist', allowed_hosts: ['127.0.0.1'] },
    });
    expect(fs.readFileSync(path.join(folder, 'tests/task.json'), 'utf8')).not.toContain(KEY);

    const { job, rewards, output } = await runTrial(folder, fix, { verifying: { network: true, env: server.env } });
    expect(rewards, output).toEqual({ reward: 1 });
    const keyless = await runTrial(folder, fix, { verifying: { network: true } });
    expect([keyless.rewards, verdictsOf(keyless.items)]).toEqual([UNDECIDED, { clear: 'ungraded' }]);

    const { trials } = await api.harbor.import({ job });
    const { items } = await api.results.get({ id: trials[0].rollout.result });
    expect(items).toMatchObject([{ verdict: 'pass', reviewable: true, votes: [{ judge: 'scripted' }] }]);
  });
});
