// Runs the reads that may take long, off the gateway's thread.
import Sqlite from 'better-sqlite3';
import { workerData } from 'piscina';
import type { Statement } from './database.ts';
import { Connection } from './sqlite-connection.ts';

const connection = new Connection(new Sqlite(workerData, { readonly: true }));

export default (statement: Statement): unknown[] => connection.run(statement);
