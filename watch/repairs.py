"""How to guard a write, in the words of the library that sent it."""

from sqlglot import exp

from .writes import StatusWrite


def repair_of(write: StatusWrite, overwritten: str) -> str:
    machine, name = write.column.machine, write.column.name
    ended = machine.in_order(
        machine.interrupts if overwritten in machine.interrupts else [overwritten]
    )
    spelt = [_stored(write, state) for state in ended]
    listed = ", ".join(map(repr, spelt))
    model = write.record.model or (
        f"{write.change.name}.c" if write.record.style == "sqlalchemy" else "Model"
    )
    check = "and treat a count of 0 as having lost the race"
    if write.change.inserted is not None:
        test = f"{write.change.table.name}.{name} NOT IN ({listed})"
        if write.record.style.startswith("sqlalchemy"):
            return f"pass where={model}.{name}.not_in([{listed}]) to on_conflict_do_update()"
        if write.record.style == "sql":
            return f"write ON CONFLICT (...) DO UPDATE SET ... WHERE {test}"
    exclude = f"{model}.objects.filter(pk=...).exclude({name}__in=[{listed}]).update(...)"
    where = f".where({model}.{name}.not_in([{listed}]))"
    match write.record.style:
        case "django-save" | "django-new" if write.writes_back:
            return f"save(update_fields=[...]) without {name!r}, which this code does not change"
        case "django-save" | "django-new":
            return (
                f"in place of save(), {exclude}; or load the row with select_for_update() inside"
                f" transaction.atomic(), and check its {name}"
            )
        case "django":
            repair = f"add .exclude({name}__in=[{listed}]) before .update(), {check}"
            condition = write.change.condition
            if isinstance(condition, exp.In) and condition.expressions:
                repair += (
                    ". On a child model, or with a join on MySQL, Django filters in a SELECT of its"
                    " own, so update the model that has the column, with no join"
                )
            return repair
        case "sqlalchemy-flush":
            return (
                f"session.execute(update({model}).where(...){where}.values(...)); or load the row"
                f" with with_for_update(), and check its {name}; or map a version_id_col"
            )
        case "sqlalchemy":
            return f"add {where}, and treat a rowcount of 0 as having lost the race"
    return f"add AND {name} NOT IN ({listed}) to the WHERE, {check}"


def _stored(write: StatusWrite, state: str) -> object:
    column = write.column
    known = (word for word, each in column.machine.spellings.items() if each == state)
    is_by_name = any(name in words for name, words in column.stored_as.items())
    default = state if is_by_name else column.numbers.get(state, next(known, state))
    return min(column.stored_as.get(state, ()), key=str, default=default)
