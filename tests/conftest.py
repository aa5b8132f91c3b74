"""Property tests are quick and repeat exactly. `--hypothesis-profile thorough` searches anew."""

from hypothesis import HealthCheck, settings

_UNTIMED = settings(deadline=None, database=None, suppress_health_check=list(HealthCheck))
settings.register_profile("quick", _UNTIMED, max_examples=50, derandomize=True)
settings.register_profile("thorough", _UNTIMED, max_examples=3_000)
settings.load_profile("quick")
