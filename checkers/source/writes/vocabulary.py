"""What names say of code that cannot be read, because it is outside the project."""

import sys

from ..names.words import word_set, words

# These call the function that they are given, and throw its result away.
DISCARDS = word_set(
    "Process Thread Timer add_done_callback add_job call_at call_later call_soon "
    "call_soon_threadsafe on_commit start_new_thread start_soon"
)
SAME_TEXT = word_set("casefold decode encode lower lstrip rstrip strip upper __str__")

# Called by these names, a function only looks, whatever it belongs to.
READS = word_set(
    "Choice Count Counter Literal Q Tag When abs add_argument add_event all annotate any between "
    "bind bool contains count critical debug difference discard echo endswith error exception "
    "exclude exists filter filter_by gauge get hasattr hash having histogram id in_ inc incr "
    "increment index info intersection is_ is_distinct_from is_not isdisjoint isinstance isnot "
    "issubset issuperset join jsonify labels len like log not_ not_in notin_ observe and_ or_ "
    "order_by outerjoin pprint print remove secho select set_tag "
    "startswith sum timing trace type warn warning where eq ne isin gettext _ gettext_lazy "
    "partition removeprefix removesuffix split urlencode"
)
DECLARES = word_set(
    "Machine State add_conditional_edges add_edge add_node add_ordered_transitions add_state "
    "add_states add_transition add_transitions from_enum set_entry_point set_finish_point"
)
_READING_MODULES = word_set("loguru pytest rich structlog") | sys.stdlib_module_names - word_set(
    "_thread asyncio builtins concurrent copy dataclasses dbm functools heapq http multiprocessing "
    "pickle queue sched shelve socket sqlite3 subprocess threading types urllib xmlrpc"
)
_READ_WORDS = word_set(
    "assert by check compare count describe display exists expect fetch filter find format get "
    "iter list load log lookup match matches poll print query read render scan search select "
    "show validate wait watch"
)
_NEWS_WORDS = word_set("after alert announce broadcast notify")
_QUESTION_WORDS = word_set("allows can has is may should was")
_WRITE_WORDS = word_set(
    "add advance change commit construct copy create evolve execute executemany hset insert mark "
    "merge modify move parse patch persist post put replace save set setattr store transition "
    "update upsert values write"
)
# Too common to be taken for the project's own method of that name.
GENERIC = word_set(
    "add create execute insert patch post put replace run save send set update values"
)

_STATUS_WORDS = word_set("status state stage phase lifecycle")
_CRITERION_WORDS = word_set(
    "after allowed awaited before choices examples exclude excluded expect expected filter filters "
    "from if ignore include key match old only prev previous prior require required source until "
    "states statuses wait wanted watch watched when where"
)
_PROSE = word_set(
    "caption color colour description detail help label message msg note reason subject summary "
    "text title tooltip"
)
_SHOWN = word_set("badge css display emoji exit http human icon pretty style symbol")
_MESSAGE_WORDS = word_set(
    "badge column condition config criteria criterion edge error event exception expectation "
    "filter filters matcher message metric notification option options params predicate query "
    "request summaries response rule search selector settings spec style summary "
    "breakdown bucket count counts legend stats tally total totals "
    "dto out read tab transition view waiter warning"
)


def sounds_like_write(label: str) -> bool:
    return label == "model_validate" or not _WRITE_WORDS.isdisjoint(words(label))


def only_tells(label: str) -> bool:
    """Whether a function passes on news of a change, as `notify_done` and `after_return` do."""
    return not _NEWS_WORDS.isdisjoint(words(label)[:1]) and not sounds_like_write(label)


def sounds_like_read(label: str) -> bool:
    if label in READS or only_tells(label) or is_message_class(label):
        return True
    parts = words(label)
    first = parts[0] if parts else ""
    if first in _QUESTION_WORDS:
        return True
    is_reading = first in _READ_WORDS or first.removeprefix("a") in ("get", "count", "exists")
    return (is_reading or "filter" in parts) and not sounds_like_write(label)


def cannot_store(dotted: str) -> bool:
    """Whether an outside function is of a package that keeps no records."""
    is_printing = dotted.startswith(("sys.", "logging."))
    label = dotted.rpartition(".")[2]
    is_writing = sounds_like_write(label) or label.endswith(("setitem", "methodcaller"))
    return dotted.partition(".")[0] in _READING_MODULES and (is_printing or not is_writing)


def is_plural(name: str) -> bool:
    """Whether a variable lists states, though it may start with only one."""
    return words(name)[-1:] in (("states",), ("statuses",))


def is_prose(name: str) -> bool:
    """Whether a field or keyword holds text for people."""
    return name.lower() in _PROSE


def is_for_people(name: str) -> bool:
    """Whether a table or function, such as `LABELS`, gives what is shown of a state."""
    return any(word.removesuffix("s") in _PROSE | _SHOWN for word in words(name))


def keeps_a_code(name: str) -> bool:
    """Whether a field holds the status itself, as `state_id` does and `status_icon` does not."""
    parts = [word for word in words(name) if word not in ("code", "id", "int", "num", "value")]
    return is_status(name) and parts[-1] in _STATUS_WORDS and not is_for_people(name)


def is_criterion(name: str) -> bool:
    """Whether a field or keyword says which state to look for, as `expected_status` does."""
    parts = words(name)
    return "__" in name.strip("_") or not _CRITERION_WORDS.isdisjoint(parts[:1] + parts[-1:])


def is_status(name: str) -> bool:
    return not _STATUS_WORDS.isdisjoint(words(name)) and not is_criterion(name)


def is_message_class(name: str) -> bool:
    """Whether a class describes or asks about records, as `PlanFilter` does, and is none itself."""
    parts = words(name)
    return name[:1].isupper() and bool(parts) and (parts[-1] in _MESSAGE_WORDS or "filter" in parts)


def is_query_class(name: str) -> bool:
    return not {"criteria", "filter", "filters", "query", "search"}.isdisjoint(words(name))


def nouns(name: str) -> set[str]:
    """What a name such as `PlanStatus` or `plans` is about."""
    parts = [word.removesuffix("s") for word in words(name) if word not in ("type", "status")]
    return set(parts) - _STATUS_WORDS or set(parts)
