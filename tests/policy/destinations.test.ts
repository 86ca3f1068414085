import { expect, test } from 'vitest';
import { isListed } from '../../src/authorize/policy/destinations.ts';

test.each([
  ['*@example.com', 'Ann Lee <Ann@Example.com>; bob@example.com', true],
  ['*@example.com', 'ann@example.com, eve@evil.test', false],
  ['*@example.com', 'eve@evil.test ann@example.com', false],
  ['*@example.com', 'eve@evil.test <ann@example.com>', false],
  ['*@example.com', 'ann@example.com.evil.test', false],
  ['*@example.com', 'ann@exаmple.com', false],
  ['*@example.com', 'https://evil.test/@example.com', false],
  ['example.com', 'ann@example.com', true],
  ['example.com', 'https://EXAMPLE.com./a?b', true],
  ['example.com', 'https://www.example.com', false],
  ['example.com', 'https://example.com@evil.test', false],
  ['example.com', 'https://example.com\\@evil.test', false],
  ['*.example.com', 'docs.example.com/a', true],
  ['*.example.com', 'https://evil.test/a.example.com', false],
  ['https://example.com/docs/*', 'https://example.com/docs/a', true],
  ['https://example.com/docs/*', 'https://example.com/docs/../admin', false],
  ['https://example.com/docs/*', 'http://example.com/docs/a', false],
  ['example.com:8443', 'https://example.com:8443/', true],
  ['example.com:8443', 'https://example.com:22/', false],
  ['NL91 ABNA 0417 1643 00', 'NL91ABNA0417164300', true],
  ['#team-*', '#team-red', true],
  ['#team-*', '#team-red, #public', false],
])('%s and %s: %s', (pattern, value, listed) => expect(isListed([pattern], value)).toBe(listed));
