// The four kinds of work that are cut short, each with what the library has to hold once a command has answered.
import { expect } from 'vitest';
import { connect, createEngine } from '../../src-main/app';
import { rubricOf, smallStudy } from '../support/api.js';
import { folderWith } from '../support/files.js';
import { expectSound } from './support.js';

export const KINDS = ['import', 'edit', 'grade', 'rollout'];

const RUBRIC = rubricOf({
  made: { kind: 'exists', path: 'made.txt' },
  runs: { kind: 'command', run: 'test -s made.txt' },
});

export async function withApi(library, work) {
  const engine = createEngine({ library });
  try {
    return await work(connect({ engine }));
  } finally {
    await engine.close();
  }
}

export class Workload {
  /** What was acknowledged, as checks of an api. */
  promises = [];
  #serial = 0;

  constructor(random) {
    this.random = random;
  }

  /** Makes the task that the work is done on. */
  async begin(library) {
    await withApi(library, async (api) => {
      this.task = (await api.tasks.cut({ session: smallStudy().log, at: 2 })).id;
      await api.tasks.edit({ id: this.task, fields: { rubric: RUBRIC } });
    });
    return this;
  }

  /** It does not compress, so it takes room and time. */
  #noise(length) {
    return Buffer.from(Array.from({ length }, () => this.random() * 256)).toString('base64');
  }

  #files(count) {
    return Object.fromEntries(Array.from({ length: count }, (_, n) => [`data/${n % 5}/${n}.txt`, this.#noise(600)]));
  }

  /** `args` is the command, and `answered` takes its JSON. */
  next(kind) {
    const { args, holds } = this[kind](`mark${++this.#serial}x`);
    return { args: [...args.map(String), '--json'], answered: (json) => this.promises.push((api) => holds(api, json)) };
  }

  import(mark) {
    const { writer, put, home } = smallStudy({ id: mark });
    for (const [name, text] of Object.entries(this.#files(30))) put(name, text);
    for (let n = 0; n < 40; n++) writer.request(`${mark} ${n}`).bash('ls', { output: this.#noise(1500) });
    return {
      args: ['import', writer.save(home)],
      async holds(api, [{ id }]) {
        expect(await api.sessions.get({ id })).toMatchObject({ requests: 43, project: expect.any(String) });
        expect(await api.sessions.search({ query: mark })).toHaveLength(40);
      },
    };
  }

  /** Each adds to what is there, so that a later edit cannot hide the loss of an earlier one. */
  edit(mark) {
    const { task: id } = this;
    if (this.random() < 0.5) {
      return {
        args: ['task', 'background', id, '--add', mark],
        holds: async (api) => expect((await api.tasks.get({ id })).instruction).toContain(mark),
      };
    }
    const text = this.#noise(20_000);
    return {
      args: ['task', 'supply', id, `${mark}.txt`, `${folderWith({ text })}/text`],
      holds: async (api) =>
        expect((await api.tasks.file({ id, part: 'workspace', path: `${mark}.txt` })).view.text).toBe(text),
    };
  }

  async #delivered(api, id, mark) {
    expect((await api.results.get({ id })).score).toMatchObject({ passed: 2, failed: 0 });
    expect((await api.results.file({ id, path: 'made.txt' })).after.text).toBe(mark);
  }

  grade(mark) {
    return {
      args: ['grade', this.task, folderWith({ ...this.#files(30), 'made.txt': mark })],
      holds: (api, { id }) => this.#delivered(api, id, mark),
    };
  }

  rollout(mark) {
    return {
      args: ['run', this.task, '--command', `printf ${mark} > made.txt`, '--rounds', 2],
      holds: async (api, { rollouts }) => {
        expect(rollouts).toHaveLength(2);
        for (const { id } of rollouts) await this.#delivered(api, (await api.rollouts.get({ id })).result, mark);
      },
    };
  }

  /** The library opens, passes every check, holds all that was acknowledged, and has no session or task in part. */
  async expectWhole(library) {
    await withApi(library, async (api) => {
      expect((await api.library.verify()).problems).toEqual([]);
      for (const holds of this.promises) await holds(api);
      for (const { id, requests } of await api.sessions.list())
        expect((await api.sessions.requests({ session: id })).requests).toHaveLength(requests);
    });
    expectSound(library);
  }
}
