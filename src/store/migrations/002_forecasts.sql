-- The scored moves of all ranked games against each forecaster, and those that it foresaw.
CREATE TABLE forecast_totals (
    opponent TEXT PRIMARY KEY,
    moves INTEGER NOT NULL,
    hits INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
