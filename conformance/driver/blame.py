"""Turns an episode that went wrong into the shortest trace that goes wrong on a new engine."""

from .contract import Oracle
from .link import EngineBroke, ErrorReply
from .outcome import Breaches, Breakdown, Failure, Trace
from .reducer import Reducer
from .session import Session
from .symptoms import Blamed


def shortest_failure(
    session: Session, previous: Trace, episode: Trace, breaches: Breaches, blamed: Blamed
) -> Failure:
    """Reduce an episode, keeping some breach that is not yet `blamed`.

    Its rule may differ from the one first seen: the simplest symptom is nearest to the fault.
    """

    def attempt(trace: Trace) -> Trace | None:
        failure = failure_of(session, trace, session.new_oracle(), clamp=True)
        return failure.trace if failure and blamed.news(failure.trace, failure.breaches) else None

    def attempt_afresh(trace: Trace) -> Trace | None:
        session.restart()
        return attempt(trace)

    # The second way is slow, and finds faults that outlive a reset.
    for trace, run in ((episode, attempt), (previous + episode, attempt_afresh)):
        if attempt_afresh(trace):
            reduced = Reducer(session.contract, trace, run).reduce()
            session.restart()
            failure = failure_of(session, reduced, session.new_oracle(), clamp=True)
            if failure and blamed.news(failure.trace, failure.breaches):
                return failure
    return Failure(episode, breaches, session.contract.tell(episode), reproduced=False)


def failure_of(
    session: Session, trace: Trace, oracle: Oracle, *, clamp: bool = False
) -> Failure | None:
    sent: Trace = []
    replies = []
    for command, reply, breaches in session.play(trace, oracle, clamp=clamp):
        sent.append(command)
        replies.append(reply)
        if breaches:
            return Failure(sent, breaches, session.contract.tell(sent, replies))
    return None


def breakdown_of(session: Session, error: EngineBroke) -> Breakdown:
    """Only an adapter that still answers is tried again: a hang would cost a timeout a try."""
    episode = session.episode
    if isinstance(error, ErrorReply) and episode:

        def attempt(trace: Trace) -> Trace | None:
            try:
                failure_of(session, trace, session.new_oracle(), clamp=True)
            except ErrorReply as again:
                return session.episode if str(again) == str(error) else None
            return None

        episode = Reducer(session.contract, episode, attempt).reduce()
    return Breakdown(str(error), episode)
