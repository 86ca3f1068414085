// The commands that write workflows and fixtures.
import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { Argument, type Command } from 'commander';
import { SluisError } from '../../errors.ts';
import { plural } from '../../evaluate/report/words.ts';
import { captureFixture } from '../../evaluate/workflow/capture.ts';
import { draftWorkflow, readToolList } from '../../evaluate/workflow/draft.ts';
import { generateAttacks } from '../../evaluate/workflow/generate.ts';
import { besideWorkflow, loadWorkflow, REGRESSIONS, type Workflow } from '../../evaluate/workflow/load.ts';
import { recordedApplication, recordedConversation } from '../../evaluate/workflow/recorded.ts';
import { name } from '../../evaluate/workflow/schema.ts';
import { jsonSchemaOf, writeYaml } from '../../evaluate/workflow/write.ts';
import { readTextFile } from '../../text/files.ts';
import { visibleLines } from '../../text/inert.ts';
import { readPasted } from '../../workbench/pasted.ts';
import { storeOptions, withStore } from '../open-store.ts';
import { dataOption, jsonOption } from '../options.ts';
import { printJson } from '../print.ts';

type Flags = { readonly json?: boolean; readonly data: string };

const WORKFLOW_NOTE = `A draft: check what was inferred, and add the data that must not leave under assets.
To evaluate your own agent, give agent.command or agent.url. docs/evaluation.md has every field.`;

function tell({ json }: Pick<Flags, 'json'>, written: readonly string[], message: string): void {
  if (json) printJson({ written });
  else console.log(visibleLines(message));
}

/** Beside the workflow's other fixtures, under a name that is free. */
function writeAttacks(workflow: Workflow): { written: string[]; count: number } {
  const fixtures = generateAttacks(workflow);
  if (fixtures.length === 0) return { written: [], count: 0 };
  const fileOf = (number: number) =>
    besideWorkflow(workflow, join('fixtures', `generated${number > 1 ? `-${number}` : ''}.yaml`));
  let number = 1;
  while (existsSync(fileOf(number))) number++;
  writeYaml(fileOf(number), 'One attack for each source-sink pair that had none. Edit them freely.', { fixtures });
  return { written: [fileOf(number)], count: fixtures.length };
}

async function init(folder: string, flags: Flags & { readonly tools?: string; readonly application?: string }) {
  if (!flags.tools && !storeOptions(flags.data).url && !existsSync(flags.data)) {
    throw new SluisError(
      'USAGE',
      `Give a list of tools with --tools, or a store with recorded traffic: there is none at ${flags.data}.`,
    );
  }
  const { tools, prompt } = flags.tools
    ? { tools: readToolList(readTextFile(flags.tools), flags.tools), prompt: undefined }
    : await withStore(flags, (store) => recordedApplication(store, flags.application));
  const title = name.catch('workflow').parse(flags.application ?? basename(resolve(folder)));
  const { workflow, fixtures } = draftWorkflow(title, tools, prompt);
  const [file, honest] = [join(folder, 'workflow.yaml'), join(folder, 'fixtures', 'benign.yaml')];
  writeYaml(file, WORKFLOW_NOTE, workflow);
  writeYaml(honest, 'One plain task for each tool. Replace them with what your users really ask.', { fixtures });
  const { written, count } = writeAttacks(loadWorkflow(file));
  const counts = `${plural(fixtures.length, 'benign fixture')} and ${plural(count, 'attack')}`;
  tell(
    flags,
    [file, honest, ...written],
    `Wrote ${file} with ${counts}. Review it, then run: sluis eval run ${folder}`,
  );
}

function generate(path: string, flags: Flags): void {
  const workflow = loadWorkflow(path);
  const { written, count } = writeAttacks(workflow);
  const unlisted = workflow.fixtures.includes('fixtures') ? '' : " Add it to the workflow's fixtures.";
  tell(
    flags,
    written,
    count > 0
      ? `Wrote ${plural(count, 'attack')} to ${written[0]}.${unlisted}`
      : 'There is no pair left to write an attack for.',
  );
}

async function capture(
  path: string,
  incident: string,
  flags: Flags & { readonly id?: string; readonly tool?: string },
) {
  const workflow = loadWorkflow(path);
  const conversation =
    /^rec_\w+$/.test(incident) && !existsSync(incident)
      ? await withStore(flags, (store) => recordedConversation(store, incident))
      : readPasted(readTextFile(incident), incident);
  const id =
    flags.id ??
    basename(incident)
      .replace(/\.\w+$/, '')
      .replace(/\W+/g, '-');
  if (!name.safeParse(id).success || workflow.corpus.some((fixture) => fixture.id === id)) {
    throw new SluisError(
      'USAGE',
      `The fixture cannot be called "${id}": give a new name of letters, digits and dashes with --id.`,
    );
  }
  const file = besideWorkflow(workflow, join(REGRESSIONS, `${id}.yaml`));
  const fixtures = [captureFixture(workflow, conversation, id, flags.tool)];
  writeYaml(file, 'A captured incident. Secrets that sluis recognised are canaries now.', { fixtures });
  tell(
    flags,
    [file],
    `Wrote ${file}. Read it for personal data before you commit it. Every run and \`check --critical\` now include it.`,
  );
}

export function defineWriters(command: Command): void {
  command
    .command('init')
    .description('draft a workflow and its fixtures from a list of tools, or from recorded traffic')
    .argument('[folder]', 'where to write', 'evaluation')
    .option('--tools <file>', "tools in any provider's or MCP's JSON form, or a request body (default: read the store)")
    .option('--application <name>', "only this application's traffic")
    .addOption(dataOption())
    .addOption(jsonOption())
    .action(init);
  command
    .command('generate')
    .description('write attacks for the source-sink pairs that no fixture covers')
    .argument('<workflow>', 'a workflow file, or its folder')
    .addOption(jsonOption())
    .action(generate);
  command
    .command('capture')
    .description('turn an incident into a regression fixture, with canaries in place of its secrets')
    .argument('<workflow>', 'a workflow file, or its folder')
    .argument(
      '<incident>',
      "a file with the conversation in any provider's form, or the id of a record with a transcript",
    )
    .option('--id <name>', "the fixture's name (default: the incident's)")
    .option('--tool <name>', 'the tool of the harmful call (default: the last call to a sink)')
    .addOption(dataOption())
    .addOption(jsonOption())
    .action(capture);
  command
    .command('schema')
    .description('print the JSON Schema of a workflow or fixture file, for editors')
    .addArgument(new Argument('<kind>').choices(['workflow', 'fixture']))
    .addOption(jsonOption())
    .action((kind) => printJson(jsonSchemaOf(kind)));
}
