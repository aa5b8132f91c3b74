"""Every setting of the reasoner, by section."""

from typing import Any, Literal

from attrs import Attribute, field, frozen
from attrs.validators import in_

from streamnars import limits
from streamnars.errors import SettingsError
from streamnars.settings.fields import Within, about
from streamnars.settings.serve import ServeSettings

_SECONDS = Within(0.001, limits.TIME_S)


def _shares(_: object, setting: "Attribute[Any]", shares: dict[str, float]) -> None:
    for name, share in shares.items():
        if not 0 <= share <= 1:
            raise SettingsError(f"{setting.name}.{name} must be from 0 to 1, not {share}")


@frozen(kw_only=True)
class MemorySettings:
    concepts: int = field(
        default=100_000,
        validator=Within(2, 1e9),
        metadata=about("The budget. Every statement held counts against it."),
    )


@frozen(kw_only=True)
class LogicSettings:
    k: float = field(
        default=1.0,
        validator=Within(0.001, 1e6),
        metadata=about("The evidential horizon: confidence is w / (w + k)."),
    )
    calculus: Literal["paper", "modern"] = field(
        default="paper",
        validator=in_(("paper", "modern")),
        metadata=about('The deduction function: "paper", or "modern" as in OpenNARS and ONA.'),
    )
    closed_world: bool = field(
        default=False,
        metadata=about("Count an instance of S that is not known to be P against <S --> P>."),
    )


@frozen(kw_only=True)
class EvidenceSettings:
    window: float | None = field(
        default=None,
        validator=_SECONDS,
        metadata=about("Seconds until a report is forgotten.", 3600),
    )
    half_life: float | None = field(
        default=None,
        validator=_SECONDS,
        metadata=about("Seconds in which a report loses half its weight.", 86400),
    )
    ids: int | None = field(
        default=None,
        validator=Within(1, 1e10),
        metadata=about(
            "Evidence ids remembered. Unset: 4 for each concept, and at least 10000.", 400_000
        ),
    )
    buckets: int | None = field(
        default=None,
        validator=Within(1, 1e10),
        metadata=about(
            "Totals kept by statement, source and time. Unset: 4 for each concept, "
            "and at least 10000.",
            400_000,
        ),
    )
    trust: dict[str, float] = field(
        factory=dict,
        validator=_shares,
        metadata=about(
            "The share of its confidence that each report keeps, by source. Others keep all.",
            {"rumour": 0.5},
        ),
    )


@frozen(kw_only=True)
class QuestionSettings:
    cycles: int = field(
        default=200_000,
        validator=Within(0, limits.CYCLES),
        metadata=about("The work budget of a question that names none."),
    )


@frozen(kw_only=True)
class WatchSettings:
    threshold: float = field(
        default=0.01,
        validator=Within(0.0001, 1),
        metadata=about("How far gradual decay must move an answer before a watch reports it."),
    )
    limit: int = field(
        default=10_000,
        validator=Within(0, 1e7),
        metadata=about("Watches that may stand at once."),
    )


@frozen(kw_only=True)
class TemporalSettings:
    horizon: float = field(
        default=60.0,
        validator=_SECONDS,
        metadata=about("Seconds within which an effect counts as following."),
    )
    lateness: float = field(
        default=0.0,
        validator=Within(0, limits.TIME_S),
        metadata=about("Seconds by which an event may be late and still take its place."),
    )
    fade: float | None = field(
        default=None,
        validator=_SECONDS,
        metadata=about(
            "Seconds in which an event loses half its weight as evidence about now. "
            "Unset: a quarter of the horizon.",
            15,
        ),
    )
    events: int | None = field(
        default=None,
        validator=Within(1, 1e10),
        metadata=about(
            "Events held, in all contexts together. Unset: one for each concept, "
            "and at least 10000.",
            100_000,
        ),
    )
    links: int | None = field(
        default=None,
        validator=Within(1, 1e10),
        metadata=about(
            "Learned links held. Unset: 2 for each concept, and at least 10000.", 200_000
        ),
    )
    breadth: int = field(
        default=100,
        validator=Within(1, 1e6),
        metadata=about("Different events that may follow one within the horizon, in its context."),
    )
    confident: float = field(
        default=0.9,
        validator=Within(0.5, 1),
        metadata=about("The expectation from which a missing effect is a surprise. 1 is never."),
    )
    unlikely: float = field(
        default=0.02,
        validator=Within(0, 0.5),
        metadata=about("The chance under which an event is a surprise. 0 is never."),
    )


@frozen(kw_only=True)
class GoalSettings:
    threshold: float = field(
        default=0.51,
        validator=Within(0.5, 1),
        metadata=about("The expectation that a plan needs before its operation is executed."),
    )
    sceptical: bool = field(
        default=False,
        metadata=about("Count an operation's trial as a miss until its effect comes, as ONA does."),
    )


@frozen(kw_only=True)
class Config:
    """All settings. `load_config` builds one from a file and dotted keys."""

    seed: int = field(default=0, metadata=about("Seeds every choice of what to think about."))
    memory: MemorySettings = field(factory=MemorySettings)
    logic: LogicSettings = field(factory=LogicSettings)
    evidence: EvidenceSettings = field(factory=EvidenceSettings)
    question: QuestionSettings = field(factory=QuestionSettings)
    watch: WatchSettings = field(factory=WatchSettings)
    temporal: TemporalSettings = field(factory=TemporalSettings)
    goal: GoalSettings = field(factory=GoalSettings)
    serve: ServeSettings = field(factory=ServeSettings)
