// The steps with which both of a task's images start: its languages and package managers, at the project's versions.
import { posix } from 'node:path';
import { warningAbout } from '../../../lib/words';
import type { Folder } from '../../../platform/folders/folder';
import { listCalls } from '../../environments/recipe/calls';
import { inferRecipe } from '../../environments/recipe/infer-recipe';
import { installManager } from '../../environments/recipe/install-steps';
import { listPackages } from '../../environments/recipe/packages';
import type { Toolchain } from '../../environments/shared/recipe';
import { listCalledPrograms } from '../../grading/execution/programs';
import { CHECK_USER_ID, HARBOR_PATHS } from './contract';
import { chooseImageTag, defaultImageTag, type ImageLanguage } from './image-tags';
import { runStep } from './scripts';

interface OfficialImage {
  repository: string;
  /** The programs that call for it, even in a project whose files do not. */
  programs: RegExp;
  /** Adds the language to another image. */
  copy?: (image: string) => string[];
}

/** The first that a task needs is its base. Python comes first, since it cannot be copied out of its image. */
const IMAGES: Record<ImageLanguage, OfficialImage> = {
  python: { repository: 'python', programs: /^(python[\d.]*|pip3?|pytest|uvx?|poetry|pdm|pipenv)$/ },
  rust: {
    repository: 'rust',
    programs: /^(cargo|rustc)$/,
    copy: (image) => [
      ...['cargo', 'rustup'].map((name) => `COPY --from=${image} /usr/local/${name} /usr/local/${name}`),
      'ENV RUSTUP_HOME=/usr/local/rustup PATH="/usr/local/cargo/bin:$PATH"',
    ],
  },
  go: {
    repository: 'golang',
    programs: /^(go|gofmt)$/,
    copy: (image) => [`COPY --from=${image} /usr/local/go /usr/local/go`, 'ENV PATH="/usr/local/go/bin:$PATH"'],
  },
  node: {
    repository: 'node',
    programs: /^(node|np[mx]|pnpm|yarn|bunx?)$/,
    copy: (image) => [`COPY --from=${image}-slim /usr/local /usr/local`],
  },
};
const MANAGERS = ['uv', 'poetry', 'pdm', 'pipenv', 'pnpm', 'yarn', 'bun'] as const;
const NOT_IN_IMAGES =
  /^(conda|mamba|pixi|deno|java|mvn|gradle|dotnet|ruby|bundle|php|Rscript|julia|cmake|jq|just|mise)$/;
/** The home folder of the package managers that the image installs. Root's own is closed to the checks. */
const TOOLS = '/opt/tools';
const MIN_VERIFIER_NODE = 20;

const INSTALL_NODE =
  'RUN command -v node || (apt-get update && apt-get install -y --no-install-recommends nodejs npm && rm -rf /var/lib/apt/lists/*)';

export interface ImageInput {
  workspace: Folder;
  setup?: string;
  /** Those of the task's checks. */
  commands: string[];
  /** The user's own, which has to bring the languages. */
  base?: string;
}

export interface ImageSteps {
  steps: string[];
  warnings: string[];
}

/** Cargo.toml gives only the oldest Rust that works, which a lock file's packages often outgrow. */
const pinsRust = ({ entries }: Folder): boolean =>
  [...entries.keys()].some((name) => /(^|\/)(rust-toolchain(\.toml)?|\.?mise\.toml|\.tool-versions)$/.test(name));

function listLanguageSteps(workspace: Folder, toolchains: Toolchain[], programs: string[]): ImageSteps {
  const warnings: string[] = [];
  const findToolchain = (language: string): Toolchain | undefined => toolchains.find(({ name }) => name === language);
  const findTag = (language: ImageLanguage): string => {
    const version = language === 'rust' && !pinsRust(workspace) ? undefined : findToolchain(language)?.version;
    const tag = chooseImageTag(language, version);
    if (!tag) warnings.push(`No image is known for ${language} ${version}, so it gets ${defaultImageTag(language)}.`);
    return tag ?? defaultImageTag(language);
  };
  const needed = (Object.keys(IMAGES) as ImageLanguage[]).filter(
    (language) => findToolchain(language) ?? programs.some((name) => IMAGES[language].programs.test(name)),
  );
  // The verifier needs Node in any case.
  const languages = new Set<ImageLanguage>([...(needed.length > 0 ? needed : ['python' as const]), 'node']);
  const steps = [...languages].flatMap((language, index) => {
    const tag = findTag(language);
    const { repository, copy } = IMAGES[language];
    const image = `${repository}:${tag}`;
    const own = index === 0 ? [`FROM ${image}`, 'USER root'] : (copy?.(image) ?? []);
    // As on a user's machine, Go may fetch a later release that a module asks for. Its image forbids that.
    if (language === 'go') return [...own, 'ENV GOTOOLCHAIN=auto'];
    if (language !== 'node' || parseInt(tag) >= MIN_VERIFIER_NODE) return own;
    return [...own, `COPY --from=node:${defaultImageTag('node')}-slim /usr/local ${HARBOR_PATHS.node}`];
  });
  return { steps, warnings };
}

/** Installs the package managers that the project or the task uses, and that the set-up command takes for granted. */
function listManagerSteps({ workspace, setup, base }: ImageInput, programs: string[]): string[] {
  const packages = listPackages(workspace, []);
  const steps = MANAGERS.flatMap((manager) => {
    const found = packages.find((one) => one.manager === manager);
    if (!found && !programs.includes(manager)) return [];
    return installManager(workspace, found ?? { folder: '', manager })
      .filter((step) => !setup?.includes(step))
      .map((step) => (base ? `command -v ${manager} || ${step}` : step))
      .map((step) => runStep(`mkdir -p ${TOOLS} && export HOME=${TOOLS} && { ${step}; }`));
  });
  return steps.length > 0 ? [`ENV PATH="${TOOLS}/.local/bin:$PATH"`, ...steps] : [];
}

export function listImageSteps(input: ImageInput): ImageSteps {
  const { workspace, setup, commands, base } = input;
  const all = [setup ?? '', ...commands];
  const { toolchains } = inferRecipe(workspace, all);
  // Both a launcher, such as `uv run` or `make`, and what it finally calls.
  const programs = all.flatMap((command) => [
    ...listCalledPrograms(command),
    ...listCalls(workspace, command).map(({ program }) => program),
  ]);
  const { steps, warnings } = base
    ? { steps: [`FROM ${base}`, 'USER root', INSTALL_NODE], warnings: [] }
    : listLanguageSteps(workspace, toolchains, programs);
  const lacking = [...toolchains.map(({ name }) => name), ...programs].filter((name) => NOT_IN_IMAGES.test(name));
  const needsPytest = !base && setup === undefined && programs.includes('pytest');
  return {
    steps: [
      ...steps,
      ...listManagerSteps(input, programs),
      ...(needsPytest ? ['RUN python3 -m pip install --no-cache-dir pytest'] : []),
      `RUN echo check:x:${CHECK_USER_ID}:${CHECK_USER_ID}::/tmp:/bin/sh >> /etc/passwd`,
      `RUN mkdir -p ${posix.dirname(HARBOR_PATHS.variables)} && env | cut -d= -f1 > ${HARBOR_PATHS.variables}`,
    ],
    warnings: [
      ...warnings,
      ...warningAbout(
        'Give an --image that has these programs, which the task uses',
        base ? [] : [...new Set(lacking)],
      ),
    ],
  };
}
