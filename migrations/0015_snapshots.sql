-- +goose Up

-- A snapshot is read only by the program that wrote it, since any other may fold the same events differently. Each program
-- has a row of its own, so that the two that run during a rolling upgrade do not overwrite each other's.
-- The table `snapshots` keeps its key, which hubs that predate this migration need until they are replaced.
CREATE TABLE program_snapshots (
    org_id    text COLLATE "C" NOT NULL,
    -- SHA-256 of the program's file.
    program   text COLLATE "C" NOT NULL,
    hash      bytea NOT NULL,
    state     bytea NOT NULL,
    -- SHA-256 of the state.
    checksum  bytea NOT NULL,
    save_time timestamptz NOT NULL,
    PRIMARY KEY (org_id, program)
);

CALL seal('program_snapshots');
