"""Storage, which outlives any one orchestrator. Each status write adds its ledger row."""

from itertools import count

from .model import Hop, Item, Plan, PlanStatus, Project, ProjectStatus, Report, Verdict


class Store:
    def __init__(self) -> None:
        self.projects: dict[str, Project] = {}
        self._seq = count(1)

    def plans(self) -> list[Plan]:
        return [plan for project in self.projects.values() for plan in project.plans]

    def add_project(self, name: str, criteria: list[str], actor: str) -> Project:
        project = self.projects[name] = Project(name, list(criteria))
        self._log(name, None, None, project.status, actor)
        return project

    def add_plan(self, project: str, items: dict[str, Item], generation: int, actor: str) -> Plan:
        plans = self.projects[project].plans
        plan = Plan(project, len(plans), generation, items)
        plans.append(plan)
        self._log(project, plan.number, None, plan.status, actor)
        return plan

    def add_report(self, plan: Plan, judgement: int, verdicts: list[Verdict]) -> None:
        plan.reports.append(Report(next(self._seq), len(plan.reports) + 1, judgement, verdicts))

    def write_plan_status(self, plan: Plan, status: PlanStatus, actor: str) -> None:
        self._log(plan.project, plan.number, plan.status, status, actor)
        plan.status = status

    def write_project_status(self, project: Project, status: ProjectStatus, actor: str) -> None:
        self._log(project.name, None, project.status, status, actor)
        project.status = status

    def _log(self, project: str, plan: int | None, old: str | None, new: str, actor: str) -> None:
        self.projects[project].ledger.append(Hop(next(self._seq), plan, old, new, actor))
