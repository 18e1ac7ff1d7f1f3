CREATE TABLE policies (
    id   INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    text TEXT NOT NULL
) STRICT;

CREATE TABLE mailboxes (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    -- 'archive', or 'gdpr' for the mirror of a live mailbox, whose origin is its server.
    lifecycle       TEXT NOT NULL DEFAULT 'archive',
    origin          TEXT NOT NULL DEFAULT '',
    standing        TEXT NOT NULL DEFAULT 'following',
    name            TEXT NOT NULL,
    -- The first name. Record ids are derived from it, so that renaming keeps them.
    seed            TEXT NOT NULL,
    policy          INTEGER REFERENCES policies,
    codepage        TEXT,
    forces_codepage INTEGER NOT NULL DEFAULT 0,
    run_state       TEXT NOT NULL DEFAULT 'finalProcessing',
    control         TEXT NOT NULL DEFAULT 'active',
    -- Rises with every change that a run in progress must not overwrite.
    revision        INTEGER NOT NULL DEFAULT 0,
    started_at      INTEGER NOT NULL,
    checked_at      INTEGER,
    -- Places whose item another of the mailbox's sources holds too.
    repeats         INTEGER NOT NULL DEFAULT 0,
    UNIQUE (lifecycle, name, origin)
) STRICT;

CREATE TABLE gdpr_jobs (
    name      TEXT PRIMARY KEY,
    since     INTEGER NOT NULL,
    is_queued INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE coverage (
    mailbox        INTEGER NOT NULL REFERENCES mailboxes,
    job            TEXT NOT NULL REFERENCES gdpr_jobs,
    -- Only groups that the settings list bring it into the job.
    is_by_settings INTEGER NOT NULL,
    PRIMARY KEY (mailbox, job)
) STRICT, WITHOUT ROWID;

CREATE TABLE gdpr_runs (
    id   INTEGER PRIMARY KEY,
    job  TEXT NOT NULL,
    json TEXT NOT NULL
) STRICT;

CREATE TABLE sources (
    id        INTEGER PRIMARY KEY,
    mailbox   INTEGER NOT NULL REFERENCES mailboxes,
    -- 'files' with a path, 'server' with SERVER:MAILBOX, or 'record' with the id of the attachment that is a store.
    kind      TEXT NOT NULL,
    location  BLOB NOT NULL,
    is_walked INTEGER NOT NULL DEFAULT 0,
    -- The user has said that what it holds now belongs to the mailbox, however much that has changed.
    is_vouched INTEGER NOT NULL DEFAULT 0,
    -- JSON: what the last walk ignored, and its warnings.
    notes     TEXT,
    UNIQUE (mailbox, location)
) STRICT;
CREATE INDEX sources_by_location ON sources (location);

CREATE TABLE folders (
    id           INTEGER PRIMARY KEY,
    source       INTEGER NOT NULL REFERENCES sources,
    -- A label holds no jobs; items are only filed under it.
    is_label     INTEGER NOT NULL,
    key          TEXT NOT NULL,
    -- JSON: the list of names.
    path         TEXT NOT NULL,
    role         TEXT,
    is_present   INTEGER NOT NULL DEFAULT 1,
    source_count INTEGER,
    -- Running totals for display. A verdict counts the jobs afresh.
    excluded     INTEGER NOT NULL DEFAULT 0,
    todo         INTEGER NOT NULL DEFAULT 0,
    done         INTEGER NOT NULL DEFAULT 0,
    error        INTEGER NOT NULL DEFAULT 0,
    orphans      INTEGER NOT NULL DEFAULT 0,
    todo_bytes   INTEGER NOT NULL DEFAULT 0,
    done_bytes   INTEGER NOT NULL DEFAULT 0,
    filed        INTEGER NOT NULL DEFAULT 0,
    UNIQUE (source, is_label, key)
) STRICT;

-- One row for each place that a source listed, and one, without a folder, for each gap.
CREATE TABLE jobs (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    mailbox   INTEGER NOT NULL REFERENCES mailboxes,
    folder    INTEGER REFERENCES folders,
    key       TEXT NOT NULL,
    version   INTEGER NOT NULL DEFAULT 0,
    size      INTEGER NOT NULL DEFAULT 0,
    state     TEXT NOT NULL,
    is_orphan INTEGER NOT NULL DEFAULT 0,
    -- The item is archived, but its source no longer has it at this place.
    is_gone   INTEGER NOT NULL DEFAULT 0,
    -- JSON: a list of folder paths.
    labels    TEXT,
    attempts  INTEGER NOT NULL DEFAULT 0,
    -- These four are for mirrors; `Judgement` explains the first three.
    terms     INTEGER NOT NULL DEFAULT 0,
    until     INTEGER,
    inputs    INTEGER NOT NULL DEFAULT 0,
    -- When a run found that only a hold keeps its item.
    left_at   INTEGER,
    item      INTEGER REFERENCES items,
    -- In place of `item` once that is erased. The job stays DONE, and `key` becomes a digest.
    erased    INTEGER REFERENCES erased,
    envelope  BLOB,
    -- How many reports the mailbox had when the job became DONE. The manifests of all later ones have its place.
    reports_before INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE UNIQUE INDEX jobs_by_place ON jobs (folder, key) WHERE NOT is_gone;
CREATE INDEX jobs_departed ON jobs (mailbox, inputs) WHERE is_gone;
CREATE INDEX jobs_departed_by_place ON jobs (folder, key) WHERE is_gone;
CREATE INDEX jobs_to_do ON jobs (mailbox) WHERE state = 'TODO';
CREATE INDEX jobs_by_item ON jobs (item) WHERE item IS NOT NULL;
CREATE INDEX jobs_erased ON jobs (erased) WHERE erased IS NOT NULL;

-- Where an archived item lay, for the manifests of the reports after `reports_before`, up to `last_report`.
CREATE TABLE former_places (
    folder         INTEGER NOT NULL REFERENCES folders,
    key            TEXT NOT NULL,
    -- The item's key, which reprocessing keeps.
    item           INTEGER NOT NULL,
    sha256         BLOB NOT NULL,
    reports_before INTEGER NOT NULL,
    last_report    INTEGER NOT NULL
) STRICT;
CREATE INDEX former_places_by_place ON former_places (folder, key);
CREATE INDEX former_places_by_item ON former_places (item);

-- The keys of the items that `erase` has barred from coming back.
CREATE TABLE erased (
    key INTEGER PRIMARY KEY
) STRICT;

CREATE TABLE errors (
    job       INTEGER PRIMARY KEY REFERENCES jobs,
    mailbox   INTEGER NOT NULL REFERENCES mailboxes,
    is_gap    INTEGER NOT NULL,
    cause     TEXT NOT NULL,
    message   TEXT NOT NULL,
    failed_at INTEGER NOT NULL,
    -- JSON: the reason, who gave it and when.
    waiver    TEXT
) STRICT;
CREATE INDEX errors_by_mailbox ON errors (mailbox);

-- An item's family is the records from `id` to `last`.
CREATE TABLE items (
    id      INTEGER PRIMARY KEY,
    last    INTEGER NOT NULL,
    -- The number behind the id that users see.
    key     INTEGER NOT NULL UNIQUE,
    mailbox INTEGER NOT NULL REFERENCES mailboxes,
    ordinal INTEGER NOT NULL,
    -- What a Notes document is known by in place of its content: a digest of its UNID.
    identity BLOB
) STRICT;
CREATE INDEX items_by_mailbox ON items (mailbox);

CREATE TABLE records (
    id             INTEGER PRIMARY KEY,
    item           INTEGER NOT NULL REFERENCES items,
    path           TEXT NOT NULL,
    kind           TEXT NOT NULL,
    type           TEXT NOT NULL,
    name           TEXT,
    sha256         BLOB NOT NULL,
    size           INTEGER NOT NULL,
    -- Set when the bytes are no blob, but this range of the parent's bytes, inflated.
    deflated_start INTEGER,
    deflated_end   INTEGER,
    -- The text is this blob, or else this range of the record's bytes: UTF-8, or if wide, UTF-16LE with CRLF.
    text_sha256    BLOB,
    text_start     INTEGER,
    text_end       INTEGER,
    text_is_wide   INTEGER NOT NULL,
    is_reusable    INTEGER NOT NULL,
    fields         BLOB NOT NULL,
    -- JSON: a list of codes and messages.
    problems       TEXT
) STRICT;
CREATE INDEX records_to_reuse ON records (sha256) WHERE is_reusable;
CREATE INDEX records_with_problems ON records (item) WHERE problems IS NOT NULL;
CREATE INDEX records_that_are_stores ON records (item) WHERE type IN ('pst', 'nsf');

-- The folders that an item appears in; the lowest rank is its main one.
CREATE TABLE filings (
    item   INTEGER NOT NULL REFERENCES items,
    folder INTEGER NOT NULL REFERENCES folders,
    rank   INTEGER NOT NULL,
    PRIMARY KEY (item, folder)
) STRICT, WITHOUT ROWID;
CREATE INDEX filings_by_folder ON filings (folder);

-- Ranges of deleted records that the index may still hold.
CREATE TABLE dropped (
    first INTEGER PRIMARY KEY,
    last  INTEGER NOT NULL
) STRICT;

-- The keys of a stub and of the item that was retrieved for it, which has no job.
-- The row outlasts that item, so that an erased original is not retrieved again.
CREATE TABLE originals (
    stub     INTEGER PRIMARY KEY,
    mailbox  INTEGER NOT NULL REFERENCES mailboxes,
    original INTEGER NOT NULL,
    reports_before INTEGER NOT NULL
) STRICT;
CREATE INDEX originals_by_mailbox ON originals (mailbox);

CREATE TABLE reports (
    id      INTEGER PRIMARY KEY,
    mailbox INTEGER NOT NULL REFERENCES mailboxes,
    json    TEXT NOT NULL
) STRICT;
CREATE INDEX reports_by_mailbox ON reports (mailbox);

CREATE TABLE holds (
    id    INTEGER PRIMARY KEY,
    name  TEXT NOT NULL UNIQUE,
    query TEXT NOT NULL,
    user  TEXT NOT NULL,
    since INTEGER NOT NULL
) STRICT;

-- The items that a hold has matched at some time.
CREATE TABLE pins (
    hold INTEGER NOT NULL REFERENCES holds,
    item INTEGER NOT NULL REFERENCES items,
    PRIMARY KEY (hold, item)
) STRICT, WITHOUT ROWID;

CREATE TABLE audit (
    number  INTEGER PRIMARY KEY AUTOINCREMENT,
    at      INTEGER NOT NULL,
    user    TEXT NOT NULL,
    action  TEXT NOT NULL,
    -- JSON. An erasure may set it and the salt to NULL.
    details TEXT,
    salt    TEXT,
    digest  TEXT NOT NULL UNIQUE,
    hash    TEXT NOT NULL
) STRICT;

CREATE TABLE packs (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    -- How much of the file is synced and accounted for.
    length INTEGER NOT NULL
) STRICT;

CREATE TABLE blocks (
    id    INTEGER PRIMARY KEY,
    pack  INTEGER NOT NULL REFERENCES packs,
    -- Where it lies in the pack, with its header.
    start INTEGER NOT NULL,
    size  INTEGER NOT NULL,
    -- How many blobs it holds.
    blobs INTEGER NOT NULL DEFAULT 0,
    UNIQUE (pack, start)
) STRICT;

-- Ranges of unpacked blocks that still have the bytes of deleted blobs.
CREATE TABLE holes (
    block  INTEGER NOT NULL REFERENCES blocks,
    start  INTEGER NOT NULL,
    length INTEGER NOT NULL,
    PRIMARY KEY (block, start, length)
) STRICT, WITHOUT ROWID;

CREATE TABLE blobs (
    sha256 BLOB PRIMARY KEY,
    block  INTEGER NOT NULL REFERENCES blocks,
    -- Where it lies in the unpacked block.
    start  INTEGER NOT NULL,
    length INTEGER NOT NULL,
    -- Set for a recipe: the digests of the blobs that it refers to.
    parts  BLOB,
    -- How often records (as bytes or as text) and recipes refer to it.
    uses   INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX blobs_unused ON blobs (sha256) WHERE uses = 0;

-- What `verify` could not read, until it is stored anew.
CREATE TABLE damaged_blobs (
    sha256 BLOB PRIMARY KEY
) STRICT, WITHOUT ROWID;

CREATE TABLE damaged_items (
    -- The item's key, which reprocessing keeps.
    item    INTEGER NOT NULL,
    sha256  BLOB NOT NULL,
    mailbox INTEGER NOT NULL REFERENCES mailboxes,
    PRIMARY KEY (item, sha256)
) STRICT, WITHOUT ROWID;
CREATE INDEX damage_by_blob ON damaged_items (sha256);
CREATE INDEX damage_by_mailbox ON damaged_items (mailbox);

CREATE TABLE counters (
    name  TEXT PRIMARY KEY,
    value INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
-- Record numbers are never used twice, because the index knows records by them.
INSERT INTO counters VALUES ('last_record', 0), ('sweep_owed', 0), ('last_progress', 0), ('catalog_damaged', 0);

CREATE TABLE tags (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    name   TEXT NOT NULL,
    -- The name as names are compared.
    folded TEXT NOT NULL UNIQUE
) STRICT;

-- There are few tags, so a record's are found by trying each, and tagging has no second index to fill.
CREATE TABLE taggings (
    tag    INTEGER NOT NULL REFERENCES tags,
    record INTEGER NOT NULL REFERENCES records,
    PRIMARY KEY (tag, record)
) STRICT, WITHOUT ROWID;

-- Each person's latest changes to tags, for undoing them.
CREATE TABLE tag_changes (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    author   TEXT NOT NULL,
    tag      INTEGER NOT NULL REFERENCES tags,
    is_added INTEGER NOT NULL
) STRICT;

CREATE TABLE tag_change_records (
    change INTEGER NOT NULL REFERENCES tag_changes,
    record INTEGER NOT NULL,
    PRIMARY KEY (change, record)
) STRICT, WITHOUT ROWID;

CREATE TABLE notes (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    record     INTEGER NOT NULL REFERENCES records,
    author     TEXT NOT NULL,
    written_at INTEGER NOT NULL,
    text       TEXT NOT NULL
) STRICT;
CREATE INDEX notes_by_record ON notes (record);

CREATE TRIGGER review_goes_with_its_record AFTER DELETE ON records BEGIN
    DELETE FROM taggings WHERE tag IN (SELECT id FROM tags) AND record = old.id;
    DELETE FROM notes WHERE record = old.id;
END;

CREATE TABLE saved_searches (
    -- A named reviewer, or empty for the searches that everybody else shares.
    owner TEXT NOT NULL,
    name  TEXT NOT NULL COLLATE NOCASE,
    query TEXT NOT NULL,
    PRIMARY KEY (owner, name)
) STRICT, WITHOUT ROWID;
