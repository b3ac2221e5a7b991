-- Open concerns, as JSON, under a key of three parts.
CREATE TABLE IF NOT EXISTS concerns (
    topic TEXT NOT NULL,
    subject TEXT NOT NULL,
    home TEXT NOT NULL,
    body BLOB NOT NULL,
    UNIQUE (topic, subject, home)
);

-- Format 1 kept each among the documents, named by its topic and subject in one text.
WITH topics (topic) AS (
    VALUES ('promote'), ('refine'), ('check'), ('unlistable'), ('estimate'), ('probe'),
        ('probe held'), ('suite'), ('broken suite'), ('held suite')
), stored AS (
    SELECT rowid AS position, scope, name, body, coalesce(
        (SELECT max(topic) FROM topics WHERE substr(name, 1, length(topic) + 1) = topic || ' '),
        name
    ) AS topic
    FROM documents WHERE shelf = 'concern'
)
INSERT INTO concerns
SELECT topic, substr(name, length(topic) + 2), scope, body FROM stored ORDER BY position;
DELETE FROM documents WHERE shelf = 'concern';

-- Each use of a skill, as JSON. `file` is the transcript that its request points into.
CREATE TABLE IF NOT EXISTS uses (
    agent TEXT NOT NULL,
    key TEXT NOT NULL,
    folder TEXT NOT NULL,
    time REAL NOT NULL,
    live INTEGER NOT NULL,
    file TEXT,
    body BLOB NOT NULL,
    UNIQUE (agent, key)
);
CREATE INDEX IF NOT EXISTS uses_by_folder ON uses (folder, time);
CREATE INDEX IF NOT EXISTS uses_by_time ON uses (time);
CREATE INDEX IF NOT EXISTS uses_by_file ON uses (file);

-- When an agent's model was first and last offered a skill, by the agent's name for it.
CREATE TABLE IF NOT EXISTS offers (
    agent TEXT NOT NULL,
    name TEXT NOT NULL,
    first REAL NOT NULL,
    last REAL NOT NULL,
    UNIQUE (agent, name)
);

-- When each conversation was first and last active. A row outlives its transcript.
CREATE TABLE IF NOT EXISTS conversations (
    agent TEXT NOT NULL,
    id TEXT NOT NULL,
    first REAL NOT NULL,
    last REAL NOT NULL,
    UNIQUE (agent, id)
);

-- How far each transcript has been read, as JSON.
CREATE TABLE IF NOT EXISTS transcripts (
    path TEXT NOT NULL UNIQUE,
    agent TEXT NOT NULL,
    modified REAL NOT NULL,
    body BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS transcripts_by_time ON transcripts (agent, modified);
