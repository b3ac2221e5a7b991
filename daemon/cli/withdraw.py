"""Takes back a mistaken verdict."""

import click

from ...handlers.base.errors import WardenError
from ...handlers.base.text import command_line, one_line, short_path
from ...handlers.base.times import local_time, parse_time
from ...handlers.changes.withdraw import withdraw
from ...handlers.feedback.registry import Feedback
from ...handlers.messages import message, t
from ..services.scope import Scope
from .options import scope_options, skill_argument, yes_option
from .output import confirm, say
from .scope import evidence_in


@click.command("withdraw", help=t("cli.withdraw"))
@skill_argument
@click.argument("number", type=click.IntRange(1), default=1)
@click.option("--list", "only_list", is_flag=True, help=t("cli.withdraw_list"))
@yes_option
@scope_options
def command(scope: Scope, name: str, number: int, only_list: bool, yes: bool) -> None:
    with evidence_in(scope) as evidence:
        shares = evidence.ledger.history(evidence.find(name)).registered
    accounts = [
        (share.account, share.verdicts)
        for share in shares
        if scope.home in (None, share.account.home)
    ]
    verdicts = [(account, each) for account, own in accounts for each in reversed(own)]
    verdicts.sort(key=lambda pair: -(parse_time(pair[1].timestamp) or 0))
    if not verdicts:
        raise WardenError(message("withdraw.none", name=one_line(name)))
    if only_list:
        say(
            "\n".join(
                f"{n:>3}  {describe_verdict(each)}" for n, (_, each) in enumerate(verdicts, 1)
            )
        )
        return
    if number > len(verdicts):
        listing = command_line("withdraw", name, "--list")
        raise WardenError(message("withdraw.no_such", count=len(verdicts), command=listing))
    account, feedback = verdicts[number - 1]
    say(f"{number:>3}  {describe_verdict(feedback)}")
    confirm(t("withdraw.ask", name=one_line(account.name)), yes)
    withdraw(account, feedback)
    say(t("withdraw.done", path=short_path(account.home.withdrawals)))


def describe_verdict(feedback: Feedback) -> str:
    time = parse_time(feedback.timestamp)
    when = "-" if time is None else local_time(time)
    note = one_line(feedback.note or "", 80)
    return f"{when}  {one_line(feedback.verdict):<17}  {note}"
