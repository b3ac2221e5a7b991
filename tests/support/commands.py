import json

from click.testing import CliRunner

from skillwarden.daemon.cli import skillwarden


class Commands:
    """The real commands in this process, which is quick enough to run hundreds."""

    def run(self, *arguments, status=0, typed=""):
        result = CliRunner().invoke(skillwarden, arguments, typed, catch_exceptions=False)
        allowed = status if isinstance(status, tuple) else (status,)
        assert result.exit_code in allowed, result.output
        return result.output

    def history(self, name="pdf"):
        return json.loads(self.run("history", name, "--json"))

    def keep(self, name="pdf"):
        """Has the present version kept, and returns it."""
        return json.loads(self.run("diff", name, "--json"))["to"]

    def json(self, *arguments):
        result = CliRunner().invoke(skillwarden, [*map(str, arguments), "--json"])
        assert result.exit_code == 0, (result.output, result.exception)
        return json.loads(result.stdout)

    def attention(self, kind):
        return [each for each in self.json("status", "--all")["attention"] if each["kind"] == kind]
