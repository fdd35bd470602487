"""Turns an episode that went wrong into the shortest trace that goes wrong on a new engine."""

from collections.abc import Set as AbstractSet

from ..spec.replies import Reply
from .engines.link import EngineBroke, ErrorReply
from .lifecycle.oracle import Breaches, Oracle
from .outcome import Breakdown, Failure
from .reducer import Attempt, Reducer
from .rewrites import rewrites, size
from .session import Session, Trace
from .story import tell


def shortest_failure(
    session: Session, previous: Trace, episode: Trace, breaches: Breaches, blamed: AbstractSet[str]
) -> Failure:
    """Reduce an episode, keeping a breach of some rule that is not yet `blamed`.

    That rule may differ from the one first seen: the simplest symptom is nearest to the fault.
    """

    def attempt(trace: Trace) -> Trace | None:
        failure = failure_of(session, trace, session.new_oracle(), bend=True)
        return failure.trace if failure and failure.breaches.keys() - blamed else None

    def attempt_afresh(trace: Trace) -> Trace | None:
        session.restart()
        return attempt(trace)

    # The second way is slow, and finds faults that outlive a reset.
    for trace, run in ((episode, attempt), (previous + episode, attempt_afresh)):
        if attempt_afresh(trace):
            reduced = _reduced(trace, run)
            session.restart()
            failure = failure_of(session, reduced, session.new_oracle(), bend=True)
            if failure and failure.breaches.keys() - blamed:
                return failure
    return Failure(episode, breaches, tell(episode), reproduced=False)


def failure_of(
    session: Session, trace: Trace, oracle: Oracle, *, bend: bool = False
) -> Failure | None:
    sent: Trace = []
    replies: list[Reply] = []
    for command, reply, breaches in session.play(trace, oracle, bend=bend):
        sent.append(command)
        replies.append(reply)
        if breaches:
            return Failure(sent, breaches, tell(sent, replies))
    return None


def breakdown_of(session: Session, error: EngineBroke) -> Breakdown:
    """Only an adapter that still answers is tried again: a hang would cost a timeout a try."""
    episode = session.episode
    if isinstance(error, ErrorReply) and episode:

        def attempt(trace: Trace) -> Trace | None:
            try:
                failure_of(session, trace, session.new_oracle(), bend=True)
            except ErrorReply as again:
                return session.episode if str(again) == str(error) else None
            return None

        episode = _reduced(episode, attempt)
    return Breakdown(str(error), episode)


def _reduced(trace: Trace, attempt: Attempt) -> Trace:
    reducer = Reducer(trace, _forgiving(attempt), rewrites=rewrites, size=size)
    try:
        return reducer.reduce()
    except EngineBroke:
        return reducer.best


def _forgiving(attempt: Attempt) -> Attempt:
    def tried(trace: Trace) -> Trace | None:
        try:
            return attempt(trace)
        except ErrorReply:
            return None

    return tried
