"""The sweep loop: Monte Carlo EM for the priors, then estimates averaged over thinned samples."""

import time
import zlib
from collections.abc import Mapping
from contextlib import closing
from typing import Any

import numpy as np

from stbtm.corpus.blocks import in_order, lengths_below
from stbtm.corpus.columns import stored
from stbtm.corpus.observations import Observations, Sizes
from stbtm.corpus.tokens import Tokens
from stbtm.corpus.vectors import Vectors
from stbtm.progress import Progress, ProgressCallback, ignore_progress
from stbtm.sampling.checkpoints import Chain, Checkpoints
from stbtm.sampling.estimates import Estimates, Run
from stbtm.sampling.meaning import SUM_UNIT, first_sums
from stbtm.sampling.priors import starting_priors
from stbtm.sampling.sampler import AnySampler, Site, ThisMachine, must_compile
from stbtm.sampling.schedule import (
    CHECK_EVERY,
    LONGEST_BURN_IN,
    STARTING_SWEEPS,
    Schedule,
    has_converged,
    join_topics,
    loosened,
    with_spare_topics,
)
from stbtm.sampling.shards import ShardPlan, plan_shards
from stbtm.sampling.table import CountTable


def sample(
    posts: Observations,
    sizes: Sizes,
    *,
    kind: str,
    topics: int,
    schedule: Schedule,
    priors: Mapping[str, float | str],
    seed: int = 0,
    shards: int | None = None,
    fitted: np.ndarray | bool = True,
    vectors: Vectors | None = None,
    site: Site | None = None,
    checkpoints: Checkpoints | None = None,
    progress: ProgressCallback = ignore_progress,
) -> tuple[Estimates, Run]:
    """On the posts that the mask `fitted` marks. Their words are read at the `site`, by default this machine."""
    site = site or ThisMachine(posts.tokens)
    lengths = stored(np.where(fitted, lengths_below(site, sizes.words), -1))
    plan = plan_shards(posts, lengths, sizes, kind, topics, seed, shards, vectors)
    first_priors, learned = starting_priors(priors, sum(map(len, plan.rows)))
    spare = kind != "lda" and not schedule.random_start and not vectors
    chain, packed = Chain(first_priors, -STARTING_SWEEPS if spare else 0, schedule.sweeps), None
    if checkpoints:
        fit = {"kind": kind, "topics": topics, "seed": seed, "sweeps": schedule, "priors": priors}
        fit["encoder"] = vectors and [*map(_checksum, (vectors.words, *vectors.own))]
        fit["posts or how they are read"] = _fingerprint(site, plan)
        if saved := checkpoints.read(fit):
            chain, packed = saved
            progress(Progress(f"Going on from sweep {max(chain.sweep, 0)}"))
    if isinstance(site, ThisMachine) and must_compile(kind):
        progress(Progress("Compiling the sampler (only the first time)"))

    starting = plan.with_topics(with_spare_topics(topics))
    with closing(site.sampler(starting if chain.sweep < 0 else plan, packed)) as sampler:
        if vectors and not packed:
            progress(Progress("Finding first topics"))
            sampler.start_from(first_sums(vectors.own.table[: vectors.in_graph], topics, seed))
        while chain.sweep != chain.last_sweep:
            if vectors and chain.sweep % CHECK_EVERY == 0:
                sampler.aim(sampler.vector_sums())
            if chain.sweep < 0:
                _starting_sweep(chain, sampler, starting, topics)
                step = Progress("Finding first topics", STARTING_SWEEPS + chain.sweep, STARTING_SWEEPS)
            else:
                _sweep(chain, sampler, plan, schedule, learned)
                step = Progress("Sampling", chain.sweep, chain.last_sweep)
            at_the_end = chain.sweep == chain.last_sweep
            # The topics' directions are not kept, so a fit can go on only from where they are estimated anew.
            can_go_on = not vectors or chain.sweep % CHECK_EVERY == 0 or at_the_end
            if checkpoints and can_go_on and checkpoints.is_due(at_the_end):
                checkpoints.write(fit, chain, sampler.assignments())
            progress(step)
        estimates = Estimates(*(total / chain.samples for total in chain.sums))
        if vectors:
            estimates = estimates._replace(
                meaning_topic=(sampler.vector_sums().T / SUM_UNIT).astype(np.float32)
            )

    trace = chain.trace
    converged = any(has_converged(trace[:end]) for end in range(len(trace) + 1))
    run = Run(
        chain.sweep,
        chain.samples,
        converged,
        len(plan.rows),
        plan.setup.words,
        chain.seconds,
        chain.priors,
        trace,
    )
    return estimates, run


def _starting_sweep(chain: Chain, sampler: AnySampler, plan: ShardPlan, topics: int) -> None:
    sampler.sweep(chain.sweep, loosened(chain.priors))
    chain.sweep += 1
    if chain.sweep == 0:
        sampler.join_topics(join_topics(CountTable(plan, sampler.shared, []).words, topics))


def _sweep(
    chain: Chain, sampler: AnySampler, plan: ShardPlan, schedule: Schedule, learned: list[str]
) -> None:
    started, has_switches = time.perf_counter(), plan.setup.kind != "lda"
    chain.sweep += 1
    sampler.sweep(chain.sweep, chain.priors)
    table = None
    if chain.sweep % CHECK_EVERY == 0 or chain.sweep == chain.last_sweep:
        table = CountTable(plan, sampler.shared, sampler.own_authors())
        chain.trace.append((chain.sweep, table.log_likelihood(chain.priors, has_switches) / plan.setup.words))
        improved = {name: table.tallies[name].improve(getattr(chain.priors, name)) for name in learned}
        chain.priors = chain.priors._replace(**improved)
        if chain.last_sweep is None and (has_converged(chain.trace) or chain.sweep >= LONGEST_BURN_IN):
            chain.last_sweep = chain.sweep + schedule.samples * schedule.thinning
    if chain.last_sweep is not None and schedule.keeps(chain.sweep, chain.last_sweep):
        table = table or CountTable(plan, sampler.shared, sampler.own_authors())
        estimates = table.estimates(chain.priors, has_switches)
        for total, part in zip(chain.sums, estimates, strict=False):
            total += part
        chain.sums = chain.sums or [*estimates]
        chain.samples += 1
    chain.seconds += time.perf_counter() - started


def _fingerprint(site: Site, plan: ShardPlan) -> list[Any]:
    """Differs wherever the shards would."""
    arrays = map(_checksum, (*plan.rows, *plan.columns[:4]))
    return [plan.sizes, *arrays, *site.map(_tokens_checksum, in_order(site.posts))]


def _tokens_checksum(tokens: Tokens) -> list[int]:
    return [_checksum(part) for part in tokens]


def _checksum(array: np.ndarray) -> int:
    return zlib.crc32(np.ascontiguousarray(array).data)
