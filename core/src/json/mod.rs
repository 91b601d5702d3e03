//! Strict JSON in fixed buffers.
