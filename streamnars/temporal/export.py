"""Learned links as reports, so that they can be read as text and told to another reasoner."""

from streamnars.records.inputs import Tell
from streamnars.temporal.patterns import link_of
from streamnars.temporal.timeline import Timeline
from streamnars.temporal.trials import is_brief


def learned_links(timeline: Timeline) -> list[Tell]:
    """Those from one event, or from an act. Each brings the amounts that its trials have now."""
    terms = timeline.memory.terms
    tells: list[Tell] = []
    for condition in timeline.conditions.by_key.values():
        for effect in [] if is_brief(condition) else condition.effects():
            rate = timeline.rates.following(condition, effect)
            if rate.positive > 0.0:
                key = condition.key
                link = link_of(terms, key, effect).text
                if rate.delay_s:
                    link = f"<(&/,{key},+{rate.delay_s:f}) =/> {effect}>"
                tells.append(Tell(link, positive=rate.positive, negative=rate.negative))
                terms.sweep()
    return tells
