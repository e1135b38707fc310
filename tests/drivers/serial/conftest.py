import pytest

from tests.drivers.serial.firmware import Cable


@pytest.fixture
def cable():
    cable = Cable()
    yield cable
    cable.close()
