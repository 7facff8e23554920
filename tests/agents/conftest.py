import pytest

from rig.machine import Machine

OUTCOMES = pytest.StashKey[str]()


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path.resolve())


def pytest_terminal_summary(terminalreporter, config):
    def count(*outcomes):
        return sum(len(terminalreporter.stats.get(outcome, [])) for outcome in outcomes)

    config.stash[OUTCOMES] = f"{count('passed')} passed, {count('failed', 'error')} failed"


def pytest_unconfigure(config):
    print(config.stash.get(OUTCOMES, "no test ran"))
