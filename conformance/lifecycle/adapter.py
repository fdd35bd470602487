"""Puts the lifecycle protocol's commands to a Python adapter."""

from ...spec.commands import OPTIONAL_FIELDS, SUBJECTS, Command
from ..driver.link import ErrorReply
from ..driver.methods import Methods


class LifecycleAdapter:
    def __init__(self, methods: Methods) -> None:
        self._methods = methods
        self._has_profiles_on = False

    def answer(self, command: Command) -> object:
        op = command["op"]
        fields = dict.fromkeys(OPTIONAL_FIELDS.get(op) or SUBJECTS.get(op, ())) | command
        del fields["op"]
        accepted = self._methods.call(op, fields)
        if not isinstance(accepted, bool):
            raise ErrorReply(f"{op}() returned {accepted!r:.80}; return True or False for accepted")
        reply = {"accepted": accepted, "state": self._methods.call("state", {})}
        if op == "reset":
            self._has_profiles_on = "profiles" in command
        if self._has_profiles_on:
            reply["profiles"] = self._methods.call("profile_state", {})
        return reply
