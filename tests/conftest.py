import os

from hypothesis import HealthCheck, settings

# The first example of a test may have to compile kernels, so there are no deadlines.
settings.register_profile(
    "quick",
    max_examples=60,
    deadline=None,
    derandomize=True,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=3000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


def pytest_configure(config):
    config.is_long_run = os.environ.get("HYPOTHESIS_PROFILE") == "long"
