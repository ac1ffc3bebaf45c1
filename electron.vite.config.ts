import react from '@vitejs/plugin-react';
import { defineConfig } from 'electron-vite';

export default defineConfig({
  main: {
    build: {
      target: 'node20',
      rollupOptions: {
        input: {
          desktop: 'src-main/hosts/desktop/main.ts',
          engine: 'src-main/hosts/desktop/engine.ts',
          cli: 'src-main/hosts/cli/main.ts',
          index: 'src-main/hosts/scripts/main.ts',
        },
      },
    },
  },
  preload: {
    build: {
      // A sandboxed preload has to be one CommonJS file.
      rollupOptions: { input: 'src-preload/index.ts', output: { format: 'cjs', entryFileNames: 'index.cjs' } },
    },
  },
  renderer: {
    root: 'src-renderer',
    plugins: [react()],
    build: {
      minify: true,
      assetsInlineLimit: 0,
      chunkSizeWarningLimit: 5000,
      rollupOptions: { input: 'src-renderer/index.html' },
    },
  },
});
