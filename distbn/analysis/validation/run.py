"""Running the folds as tasks, and saving each as it finishes."""

import io
import json
import logging
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from cluster import interruption
from cluster.errors import ClusterError
from cluster.opening import job_address
from cluster.pool import Failure, InProcessPool, WorkerPool
from distbn.analysis.validation.fold import Outcome, run_fold
from distbn.analysis.validation.options import ValidateOptions
from distbn.analysis.validation.result import FILES, Validation, publish
from distbn.analysis.validation.study import Study, prepare
from distbn.analysis.validation.summary import out_of_fold, summarise
from distbn.data.sources import Data
from distbn.errors import InputError
from distbn.run.checkpoint import CheckpointStore
from distbn.run.identity import Identity
from distbn.run.job import file_name
from distbn.run.workers import RAY_SECONDS, choose_workers, open_workers

COMMAND, ASSIGNMENTS, PROBABILITIES = "validate", "assignments", "probabilities.npy"

_log = logging.getLogger("distbn")


class FoldProgress(NamedTuple):
    """What `progress` is told after each fold."""

    finished: int
    folds: int

    def __str__(self) -> str:
        return f"{self.finished:,} of {self.folds:,} folds"


def validate(data: Data, keywords: Mapping[str, Any]) -> Validation:
    given = {name: value for name, value in keywords.items() if value is not None}
    store = CheckpointStore(given.get("out"), bool(given.get("resume")), FILES)
    if (saved := store.saved_identity()) and saved.command == COMMAND:
        given = _saved_options(saved, given, file_name(data)) | given
    options = ValidateOptions.check(given)
    study = prepare(data, options)
    settings = _settings(study, options)
    # `set` as it was given, for a resumed run. What it came to is compared among the settings.
    as_given = {ASSIGNMENTS: json.loads(json.dumps(options.set, default=str))}
    identity = Identity.of(COMMAND, study.reading, settings | as_given, file_name(data))
    with store.running(identity, may_change=[ASSIGNMENTS]):
        outcomes = _Runner(study, options, store).run()
        predictions = out_of_fold(study, outcomes)
        record = summarise(study, settings, outcomes, predictions)
        result = Validation(record, predictions)
        if store.folder is not None:
            publish(result, store.folder)
    return result


def _settings(study: Study, options: ValidateOptions) -> dict[str, Any]:
    own = ("learner", "target", "folds", "seed", "missing_as_state")
    settings = {name: getattr(options, name) for name in own} | dict(study.learner.settings)
    settings.pop("workers", None)
    return settings | {"reading": study.reading.options}


def _saved_options(saved: Identity, given: Mapping[str, Any], file: str) -> dict[str, Any]:
    """None, if another learner is asked for: the store then says what differs."""
    learner = saved.settings["learner"]
    if (None if "graph" in given else given.get("learner", learner)) != learner:
        return {}
    kept = saved.options(ValidateOptions.declared(), file, without=())
    kept["set"] = saved.settings[ASSIGNMENTS] or None
    return {name: kept[name] for name in kept.keys() & ValidateOptions.taken_by(learner)}


class _Runner:
    """Loads the folds that are saved, and runs those that are not."""

    def __init__(self, study: Study, options: ValidateOptions, store: CheckpointStore) -> None:
        self._study, self._options, self._store = study, options, store
        self._outcomes: dict[int, Outcome] = {}

    def run(self) -> list[Outcome]:
        self._load_saved()
        try:
            self._run_missing()
        except KeyboardInterrupt:
            if self._store.folder is not None:
                _log.warning(
                    f"{len(self._outcomes):,} of {self._options.folds:,} folds are saved in "
                    f"{self._store.folder.title}. --resume runs the rest."
                )
            raise
        return [self._outcomes[fold] for fold in range(self._options.folds)]

    @property
    def _missing(self) -> list[int]:
        return [fold for fold in range(self._options.folds) if fold not in self._outcomes]

    def _load_saved(self) -> None:
        releases = set()
        for checkpoint in self._store.checkpoints():
            record, array = checkpoint.progress["fold"], checkpoint.attachments[PROBABILITIES]
            self._outcomes[record["fold"] - 1] = Outcome(record, np.load(io.BytesIO(array)))
            releases.add(checkpoint.identity.release)
        for other in sorted(releases - {self._store.identity.release}):
            _log.warning(f"Keeping the folds that distbn {other} ran. A fresh run may differ.")
        if self._outcomes:
            _log.info("Resuming with %d of %d folds.", len(self._outcomes), self._options.folds)

    def _run_missing(self) -> None:
        asked, address = self._options.workers, self._options.address
        if not (self._outcomes or asked or address or job_address()):
            self._run([0], InProcessPool())  # to learn the size of the job
        if missing := self._missing:
            each = max((done.record["seconds"] for done in self._outcomes.values()), default=0)
            workers = choose_workers(
                asked, address, len(missing), each * len(missing) >= RAY_SECONDS
            )
            with open_workers(workers, address) as pool:
                self._run(missing, pool)

    def _run(self, folds: Iterable[int], pool: WorkerPool) -> None:
        for fold, outcome in pool.map(run_fold, self._study, folds):
            if isinstance(outcome, InputError):
                raise InputError(f"On the training rows of fold {fold + 1}: {outcome}")
            if isinstance(outcome, Failure):
                raise ClusterError(f"Fold {fold + 1} failed: {outcome.reason}")
            array = io.BytesIO()
            np.save(array, outcome.probabilities)
            self._store.add({"fold": outcome.record}, {PROBABILITIES: array.getvalue()})
            self._outcomes[fold] = outcome
            if self._options.progress:
                self._options.progress(FoldProgress(len(self._outcomes), self._options.folds))
            if interruption.requested():
                raise KeyboardInterrupt
