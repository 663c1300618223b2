-- What a task asked for when it was completed, as JSON. Many completions share one row.
CREATE TABLE goals (id INTEGER PRIMARY KEY, goal TEXT NOT NULL UNIQUE) STRICT;

-- All of a student's completions of a task are one JSON array. Each is [time, source, login, kept, goal]:
--   source  0 for their own, 1 for their roster group's, 2 for a copy of one that a reply has announced
--   login   whoever played, or null for the student
--   kept    the percentage that no change of the lab's times lowers
--   goal    an id in `goals`, or null if it is not known
ALTER TABLE work ADD COLUMN completions TEXT NOT NULL DEFAULT '[]';
ALTER TABLE work ADD COLUMN run INTEGER NOT NULL DEFAULT 0; -- good rounds in a row on an open connection
ALTER TABLE work ADD COLUMN give_ups INTEGER NOT NULL DEFAULT 0; -- the latest rounds in a row that ended in GIVEUP

INSERT OR IGNORE INTO work (player, lab, task, completed, shared, rounds, best_run)
SELECT player, lab, task, '[]', '[]', 0, 0 FROM passes;

UPDATE work SET completions = (
    SELECT json_group_array(json(entry)) FROM (
        SELECT json_array(value, 0, NULL, 0, NULL) AS entry FROM json_each(work.completed)
        UNION ALL
        SELECT json_array(value ->> 0, 1, value ->> 1, value ->> 2, NULL) FROM json_each(work.shared)
        UNION ALL
        SELECT json_array(passed_at * 1000000, 2, earned_by, credit, NULL) FROM passes
        WHERE (passes.player, passes.lab, passes.task) = (work.player, work.lab, work.task)
        UNION ALL
        -- Format 1 kept only the pass, and a pair sheet needs the student's own completion.
        SELECT json_array(passed_at * 1000000, 0, NULL, 0, NULL) FROM passes JOIN players ON id = passes.player
        WHERE (passes.player, passes.lab, passes.task) = (work.player, work.lab, work.task)
            AND earned_by = name AND work.completed = '[]'
    )
);

DROP TABLE passes;
DROP TRIGGER partner_renamed;
ALTER TABLE work DROP COLUMN completed;
ALTER TABLE work DROP COLUMN shared;

-- Logins are the only text in `completions`. They are names, so that a pass outlives a partner's account.
CREATE TRIGGER partner_renamed AFTER UPDATE OF name ON players BEGIN
    UPDATE work SET completions = replace(completions, json_quote(old.name), json_quote(new.name))
    WHERE instr(completions, json_quote(old.name));
END;

-- Each student's latest login, failed login, and failure to start a round. Times are Unix microseconds.
CREATE TABLE visits (
    player INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    kind TEXT NOT NULL,
    since INTEGER NOT NULL,
    seen_at INTEGER NOT NULL,
    labs TEXT NOT NULL, -- a JSON array of the names of the labs that they still had work in
    why TEXT,
    message TEXT,
    PRIMARY KEY (player, kind)
) STRICT, WITHOUT ROWID;

INSERT INTO visits
SELECT player, iif(has_failed, 'failed_login', 'login'), seen_at, seen_at, '[]', iif(has_failed, 'bad_login', NULL),
    iif(has_failed, 'The last LOGIN for this name failed, and guests pass nothing. Check the password.', NULL)
FROM logins;
DROP TABLE logins;
