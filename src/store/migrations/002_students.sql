ALTER TABLE students ADD COLUMN email TEXT;
-- 1 for a student who has left the class. The row stays, so that a later import can bring them back.
ALTER TABLE students ADD COLUMN withdrawn INTEGER NOT NULL DEFAULT 0;

-- The headings of Blackboard's grade columns. The rowid gives the order of import.
CREATE TABLE grade_headings (heading TEXT NOT NULL PRIMARY KEY) STRICT;
