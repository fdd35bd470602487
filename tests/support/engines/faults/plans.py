"""Faults in taking plans and rolling up their items."""

from itertools import pairwise

from ..base import Engine
from ..model import LIVE, has_text


class WhitespaceArtifact(Engine):
    """An artifact of white space counts."""

    rules = ("invalid-plan",)
    needs_history = False

    def valid_artifacts(self, artifacts):
        return any(artifacts)


class OnlyAdjacentDuplicates(Engine):
    """Each id is compared with its neighbour alone."""

    rules = ("invalid-plan",)
    needs_history = False

    def distinct_ids(self, items):
        return all(one["id"] != other["id"] for one, other in pairwise(items))


class DecisionWithoutOptions(Engine):
    """Only work items are validated."""

    rules = ("invalid-plan",)
    needs_history = False

    def valid_item(self, item):
        return item["kind"] == "decision" or super().valid_item(item)


class PlannerResultNotValidated(Engine):
    """Any items from the planner are trusted."""

    rules = ("invalid-plan",)
    needs_history = True

    def usable_result(self, items):
        return bool(items)


class OperatorReplanAllowsDuplicates(Engine):
    """The operator's items are keyed by id before they are validated."""

    rules = ("invalid-plan",)
    needs_history = False

    def on_replan(self, plan, items):
        return super().on_replan(plan, list({item["id"]: item for item in items}.values()))


class EveryArtifactMustHaveText(Engine):
    """One blank artifact beside a real one is refused."""

    rules = ("wrong-reply", "answer-ignored")
    needs_history = False

    def valid_artifacts(self, artifacts):
        return bool(artifacts) and all(map(has_text, artifacts))


class ReviewCountsAsDone(Engine):
    """A task that is IN_REVIEW counts as done."""

    rules = ("early-tail",)
    needs_history = False

    def classify(self, item):
        return "done" if item.get("status") == "IN_REVIEW" else super().classify(item)


class DecisionsDoNotGate(Engine):
    """The rollup waits for work items alone."""

    rules = ("early-tail",)
    needs_history = False

    def all_done(self, plan):
        work = [item for item in plan.items.values() if "status" in item]
        return all(self.classify(item) == "done" for item in work or plan.items.values())


class RollupCountsExistingTasks(Engine):
    """A work item with no task yet is left out once another has one."""

    rules = ("early-tail",)
    needs_history = False

    def all_done(self, plan):
        counted = [item for item in plan.items.values() if item.get("status") or "chosen" in item]
        return bool(counted) and all(self.classify(item) == "done" for item in counted)


class EvaluatingIgnoresRegression(Engine):
    """Only INTEGRATING looks at the items again."""

    rules = ("early-tail", "stuck-plan")
    needs_history = True

    def has_regressed(self, plan):
        return plan.status == "INTEGRATING" and super().has_regressed(plan)


class RegressionNeedsLiveItem(Engine):
    """A finished task that fails or sticks does not end the round."""

    rules = ("early-tail", "stuck-plan", "silent-stall")
    needs_history = True

    def has_regressed(self, plan):
        return "live" in self.classes(plan)


class ChoiceDoesNotRollUp(Engine):
    """Choosing an option triggers no rollup."""

    rules = ("stuck-plan", "silent-stall")
    needs_history = False

    def act(self, handler, plan, *fields):
        if handler == self.on_choose:
            return handler(plan, *fields)
        return super().act(handler, plan, *fields)


class UnsuccessfulDispatchIgnored(Engine):
    """Only a dispatch that raises counts as failed."""

    rules = ("stuck-plan",)
    needs_history = False

    def on_review(self, plan, approve, dispatch):
        return super().on_review(plan, approve, dispatch if dispatch == "raised" else None)


class TaskUpdateCrossesInitiatives(Engine):
    """A task is updated by its item's id, in every initiative that has started one."""

    rules = ("side-effect",)
    needs_history = True

    def on_task(self, plan, item, status, reason):
        accepted = super().on_task(plan, item, status, reason)
        for other in self.all_plans() if accepted else []:
            if other.status == "EXECUTING" and other.items.get(item, {}).get("status") in LIVE:
                other.items[item].update(plan.items[item])
        return accepted


class TaskBeforeReview(Engine):
    """Work is taken on any live plan."""

    rules = ("wrong-reply", "side-effect")
    needs_history = False

    def takes_work(self, plan):
        return plan.live


class FirstOptionAlwaysChosen(Engine):
    """The first option is stored, whichever was chosen."""

    rules = ("wrong-reply",)
    needs_history = False

    def on_choose(self, plan, item, option):
        return super().on_choose(plan, item, plan.specs[item]["options"][0])
