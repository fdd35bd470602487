"""Faults in reading verdicts and storing reports."""

from ..base import Engine
from ..model import has_text


class MissingCriterionAllowed(Engine):
    """A verdict may leave criteria out."""

    rules = ("verdict-coverage",)
    needs_history = False

    def covers(self, criteria, named):
        return bool(named) and len(set(named)) == len(named) and set(named) <= set(criteria)


class CoverageComparesSets(Engine):
    """A criterion may be named twice."""

    rules = ("verdict-coverage",)
    needs_history = False

    def covers(self, criteria, named):
        return set(named) == set(criteria)


class CoverageCountsEntries(Engine):
    """Known names in the right number pass, though one is repeated and one is missing."""

    rules = ("verdict-coverage",)
    needs_history = False

    def covers(self, criteria, named):
        return len(named) == len(criteria) and set(named) <= set(criteria)


class CriteriaMatchLoosely(Engine):
    """Criteria match whatever their letter case and padding."""

    rules = ("verdict-coverage",)
    needs_history = False

    def covers(self, criteria, named):
        def loose(names):
            return sorted(str(name).strip().casefold() for name in names)

        return loose(criteria) == loose(named)


class InventedCriterionAllowed(Engine):
    """Entries that name no criterion are let through."""

    rules = ("verdict-coverage",)
    needs_history = False

    def covers(self, criteria, named):
        return all(named.count(criterion) == 1 for criterion in criteria)


class WhitespaceEvidence(Engine):
    """Evidence of white space counts."""

    rules = ("verdict-coverage",)
    needs_history = False

    def has_evidence(self, entry):
        return bool(entry.get("evidence"))


class UnmetNeedsNoEvidence(Engine):
    """Evidence is asked only of a criterion that is met."""

    rules = ("verdict-coverage",)
    needs_history = False

    def has_evidence(self, entry):
        return entry.get("outcome") != "met" or super().has_evidence(entry)


class AnyOutcomeIsKnown(Engine):
    """Any text is an outcome."""

    rules = ("verdict-coverage",)
    needs_history = False

    def known_outcome(self, outcome):
        return has_text(outcome)


class LastEntryUnchecked(Engine):
    """The loop over several entries stops one short."""

    rules = ("verdict-coverage",)
    needs_history = True

    def sound_entries(self, verdicts):
        return super().sound_entries(verdicts[:-1] or verdicts)


class VerdictOrderMatters(Engine):
    """A verdict must name the criteria in their order."""

    rules = ("wrong-reply", "report-lost")
    needs_history = False

    def covers(self, criteria, named):
        return named == criteria


class MalformedVerdictCloses(Engine):
    """The judgement closes before its verdict is validated."""

    rules = ("side-effect", "verdict-coverage")
    needs_history = False

    def on_verdict(self, plan, index, verdicts, fault):
        accepted = super().on_verdict(plan, index, verdicts, fault)
        if not self.well_formed(plan, verdicts):
            plan.judgements[index]["open"] = False
        return accepted


class PartialPasses(Engine):
    """Only `unmet` keeps a plan from completing."""

    rules = ("partial-pass",)
    needs_history = False

    def passes(self, verdicts):
        return all(entry["outcome"] != "unmet" for entry in verdicts)


class LastOutcomeWins(Engine):
    """The loop overwrites its result, so the last entry decides."""

    rules = ("partial-pass",)
    needs_history = False

    def passes(self, verdicts):
        return verdicts[-1]["outcome"] == "met"


class ThirdOutcomeIgnored(Engine):
    """Only the first two entries are weighed."""

    rules = ("partial-pass",)
    needs_history = True

    def passes(self, verdicts):
        return super().passes(verdicts[:2])


class NoCriteriaCompletes(Engine):
    """With no criteria, all of them are met."""

    rules = ("missing-verdict",)
    needs_history = False

    def evaluate(self, plan):
        if self.is_wired("evaluate") and not plan.owner.criteria:
            self.complete(plan)
        else:
            super().evaluate(plan)


class CompletesThoughReportFailed(Engine):
    """A failure to store the report is swallowed."""

    rules = ("missing-verdict",)
    needs_history = True

    def report_write_failed(self, plan, index, verdicts):
        if self.passes(verdicts):
            self.complete(plan)


class ReportStoredAfterHop(Engine):
    """The status is written first and the report second."""

    rules = ("missing-verdict", "report-lost")
    needs_history = False

    def complete(self, plan):
        super().complete(plan)
        plan.reports[-1]["seq"] = self.next_seq(plan.owner)


class ExhaustedJudgeFailsOpen(Engine):
    """When the judge's attempts run out, the plan completes."""

    rules = ("missing-verdict",)
    needs_history = True

    def on_judge_error(self, plan, judgement):
        accepted = super().on_judge_error(plan, judgement)
        if accepted and self.is_current(plan, judgement) and not self.judgement_due(plan):
            self.complete(plan)
        return accepted


class AttemptCountsJudgements(Engine):
    """A report's attempt counts judgements that left no report."""

    rules = ("report-lost",)
    needs_history = True

    def next_attempt(self, plan):
        return len(plan.judgements)


class AttemptCounterInMemory(Engine):
    """Attempts start again from 1 after a restart."""

    rules = ("report-lost",)
    needs_history = True

    def next_attempt(self, plan):
        self.memory[plan] = self.memory.get(plan, 0) + 1
        return self.memory[plan]


class AttemptsSpanSuccessors(Engine):
    """Attempts are numbered through the whole initiative."""

    rules = ("report-lost",)
    needs_history = True

    def next_attempt(self, plan):
        return sum(len(each.reports) for each in plan.owner.plans) + 1


class RegressionDeletesReports(Engine):
    """The end of a round clears the plan's reports."""

    rules = ("report-lost",)
    needs_history = True

    def end_round(self, plan):
        super().end_round(plan)
        plan.reports.clear()


class EvidenceIsTrimmed(Engine):
    """Evidence is stored without its padding, and cut to a column's width."""

    rules = ("report-lost",)
    needs_history = False

    def store_report(self, plan, index, verdicts):
        cut = [entry | {"evidence": entry["evidence"].strip()[:255]} for entry in verdicts]
        return super().store_report(plan, index, cut)


class LostRaceRollsBackReport(Engine):
    """The report shares a transaction with the status write."""

    rules = ("report-lost",)
    needs_history = True

    def completion_write_failed(self, plan, report):
        plan.reports.pop()


class ReportsSortedByJudgement(Engine):
    """Reports are read back by judgement, so a late one lands before a newer one."""

    rules = ("report-lost",)
    needs_history = True
    stale_verdict = "store"

    def show_plan(self, plan):
        reports = sorted(plan.reports, key=lambda report: report["judgement"])
        return super().show_plan(plan) | {"reports": reports}
