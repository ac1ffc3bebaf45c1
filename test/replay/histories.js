// Seeded random sessions. They keep to what `verified` assumes: only logged commands move or back-date files, and
// nobody puts earlier bytes back unseen in mid-turn.
import { Stage } from './stage.js';

const NAMES = ['a.txt', 'b.txt', 'c.txt', 'src/a.txt', 'src/d.txt', 'src/deep/e.txt', 'out/f.txt', 'out/a.txt'];
const FOLDERS = ['src', 'out', 'lib', 'src/deep'];
/** Few, and of one size, so that versions often repeat and a size tells nothing. */
const TEXTS = ['one\n', 'two\n', 'six\n', 'ten\n'];

function randomFrom(seed) {
  let state = Math.imul(seed, 0x9e3779b1) >>> 0;
  const below = (limit) => {
    state = (Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) + 0x297a2d39) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  return { below, pick: (items) => items[below(items.length)], chance: (share) => below(1000) < share * 1000 };
}

class Player {
  jobs = [];
  scripts = 0;

  constructor(stage, random) {
    Object.assign(this, { stage, random });
  }

  name = () => this.random.pick(NAMES);
  word = () => this.random.pick(TEXTS).trim();
  existing = () =>
    this.random.pick(Object.keys(this.stage.files()).filter((name) => name.endsWith('.txt'))) ?? this.name();

  plainCommand() {
    const a = this.existing();
    const b = this.name();
    const word = this.word();
    const folder = this.random.pick(FOLDERS);
    const other = this.random.pick(FOLDERS);
    return this.random.pick([
      `echo ${word} > ${b}`,
      `printf '${word}\\n' >> ${b}`,
      `cat > ${b} <<'EOF'\n${word}\nEOF\ntrue`,
      `cp ${a} ${b}`,
      `mv ${a} ${b}`,
      `mv ${a} ${folder}`,
      `mv ${folder} ${other}`,
      `cp -r ${folder} ${other}`,
      `rm ${a}`,
      `rm -rf ${folder}`,
      `mkdir -p ${folder}`,
      `sed -i 's/${this.word()}/${word}/' ${a}`,
      `touch ${b}`,
      `cat ${a} >> ${b}`,
      `cat ${a}; echo ---; cat ${b}`,
      `ls ${folder}`,
      `(cd ${folder}; echo ${word} > a.txt)`,
      `rm -f ${folder}/*.txt`,
      `ln -sf ${a} link-${word}.txt`,
      `echo ${word} > link-${this.word()}.txt`,
    ]);
  }

  timeKeepingCommand() {
    const a = this.existing();
    const b = this.name();
    const folder = this.random.pick(FOLDERS);
    const other = this.random.pick(FOLDERS);
    return this.random.pick([
      `cp -p ${a} ${b}`,
      `cp -a ${folder}/. ${other}`,
      `cp -p ${a} saved.bak`,
      `mv saved.bak ${a}`,
      `cp -p saved.bak ${a}`,
      `tar cf saved.tar ${folder}`,
      'tar xf saved.tar',
      `tar cf - -C ${folder} . | tar xf - -C ${other}`,
      `echo ${this.word()} > ${b} && touch -d 2024-01-01 ${b}`,
      `ln -f ${a} ${b}`,
      `mv ${folder}/*.txt ${other}/`,
      `for f in ${folder}/*.txt; do cp -p "$f" ${other}; done`,
      `find ${folder} -name a.txt -exec cp -p {} ${b} \\;`,
      `echo ${a} | xargs -I{} mv {} ${b}`,
      `perl -e 'rename("${a}", "${b}")'`,
    ]);
  }

  gitCommand() {
    return this.random.pick([
      `git add -A && git commit -qm 'Step ${this.stage.now}'`,
      `git commit -qam 'Step ${this.stage.now}'`,
      `git checkout -- ${this.existing()}`,
      `git mv ${this.existing()} ${this.name()}`,
      'git stash -q',
      'git stash pop -q',
      'git reset -q --hard HEAD~1',
      `git checkout -q -b side-${this.stage.now}`,
      'git checkout -q main',
      'git status --short',
    ]);
  }

  command() {
    const { random } = this;
    const one = () => (random.chance(0.25) ? this.timeKeepingCommand() : this.plainCommand());
    return random.chance(0.3)
      ? [one(), random.pick([one(), 'false']), one()].join(random.pick([' && ', '; ', ' || ']))
      : one();
  }

  act(withGit) {
    const { stage, random } = this;
    const name = this.existing();
    const kind = random.below(20);
    if (kind < 2 && stage.has(name)) stage.read(name);
    else if (kind < 5 && stage.has(name) && stage.text(name) !== '')
      stage.edit(name, stage.text(name), `${this.word()}\n`);
    else if (kind < 7)
      stage.write(random.pick([name, 'a.txt', 'b.txt']).replace(/^(?!.*\/)|^.*\//, ''), `${this.word()}\n`);
    else if (kind < 9) {
      const script = `script-${this.scripts++}.sh`;
      stage.write(script, `${this.command()}\n`).bash(`bash ${script}`);
    } else if (kind < 10) {
      const job = this.command();
      stage.bash('true', { logged: `(sleep 60; ${job}) &` });
      this.jobs.push(job);
    } else if (kind < 13 && withGit) stage.bash(this.gitCommand());
    else stage.bash(this.command());
    if (this.jobs.length > 0 && random.chance(0.2)) stage.unseen(this.jobs.shift());
  }

  byHand() {
    const name = this.existing();
    const word = this.word();
    const edit = this.random.pick([
      `echo ${word} > ${name}`,
      `echo ${word} >> ${name}`,
      `rm -f ${name}`,
      `echo ${word} > ${this.name()}`,
    ]);
    this.stage.byHand(`${edit}; true`);
  }
}

/** `afterRequest` stands where an agent's prompt hook would run. */
export function playHistory(seed, { afterRequest, inPlace } = {}) {
  const random = randomFrom(seed);
  const files = Object.fromEntries(NAMES.filter(() => random.chance(0.7)).map((name) => [name, random.pick(TEXTS)]));
  const options = { step: random.pick([40, 300, 5000]), wholeSeconds: random.chance(0.3), backups: random.chance(0.7) };
  const stage = new Stage({}, { ...options, inPlace });
  // One at a time, or files with the same bytes would all be twins.
  for (const [name, text] of Object.entries(files))
    stage.unseen(`mkdir -p "$(dirname ${name})"; echo ${text.trim()} > ${name}`);
  const withGit = random.chance(0.4);
  if (withGit) stage.unseen('git init -q -b main && git add -A && git commit -q --allow-empty -m Start');
  stage.now += 5000;

  const player = new Player(stage, random);
  for (let turns = 3 + random.below(4); turns > 0; turns--) {
    stage.request();
    afterRequest?.(stage);
    for (let actions = random.below(4); actions > 0; actions--) player.act(withGit);
    if (random.chance(0.35)) player.byHand();
  }
  return stage;
}

/** What a team does with a branch after the session on it. Each leaves `main` checked out. */
const AFTERMATHS = {
  'a merge': 'git checkout -q main && git merge -q --no-ff --no-edit -X theirs work',
  'a rebase': 'git rebase -q -X theirs main && git checkout -q main && git merge -q work',
  'a squash merge': 'git checkout -q main && git merge -q --squash -X theirs work && git commit -qm Squashed',
  'no merge': 'git checkout -q main',
};

/**
 * A session on a branch of a repository that then moves on. Every text is new, so a file's text tells when it was made:
 * `earliestCommitTime` gives the request in whose turn, or in the pause after it, each came about.
 */
export function playWithLaterWork(seed) {
  const random = randomFrom(seed);
  const stage = new Stage({}, { step: random.pick([1100, 5000]), backups: random.chance(0.5), logsBranch: true });
  const madeAt = new Map();
  const fresh = (turn = stage.log.requests.length) => {
    const word = `version-${madeAt.size}-of-seed-${seed}`;
    madeAt.set(word, turn);
    return word;
  };
  const put = (name, turn) => `mkdir -p "$(dirname ${name})" && echo ${fresh(turn)} > ${name}`;
  const commit = (flags = '-q') => `git add -A && git commit ${flags} --allow-empty -m 'Step ${madeAt.size}'`;
  const existing = () => random.pick(Object.keys(stage.files()));

  stage.unseen(
    `git init -q -b main && ${NAMES.slice(0, 6)
      .map((name) => put(name))
      .join(' && ')} && ${commit()}`,
  );
  for (let commits = random.below(3); commits > 0; commits--) stage.unseen(`${put(random.pick(NAMES))} && ${commit()}`);
  stage.unseen('git checkout -qb work').wait(1);

  const actions = [
    (name) => stage.read(name),
    (name) => stage.edit(name, stage.text(name), `${fresh()}\n`),
    () => stage.write(random.pick(['a.txt', 'new.txt']), `${fresh()}\n`),
    (name) => stage.bash(put(name)),
    (name) => stage.bash(`${put(name)} && ${commit()}`, { logged: `python3 tools/generate.py && ${commit()}` }),
    (name) => stage.bash(put(name), { logged: 'npm run build' }),
    (name) => stage.bash(`${put(name)} && ${commit()}`, { logged: 'npm run release' }),
    () => stage.bash(commit(random.pick(['', '-q']))),
    () => stage.bash(random.pick(['git status --short', 'git status', 'git log --oneline -3', 'git diff'])),
  ];
  for (let turns = 3 + random.below(3); turns > 0; turns--) {
    stage.request();
    for (let count = random.below(4); count > 0; count--) random.pick(actions)(existing());
    if (random.chance(0.2)) stage.byHand(commit());
  }

  const later = () => `${put(random.pick([...NAMES, 'later.txt']), Infinity)} && ${commit()}`;
  const aftermath = random.pick(Object.keys(AFTERMATHS));
  stage.byHand(random.chance(0.7) ? commit() : 'git stash -qu').wait(random.pick([1, 100]));
  if (random.chance(0.5)) stage.byHand(later());
  stage.byHand(`git checkout -q main && ${later()} && git checkout -q work`).wait(1);
  stage.byHand(`${AFTERMATHS[aftermath]} || true`).byHand(later());
  if (random.chance(0.7)) stage.byHand('git branch -qD work');
  return { stage, madeAt, aftermath };
}
