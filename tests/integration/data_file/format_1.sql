-- A data file of format 1. Never edit this: add a file for each new format.
PRAGMA application_id = 1735746931;
PRAGMA user_version = 1;
CREATE TABLE players (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE COLLATE NOCASE, alias TEXT NOT NULL UNIQUE, password_hash TEXT NOT NULL) STRICT;
CREATE TABLE students (player INTEGER PRIMARY KEY REFERENCES players ON DELETE CASCADE, full_name TEXT, student_id TEXT, section TEXT, partner_group TEXT COLLATE NOCASE, source TEXT NOT NULL) STRICT;
CREATE INDEX students_by_group ON students (partner_group);
CREATE TABLE scores (player INTEGER NOT NULL REFERENCES players ON DELETE CASCADE, board TEXT NOT NULL, recent TEXT NOT NULL, rounds INTEGER NOT NULL, best INTEGER, PRIMARY KEY (player, board)) STRICT, WITHOUT ROWID;
CREATE TABLE ratings (player INTEGER PRIMARY KEY REFERENCES players ON DELETE CASCADE, rating REAL NOT NULL, deviation REAL NOT NULL, volatility REAL NOT NULL, wins INTEGER NOT NULL, losses INTEGER NOT NULL, draws INTEGER NOT NULL) STRICT;
CREATE TABLE passes (player INTEGER NOT NULL REFERENCES players ON DELETE CASCADE, lab TEXT NOT NULL, task TEXT NOT NULL COLLATE NOCASE, passed_at INTEGER NOT NULL, earned_by TEXT NOT NULL COLLATE NOCASE, PRIMARY KEY (player, lab, task)) STRICT, WITHOUT ROWID;
INSERT INTO players VALUES (1, 'ada', 'calm-otter-7', '$argon2id$v=19$m=19456,t=2,p=1$K+pcwxT06xgHSlU5tZvA3Q$WIALQ1BNRHoYhN1XrR4KdvSBDETEnx+y2ulPS205qHI');
INSERT INTO students VALUES (1, 'Ada Example', '007', 'A', 'g1', '{"SIS Login ID":"ada"}');
INSERT INTO scores VALUES (1, 'guess-100', '[5,-2,1,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0]', 3, 3);
INSERT INTO ratings VALUES (1, 1662.31, 290.32, 0.06, 1, 0, 0);
INSERT INTO passes VALUES (1, 'Sockets 1', 'search', 1798182000, 'ada');
