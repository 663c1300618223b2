-- One row, which ties the write-ahead log to its file. See file/stamp.rs.
CREATE TABLE stamp (serial INTEGER NOT NULL, base INTEGER NOT NULL) STRICT;
INSERT INTO stamp VALUES (1 + abs(random() / 2), 0);

-- The last change of each thing, so that a server reloads only what another process has changed.
CREATE TABLE change_log (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    topic TEXT NOT NULL,
    id INTEGER NOT NULL,
    UNIQUE (topic, id)
) STRICT;

-- Triggers insert here. A plain OR REPLACE would give way to the conflict clause of the statement that fired them.
CREATE VIEW changed AS SELECT topic, id FROM change_log;
CREATE TRIGGER log_change INSTEAD OF INSERT ON changed BEGIN
    DELETE FROM change_log WHERE topic = new.topic AND id = new.id;
    INSERT INTO change_log (topic, id) VALUES (new.topic, new.id);
END;

CREATE TRIGGER player_added AFTER INSERT ON players BEGIN INSERT INTO changed VALUES ('players', new.id); END;
CREATE TRIGGER player_updated AFTER UPDATE ON players BEGIN INSERT INTO changed VALUES ('players', new.id); END;
CREATE TRIGGER player_removed AFTER DELETE ON players BEGIN INSERT INTO changed VALUES ('players', old.id); END;

CREATE TRIGGER student_added AFTER INSERT ON students BEGIN INSERT INTO changed VALUES ('students', new.player); END;
CREATE TRIGGER student_updated AFTER UPDATE ON students BEGIN INSERT INTO changed VALUES ('students', new.player); END;
CREATE TRIGGER student_removed AFTER DELETE ON students BEGIN INSERT INTO changed VALUES ('students', old.player); END;

CREATE TRIGGER pass_added AFTER INSERT ON passes BEGIN INSERT INTO changed VALUES ('passes', new.player); END;
CREATE TRIGGER pass_updated AFTER UPDATE ON passes BEGIN INSERT INTO changed VALUES ('passes', new.player); END;
CREATE TRIGGER pass_removed AFTER DELETE ON passes BEGIN INSERT INTO changed VALUES ('passes', old.player); END;
CREATE INDEX passes_by_earner ON passes (earned_by);
