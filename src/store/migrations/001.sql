-- AUTOINCREMENT, so that a removed player's id never passes to somebody else.
CREATE TABLE players (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    alias TEXT NOT NULL UNIQUE,
    password_hash TEXT NOT NULL -- argon2id, as a PHC string
) STRICT;

-- The roster. A column is NULL if no imported file has had it.
CREATE TABLE students (
    player INTEGER PRIMARY KEY REFERENCES players ON DELETE CASCADE,
    full_name TEXT,
    student_id TEXT,
    section TEXT,
    partner_group TEXT COLLATE NOCASE,
    source TEXT NOT NULL -- a JSON object of the columns that the source system needs back
) STRICT;
CREATE INDEX students_by_group ON students (partner_group);

CREATE TABLE scores (
    player INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    board TEXT NOT NULL,
    recent TEXT NOT NULL, -- a JSON array of the last 20 results' points, newest first, padded with zeros
    rounds INTEGER NOT NULL,
    best INTEGER,
    PRIMARY KEY (player, board)
) STRICT, WITHOUT ROWID;

CREATE TABLE ratings (
    player INTEGER PRIMARY KEY REFERENCES players ON DELETE CASCADE,
    rating REAL NOT NULL,
    deviation REAL NOT NULL,
    volatility REAL NOT NULL,
    wins INTEGER NOT NULL,
    losses INTEGER NOT NULL,
    draws INTEGER NOT NULL
) STRICT;

CREATE TABLE passes (
    player INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    lab TEXT NOT NULL,
    task TEXT NOT NULL COLLATE NOCASE,
    passed_at INTEGER NOT NULL, -- Unix seconds
    earned_by TEXT NOT NULL COLLATE NOCASE, -- a name, so that it outlives a partner's account
    PRIMARY KEY (player, lab, task)
) STRICT, WITHOUT ROWID;
