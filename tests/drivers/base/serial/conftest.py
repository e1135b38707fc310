import pytest

from tests.drivers.base.serial.firmware import Cable


@pytest.fixture
def cable():
    cable = Cable()
    yield cable
    cable.close()
