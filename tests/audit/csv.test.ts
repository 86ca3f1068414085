import { expect, test } from 'vitest';
import { CSV_HEADER, formatCsvRow } from '../../src/audit/csv.ts';
import { record } from '../store/samples.ts';

test.each([
  ['ann@example.com', 'ann@example.com'],
  ['Zoë "Z" van-Dam', 'Zoë ""Z"" van-Dam'],
  ['=1+1', "'=1+1"],
  ['@SUM(1)', "'@SUM(1)"],
  ['-1', "'-1"],
  ['  +1', "'  +1"],
  ['＝1', "'＝1"],
  ['a;=1', "a;'=1"],
  ['a","=1', `a"",'""=1`],
  ['\t=1', '\\u{9}=1'],
  ['a\r\n=1', 'a\\u{d}\\n=1'],
])('the user %j is the cell %j', (user, cell) => {
  expect(formatCsvRow(record({ user }))).toContain(`"production","${cell}","key_`);
});

test('a row has a cell for each column, and numbers stay numbers', () => {
  const cells = formatCsvRow(record()).split(',');
  const columns = CSV_HEADER.split(',');
  expect(cells).toHaveLength(columns.length);
  expect(cells[columns.indexOf('cost_usd')]).toBe('0.25');
});
