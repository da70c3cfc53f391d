-- +goose Up

-- The chart as projections: `log rebuild` makes them again from the events. A `doc` is the protobuf message, which the
-- API returns. The other columns are for people who write SQL. None holds a secret's value.

CREATE TABLE roles (
    org_id      text COLLATE "C" NOT NULL,
    name        text COLLATE "C" NOT NULL,
    description text NOT NULL,
    tools       text[] NOT NULL,
    streams     text[] NOT NULL,
    doc         bytea NOT NULL,
    PRIMARY KEY (org_id, name)
);

CREATE TABLE pods (
    org_id        text COLLATE "C" NOT NULL,
    name          text COLLATE "C" NOT NULL,
    repo          text NOT NULL,
    base          text NOT NULL,
    gate          text NOT NULL,
    paused        boolean NOT NULL,
    -- NULL means no limit of that kind.
    budget_nanos  bigint,
    budget_tokens bigint,
    budget_period text NOT NULL,
    doc           bytea NOT NULL,
    PRIMARY KEY (org_id, name)
);

CREATE TABLE positions (
    org_id     text COLLATE "C" NOT NULL,
    name       text COLLATE "C" NOT NULL,
    role       text COLLATE "C" NOT NULL,
    pod        text COLLATE "C" NOT NULL,
    reports_to text COLLATE "C" NOT NULL,
    doc        bytea NOT NULL,
    PRIMARY KEY (org_id, name)
);

CREATE TABLE subscriptions (
    org_id   text COLLATE "C" NOT NULL,
    position text COLLATE "C" NOT NULL,
    stream   text COLLATE "C" NOT NULL,
    filter   text NOT NULL,
    PRIMARY KEY (org_id, position, stream)
);
CREATE INDEX subscriptions_by_stream ON subscriptions (org_id, stream, position);

CREATE TABLE workers (
    org_id        text COLLATE "C" NOT NULL,
    name          text COLLATE "C" NOT NULL,
    kind          text NOT NULL,
    position      text COLLATE "C" NOT NULL,
    runtime       text NOT NULL,
    model         text NOT NULL,
    advisor       boolean NOT NULL,
    paused        boolean NOT NULL,
    budget_nanos  bigint,
    budget_tokens bigint,
    budget_period text NOT NULL,
    doc           bytea NOT NULL,
    PRIMARY KEY (org_id, name)
);
CREATE INDEX workers_by_position ON workers (org_id, position, name);

CREATE TABLE grants (
    org_id text COLLATE "C" NOT NULL,
    worker text COLLATE "C" NOT NULL,
    tool   text COLLATE "C" NOT NULL,
    PRIMARY KEY (org_id, worker, tool)
);

CREATE TABLE streams (
    org_id      text COLLATE "C" NOT NULL,
    name        text COLLATE "C" NOT NULL,
    description text NOT NULL,
    transport   text NOT NULL,
    doc         bytea NOT NULL,
    PRIMARY KEY (org_id, name)
);

CALL seal('roles', 'pods', 'positions', 'subscriptions', 'workers', 'grants', 'streams');

-- The last event that these tables are known to reflect. It is behind `sequence` after this migration, and after a write by
-- a hub that predates it and has yet to be replaced. A hub that finds it behind fills the tables from the org's state.
ALTER TABLE orgs ADD chart_sequence bigint NOT NULL DEFAULT 0;
