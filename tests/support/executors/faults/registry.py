"""Each seeded fault, with the rule that must name it."""

FAULTS = {}


def breaks(rule):
    def register(executor):
        executor.rule = rule
        FAULTS[executor.__name__] = executor
        return executor

    return register
