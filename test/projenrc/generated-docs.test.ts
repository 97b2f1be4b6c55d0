import { generatedDocs } from '../../projenrc/generated-docs';

test('the generated parts of docs/ are current; if not, run `npm run docs`', () => {
  const pages = generatedDocs();
  expect(pages.length).toBeGreaterThan(0);
  expect(pages.filter(({ current, fresh }) => current !== fresh).map(({ file }) => file)).toEqual([]);
});
