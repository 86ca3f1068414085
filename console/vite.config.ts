import { defineConfig } from 'vite';

// A test runner sets NODE_ENV, which would select React's development build.
process.env.NODE_ENV = 'production';

export default defineConfig({
  base: './',
  build: {
    outDir: '../dist/console',
    emptyOutDir: true,
    license: { fileName: 'licenses.md' },
    reportCompressedSize: false,
    // The content security policy allows no data: URL.
    assetsInlineLimit: 0,
  },
});
