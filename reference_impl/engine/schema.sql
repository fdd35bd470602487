-- Format 1, for SQLite and PostgreSQL alike.
-- A plan's id is its project's id, a slash and its position.
CREATE TABLE plangate_format (version INTEGER NOT NULL);
INSERT INTO plangate_format VALUES (1);

CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    status TEXT NOT NULL,
    seq INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    objective TEXT NOT NULL,
    retro_captured BOOLEAN NOT NULL
);

CREATE TABLE plans (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects (id),
    position INTEGER NOT NULL,
    status TEXT NOT NULL,
    objective_criteria TEXT NOT NULL,
    replan_generation INTEGER NOT NULL,
    failure_reason TEXT,
    round INTEGER NOT NULL,
    notifications INTEGER NOT NULL,
    disposition TEXT,
    refusals INTEGER NOT NULL,
    UNIQUE (project_id, position)
);

-- A plan's items, assemblies, judgements, requests, decisions and extensions, as JSON objects.
CREATE TABLE plan_parts (
    plan_id TEXT NOT NULL REFERENCES plans (id),
    list TEXT NOT NULL,
    position INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (plan_id, list, position)
);

CREATE TABLE lifecycle_transitions (
    project_id TEXT NOT NULL REFERENCES projects (id),
    seq INTEGER NOT NULL,
    entity_kind TEXT NOT NULL,
    entity_id TEXT NOT NULL,
    from_status TEXT,
    to_status TEXT NOT NULL,
    requested_by TEXT NOT NULL,
    occurred_at TIMESTAMPTZ NOT NULL,
    PRIMARY KEY (project_id, seq)
);

CREATE TABLE initiative_evaluation_report (
    plan_id TEXT NOT NULL REFERENCES plans (id),
    attempt INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    round INTEGER NOT NULL,
    judgement INTEGER NOT NULL,
    verdicts TEXT NOT NULL,
    summary TEXT,
    created_at TIMESTAMPTZ NOT NULL,
    PRIMARY KEY (plan_id, attempt)
);

CREATE TABLE code_execution_record (
    project_id TEXT NOT NULL REFERENCES projects (id),
    position INTEGER NOT NULL,
    task_id TEXT NOT NULL,
    command TEXT NOT NULL,
    passed BOOLEAN NOT NULL,
    created_at TIMESTAMPTZ NOT NULL,
    PRIMARY KEY (project_id, position)
);
