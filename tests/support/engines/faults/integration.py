"""Faults in assemblies and rounds."""

from ..base import Engine
from ..model import FAILED, LIVE


class RedeliveryAssemblesAgain(Engine):
    """A redelivered event dispatches an assembly that nobody has picked up."""

    rules = ("duplicate-assembly",)
    needs_history = False

    def on_recompute(self):
        for plan in self.all_plans():
            if plan.status == "INTEGRATING" and self.assembly_status(plan) == "CREATED":
                self.open_assembly(plan)
        super().on_recompute()


class AssemblyGuardInMemory(Engine):
    """Only memory says that this round has its assembly."""

    rules = ("duplicate-assembly",)
    needs_history = True

    def assembly_due(self, plan):
        return self.is_wired("integrate") and (plan, plan.round) not in self.memory

    def open_assembly(self, plan):
        super().open_assembly(plan)
        self.memory[plan, plan.round] = True


class RestartRedispatchesInterrupted(Engine):
    """Recovery dispatches a new assembly beside an INTERRUPTED one."""

    rules = ("duplicate-assembly",)
    needs_history = True

    def recover(self, plan):
        super().recover(plan)
        if self.assembly_status(plan) == "INTERRUPTED":
            self.open_assembly(plan)


class RewiringAssemblesAgain(Engine):
    """Wiring the integrator twice runs its backlog twice."""

    rules = ("duplicate-assembly",)
    needs_history = True

    def on_wire(self, collaborator):
        for plan in self.all_plans():
            if collaborator == "integrate" and plan.status == "INTEGRATING":
                self.open_assembly(plan)
        super().on_wire(collaborator)


class UnwiredIntegratorPasses(Engine):
    """With no integrator wired, the stage counts as passed."""

    rules = ("unassembled",)
    needs_history = False

    def is_assembled(self, plan):
        return not self.is_wired("integrate") or super().is_assembled(plan)


class AssemblyInReviewPasses(Engine):
    """An assembly counts once it is IN_REVIEW."""

    rules = ("unassembled",)
    needs_history = False

    def is_assembled(self, plan):
        return self.assembly_status(plan) in ("IN_REVIEW", "COMPLETED")


class CancelledAssemblyPasses(Engine):
    """Any finished assembly passes unless it was FAILED or REJECTED."""

    rules = ("unassembled", "silent-stall")
    needs_history = False

    def is_assembled(self, plan):
        return self.assembly_status(plan) in ("CANCELLED", "COMPLETED")


class AnyCompletedAssemblyCounts(Engine):
    """A completed assembly of any round opens EVALUATING."""

    rules = ("stale-assembly", "unassembled")
    needs_history = True

    def is_assembled(self, plan):
        return any(assembly["status"] == "COMPLETED" for assembly in plan.assemblies)


class LateAssemblyAdvances(Engine):
    """The event of a finished assembly moves the plan, whichever round it is from."""

    rules = ("stale-assembly", "unassembled")
    needs_history = True

    def on_assembly(self, plan, assembly, status):
        accepted = super().on_assembly(plan, assembly, status)
        if accepted and (plan.status, status) == ("INTEGRATING", "COMPLETED"):
            self.move(plan, "EVALUATING")
        return accepted


class OldAssemblyFailureStalls(Engine):
    """A failed assembly of any round is a stall."""

    rules = ("stale-assembly", "false-stall")
    needs_history = True

    def assembly_failed(self, plan):
        return any(assembly["status"] in FAILED for assembly in plan.assemblies)


class RestartLoadsFirstAssembly(Engine):
    """Recovery reads the plan's first assembly, not its latest."""

    rules = ("stale-assembly", "unassembled")
    needs_history = True

    def recover(self, plan):
        super().recover(plan)
        first = plan.assemblies[0]["status"] if plan.assemblies else None
        if (plan.status, first) == ("INTEGRATING", "COMPLETED"):
            self.move(plan, "EVALUATING")


class LiveAssemblyIsReused(Engine):
    """A new round adopts the last one's assembly if that is still live."""

    rules = ("stuck-plan", "stale-assembly")
    needs_history = True

    def start_round(self, plan):
        super().start_round(plan)
        if plan.assemblies and plan.assemblies[-1]["status"] in LIVE:
            plan.assemblies[-1]["round"] = plan.round


class AssembliesShareAttemptCap(Engine):
    """A plan gets no more assemblies than the default `max_attempts`."""

    rules = ("stuck-plan",)
    needs_history = True

    def assembly_due(self, plan):
        return super().assembly_due(plan) and len(plan.assemblies) < 3


class LateIntegratorSkipsBacklog(Engine):
    """Wiring the integrator does not wake parked plans."""

    rules = ("stuck-plan",)
    needs_history = True

    def on_wire(self, collaborator):
        if collaborator == "integrate":
            self.wired.add(collaborator)
        else:
            super().on_wire(collaborator)


class WiringWakesOnePlan(Engine):
    """Wiring wakes only the first plan that is parked."""

    rules = ("stuck-plan",)
    needs_history = True

    def on_wire(self, collaborator):
        self.wired.add(collaborator)
        parked = "INTEGRATING" if collaborator == "integrate" else "EVALUATING"
        for plan in [plan for plan in self.all_plans() if plan.status == parked][:1]:
            self.settle(plan)


class LateWiringLostOnRestart(Engine):
    """A collaborator that was wired late is known only in memory."""

    rules = ("stuck-plan", "wrong-route", "answer-ignored")
    needs_history = True

    def on_wire(self, collaborator):
        if collaborator not in self.wired:
            self.memory[collaborator] = True
        self.settle_all()

    def is_wired(self, collaborator):
        return collaborator in self.wired or collaborator in self.memory


class AssemblyKeyLacksInitiative(Engine):
    """The dispatch key holds the plan's position and round, but not its initiative."""

    rules = ("stuck-plan", "side-effect")
    needs_history = True

    def assembly_due(self, plan):
        return super().assembly_due(plan) and (plan.index, plan.round) not in self.memory

    def open_assembly(self, plan):
        super().open_assembly(plan)
        self.memory[plan.index, plan.round] = True


class LateAssemblyFailureStallsEvaluation(Engine):
    """An ended round's assembly that fails during EVALUATING is routed as a stall."""

    rules = ("stale-assembly", "false-stall")
    needs_history = True

    def on_assembly(self, plan, assembly, status):
        accepted = super().on_assembly(plan, assembly, status)
        if plan.status == "EVALUATING" and status in FAILED and not self.is_waiting(plan):
            self.route(plan, "integration_failed")
        return accepted
