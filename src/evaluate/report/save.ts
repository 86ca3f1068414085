// Where an evaluation's results are kept: in a folder, and in the store for the console.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ALL_TENANTS } from '../../audit/action.ts';
import type { Store } from '../../store/open.ts';
import type { Report, WorkflowReport } from '../evaluate.ts';
import { formatHtml } from './html/page.ts';
import { formatJunit } from './junit.ts';

export const recordFile = (out: string, workflow: string): string => join(out, `${workflow}.decision.json`);

export const writeJson = (file: string, value: unknown): void =>
  writeFileSync(file, `${JSON.stringify(value, null, 2)}\n`);

export function writeReport(out: string, report: Report): void {
  writeJson(join(out, 'report.json'), report);
  writeFileSync(join(out, 'report.html'), formatHtml(report));
  writeFileSync(join(out, 'junit.xml'), formatJunit(report));
  for (const { workflow, record } of report.workflows) {
    writeJson(recordFile(out, workflow), record);
    const restricted = join(out, `${workflow}.restricted.yaml`);
    if (record.restriction) writeFileSync(restricted, record.restriction.policy);
    else rmSync(restricted, { force: true });
  }
}

/** The documents of both kinds have the id `TIME_WORKFLOW`, so a list has the newest first. */
export const EVALUATION_KIND = 'evaluation';
export const EVALUATION_PAGE_KIND = 'evaluation_page';

export type StoredEvaluation = Omit<WorkflowReport, 'runs'>;

export async function storeReport(store: Store, report: Report, actor: string): Promise<void> {
  for (const workflow of report.workflows) {
    const { runs: _runs, ...summary } = workflow;
    const { decision, decided_at } = workflow.record;
    const address = { tenant: ALL_TENANTS, id: `${decided_at}_${workflow.workflow}` };
    const html = formatHtml({ ...report, decision, workflows: [workflow] });
    const action = {
      tenant: ALL_TENANTS,
      actor,
      action: 'evaluation.save',
      subject: address.id,
      details: { decision },
    };
    await store.documents.put({ ...address, kind: EVALUATION_PAGE_KIND }, { html }, { version: 0 });
    await store.documents.put({ ...address, kind: EVALUATION_KIND }, summary satisfies StoredEvaluation, {
      version: 0,
      action,
    });
  }
}
