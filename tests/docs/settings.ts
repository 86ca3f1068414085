// Every schema here refuses unknown fields, so a block that one of them takes is a file of that kind.
import { join } from 'node:path';
import { parsePolicy } from '../../src/authorize/policy/load.ts';
import { fixtureFileSchema } from '../../src/evaluate/workflow/fixture.ts';
import { workflowSchema } from '../../src/evaluate/workflow/schema.ts';
import { loadConfig } from '../../src/gateway/config.ts';
import { parseYamlFile } from '../../src/text/yaml-file.ts';
import { parseCases } from '../../src/workbench/cases.ts';
import { tempFolder } from '../support/cli.ts';

const bySchema = (schema) => (text, file) => parseYamlFile(schema, { text, file, code: 'WORKFLOW_INVALID' });

const LOADERS = {
  'policy.yaml': parsePolicy,
  'sluis.yaml': (text, file) => loadConfig(join(tempFolder({ [file]: text }), file)),
  'cases.yaml': parseCases,
  'workflow.yaml': bySchema(workflowSchema),
  'fixtures.yaml': bySchema(fixtureFileSchema),
};

/** Loads the text as the kind of file that it is, and returns that file's usual name. */
export function loadSettings(text) {
  const problems = [];
  for (const [file, load] of Object.entries(LOADERS)) {
    try {
      load(text, file);
      return file;
    } catch (error) {
      problems.push(error.message.split('\n')[0]);
    }
  }
  throw new Error(`This is no file that sluis reads. Mend it, or mark it as a fragment.\n${problems.join('\n')}`);
}
