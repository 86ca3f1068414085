// usage: npx tsx scripts/classifier/train.ts DATA_FOLDER
import { writeFileSync } from 'node:fs';
import { MODEL_FILE } from '../../src/scan/classifier/model.ts';
import { fitModel } from './fit-model.ts';
import { readPassages } from './passages.ts';

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('Name the folder that holds train.jsonl.gz.');
writeFileSync(MODEL_FILE, fitModel(readPassages(folder)));
