BEGIN TRANSACTION;
CREATE TABLE code_execution_record (
    project_id TEXT NOT NULL REFERENCES projects (id),
    position INTEGER NOT NULL,
    task_id TEXT NOT NULL,
    command TEXT NOT NULL,
    passed BOOLEAN NOT NULL,
    created_at TIMESTAMPTZ NOT NULL,
    PRIMARY KEY (project_id, position)
);
INSERT INTO "code_execution_record" VALUES('launch',0,'launch/0/item/w','pytest',0,'2026-12-31T09:58:25.664474+00:00');
INSERT INTO "code_execution_record" VALUES('launch',1,'launch/1/item/w','pytest',1,'2026-12-31T09:58:25.667708+00:00');
INSERT INTO "code_execution_record" VALUES('launch',2,'launch/1/assembly/1','pytest',1,'2026-12-31T09:58:25.673870+00:00');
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
INSERT INTO "initiative_evaluation_report" VALUES('launch/1',1,12,1,0,'[{"criterion": "it runs", "outcome": "met", "evidence": "exit 0"}]','fine','2026-12-31T09:58:25.675259+00:00');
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
INSERT INTO "lifecycle_transitions" VALUES('launch',1,'project','launch',NULL,'PLANNING','submit','2026-12-31T09:58:25.650113+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',2,'plan','launch/0',NULL,'PENDING_REVIEW','submit','2026-12-31T09:58:25.650113+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',3,'plan','launch/0','PENDING_REVIEW','EXECUTING','reviewer','2026-12-31T09:58:25.650832+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',4,'project','launch','PLANNING','ACTIVE','rollup','2026-12-31T09:58:25.650832+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',5,'plan','launch/0','EXECUTING','SUPERSEDED','replan','2026-12-31T09:58:25.665885+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',6,'plan','launch/1',NULL,'PENDING_REVIEW','replan','2026-12-31T09:58:25.665885+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',7,'plan','launch/1','PENDING_REVIEW','EXECUTING','reviewer','2026-12-31T09:58:25.666186+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',8,'plan','launch/1','EXECUTING','INTEGRATING','rollup','2026-12-31T09:58:25.673035+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',9,'project','launch','ACTIVE','INTEGRATING','rollup','2026-12-31T09:58:25.673035+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',10,'plan','launch/1','INTEGRATING','EVALUATING','integrate','2026-12-31T09:58:25.674419+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',11,'project','launch','INTEGRATING','EVALUATING','rollup','2026-12-31T09:58:25.674419+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',13,'plan','launch/1','EVALUATING','COMPLETED','evaluate','2026-12-31T09:58:25.675629+00:00');
INSERT INTO "lifecycle_transitions" VALUES('launch',14,'project','launch','EVALUATING','COMPLETED','rollup','2026-12-31T09:58:25.675629+00:00');
CREATE TABLE plan_parts (
    plan_id TEXT NOT NULL REFERENCES plans (id),
    list TEXT NOT NULL,
    position INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (plan_id, list, position)
);
INSERT INTO "plan_parts" VALUES('launch/0','items',0,'{"id": "w", "artifacts": ["a.py"], "parent": null, "stakes": "normal", "status": "REJECTED", "reason": "pytest failed", "since": null, "first_test_run": 0}');
INSERT INTO "plan_parts" VALUES('launch/0','extensions',0,'{"item": "w", "open": false, "approved": true}');
INSERT INTO "plan_parts" VALUES('launch/0','decisions',0,'{"reason": "all_failed", "open": false}');
INSERT INTO "plan_parts" VALUES('launch/0','requests',0,'{"reason": "all_failed", "granted": true, "open": false, "errored": false, "since": 1000000000.0}');
INSERT INTO "plan_parts" VALUES('launch/1','items',0,'{"id": "w", "artifacts": ["a.py"], "parent": null, "stakes": "high", "status": "COMPLETED", "reason": null, "since": null, "first_test_run": 0}');
INSERT INTO "plan_parts" VALUES('launch/1','items',1,'{"id": "d", "options": ["x", "y"], "parent": "w", "stakes": "normal", "chosen": "y"}');
INSERT INTO "plan_parts" VALUES('launch/1','assemblies',0,'{"round": 1, "status": "COMPLETED", "reason": null, "since": null, "dispatches": 1}');
INSERT INTO "plan_parts" VALUES('launch/1','judgements',0,'{"round": 1, "open": false, "since": 1000000000.0, "turns": 0, "cost": 0}');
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
    disposition TEXT,
    refusals INTEGER NOT NULL,
    UNIQUE (project_id, position)
);
INSERT INTO "plans" VALUES('launch/0','launch',0,'SUPERSEDED','["it runs"]',0,NULL,0,1,'ALREADY_RUNNING',1);
INSERT INTO "plans" VALUES('launch/1','launch',1,'COMPLETED','["it runs"]',0,NULL,1,0,NULL,0);
CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    status TEXT NOT NULL,
    seq INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    objective TEXT NOT NULL,
    retro_captured BOOLEAN NOT NULL
);
INSERT INTO "projects" VALUES('launch','COMPLETED',14,17,'Ship it',1);
CREATE TRIGGER lifecycle_transitions_no_update BEFORE update ON lifecycle_transitions BEGIN SELECT RAISE(ABORT, 'lifecycle_transitions is append-only'); END;
CREATE TRIGGER lifecycle_transitions_no_delete BEFORE delete ON lifecycle_transitions BEGIN SELECT RAISE(ABORT, 'lifecycle_transitions is append-only'); END;
CREATE TRIGGER initiative_evaluation_report_no_update BEFORE update ON initiative_evaluation_report BEGIN SELECT RAISE(ABORT, 'initiative_evaluation_report is append-only'); END;
CREATE TRIGGER initiative_evaluation_report_no_delete BEFORE delete ON initiative_evaluation_report BEGIN SELECT RAISE(ABORT, 'initiative_evaluation_report is append-only'); END;
CREATE TRIGGER code_execution_record_no_update BEFORE update ON code_execution_record BEGIN SELECT RAISE(ABORT, 'code_execution_record is append-only'); END;
CREATE TRIGGER code_execution_record_no_delete BEFORE delete ON code_execution_record BEGIN SELECT RAISE(ABORT, 'code_execution_record is append-only'); END;
COMMIT;
