import pytest
import typer

from rocaudit.cli import app

SINGLE = [
    (name, option.opts[0])
    for name, command in typer.main.get_command(app).commands.items()
    for option in command.params
    if option.param_type_name == "option" and not (option.multiple or option.is_flag)
]


@pytest.mark.parametrize(("command", "flag"), SINGLE)
def test_a_flag_that_takes_one_value_is_refused_twice(cli, command, flag):
    run = cli(command, flag, "1", f"{flag}=2")
    assert (run.status, f"{flag} is given more than once" in run.err) == (2, True)


def test_the_flags_that_decide_a_number_are_among_them():
    assert {("report", "--label"), ("report", "--seed"), ("verify", "--data"), ("sign", "--key")} <= set(SINGLE)
    assert ("report", "--score") not in SINGLE
