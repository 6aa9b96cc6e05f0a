"""The command, called in this process."""

import pytest

from nx_spectralcut.cli import main


@pytest.fixture
def run(capsys):
    """Runs a line, checks its status, and returns standard output and standard error."""

    def command(line, status=0):
        try:
            returned = main(line.split())
        except SystemExit as stop:
            returned = stop.code
        captured = capsys.readouterr()
        assert returned == status, captured.err
        return captured

    return command
