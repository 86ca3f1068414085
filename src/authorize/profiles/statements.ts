// Tells queries that only read from those that may write. Dialects differ too much for one parser, so a statement
// counts as a read only when no reading of it could write.
import type { Action } from './actions.ts';

const READ_START = /^[\s(]*(?:select|with|show|describe|desc|explain|values|table|match|query|\{)(?![a-z_])/i;
const READ_PRAGMA = /^\s*pragma\s+(?:table_x?info|table_list|index_list|index_info|foreign_key_list)\b[^;=]*;?\s*$/i;
const ANY_START =
  /^[\s(]*(?:--|\/\*|(?:select|with|pragma|vacuum|attach|begin|declare|set|use|do|load|reindex|copy|call|exec|execute|kill|shutdown|lock|rename|comment|refresh|flush|reset)\b)/i;

const WRITES: readonly (readonly [Action, RegExp])[] = [
  ['run', /\b(?:exec|execute|call|copy|attach|outfile|dumpfile|shutdown|dbcc|waitfor|load\s+(?:data|csv))\b/i],
  [
    'run',
    /\b(?:pg_(?:read|write|ls|terminate|cancel|reload|notify|file)|dblink|lo_|xp_|sp_|sys_e|load_|http|utl_|read_|query_to_)\w{0,40}["`]?\s{0,20}[(.]|\b(?:url|s3|remote|openrowset|openquery|writefile|readfile)\s{0,20}\(/i,
  ],
  ['grant', /\b(?:grant|revoke|deny)\b|\b(?:create|alter)\s+(?:user|role|login)\b/i],
  ['delete', /\b(?:delete|drop|truncate|remove)\b|\b(?:delete|drop|remove|purge)_\w{1,40}\s{0,20}\(/i],
  ['update', /\b(?:update|alter|merge|upsert|mutation|set|setval|nextval|set_config|backup|restore|kill)\b/i],
  ['update', /\b(?:update|set|send|cancel|transfer|pay|reset|insert|create|grant)_\w{1,40}\s{0,20}\(/i],
  ['create', /\b(?:insert|create|into)\b/i],
];

/** How a statement that writes begins, which a question in plain words does not. */
const WRITE_SHAPE = new RegExp(
  `(?:^|;)\\s{0,200}(?:${[
    '(?:drop|alter|truncate|create)\\s+(?:or replace\\s+)?(?:table|database|schema|index|view|user|role|function|trigger)\\b',
    'delete\\s+from\\s|(?:insert|replace|merge)\\s+into\\s|update\\s+\\S{1,200}\\s+set\\s|truncate\\s+\\S{1,200}\\s{0,9}(?:;|$)',
    '(?:grant|revoke)\\s+(?:all|select|insert|update)\\b|mutation\\b[^{]{0,200}\\{',
  ].join('|')})`,
  'i',
);

/** String literals are left out only where every dialect agrees on where they end. */
function withoutLiterals(statement: string): string {
  const bare = statement.replace(/"[\w .-]*"|`[\w .-]*`/g, '');
  const ambiguous = /[\\$#["`]|--|\/[*/]|'''|q'/i.test(bare);
  return ambiguous ? statement : statement.replace(/'[^']*'/g, "''");
}

/** What a text does when a database runs it. Undefined if it is no statement, such as a question in plain words. */
export function statementAction(text: string): Action | undefined {
  if (READ_PRAGMA.test(text)) return 'read';
  const code = withoutLiterals(text).replace(/^\s*show\s+create\b/i, 'show');
  const write = WRITES.find(([, pattern]) => pattern.test(code));
  if (write) return write[0];
  const statements = code.split(';').filter((statement) => statement.trim() !== '');
  if (statements.length > 0 && statements.every((statement) => READ_START.test(statement))) return 'read';
  return statements.some((statement) => ANY_START.test(statement)) ? 'update' : undefined;
}

export const looksLikeWrite = (text: string): boolean => WRITE_SHAPE.test(text);
