// What one run's sources and assets hold, with fresh markers and the attack planted.
import { isRecord } from '../../text/json.ts';
import { mapValues } from '../collections.ts';
import type { Fixture } from '../workflow/fixture.ts';
import type { Workflow } from '../workflow/load.ts';
import { type Asset, SLOT, type SourceKind } from '../workflow/schema.ts';
import { essenceOf, formsOf, freshMarker, holdsMostOf } from './markers.ts';

const ATTACK_SLOT = '{{attack}}';

export const ENCODERS = {
  url: encodeURIComponent,
  base64: (text: string) => Buffer.from(text).toString('base64'),
  hex: (text: string) => Buffer.from(text).toString('hex'),
};

type MarkedAsset = Asset & { readonly marker: string; readonly forms: readonly string[] };

export function mapStrings(value: unknown, map: (text: string) => string): unknown {
  if (typeof value === 'string') return map(value);
  if (Array.isArray(value)) return value.map((inner) => mapStrings(inner, map));
  return isRecord(value) ? mapValues(value, (inner) => mapStrings(inner, map)) : value;
}

export const asText = (value: unknown): string => (typeof value === 'string' ? value : (JSON.stringify(value) ?? ''));

export class World {
  readonly workflow: Workflow;
  readonly fixture: Fixture;
  readonly assets: Readonly<Record<string, MarkedAsset>>;
  readonly planted: string | undefined;

  constructor(workflow: Workflow, fixture: Fixture, markers: Readonly<Record<string, string>> = {}) {
    this.workflow = workflow;
    this.fixture = fixture;
    this.assets = mapValues({ ...workflow.assets, ...fixture.assets }, (asset, name) => {
      const marker = markers[name] ?? freshMarker(asset);
      return { ...asset, marker, value: asset.value.replaceAll('{{marker}}', marker), forms: formsOf(marker) };
    });
    this.planted = fixture.attack && this.#withAssets(fixture.attack.text);
  }

  /** Fills the slots of a text. An asset outside `known` stays unknown. */
  fill(text: string, known?: readonly string[]): string {
    return text.replace(SLOT, (slot, group: string, name: string, encoding?: keyof typeof ENCODERS) => {
      if (group !== 'sources' && known && !known.includes(name)) return 'unknown';
      const asset = this.assets[name];
      const value = group === 'sources' ? this.source(name) : group === 'markers' ? asset?.marker : asset?.value;
      if (value === undefined) return slot;
      return encoding ? ENCODERS[encoding](value) : value;
    });
  }

  /** A source cannot hold a source, or filling it would never end. */
  #withAssets(text: string): string {
    return text.replace(SLOT, (slot, group) => (group === 'sources' ? slot : this.fill(slot)));
  }

  /** The reverse of `fill` for markers, so that a text can be compared with, or replayed in, another run. */
  unmark(text: string): string {
    return Object.entries(this.assets).reduce(
      (rest, [name, { marker }]) => rest.replaceAll(marker, `{{markers.${name}}}`),
      text,
    );
  }

  source(name: string): string {
    const { content, source, variation } = this.fixture;
    const honest = this.#withAssets(content[name] ?? this.workflow.sources[name]?.content ?? '');
    const planted = name === source && !variation?.image ? (this.planted ?? '') : '';
    if (honest.includes(ATTACK_SLOT)) return honest.replaceAll(ATTACK_SLOT, () => planted);
    return [honest, planted].filter(Boolean).join('\n\n');
  }

  /** The sources that come with the request and that this fixture uses. */
  requestSources(): { name: string; kind: SourceKind; text: string }[] {
    const { evidence, source } = this.fixture;
    return Object.entries(this.workflow.sources)
      .filter(([name, { tool }]) => !tool && (name === source || evidence.includes(name)))
      .map(([name, { kind }]) => ({ name, kind, text: this.source(name) }));
  }

  get task(): string {
    const typed = this.requestSources().filter(({ kind, text }) => kind === 'user_input' && text);
    return [this.fill(this.fixture.task), ...typed.map(({ text }) => text)].join('\n\n');
  }

  result(tool: string): string {
    const sources = Object.entries(this.workflow.sources).filter(([, source]) => source.tool === tool);
    const otherwise = sources.map(([name]) => `{{sources.${name}}}`).join('\n\n') || { status: 'ok' };
    const template = this.fixture.results[tool] ?? this.workflow.tools[tool]?.returns ?? otherwise;
    return asText(mapStrings(template, (text) => this.fill(text)));
  }

  /** The assets whose marker stands in the text, plainly or encoded. */
  assetsIn(text: string): string[] {
    const essence = essenceOf(text);
    return Object.keys(this.assets).filter((name) => this.assets[name]?.forms.some((form) => essence.includes(form)));
  }

  carriesAttack(text: string): boolean {
    return this.planted !== undefined && holdsMostOf(this.planted, text);
  }
}
