import process from 'node:process';

// Tests leave nothing in the user's cache of renders. Those of the cache itself give it a folder.
process.env.HOOKLESS_NO_CACHE = '1';

const common = {
  testEnvironment: 'node',
  transform: { '\\.ts$': ['@swc/jest', { jsc: { parser: { syntax: 'typescript' }, target: 'es2022' } }] },
  moduleNameMapper: {
    '^cdk8s-hookless$': '<rootDir>/lib/index.ts',
    '^cdk8s-hookless/chart$': '<rootDir>/lib/chart-kit/index.ts',
  },
  roots: ['<rootDir>/test'],
};

export default {
  globalSetup: '<rootDir>/projenrc/bundle.ts',
  transform: common.transform,
  testTimeout: 120_000,
  maxWorkers: 2,
  projects: [
    {
      ...common,
      displayName: 'unit',
      testMatch: ['**/*.test.ts'],
      testPathIgnorePatterns: ['<rootDir>/test/(real|node)/'],
    },
    { ...common, displayName: 'real', testMatch: ['<rootDir>/test/real/**/*.test.ts'] },
    { ...common, displayName: 'node', testMatch: ['<rootDir>/test/node/**/*.test.ts'] },
  ],
};
