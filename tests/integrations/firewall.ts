import { createFirewall, parsePolicy } from '../../src/index.ts';
import { providerFor } from '../support/mail-agent.ts';

export function recordingFirewall({ policyText = undefined, ...options } = {}) {
  const records = [];
  const policy = policyText ? parsePolicy(`name: test\n${policyText}`, 'test.yaml') : undefined;
  const firewall = createFirewall({ policy, onRecord: (record) => records.push(record), ...options });
  const approve = (id) => firewall.review(id, { status: 'approved', by: 'test' });
  return { firewall, records, approve };
}

/** A firewall in this process and a scripted provider. */
export const inProcess = async (options = {}) => ({ ...recordingFirewall(options), provider: await providerFor() });
