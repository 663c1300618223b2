CREATE TABLE leagues (
    name TEXT PRIMARY KEY, -- in lower case
    is_closed INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;
INSERT INTO leagues (name) VALUES ('house');

-- One row for each two who have met in a league: entrant a, and either entrant b or a house bot.
CREATE TABLE league_pairs (
    league TEXT NOT NULL REFERENCES leagues ON DELETE CASCADE,
    a INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    b INTEGER REFERENCES players ON DELETE CASCADE,
    bot TEXT,
    games INTEGER NOT NULL,
    recent TEXT NOT NULL, -- a JSON array of the last 5 games' [a's score, b's score], oldest first
    -- The last game. Bits are packed eight to a byte, the earliest lowest.
    hider INTEGER NOT NULL CHECK (hider IN (0, 1)), -- 0 for a
    moves INTEGER NOT NULL,
    bits_a BLOB NOT NULL,
    bits_b BLOB NOT NULL,
    CHECK ((b IS NULL) <> (bot IS NULL)),
    CHECK (a < b),
    UNIQUE (a, bot, league),
    UNIQUE (b, a, league)
) STRICT;

CREATE TRIGGER league_updated AFTER UPDATE ON leagues BEGIN INSERT INTO changed VALUES ('leagues', 0); END;
CREATE TRIGGER league_removed AFTER DELETE ON leagues BEGIN INSERT INTO changed VALUES ('leagues', 0); END;
