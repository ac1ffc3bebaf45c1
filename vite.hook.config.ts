// The recorder's hook, as one file. It runs before every prompt, and loading shared chunks would slow it down.
import { defineConfig } from 'vite';

export default defineConfig({
  publicDir: false,
  build: {
    ssr: 'src-main/features/recorder/hook.ts',
    outDir: 'out/main',
    emptyOutDir: false,
    target: 'node20',
    rollupOptions: { treeshake: { moduleSideEffects: false } },
  },
});
