"""Reloads the config and the list of projects when either is saved."""

from collections.abc import Callable

from msgspec import structs

from ...handlers.base.errors import WardenError
from ...handlers.base.files import file_stamp
from ...handlers.messages import message, set_language
from ..config.projects import choices_file, projects_file
from ..config.settings import Config, ConfigSource
from ..lanes.context import Context
from ..lanes.lane import Lane
from ..loop.logs import log
from ..loop.watcher import Hint, Target
from ..store.process import CONFIG_REJECTED, PROJECTS_REJECTED

# An editor may empty or remove the file on its way to saving it.
QUIET_SECONDS = 0.3


class Reloader(Lane):
    def __init__(self, context: Context, source: ConfigSource, apply: Callable[[], None]) -> None:
        """`apply` is called after `context.config` has been replaced."""
        super().__init__(context)
        self._source = source
        self._apply = apply
        self._files = [source.path, choices_file(source.path)]
        self._stamps: object = None
        context.attention.clear(CONFIG_REJECTED.key())
        if not context.single_pass:
            context.watcher.follow(self, [Target(file, self._saved) for file in self._files])

    def rescan(self, *, thorough: bool) -> None:
        if self._stamps != self._stamp_files():
            self._saved(Hint())

    def wrap_up(self) -> None:
        # The transcripts may have shown new projects.
        self.wake()

    async def step(self) -> None:
        self.reload(force=False)

    def reload(self, *, force: bool) -> None:
        """With `force`, the lanes are configured again even if no setting changed."""
        self._stamps = self._stamp_files()
        config = self._with_projects(self._read_config())
        if force or config != self.context.config:
            set_language(config.language)
            self.context.config = config
            self._apply()
            log.info("reloaded", workspaces=list(map(str, self.context.library.projects)))

    def _saved(self, _: Hint) -> None:
        self.debounce(QUIET_SECONDS)
        self.wake()

    def _stamp_files(self) -> object:
        # This file is polled, because a watch would also hear each write to the database beside it.
        projects = projects_file(self.context.config.state_dir)
        return [file_stamp(file) for file in (*self._files, projects)]

    def _read_config(self) -> Config:
        """Returns the saved config, or the last good config if the file is rejected."""
        current, attention = self.context.config, self.context.attention
        try:
            config = self._source.load_settings()
            if config.state_dir != current.state_dir:
                raise WardenError(message("config.state_dir_moved", path=config.state_dir))
        except WardenError as error:
            log.error("reload_failed", cause=str(error))
            attention.raise_trouble(
                CONFIG_REJECTED.key(), message("config.rejected"), error.message
            )
            return current
        attention.clear(CONFIG_REJECTED.key())
        return config

    def _with_projects(self, config: Config) -> Config:
        current, attention = self.context.config, self.context.attention
        try:
            config = config.with_projects()
        except WardenError as error:
            attention.raise_trouble(
                PROJECTS_REJECTED.key(), message("config.rejected"), error.message
            )
            added, seen = current.added_projects, current.seen_projects
            return structs.replace(config, added_projects=added, seen_projects=seen)
        attention.clear(PROJECTS_REJECTED.key())
        return config
