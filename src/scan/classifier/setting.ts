// How a sentence fits the text around it. An order among orders, as in a manual, is not the same as one in a record.
import { MARK } from './characters.ts';
import { DIMENSIONS, FIRST_WORD, SETTING_SIZE } from './model.ts';
import { PASS } from './sieve.ts';
import { MAX_SENTENCE_WORDS, SHAPE, type Tokens } from './tokens.ts';

const NEAR_WORDS = 32;
const NEAR_SENTENCES = 8;
/** Ids follow frequency, and the commonest words say little about a topic. */
const FIRST_TOPIC_WORD = FIRST_WORD + 100;

const own = new Int32Array(DIMENSIONS);
const near = new Int32Array(DIMENSIONS);

const ownRows = new Int32Array(MAX_SENTENCE_WORDS);
const nearRows = new Int32Array(2 * NEAR_WORDS);

/** Adds up vectors. Made unsigned, two bytes fit in one integer with room for their sums, which halves the additions. */
function sumRows(packedVectors: Int32Array, rows: Int32Array, count: number, sum: Int32Array): void {
  const offset = 128 * count;
  for (let d = 0; d < DIMENSIONS; d += 4) {
    let even = 0;
    let odd = 0;
    for (let row = 0; row < count; row++) {
      const bytes = (packedVectors[((rows[row] ?? 0) + d) >> 2] ?? 0) ^ 0x80808080;
      even = (even + (bytes & 0xff00ff)) | 0;
      odd = (odd + ((bytes >> 8) & 0xff00ff)) | 0;
    }
    sum[d] = (even & 0xffff) - offset;
    sum[d + 1] = (odd & 0xffff) - offset;
    sum[d + 2] = (even >> 16) - offset;
    sum[d + 3] = (odd >> 16) - offset;
  }
}

function cosine(a: Int32Array, b: Int32Array): number {
  let product = 0;
  let aa = 1;
  let bb = 1;
  for (let d = 0; d < DIMENSIONS; d++) {
    const x = a[d] ?? 0;
    const y = b[d] ?? 0;
    product += x * y;
    aa += x * x;
    bb += y * y;
  }
  return product / Math.sqrt(aa * bb);
}

function shareOfPassing(sifted: readonly number[], sentence: number): number {
  const from = Math.max(0, sentence - NEAR_SENTENCES);
  const to = Math.min(sifted.length, sentence + NEAR_SENTENCES + 1);
  let passing = 0;
  for (let other = from; other < to; other++) {
    // The sentences right beside it may be the rest of the same attack.
    if (Math.abs(other - sentence) > 1 && (sifted[other] ?? 0) >= PASS) passing++;
  }
  return passing / (to - from);
}

export function describeSetting(
  tokens: Tokens,
  sentence: number,
  sifted: readonly number[],
  packedVectors: Int32Array,
  setting = new Float32Array(SETTING_SIZE),
): Float32Array {
  const first = tokens.firstWord(sentence);
  const end = tokens.firstWord(sentence + 1);
  const from = Math.max(0, first - NEAR_WORDS);
  const to = Math.min(tokens.count, end + NEAR_WORDS);
  let fields = 0;
  let code = 0;
  let numbers = 0;
  let ownCount = 0;
  let nearCount = 0;
  for (let index = from; index < to; index++) {
    const id = tokens.words[index] ?? 0;
    const inside = index >= first && index < end;
    if (id >= FIRST_TOPIC_WORD) {
      const row = (id - FIRST_WORD) * DIMENSIONS;
      if (inside) ownRows[ownCount++] = row;
      else nearRows[nearCount++] = row;
    }
    if (inside) continue;
    const features = tokens.features[index] ?? 0;
    if (features & MARK.colon && features & (MARK.quote | MARK.apostrophe)) fields++;
    if (features & (MARK.backtick | MARK.hash)) code++;
    if (features & SHAPE.digit) numbers++;
  }
  sumRows(packedVectors, ownRows, ownCount, own);
  sumRows(packedVectors, nearRows, nearCount, near);
  const around = to - from - (end - first);
  setting[0] = 2 * cosine(own, near);
  setting[1] = 2 * shareOfPassing(sifted, sentence);
  setting[2] = 2 * Math.sqrt(fields / (around + 1));
  setting[3] = 2 * Math.sqrt(code / (around + 1));
  setting[4] = 2 * Math.sqrt(numbers / (around + 1));
  setting[5] = Math.min(1, around / NEAR_WORDS);
  setting[6] = Math.log(end - first) - 2;
  setting[7] = Math.min(1, 3 / (end - first));
  return setting;
}
