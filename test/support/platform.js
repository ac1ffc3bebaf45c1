import { onTestFinished, vi } from 'vitest';

/** For the rest of the test, and for the modules that it imports afterwards, this is another system. */
export function pretendPlatform(value) {
  const real = Object.getOwnPropertyDescriptor(process, 'platform');
  Object.defineProperty(process, 'platform', { value });
  vi.resetModules();
  onTestFinished(() => void Object.defineProperty(process, 'platform', real));
}
