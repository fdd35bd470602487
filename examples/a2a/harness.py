"""The A2A SDK's request handler, on its in-memory task store."""

from a2a.server.agent_execution import AgentExecutor
from a2a.server.context import ServerCallContext
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCard, CancelTaskRequest, SendMessageRequest, Task, TaskState
from a2a.utils.errors import A2AError

from plangate import Harness, action, aeffect, calls

CALLER = ServerCallContext()
MESSAGE = {"message_id": "m", "task_id": "t", "role": "ROLE_USER", "parts": [{"text": "go"}]}


class Agent(AgentExecutor):
    async def execute(self, context, events):
        task = TaskUpdater(events, context.task_id, context.context_id)
        await task.start_work()
        await aeffect("work")
        await task.complete()

    async def cancel(self, context, events):
        await TaskUpdater(events, context.task_id, context.context_id).cancel()


class Tasks(Harness):
    terminal = ("COMPLETED", "CANCELED", "FAILED")
    done = "COMPLETED"
    needs = "work"
    once = ("work",)
    resting = ("INPUT_REQUIRED",)
    points = (calls(InMemoryTaskStore, reads=["get"], writes=["save"]),)

    async def fresh(self):
        self.store = InMemoryTaskStore()
        waiting = {"state": TaskState.TASK_STATE_INPUT_REQUIRED}
        await self.store.save(Task(id="t", context_id="c", status=waiting), CALLER)
        self.handler = DefaultRequestHandler(Agent(), self.store, AgentCard(name="agent"))

    async def status(self):
        task = await self.store.get("t", CALLER)
        return TaskState.Name(task.status.state).removeprefix("TASK_STATE_")

    # The store dies with its process, so a crash would leave nothing to judge.
    @action(refuses=A2AError, faults=False)
    async def send(self):
        await self.handler.on_message_send(SendMessageRequest(message=MESSAGE), CALLER)

    @action(refuses=A2AError, faults=False)
    async def cancel(self):
        await self.handler.on_cancel_task(CancelTaskRequest(id="t"), CALLER)
