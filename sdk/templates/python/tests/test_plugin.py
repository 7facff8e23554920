from hookbox_sdk.testing import FakeHost, shell
from plugin import Policy


def test_publishing_is_denied_and_a_mention_is_not():
    policy = Policy({})
    assert FakeHost().judge(policy, shell("npm -w web publish")).verdict == "deny"
    assert FakeHost().judge(policy, shell("echo npm publish")).verdict == "no-opinion"
