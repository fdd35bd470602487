"""Plugs the real ports into the executor, and runs it until it ends or a signal cancels it."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

from ....checkers.steps.analysis import Analysed
from ....checkers.steps.formats import references
from ....spec.steps import Step, StepPlan, step_id
from ....sql.dialects import grammar
from ..history import fold
from ..outcome import Outcome
from ..ports import StepId
from ..scheduler import Executor
from .arguments import StepReferences
from .backend import MOST_ROWS, MOST_ROWS_PASSED_ON, SqlError
from .identity import plan_tag
from .inputs import has_no_output
from .jobs import ThreadedTools, Worker
from .journal_file import Header, JournalFile
from .probes import LiveProbes
from .python_tools import PythonTool
from .scripts import split
from .settings import Settings
from .sql_tool import SqlTool


def execute(
    plan: StepPlan, probes: LiveProbes, journal: JournalFile, header: Header, settings: Settings
) -> Outcome:
    backend, clock = probes.backend, probes.clock
    began: dict[StepId, float] = {}
    forced = frozenset(map(step_id, settings.rerun))
    finished = {n for n, past in fold(journal.events()).items() if past.done} - forced
    harmless = frozenset(header.repeatable)
    used = {n for step in plan.steps for n in references(step.args)}
    results = StepReferences({step.n: step for step in plan.steps}, journal.masked)

    def tell(step: Step, news: str) -> None:
        if news == "started":
            probes.started.add(step.n)
            began[step.n] = clock.now()
        elif news.startswith("done"):
            finished.add(step.n)
            news += f" in {clock.now() - began[step.n]:.1f} s" if step.n in began else ""
        count = f"[{len(finished)}/{len(plan.steps)}]"
        settings.progress(probes.scrub(f"{count} step {step.n} ({step.tool}) {news}"))

    def worker(each: Analysed) -> Worker:
        step, footprint = each.step, each.footprint
        if step.sql is None:
            return PythonTool(settings.tools[step.tool], results, header.run)
        only_reads = step.effect == "read" and not (footprint.changes() or footprint.side_effects)
        script = split(step.sql, grammar(backend.database.dialect))
        most_rows = MOST_ROWS_PASSED_ON if step.n in used else MOST_ROWS
        return SqlTool(script, only_reads=only_reads, most_rows=most_rows)

    def repeatable(step: Step) -> bool:
        return step.n in harmless or has_no_output(probes.steps[step.n], probes.outside)

    tools = ThreadedTools(
        workers={n: worker(each) for n, each in probes.steps.items() if n not in finished},
        backend=backend,
        clock=clock,
        plan_key=header.plan,
        repeatable=repeatable,
        forced=forced,
        tell=tell,
    )
    executor = Executor(
        plan,
        tools=tools,
        probes=probes,
        clock=clock,
        journal=journal,
        limits=settings.limits,
        rerun=forced,
        mark_done=frozenset(map(step_id, settings.mark_done)),
        tell=tell,
    )

    def cancel() -> None:
        executor.cancel()
        clock.wake()

    try:
        with closing(tools), _cancelled_by_signals(cancel):
            return executor.run()
    finally:
        with suppress(SqlError):  # a probe that nobody waits for any more, or a job after an error
            backend.interrupt(plan_tag(header.plan), only_undoable=True)


@contextmanager
def _cancelled_by_signals(cancel: Callable[[], None]) -> Iterator[None]:
    """The first signal cancels the run. A second does what it did before."""
    numbers = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
    if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:  # under nohup
        numbers.remove(signal.SIGHUP)
    is_main = threading.current_thread() is threading.main_thread()
    before = {number: signal.getsignal(number) for number in numbers if is_main}

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)

    def on_signal(*_: object) -> None:
        restore()
        cancel()

    for number in before:
        signal.signal(number, on_signal)
    try:
        yield
    finally:
        restore()
