//! What the benchmarks time.
