// The public package registries. A task names these, and each machine reaches them through its own settings.
export const REGISTRIES = {
  python: ['pypi.org', 'files.pythonhosted.org'],
  conda: ['conda.anaconda.org', 'repo.anaconda.com'],
  js: ['registry.npmjs.org'],
  yarn: ['registry.yarnpkg.com'],
  rust: ['index.crates.io', 'static.crates.io'],
  go: ['proxy.golang.org', 'sum.golang.org'],
};

/** A task may name these without asking. */
export const REGISTRY_HOSTS = Object.values(REGISTRIES).flat();
