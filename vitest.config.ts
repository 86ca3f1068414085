import { defineConfig } from 'vitest/config';

const SERVICES = 'tests/**/*.services.test.ts';
const shared = { setupFiles: ['tests/support/seed.ts'] };

export default defineConfig({
  test: {
    maxWorkers: '100%',
    globalSetup: ['tests/support/build.ts'],
    projects: [
      {
        test: {
          ...shared,
          name: 'unit',
          include: ['tests/**/*.test.ts'],
          exclude: [SERVICES, '**/node_modules/**'],
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
      { test: { ...shared, name: 'services', include: [SERVICES], testTimeout: 180_000, hookTimeout: 180_000 } },
    ],
  },
});
