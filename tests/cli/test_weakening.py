"""Which changes to the configuration a push is told of."""

from pathlib import Path

import pytest
from shop import CONFIG

from plangate.cli.config import parse_options
from plangate.cli.push.weakening import weakenings


def told(old, new):
    return list(weakenings(*(parse_options(text, Path()) for text in (old, new))))


@pytest.mark.parametrize(
    ("new", "change"),
    [
        (CONFIG.replace("done-from", "# "), "switches single-predecessor off"),
        (CONFIG.replace('"shop.evaluate"', '"shop.evaluate", "shop"'), "writers now has shop"),
        (CONFIG + '[tool.plangate]\nexclude = ["admin.py"]', "exclude now has admin.py"),
        (CONFIG + '[tool.plangate]\nsource = ["shop"]', "source is now only shop"),
        (CONFIG + '[tool.plangate]\npre-push = ["check"]', "pre-push no longer has lint"),
        (CONFIG + '[tool.plangate.conform.waive]\nno-exit = "later"', "waive.no-exit now has"),
        ("[tool.plangate]", "machines.plan is removed"),
    ],
)
def test_a_weaker_gate_is_named(new, change):
    (only,) = told(CONFIG, new)
    assert change in only


@pytest.mark.parametrize(
    "new",
    [
        CONFIG,
        CONFIG + 'terminal = ["COMPLETED"]\nunconditional = ["COMPLETED"]',
        CONFIG.replace('"shop.evaluate"', ""),
        CONFIG + CONFIG.replace("machines.plan", "machines.job"),
        CONFIG + '[tool.plangate.check]\nplans = ["a.json"]\ntools = ["run_sql"]',
    ],
)
def test_a_stronger_gate_is_not(new):
    assert told(CONFIG, new) == []
