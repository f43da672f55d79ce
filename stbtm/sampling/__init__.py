"""The collapsed Gibbs sampler: kernels, shards, priors and the sweep loop."""
