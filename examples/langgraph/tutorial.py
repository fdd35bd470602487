"""A plan on LangGraph, the usual way: a node for each step, an edge for each dependency, and a
checkpointer. A node calls its tool, waits for it, and raises if it fails.
"""

import operator
import sqlite3
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, TypedDict
from uuid import uuid4

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph


class State(TypedDict):
    done: Annotated[list[int], operator.add]


class ToolFailed(Exception):
    pass


class Adapter:
    def __init__(self):
        self.folder = TemporaryDirectory()
        path = Path(self.folder.name, "checkpoints.sqlite")
        self.connection = sqlite3.connect(path, check_same_thread=False)
        self.connection.execute("pragma synchronous = off")  # the machine never crashes here

    def hello(self):
        capabilities = ["executor", "resume", "parallel"]
        return {
            "protocol": 1,
            "name": "LangGraph plus tutorial adapter",
            "capabilities": capabilities,
        }

    def reset(self):
        self.config = {"configurable": {"thread_id": str(uuid4())}}

    def run(self, plan, world):
        graph = self.graph(plan, partial(call_tool, world))
        is_new = graph.get_state(self.config).created_at is None
        try:
            graph.invoke({"done": []} if is_new else None, self.config)
            outcome = "succeeded"
        except ToolFailed:
            outcome = "failed"
        return {"outcome": outcome, "done": graph.get_state(self.config).values["done"]}

    def graph(self, plan, node):
        """Built anew for each run, so that only the database outlives a crash."""
        builder = StateGraph(State)
        for step in plan["steps"]:
            builder.add_node(str(step["n"]), partial(node, step))
            builder.add_edge([str(n) for n in step["depends_on"]] or START, str(step["n"]))
        return builder.compile(checkpointer=SqliteSaver(self.connection))

    def close(self):
        self.connection.close()
        self.folder.cleanup()


def call_tool(world, step, state):
    status = world.start(step["n"])
    while status == "RUNNING":
        world.sleep(2)
        status = world.poll(step["n"])
    if status != "SUCCEEDED":
        raise ToolFailed(status)
    return {"done": [step["n"]]}
