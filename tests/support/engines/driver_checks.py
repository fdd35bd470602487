"""Checks on the driver: what the contract says is never sent."""

from .model import COLLABORATORS, DEFAULT_SETTINGS, FAILED, RUNNING, TASK_STATUSES


class BrokenPromise(Exception):
    """The driver sent something that the contract rules out."""


def require(condition, complaint):
    if not condition:
        raise BrokenPromise(complaint)


def at(records, position, kind):
    exists = type(position) is int and 0 <= position < len(records)
    require(exists, f"there is no {kind} at position {position!r}")
    return records[position]


class DriverChecks:
    def need(self, capability):
        require(capability in self.capabilities, f"the engine lacks `{capability}`")

    def collaborators(self):
        return {name for name, needs in COLLABORATORS.items() if needs in self.capabilities}

    def find_initiative(self, name):
        require(name in self.initiatives, f"there is no initiative {name!r}")
        return self.initiatives[name]

    def find_plan(self, name, position):
        return at(self.find_initiative(name).plans, position, "plan")

    def find_spec(self, plan, item, kind):
        require(item in plan.specs, f"there is no item {item!r}")
        require(plan.specs[item]["kind"] == kind, f"{item!r} is not a {kind} item")
        return plan.specs[item]

    def check_collaborator(self, name):
        require(name in COLLABORATORS, f"unknown collaborator {name!r}")
        self.need(COLLABORATORS[name])

    def check_settings(self, settings):
        for name, default in DEFAULT_SETTINGS.items():
            require(type(settings.get(name)) is type(default), f"`{name}` is absent or mistyped")
            if settings[name] != default:
                self.need("settings")
        require(settings["max_attempts"] >= 1, "`max_attempts` is below 1")

    def check_items(self, items):
        for item in items:
            require(item.get("kind") in ("work", "decision"), f"unknown kind of item: {item!r}")
            if item["kind"] == "decision":
                self.need("decision-items")
                require(len(item.get("options") or []) != 1, "a decision has one option")

    def check_status(self, status):
        require(status in TASK_STATUSES, f"unknown task status {status!r}")

    def check_task(self, plan, item, status):
        self.find_spec(plan, item, "work")
        self.check_status(status)
        before = plan.items[item]["status"]
        # A command that is to be refused moves no task, so it needs no capability.
        if plan.status in RUNNING and status != before:
            if before == "COMPLETED":
                self.need("regression")
            elif before in FAILED:
                self.need("revival")

    def check_fault(self, fault, verdicts):
        require(fault in (None, "report_write", "completion_write"), f"unknown fault {fault!r}")
        if fault:
            self.need("storage-faults")
        if fault == "completion_write":
            met = all(entry.get("outcome") == "met" for entry in verdicts)
            require(met, "`completion_write` came with a verdict that is not all met")
