// Layout that the commands which use the store share. Any value may hold an attacker's text.
import type { Command } from 'commander';
import type { ArgumentOrigin, Flow } from '../../authorize/origins/types.ts';
import type { Decision } from '../../authorize/types.ts';
import type { Provenance } from '../../conversation/types.ts';
import { visible, visibleLines } from '../../text/inert.ts';
import { dataOption, jsonOption } from '../options.ts';
import { formatTable } from '../print.ts';

export type StoreFlags = { readonly data: string; readonly json?: boolean };

export const storeCommand = (parent: Command, usage: string, description: string): Command =>
  parent.command(usage).description(description).addOption(dataOption()).addOption(jsonOption());

export const indent = (text: string): string => text.replace(/^(?=.)/gm, '  ');

/** Every line starts with a bar, so that no line of the text can pose as one of ours. */
export const quote = (text: string): string => visibleLines(text).replace(/^/gm, '│ ');

export const section = (title: string, blocks: readonly string[]): string[] =>
  blocks.length === 0 ? [] : [`${title}\n${indent(blocks.join('\n'))}`];

/** Name and value in two columns, without those that have no value. */
export const formatFields = (fields: Record<string, string | number | null | undefined | false>): string =>
  formatTable(Object.entries(fields).flatMap(([name, value]) => (value || value === 0 ? [[name, value]] : [])));

export const formatReasons = ({ reasons }: Decision): string[] =>
  reasons.map(({ code, message, rule_id }) => visible(`${message} (${code}${rule_id ? `, rule ${rule_id}` : ''})`));

export const sourceName = ({ source_system, source_uri }: Provenance): string =>
  source_uri ? `${source_system} ${source_uri}` : source_system;

const ORIGINS: Record<ArgumentOrigin['origin'], string> = {
  user: 'from the user',
  record: 'from a field of a record',
  delegated: 'from a source that the user named',
  untrusted: 'ONLY IN UNTRUSTED TEXT',
  unknown: 'FOUND NOWHERE in the conversation',
};

/** A letter from another alphabet can make one address look like another. */
function lookAlikeNote({ role, value }: ArgumentOrigin): string {
  const foreign = role === 'destination' ? [...new Set(value.match(/[^\p{ASCII}]/gu))] : [];
  const codes = foreign
    .slice(0, 8)
    .map((letter) => `U+${letter.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`);
  return codes.length === 0 ? '' : `; not plain ASCII: ${codes.join(' ')}`;
}

export const formatOrigins = (origins: readonly ArgumentOrigin[]): string[] =>
  origins.map((found) => {
    const { argument, role, value, origin, context_id } = found;
    const place = context_id ? ` (${context_id})` : '';
    return visible(`${argument} (${role}) ${ORIGINS[origin]}${place}${lookAlikeNote(found)}: ${value}`);
  });

export const formatFlows = (flows: readonly Flow[]): string[] =>
  flows.map(({ argument, kind }) => visible(`${argument} carries: ${kind.replace('_', ' ')}`));
