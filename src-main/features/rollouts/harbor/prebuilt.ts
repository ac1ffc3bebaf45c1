// For runners that pull images and never build them: names each task's two images, and writes what builds them.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { hashContent, sha256Hex } from '../../../platform/folders/folder';
import { scanFolder } from '../../../platform/folders/scan';
import { shellQuote } from '../../../platform/sandbox/process';
import { DIGEST_LENGTH } from './contract';
import { scriptText } from './scripts';

/** By the folder of the task from which each is built. */
export type PrebuiltImages = Record<'environment' | 'tests', string>;

/** A tag is a hash of the build's files, so that an image of an earlier export is never taken for this one's. */
export function namePrebuiltImages(repository: string, task: string): PrebuiltImages {
  const nameImage = (folder: string, role: string): string => {
    const files = [...scanFolder(path.join(task, folder)).entries.values()];
    const hashes = files.flatMap((file) => (file.kind === 'file' ? hashContent(file.content) : [])).sort();
    return `${repository}:${role}-${sha256Hex(hashes).slice(0, DIGEST_LENGTH)}`;
  };
  return { environment: nameImage('environment', 'agent'), tests: nameImage('tests', 'verifier') };
}

/** Writes `push-images.sh`, and the `registry.json` through which `verifiers` reads a local dataset. */
export function writePrebuiltFiles(dataset: string, out: string, images: Map<string, PrebuiltImages>): void {
  const builds = [...images].flatMap(([name, byFolder]) =>
    Object.entries(byFolder).map(([folder, image]) => `docker build --push -t ${shellQuote(image)} ${name}/${folder}`),
  );
  const script = scriptText('#!/bin/sh', 'set -e', 'cd "$(dirname "$0")"', ...builds);
  fs.writeFileSync(path.join(dataset, 'push-images.sh'), script, { mode: 0o755 });
  // It takes tasks only from a git repository, which the user makes of the dataset.
  const tasks = [...images.keys()].map((name) => ({ name, git_url: pathToFileURL(out).href, path: name }));
  // `verifiers` caches a dataset by its name and version.
  const version = sha256Hex(builds).slice(0, DIGEST_LENGTH);
  const registry = [{ name: `cutpoint-${version}`, version: '1', description: 'Exported by Cutpoint', tasks }];
  fs.writeFileSync(path.join(dataset, 'registry.json'), `${JSON.stringify(registry, null, 2)}\n`);
}
