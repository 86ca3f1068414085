import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Document, isScalar, visit } from 'yaml';
import { z } from 'zod';
import { SluisError } from '../../errors.ts';
import { causeOf } from '../../text/files.ts';
import { fixtureFileSchema } from './fixture.ts';
import { workflowSchema } from './schema.ts';

/** Writes a file for a person to edit, and so never over one that exists. */
export function writeYaml(file: string, comment: string, value: unknown): void {
  if (existsSync(file))
    throw new SluisError('CONFLICT', `${file} exists already, and was left as it is. Move it first.`);
  const document = new Document(value, { aliasDuplicateObjects: false });
  document.commentBefore = comment.replace(/^/gm, ' ');
  visit(document, {
    Seq(_, list) {
      list.flow = list.items.every(isScalar);
    },
  });
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, document.toString({ lineWidth: 120, flowCollectionPadding: false }), { flag: 'wx' });
  } catch (cause) {
    throw new SluisError('USAGE', `Cannot write ${file}: ${causeOf(cause)}.`, { cause });
  }
}

/** For editors. `schemas/` holds both, as `sluis eval schema` prints them. */
export const jsonSchemaOf = (kind: 'workflow' | 'fixture'): object => ({
  title: `sluis ${kind} file`,
  ...z.toJSONSchema(kind === 'workflow' ? workflowSchema : fixtureFileSchema, { io: 'input', target: 'draft-7' }),
});
