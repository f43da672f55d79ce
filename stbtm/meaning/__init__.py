"""Posts → sentence embeddings → the vectors that the sampler sees."""
