from hookbox_sdk.testing import FakeHost, shell
from plugin import Policy


def test_publishing_is_denied_and_testing_is_not():
    policy = Policy({})
    assert policy.on_event(shell("npm publish"), FakeHost()).verdict == "deny"
    assert policy.on_event(shell("npm test"), FakeHost()).verdict == "no-opinion"
