"""What the console's tests share. Each module has one fleet and one browser."""

import pytest

from support import Account, Endpoint, Fleet
from support.history import History


@pytest.fixture
def account(shared_fleet: Fleet) -> Account:
    return shared_fleet.account()


@pytest.fixture
def history(shared_fleet: Fleet, account: Account, endpoint: Endpoint) -> History:
    return History(shared_fleet, account, url=endpoint.route().url)
