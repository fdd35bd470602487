"""The contract's freedoms. `variants.FREEDOMS` lists the lawful values of each."""

from .model import CAPABILITIES


class Choices:
    capabilities = CAPABILITIES

    # Tasks and assemblies.
    first_assembly_status = "CREATED"
    keeps_idle_reason = True  # a task's reason, when it is not BLOCKED
    task_cancel_status = "CANCELLED"
    task_cancel_reason = None
    assembly_cancel_status = "CANCELLED"
    cancels_stuck_tasks = False
    cancels_stuck_assemblies = False
    cancels_on_regress = ()  # the classes of assembly that are cancelled with their round
    accepts_stale_assembly = True

    # Judgements.
    closes_judgements_on_regress = False
    stale_verdict = "refuse"
    lost_completion = "complete"
    report_summary = None

    # Requests and decisions.
    closes_lapsed_requests = False
    closes_lapsed_decisions = False
    answer_reason = "recorded"
    unwired_approval = "fail"

    # Terminal plans.
    closes_terminal_judgements = False
    closes_terminal_requests = False
    closes_terminal_decisions = False
    sweeps_spared = False  # also closes what it left open at an earlier regression or lapse

    # Restarts.
    restart_closes_judgements = False
    restart_closes_requests = "none"

    # Failing and cancelling.
    cancel_path = "direct"
    dispatch_through_executing = ()
    mirrors_failed_dispatch = True  # the project shows that passing EXECUTING as ACTIVE
    own_failure_reason = "stopped"

    # The ledger and the wire.
    first_seq = 1
    seq_step = 1
    shared_seq = False  # one counter for all initiatives
    project_row_first = True
    successor_row_first = False
    actor = "rollup"
    extra_fields = False
