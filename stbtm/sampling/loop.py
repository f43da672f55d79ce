"""The sweep loop: Monte Carlo EM for the priors, then estimates averaged over thinned samples."""

import time
from collections.abc import Mapping
from contextlib import closing

import numpy as np

from stbtm.corpus.observations import Observations, Sizes
from stbtm.progress import Progress, ProgressCallback, ignore_progress
from stbtm.sampling.estimates import Estimates, Run
from stbtm.sampling.kinds import seen_by
from stbtm.sampling.priors import starting_priors
from stbtm.sampling.sampler import Sampler, must_compile
from stbtm.sampling.schedule import CHECK_EVERY, LONGEST_BURN_IN, Schedule, has_converged
from stbtm.sampling.shards import split_posts
from stbtm.sampling.start import STARTING_SWEEPS, join_topics, loosened, with_spare_topics


def sample(
    posts: Observations,
    sizes: Sizes,
    *,
    kind: str,
    topics: int,
    schedule: Schedule,
    priors: Mapping[str, float | str],
    seed: int = 0,
    threads: int | None = None,
    shards: int | None = None,
    progress: ProgressCallback = ignore_progress,
) -> tuple[Estimates, Run]:
    posts, sizes = seen_by(kind, posts, sizes)
    words, has_switches = len(posts.tokens.words), kind != "lda"
    current, learned = starting_priors(priors, posts.tokens.posts)
    spare = has_switches and not schedule.random_start
    sharded = split_posts(posts, sizes, kind, with_spare_topics(topics) if spare else topics, seed, shards)
    if must_compile(kind):
        progress(Progress("Compiling the sampler (only the first time)"))
    if spare:
        with closing(Sampler(sharded, kind, sizes.authors, seed, threads)) as sampler:
            for sweep in range(STARTING_SWEEPS):
                sampler.sweep(sweep - STARTING_SWEEPS, loosened(current))
                progress(Progress("Finding first topics", sweep + 1, STARTING_SWEEPS))
            sharded.join_topics(join_topics(sampler.table().words, topics))
    trace: list[tuple[int, float]] = []
    sums: list[np.ndarray] = []
    samples, sweep, last_sweep = 0, 0, schedule.sweeps

    with closing(Sampler(sharded, kind, sizes.authors, seed, threads)) as sampler:
        started = time.perf_counter()
        while sweep != last_sweep:
            sweep += 1
            sampler.sweep(sweep, current)
            if sweep % CHECK_EVERY == 0 or sweep == last_sweep:
                table = sampler.table()
                trace.append((sweep, table.log_likelihood(current, has_switches) / words))
                improved = {name: table.tallies[name].improve(getattr(current, name)) for name in learned}
                current = current._replace(**improved)
                if last_sweep is None and (has_converged(trace) or sweep >= LONGEST_BURN_IN):
                    last_sweep = sweep + schedule.samples * schedule.thinning
            if last_sweep is not None and schedule.keeps(sweep, last_sweep):
                estimates = sampler.table().estimates(current, has_switches)
                for total, part in zip(sums, estimates, strict=False):
                    total += part
                sums = sums or [*estimates]
                samples += 1
            progress(Progress("Sampling", sweep, last_sweep))
        seconds = time.perf_counter() - started

    converged = any(has_converged(trace[:end]) for end in range(len(trace) + 1))
    run = Run(sweep, samples, converged, len(sharded.shards), words, seconds, current, trace)
    return Estimates(*(total / samples for total in sums)), run
