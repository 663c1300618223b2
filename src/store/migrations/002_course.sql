-- A row of `passes` is credit that a reply has announced, which no change of times lowers. It is a percentage.
ALTER TABLE passes ADD COLUMN credit REAL NOT NULL DEFAULT 100;

-- What each student has done in each task, whether or not it earns anything. Times are Unix microseconds.
CREATE TABLE work (
    player INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    lab TEXT NOT NULL,
    task TEXT NOT NULL COLLATE NOCASE,
    completed TEXT NOT NULL, -- a JSON array of the times of the student's own completions, thinned to about 16
    shared TEXT NOT NULL, -- the same for their roster group's, each as [time, login, the percentage it earned then]
    rounds INTEGER NOT NULL,
    best_run INTEGER NOT NULL,
    why TEXT, -- the last failure's code and message
    message TEXT,
    first_seen INTEGER,
    last_seen INTEGER,
    PRIMARY KEY (player, lab, task)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER partner_renamed AFTER UPDATE OF name ON players BEGIN
    UPDATE work SET shared = replace(shared, json_quote(old.name), json_quote(new.name))
    WHERE instr(shared, json_quote(old.name));
END;

-- When each student last came or went, or last failed to log in.
CREATE TABLE logins (
    player INTEGER PRIMARY KEY REFERENCES players ON DELETE CASCADE,
    seen_at INTEGER NOT NULL,
    has_failed INTEGER NOT NULL
) STRICT;

CREATE TABLE staff_link (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    secret TEXT NOT NULL,
    address TEXT -- of the web side, as the last server to start had it
) STRICT;
