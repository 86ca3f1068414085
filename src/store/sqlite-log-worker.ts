// Moves what SQLite's log holds into the database, as far as no reader or writer is in the way.
import Sqlite from 'better-sqlite3';

export default (file: string): void => {
  const sqlite = new Sqlite(file, { fileMustExist: true });
  try {
    sqlite.exec('pragma synchronous = normal; pragma wal_checkpoint(passive);');
  } finally {
    sqlite.close();
  }
};
