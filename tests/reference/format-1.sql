BEGIN TRANSACTION;
CREATE TABLE initiative_evaluation_report (
    plan_id TEXT NOT NULL REFERENCES plans (id),
    attempt INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    round INTEGER NOT NULL,
    judgement INTEGER NOT NULL,
    verdicts TEXT NOT NULL,
    summary TEXT,
    created_at TEXT NOT NULL,
    PRIMARY KEY (plan_id, attempt)
);
INSERT INTO "initiative_evaluation_report" VALUES('launch/0',1,9,1,0,'[{"criterion": "it runs", "outcome": "unmet", "evidence": "seen"}]','fine','2026-12-31T09:41:45.874695+00:00');
INSERT INTO "initiative_evaluation_report" VALUES('launch/1',1,18,1,0,'[{"criterion": "it runs", "outcome": "met", "evidence": "seen"}]','fine','2026-12-31T09:41:45.876279+00:00');
CREATE TABLE lifecycle_transitions (
    project_id TEXT NOT NULL REFERENCES projects (id),
    seq INTEGER NOT NULL,
    entity_kind TEXT NOT NULL,
    entity_id TEXT NOT NULL,
    from_status TEXT,
    to_status TEXT NOT NULL,
    requested_by TEXT NOT NULL,
    occurred_at TEXT NOT NULL,
    PRIMARY KEY (project_id, seq)
);
INSERT INTO "lifecycle_transitions" VALUES('launch',1,'project','launch',NULL,'PLANNING','submit','2026-12-31T09:41:45.873066+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',2,'plan','launch/0',NULL,'PENDING_REVIEW','submit','2026-12-31T09:41:45.873066+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',3,'plan','launch/0','PENDING_REVIEW','EXECUTING','reviewer','2026-12-31T09:41:45.873526+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',4,'project','launch','PLANNING','ACTIVE','rollup','2026-12-31T09:41:45.873526+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',5,'plan','launch/0','EXECUTING','INTEGRATING','rollup','2026-12-31T09:41:45.873945+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',6,'project','launch','ACTIVE','INTEGRATING','rollup','2026-12-31T09:41:45.873945+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',7,'plan','launch/0','INTEGRATING','EVALUATING','integrate','2026-12-31T09:41:45.874172+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',8,'project','launch','INTEGRATING','EVALUATING','rollup','2026-12-31T09:41:45.874172+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',10,'plan','launch/0','EVALUATING','SUPERSEDED','replan','2026-12-31T09:41:45.875336+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',11,'plan','launch/1',NULL,'PENDING_REVIEW','replan','2026-12-31T09:41:45.875336+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',12,'plan','launch/1','PENDING_REVIEW','EXECUTING','reviewer','2026-12-31T09:41:45.875545+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',13,'project','launch','EVALUATING','ACTIVE','rollup','2026-12-31T09:41:45.875545+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',14,'plan','launch/1','EXECUTING','INTEGRATING','rollup','2026-12-31T09:41:45.875897+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',15,'project','launch','ACTIVE','INTEGRATING','rollup','2026-12-31T09:41:45.875897+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',16,'plan','launch/1','INTEGRATING','EVALUATING','integrate','2026-12-31T09:41:45.876105+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',17,'project','launch','INTEGRATING','EVALUATING','rollup','2026-12-31T09:41:45.876105+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',19,'plan','launch/1','EVALUATING','COMPLETED','evaluate','2026-12-31T09:41:45.876451+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',20,'project','launch','EVALUATING','COMPLETED','rollup','2026-12-31T09:41:45.876451+00:00');
CREATE TABLE plan_parts (
    plan_id TEXT NOT NULL REFERENCES plans (id),
    list TEXT NOT NULL,
    position INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (plan_id, list, position)
);
INSERT INTO "plan_parts" VALUES('launch/0','items',0,'{"id": "w", "artifacts": ["a.py"], "status": "COMPLETED", "reason": null}');
INSERT INTO "plan_parts" VALUES('launch/0','items',1,'{"id": "d", "options": ["x", "y"], "chosen": "y"}');
INSERT INTO "plan_parts" VALUES('launch/0','assemblies',0,'{"round": 1, "status": "COMPLETED"}');
INSERT INTO "plan_parts" VALUES('launch/0','judgements',0,'{"round": 1, "open": false}');
INSERT INTO "plan_parts" VALUES('launch/0','decisions',0,'{"reason": "evaluation_unmet", "open": false}');
INSERT INTO "plan_parts" VALUES('launch/0','requests',0,'{"reason": "evaluation_unmet", "granted": true, "open": false, "errored": false}');
INSERT INTO "plan_parts" VALUES('launch/1','items',0,'{"id": "w", "artifacts": ["a.py"], "status": "COMPLETED", "reason": null}');
INSERT INTO "plan_parts" VALUES('launch/1','items',1,'{"id": "d", "options": ["x", "y"], "chosen": "y"}');
INSERT INTO "plan_parts" VALUES('launch/1','assemblies',0,'{"round": 1, "status": "COMPLETED"}');
INSERT INTO "plan_parts" VALUES('launch/1','judgements',0,'{"round": 1, "open": false}');
CREATE TABLE plangate_format (version INTEGER NOT NULL);
INSERT INTO "plangate_format" VALUES(1);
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
    UNIQUE (project_id, position)
);
INSERT INTO "plans" VALUES('launch/0','launch',0,'SUPERSEDED','["it runs"]',0,NULL,1,1);
INSERT INTO "plans" VALUES('launch/1','launch',1,'COMPLETED','["it runs"]',0,NULL,1,0);
CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    status TEXT NOT NULL,
    seq INTEGER NOT NULL,
    revision INTEGER NOT NULL
);
INSERT INTO "projects" VALUES('launch','COMPLETED',20,14);
CREATE TRIGGER ledger_no_update BEFORE UPDATE ON lifecycle_transitions
BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
CREATE TRIGGER ledger_no_delete BEFORE DELETE ON lifecycle_transitions
BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
CREATE TRIGGER report_no_update BEFORE UPDATE ON initiative_evaluation_report
BEGIN SELECT RAISE(ABORT, 'reports are append-only'); END;
CREATE TRIGGER report_no_delete BEFORE DELETE ON initiative_evaluation_report
BEGIN SELECT RAISE(ABORT, 'reports are append-only'); END;
COMMIT;
