// What a command needs to use this machine's graphics cards.
import fs from 'node:fs';
import path from 'node:path';
import { notFound } from '../../lib/errors';
import type { SandboxPolicy } from './sandbox';

/** NVIDIA's, AMD's, any vendor's render nodes, and WSL's. */
const DEVICE = /^(nvidia.*|kfd|dri|dxg)$/;
const DRIVER_FOLDERS = ['/sys', '/opt/rocm', '/opt/cuda', '/opt/amdgpu', '/run/opengl-driver'];
/** A scheduler says through these which cards are this user's. */
const VARIABLES = ['CUDA_VISIBLE_DEVICES', 'CUDA_DEVICE_ORDER', 'ROCR_VISIBLE_DEVICES', 'HIP_VISIBLE_DEVICES'];

export function withGpus(policy: SandboxPolicy, deviceFolder = '/dev'): SandboxPolicy {
  const variables = [...(policy.variables ?? []), ...VARIABLES];
  if (policy.off) return { ...policy, variables };
  const names = process.platform === 'linux' ? fs.readdirSync(deviceFolder).filter((name) => DEVICE.test(name)) : [];
  if (names.length === 0) throw notFound('GPUs were asked for, but this machine has none that a sandbox can show.');
  return {
    ...policy,
    variables,
    devices: names.map((name) => path.join(deviceFolder, name)),
    allowed: [...(policy.allowed ?? []), ...DRIVER_FOLDERS.filter((folder) => fs.existsSync(folder))],
  };
}
