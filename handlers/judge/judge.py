"""The judge, which asks the user's model, checks the answers and keeps them for reuse."""

import hashlib
import json
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..agents.allowance import MeteredAgents
from ..base.errors import WardenError
from ..base.files import MB, read_bytes, write_atomically
from ..base.parallel import run_parallel
from ..messages import Message, message
from ..platform.sandbox import Access
from .models import AgentModel, CommandModel, Model
from .questions import Answer, JudgeQuestion, UnusableAnswerError
from .settings import JudgeName, JudgeSettings

# A model that keeps failing, as when its login has expired, would only waste time and quota.
FAILURES_IN_A_ROW = 3


class Judge:
    def __init__(
        self,
        model: Model,
        answers_folder: Path,
        cancel: threading.Event,
        *,
        workers: int = 1,
        announce: Callable[[Message], None] = lambda _: None,
    ) -> None:
        self.name = model.name
        # Turned off when every question stems from a transcript.
        self.keeps_answers = True
        self._model = model
        self._answers_folder = answers_folder
        self._model_identity = model.identity()
        self._cancel = cancel
        self._workers = workers
        self._announce = announce

    def remembered(self, question: JudgeQuestion[Answer]) -> Answer | None:
        """Returns the kept answer to the question, without calling the model."""
        path = self._answer_path(question)
        # An answer that is missing, damaged or no longer valid is asked for again.
        with suppress(WardenError, OSError, ValueError):
            answer = question.read(json.loads(read_bytes(path, 16 * MB)))
            os.utime(path)  # retention removes only the answers that nothing has asked for
            return answer
        return None

    def ask(self, question: JudgeQuestion[Answer]) -> Answer:
        """Returns the answer. Raises WardenError if the model gives no valid answer."""
        [answer] = self.ask_all([question])
        if isinstance(answer, WardenError):
            raise answer
        return answer

    def ask_all(
        self, questions: Sequence[JudgeQuestion[Answer]], on_done: Callable[[], None] = lambda: None
    ) -> list[Answer | WardenError]:
        """Announces the number of calls, and returns an answer or an error for each question."""
        if calls := sum(self.remembered(question) is None for question in questions):
            self._announce(message("judge.calls", count=calls, judge=self.name))
        failures: list[WardenError] = []

        def answer(question: JudgeQuestion[Answer]) -> Answer | WardenError:
            if (known := self.remembered(question)) is not None:
                return known
            if len(latest := failures[-FAILURES_IN_A_ROW:]) == FAILURES_IN_A_ROW:
                return latest[-1]
            result = self._answer(question)
            if isinstance(result, WardenError):
                failures.append(result)
            else:
                failures.clear()
            return result

        return run_parallel(answer, questions, self._workers, self._cancel, on_done)

    def _answer(self, question: JudgeQuestion[Answer]) -> Answer | WardenError:
        try:
            try:
                return self._call(question)
            except UnusableAnswerError:
                return self._call(question)
        except UnusableAnswerError as error:
            return error
        except WardenError as error:
            return WardenError(message("judge.failed", cause=error))

    def _call(self, question: JudgeQuestion[Answer]) -> Answer:
        run = self._model.ask(question.prompt, question.schema)
        if run.error:
            raise (UnusableAnswerError if run.cause == "no_answer" else WardenError)(run.error)
        answer = question.read(run.structured)
        if self.keeps_answers and not question.private:
            # Failing to keep an answer costs one more call later, and must not lose it now.
            with suppress(OSError):
                write_atomically(self._answer_path(question), json.dumps(run.structured))
        return answer

    def _answer_path(self, question: JudgeQuestion[Any]) -> Path:
        key = json.dumps([self._model_identity, question.prompt, question.schema])
        return self._answers_folder / f"{hashlib.sha256(key.encode()).hexdigest()}.json"


@dataclass(frozen=True)
class JudgeSource:
    """Makes the judge that a command, a suite or the config names."""

    settings: JudgeSettings
    config_file: Path
    answers_folder: Path
    announce: Callable[[Message], None] = lambda _: None

    def open(
        self,
        name: JudgeName,
        agents: MeteredAgents,
        *,
        model: str | None = None,
        timeout: float | None = None,
        max_cost_usd: float | None = None,
        access: Access | None = None,
    ) -> Judge:
        settings = self.settings
        timeout = timeout or settings.timeout
        chosen: Model
        if name == "command":
            if not settings.command:
                raise WardenError(message("judge.no_command", path=self.config_file))
            chosen = CommandModel(settings.command, self.config_file.parent, agents, timeout)
        else:
            # One agent's name for a model means nothing to another.
            model = model or (settings.model if settings.agent in (None, name) else None)
            chosen = AgentModel(name, agents, timeout, model, max_cost_usd, access or Access())
        return Judge(
            chosen,
            self.answers_folder,
            agents.cancel,
            workers=settings.workers,
            announce=self.announce,
        )
