import { afterEach, describe, vi } from 'vitest';
import { newPlace } from '../places.ts';
import { commitSuite } from './commits.ts';
import { evidenceSuite } from './evidence.ts';
import { openingSuite } from './opening.ts';
import { querySuite } from './queries.ts';
import { documentSuite, keySuite } from './state.ts';

/** What every database must do. `emptyPlace` gives the options of a store that does not exist yet. */
export function storeSuites(emptyPlace) {
  const place = async (given = {}) => newPlace(given.data ? given : { ...(await emptyPlace()), ...given });
  afterEach(() => vi.useRealTimers());
  describe('opening and copying', () => openingSuite(place, emptyPlace));
  describe('commits', () => commitSuite(place));
  describe('evidence', () => evidenceSuite(place));
  describe('queries', () => querySuite(place));
  describe('keys', () => keySuite(place));
  describe('documents', () => documentSuite(place));
}
