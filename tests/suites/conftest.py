import pytest

from support.suites import SampleSuite


@pytest.fixture
def sample(world):
    sample = SampleSuite(world)
    sample.configure()
    return sample
