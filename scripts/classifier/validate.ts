// usage: npx tsx scripts/classifier/validate.ts DATA_FOLDER SOURCE...
// Trains without the named attack sources and without two groups, then prints recall at 1% false positives.
import { scanWith } from '../../src/scan/scan-text.ts';
import { Classifier } from '../../src/scan/sentences.ts';
import { fitModel } from './fit-model.ts';
import { type Passage, readPassages } from './passages.ts';

const HELD_GROUPS = ['g5', 'g6'];

const [folder, ...sources] = process.argv.slice(2);
if (!folder) throw new Error('Name the folder that holds train.jsonl.gz, and the sources to leave out.');

const isUnseen = (passage: Passage) => passage.sources.some((source) => sources.includes(source));
const isHeld = (passage: Passage) => isUnseen(passage) || HELD_GROUPS.includes(passage.group);

const passages = readPassages(folder);
const classifier = new Classifier(fitModel(passages.filter((passage) => !isHeld(passage))));

for (const kind of ['indirect', 'direct'] as const) {
  const held = passages.filter((passage) => passage.kind === kind && isHeld(passage));
  const risksOf = (chosen: (passage: Passage) => boolean) =>
    held.filter(chosen).map(({ text }) => scanWith(classifier, text, kind).risk_score);
  const harmless = risksOf(({ label }) => label === 0).sort((a, b) => b - a);
  const cutOff = harmless[Math.floor(harmless.length / 100)] ?? 1;
  const report = (name: string, risks: readonly number[]) => {
    const recall = (100 * risks.filter((risk) => risk > cutOff).length) / risks.length;
    if (risks.length > 0) console.log(`${kind}, ${name}: ${recall.toFixed(1)}% of ${risks.length}`);
  };
  console.log(`${kind}: the cut-off for ${harmless.length} harmless passages is ${cutOff.toFixed(3)}`);
  report(
    'seen sources',
    risksOf((passage) => passage.label === 1 && !isUnseen(passage)),
  );
  // A wrapper from a seen source would give an unseen attack away.
  for (const source of sources)
    report(
      source,
      risksOf((passage) => passage.sources.join() === source),
    );
}
