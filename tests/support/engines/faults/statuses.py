"""Faults in hops, the ledger and the project."""

from ..base import Engine
from ..model import TAIL


class SkipsIntegrating(Engine):
    """With no integrator wired, finished work goes straight to EVALUATING."""

    rules = ("forbidden-edge", "unassembled", "stuck-plan")
    needs_history = False

    def move(self, plan, status, *args, **options):
        if status == "INTEGRATING" and not self.is_wired("integrate"):
            self.start_round(plan)
            status = "EVALUATING"
        super().move(plan, status, *args, **options)


class RegressesOneStageAtATime(Engine):
    """A regression walks back from EVALUATING through INTEGRATING."""

    rules = ("forbidden-edge",)
    needs_history = True

    def move(self, plan, status, *args, **options):
        if (plan.status, status) == ("EVALUATING", "EXECUTING"):
            self.write_status(plan, "INTEGRATING")
        super().move(plan, status, *args, **options)


class ReplanRewindsProject(Engine):
    """A successor puts its project back in PLANNING."""

    rules = ("forbidden-edge", "project-mirror")
    needs_history = True

    def supersede(self, plan, items, generation):
        super().supersede(plan, items, generation)
        self.move_project(plan.owner, "PLANNING")


class CompletesWithoutEvaluator(Engine):
    """With no judge wired, a finished assembly completes the plan."""

    rules = ("single-predecessor", "missing-verdict", "forbidden-edge", "sole-writer")
    needs_history = False

    def move(self, plan, status, *args, **options):
        if status == "EVALUATING" and not self.is_wired("evaluate"):
            self.complete(plan)
        else:
            super().move(plan, status, *args, **options)


class ProjectRetriesCompletionFromActive(Engine):
    """The retry of a lost completion reopens the project, then completes it from ACTIVE."""

    rules = ("single-predecessor", "forbidden-edge", "project-mirror")
    needs_history = True

    def completion_write_failed(self, plan, report):
        self.move_project(plan.owner, "ACTIVE")


class ForceCompletesIntegrating(Engine):
    """The guard on COMPLETED is missing from the INTEGRATING branch."""

    rules = ("single-predecessor", "sole-writer", "missing-verdict", "forbidden-edge")
    needs_history = False

    def on_force(self, plan, status):
        if (plan.status, status) == ("INTEGRATING", "COMPLETED"):
            self.move(plan, status)
            return True
        return super().on_force(plan, status)


class ForceTrustsEdgeTable(Engine):
    """Any writer may take the edge from EVALUATING to COMPLETED."""

    rules = ("sole-writer", "missing-verdict", "partial-pass")
    needs_history = False

    def on_force(self, plan, status):
        if (plan.status, status) == ("EVALUATING", "COMPLETED"):
            self.move(plan, status)
            return True
        return super().on_force(plan, status)


class RollupFinishesLostCompletion(Engine):
    """After a lost race it is the rollup that writes COMPLETED."""

    rules = ("sole-writer",)
    needs_history = True

    def completion_write_failed(self, plan, report):
        self.move(plan, "COMPLETED")


class ForceCompletesOnStoredPass(Engine):
    """Any writer may complete a plan whose passing report lost the race."""

    rules = ("sole-writer",)
    needs_history = True
    lost_completion = "rejudge"

    def on_force(self, plan, status):
        set_aside = plan.reports and plan.reports[-1]["round"] is None
        if (plan.status, status) == ("EVALUATING", "COMPLETED") and set_aside:
            self.move(plan, status)
            return True
        return super().on_force(plan, status)


class ForceFailsCompleted(Engine):
    """The list of terminal statuses that guards `force` lacks COMPLETED."""

    rules = ("terminal-has-exit", "forbidden-edge")
    needs_history = False

    def on_force(self, plan, status):
        if (plan.status, status) == ("COMPLETED", "FAILED"):
            self.fail(plan, self.own_failure_reason, mirror=False)
            return True
        return super().on_force(plan, status)


class RejectedPlanCanBeApproved(Engine):
    """A rejected plan can be approved after all."""

    rules = ("terminal-has-exit", "forbidden-edge")
    needs_history = False

    def on_review(self, plan, approve, dispatch):
        if plan.status == "REJECTED" and approve and not dispatch:
            self.move(plan, "EXECUTING")
            return True
        return super().on_review(plan, approve, dispatch)


class RestartUncancelsProject(Engine):
    """Recovery derives each project from its last plan, even a cancelled one."""

    rules = ("terminal-has-exit", "forbidden-edge", "project-mirror")
    needs_history = True

    def recover(self, plan):
        super().recover(plan)
        if plan.status == "FAILED":
            self.move_project(plan.owner, "FAILED")


class RegressionNotLogged(Engine):
    """The hop back to EXECUTING has no row."""

    rules = ("ledger-gap",)
    needs_history = True

    def log(self, initiative, index, before, after, actor):
        if not (before in TAIL and after == "EXECUTING"):
            super().log(initiative, index, before, after, actor)


class CancelHasNoActor(Engine):
    """The row of a cancellation has a blank actor."""

    rules = ("ledger-gap",)
    needs_history = False

    def log(self, initiative, index, before, after, actor):
        super().log(initiative, index, before, after, " " if after == "CANCELLED" else actor)


class LedgerDropsRepeatedHop(Engine):
    """Rows are deduplicated by their hop, so a second round has none."""

    rules = ("ledger-gap",)
    needs_history = True

    def log(self, initiative, index, before, after, actor):
        hops = [(row["plan"], row["from"], row["to"]) for row in initiative.ledger]
        if (index, before, after) not in hops:
            super().log(initiative, index, before, after, actor)


class SeqResumesFromLedgerOnly(Engine):
    """After a restart `seq` resumes from the last ledger row, though a report came later."""

    rules = ("ledger-gap", "report-lost", "missing-verdict")
    needs_history = True

    def recover(self, plan):
        super().recover(plan)
        plan.owner.seq = plan.owner.ledger[-1]["seq"]


class LedgerKeepsOnePage(Engine):
    """Only the newest 24 rows are read back."""

    rules = ("ledger-gap",)
    needs_history = True

    def show_initiative(self, initiative):
        return super().show_initiative(initiative) | {"ledger": initiative.ledger[-24:]}


class ProjectMissesRegression(Engine):
    """The project never returns from INTEGRATING to ACTIVE."""

    rules = ("project-mirror",)
    needs_history = True

    def mirror(self, plan):
        if (plan.owner.project, plan.status) != ("INTEGRATING", "EXECUTING"):
            super().mirror(plan)


class ProjectMissesEarlyFailure(Engine):
    """A project that is still PLANNING does not fail with its plan."""

    rules = ("project-mirror",)
    needs_history = False

    def mirror(self, plan):
        if (plan.owner.project, plan.status) != ("PLANNING", "FAILED"):
            super().mirror(plan)


class ObjectiveReadsFirstPlan(Engine):
    """The objective is done only when the first plan completes."""

    rules = ("project-mirror",)
    needs_history = True

    def objective_done(self, initiative):
        return initiative.plans[0].status == "COMPLETED"


class RejectedSuccessorFailsProject(Engine):
    """Rejecting a successor fails the project."""

    rules = ("project-mirror",)
    needs_history = True

    def mirror(self, plan):
        super().mirror(plan)
        if plan.status == "REJECTED" and plan.index:
            self.move_project(plan.owner, "FAILED")
