"""A session's options with their defaults filled in, and the adaptive test that they describe."""

import threading
from functools import lru_cache
from weakref import WeakKeyDictionary

from cachetools import LRUCache

from lexigauge.features.sessions.instruments import Instrument
from lexigauge.features.sessions.schemas import SessionOptions
from lexigauge.kit.errors import ConflictError
from lexigauge.psychometrics.adaptive import USUAL_LENGTH, AdaptiveTest
from lexigauge.psychometrics.blueprint import make_blueprint
from lexigauge.psychometrics.stopping import StoppingRule

_USUAL_SE = 0.3
_USUAL_SE_FOR_SIZE = 0.2
_LENGTH_FOR_A_GOAL = 100

_tests: WeakKeyDictionary[Instrument, LRUCache[str, AdaptiveTest]] = WeakKeyDictionary()
_tests_lock = threading.Lock()


class Rules(SessionOptions):
    max_items: int
    keyed_only: bool = False
    checks_clicking: bool = False


def settle_rules(instrument: Instrument, options: SessionOptions, *, keyed_only: bool = False) -> str:
    """The rules as they are stored. Options that the bank cannot meet are refused."""
    values = options.model_dump(include=set(SessionOptions.model_fields), exclude_none=True)
    if options.max_items is None:
        has_goal = options.target_se is not None or options.cut_score is not None
        values["max_items"] = _LENGTH_FOR_A_GOAL if has_goal and not options.blueprint else USUAL_LENGTH
        if not has_goal:
            values["target_se"] = _USUAL_SE_FOR_SIZE if instrument.rank_curve else _USUAL_SE
            values["checks_clicking"] = True
    rules = Rules(**values, keyed_only=keyed_only).model_dump_json(exclude_defaults=True)
    test = adaptive_test(instrument, rules)
    if not test.pool.size:
        wanted = "items with options and an answer" if keyed_only else "items"
        raise ConflictError(f'the bank "{instrument.bank.id}" has no {wanted} to ask; import or release some')
    if test.blueprint:
        test.blueprint.require_possible(test.pool.selectable, test.rule.max_items)
    return rules


@lru_cache(256)
def read_rules(stored: str) -> Rules:
    return Rules.model_validate_json(stored)


def adaptive_test(instrument: Instrument, stored_rules: str) -> AdaptiveTest:
    with _tests_lock:
        if instrument not in _tests:
            _tests[instrument] = LRUCache(64)
        tests = _tests[instrument]
        if stored_rules not in tests:
            tests[stored_rules] = _build_test(instrument, read_rules(stored_rules))
        return tests[stored_rules]


def _build_test(instrument: Instrument, rules: Rules) -> AdaptiveTest:
    blueprint = None
    if wanted := rules.blueprint:
        members = instrument.members(wanted.by, set(wanted.shares))
        blueprint = make_blueprint(wanted.shares, members, len(instrument.items))
    pool = instrument.keyed_pool if rules.keyed_only else instrument.pool
    stopping = StoppingRule(rules.max_items, rules.target_se, rules.cut_score, rules.checks_clicking)
    return AdaptiveTest(pool, stopping, blueprint, rules.max_exposure)
